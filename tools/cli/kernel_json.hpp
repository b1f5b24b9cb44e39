#pragma once

#include <hipgauge/binary/kernel_info.hpp>
#include <hipgauge/model/attributes.hpp>

#include "json_writer.hpp"

namespace hipgauge::cli {

/// Calls `visit(name, value)` for each attribute, under its C++ name. This is the one list behind
/// JSON, CSV and `--sort`.
template <class Visit>
void forEachAttribute(const KernelAttributes& attributes, const Visit& visit) {
  visit("numRegs", attributes.numRegs);
  visit("localSizeBytes", attributes.localSizeBytes);
  visit("maxThreadsPerBlock", attributes.maxThreadsPerBlock);
  visit("sharedSizeBytes", attributes.sharedSizeBytes);
  visit("numSgprs", attributes.numSgprs);
  visit("numAgprs", attributes.numAgprs);
  visit("vgprSpills", attributes.vgprSpills);
  visit("sgprSpills", attributes.sgprSpills);
  visit("allocatedVgprs", attributes.allocatedVgprs);
  visit("waveSize", attributes.waveSize);
  visit("allocatedSgprs", attributes.allocatedSgprs);
  visit("wgpMode", attributes.wgpMode);
  visit("dynamicStack", attributes.dynamicStack);
  visit("requiredBlock", attributes.requiredBlock);
  visit("specialMode", attributes.specialMode);
}

/// Writes the attributes as members of the open object, with null for what is unknown.
void writeAttributes(JsonWriter& json, const KernelAttributes& attributes);

/// Writes `file`, `target`, `name` and the attributes as members of the open object.
void writeKernel(JsonWriter& json, const KernelInfo& kernel);

/// Writes the member `origin`.
void writeOrigin(JsonWriter& json, const KernelOrigin& origin);

/// Writes the member `arguments`.
void writeArguments(JsonWriter& json, const KernelInfo& kernel);

/// Writes the member `metadata`: the kernel's whole map in the note.
void writeMetadata(JsonWriter& json, const KernelInfo& kernel);

}  // namespace hipgauge::cli
