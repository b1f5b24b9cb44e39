#pragma once

#include <hipgauge/binary/kernel_info.hpp>
#include <hipgauge/model/devices.hpp>
#include <optional>
#include <string>
#include <vector>

#include "flags/command.hpp"
#include "input/inputs.hpp"
#include "output/json_writer.hpp"

namespace hipgauge::cli {

/// KERNELS and WHERE: which kernels a question is about, and on what GPU.
struct KernelQuery {
  Selection selection;
  std::string device;
  std::optional<int> computeUnits;

  // A kernel typed in.
  std::optional<int> regs, vgprs, agprs, sgprs, wave;
  std::optional<std::size_t> shared;
  bool cuMode = false;
};

/// Adds `PATH...`, `--kernel`, `--device`, `--target` and `--cus`.
void addQueryFlags(Command& command, KernelQuery& query);

/// Adds `--regs` and the other flags of a kernel typed in.
void addTypedKernelFlags(Command& command, KernelQuery& query);

/// A kernel, and the GPU to judge it on.
struct Subject {
  KernelInfo kernel;  ///< One that was typed in has no file and no name.
  /// None if the target is newer than the tables. With no `--device` this is the largest named
  /// device of the target; if there is none either, it has no name and 0 compute units.
  std::optional<DeviceSpec> device;

  [[nodiscard]] bool isTyped() const { return kernel.file.empty(); }
  /// The attributes to compute with. Typed figures stand for the allocation too.
  [[nodiscard]] KernelAttributes attributes() const;
  /// The demangled name.
  [[nodiscard]] std::string title() const;
};

struct Subjects {
  std::vector<Subject> all;
  int status = exitFine;  ///< `exitBadInput` if something was reported on standard error.
};

Subjects resolve(const KernelQuery& query);

/// Writes the kernel's fixed fields, and `device`, as members of the open object.
void writeSubject(JsonWriter& json, const Subject& subject);

}  // namespace hipgauge::cli
