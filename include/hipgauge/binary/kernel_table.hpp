#pragma once

#include <cstddef>
#include <hipgauge/binary/demangle.hpp>
#include <hipgauge/binary/detail/name_index.hpp>
#include <hipgauge/binary/detail/read_kernels.hpp>
#include <hipgauge/binary/detail/target_id.hpp>
#include <hipgauge/binary/kernel_info.hpp>
#include <hipgauge/binary/notice.hpp>
#include <hipgauge/detail/nearest.hpp>
#include <hipgauge/detail/wording.hpp>
#include <hipgauge/error.hpp>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hipgauge {

/// How a `KernelTable` is read.
struct ReadOptions {
  /// Keep only code that runs on this target, such as `gfx942` or `gfx90a:xnack-`. Other code is
  /// skipped without being read. Empty keeps everything.
  std::string target = {};
  /// The most threads to read with. 0 is one for each core, up to eight.
  unsigned threads = 0;
};

/// The kernels of a binary, in file order. Needs no HIP and no GPU. It never changes, so it is
/// cheap to copy and safe to share among threads.
///
///     for (const auto& kernel : hipgauge::KernelTable::fromFile("librocsparse.so")) {
///       if (kernel.attributes.vgprSpills > 0) report(hipgauge::demangle(kernel.name));
///     }
class KernelTable {
 public:
  using Iterator = std::vector<KernelInfo>::const_iterator;

  /// Reads a code object, bundle, executable, library, object or archive; every such file under a
  /// directory; or, for `-`, the standard input.
  ///
  /// Throws `Error` if a file is corrupt or holds no code that can be read. In a directory such a
  /// file becomes one of the `notices()` instead. A file of 32 MiB or more stays mapped while its
  /// kernels live: replace it if you must, but do not write into it.
  [[nodiscard]] static KernelTable fromFile(const std::string& path,
                                            const ReadOptions& options = {}) {
    return KernelTable(detail::KernelReader(options.target, options.threads).readPath(path));
  }

  /// Reads the same formats from memory, which the caller may free afterwards. `name` stands for
  /// the file in kernels and messages.
  [[nodiscard]] static KernelTable fromImage(const void* data, std::size_t size,
                                             const ReadOptions& options = {},
                                             const std::string& name = "<image>") {
    if (data == nullptr && size != 0)
      throw Error(ErrorCode::invalidArgument, name + ": null image");
    const detail::KernelReader reader(options.target, options.threads);
    return KernelTable(reader.readImage(detail::Bytes(data, size), name));
  }

  // Copying only, so that no table is ever left without its state.
  KernelTable(const KernelTable&) = default;
  KernelTable& operator=(const KernelTable&) = default;
  ~KernelTable() = default;

  [[nodiscard]] Iterator begin() const noexcept { return kernels().begin(); }
  [[nodiscard]] Iterator end() const noexcept { return kernels().end(); }
  [[nodiscard]] std::size_t size() const noexcept { return kernels().size(); }
  [[nodiscard]] bool empty() const noexcept { return kernels().empty(); }
  [[nodiscard]] const KernelInfo& operator[](std::size_t index) const { return kernels()[index]; }

  /// What could not be included, and why.
  [[nodiscard]] const std::vector<Notice>& notices() const noexcept {
    return state_->found.notices;
  }

  /// The targets that the input has code for, those that `ReadOptions::target` left out included.
  [[nodiscard]] const std::vector<std::string>& targets() const noexcept {
    return state_->found.targets;
  }

  /// Every kernel called `name` whose code runs on `target`, or on anything if that is empty.
  /// `name` is as in the binary, which is found in constant time; or demangled; or demangled
  /// without return type and parameters, such as `gemm<float>`.
  [[nodiscard]] std::vector<KernelInfo> find(std::string_view name,
                                             std::string_view target = {}) const {
    const detail::TargetFilter filter(target);
    std::vector<KernelInfo> matches;
    bool isKnown = false;
    index().forEachCandidate(name, [&](std::size_t at) {
      const KernelInfo& kernel = kernels()[at];
      isKnown = isKnown || kernel.name == name;
      if (kernel.name == name && filter.accepts(kernel.target)) matches.push_back(kernel);
      return false;
    });
    if (isKnown || detail::hasPrefix(name, "_Z")) return matches;
    for (const KernelInfo& kernel : kernels()) {
      if (!filter.accepts(kernel.target)) continue;
      const std::string plain = detail::plainName(kernel.name);
      if (plain == name ||
          (name.find(plain) != std::string_view::npos && demangle(kernel.name) == name)) {
        matches.push_back(kernel);
      }
    }
    return matches;
  }

  /// The one kernel that `find()` gives. Throws `Error` if there is none, or several that differ.
  ///
  ///     int regs = table.at("gemm<float>", "gfx942").attributes.numRegs;
  [[nodiscard]] KernelInfo at(std::string_view name, std::string_view target = {}) const {
    const std::vector<KernelInfo> matches = find(name, target);
    if (matches.empty()) failNotFound(name, target);
    for (const KernelInfo& other : matches) {
      if (!other.isCopyOf(matches[0])) failAmbiguous(name, matches);
    }
    return matches[0];
  }

 private:
  struct State {
    detail::Findings found;
    std::once_flag indexed;
    detail::NameIndex index;
  };

  explicit KernelTable(detail::Findings found) : state_(std::make_shared<State>()) {
    state_->found = std::move(found);
  }

  [[nodiscard]] const std::vector<KernelInfo>& kernels() const noexcept {
    return state_->found.kernels;
  }

  /// Built on first use, since most callers only iterate.
  [[nodiscard]] const detail::NameIndex& index() const {
    std::call_once(state_->indexed, [this] {
      state_->index = detail::NameIndex(size());
      for (std::size_t i = size(); i-- > 0;) state_->index.add(kernels()[i].name, i);
    });
    return state_->index;
  }

  [[noreturn]] void failNotFound(std::string_view name, std::string_view target) const {
    std::string message = "no kernel named '" + std::string(name) + "'";
    if (!target.empty()) message += " for " + std::string(target);
    std::vector<std::string> others;
    for (const KernelInfo& kernel : find(name)) detail::remember(others, kernel.target);
    if (!others.empty()) {
      message += "; it is built for " + detail::listed(others);
    } else if (!empty()) {
      for (const KernelInfo& kernel : kernels()) others.push_back(detail::plainName(kernel.name));
      message +=
          "; did you mean " + detail::listed(detail::nearestNames(name, others), " or ") + "?";
    }
    throw Error(ErrorCode::kernelNotFound, message);
  }

  [[noreturn]] static void failAmbiguous(std::string_view name,
                                         const std::vector<KernelInfo>& matches) {
    std::vector<std::string> candidates;
    for (std::size_t i = 0; i < matches.size() && i < 8; ++i) {
      candidates.push_back(demangle(matches[i].name) + " for " + std::string(matches[i].target) +
                           " at offset " + detail::hexOffset(matches[i].origin().offset));
    }
    throw Error(ErrorCode::ambiguousKernel, detail::counted(matches.size(), "kernel") +
                                                " are named '" + std::string(name) + "', such as " +
                                                detail::listed(candidates));
  }

  std::shared_ptr<State> state_;
};

}  // namespace hipgauge
