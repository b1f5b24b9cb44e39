#pragma once

#include <cstddef>
#include <cstdint>
#include <hipgauge/binary/detail/bytes.hpp>
#include <hipgauge/binary/metadata.hpp>
#include <hipgauge/model/attributes.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hipgauge {

/// One argument of a kernel. A string that the metadata leaves out is empty: HIP compilers state
/// no type, and often no name.
struct KernelArgument {
  std::string name;
  std::string typeName;
  std::string kind;          ///< `.value_kind`: `by_value`, `global_buffer`, `hidden_heap_v1`, ...
  std::string addressSpace;  ///< Of a pointer: `global`, `local`, ...
  std::size_t size = 0;
  std::size_t offset = 0;  ///< In the kernel's argument segment.
  bool hidden = false;     ///< Supplied by the runtime, not by the caller.
};

/// Where in its file a kernel was found.
struct KernelOrigin {
  std::string member;        ///< The member of a static archive. Otherwise empty.
  std::uint64_t offset = 0;  ///< Of the code object in the file, or of its compressed bundle.
  std::uint64_t size = 0;    ///< Of the code object, uncompressed.
  bool compressed = false;
  bool relocatable = false;  ///< Not linked yet, so not loadable.
  int codeObjectVersion = 0;
};

namespace detail {

/// What the kernels of one metadata note share, and what keeps their views valid.
struct NoteRecord {
  std::string file;
  std::string target;
  KernelOrigin origin;
  Bytes note;  ///< Points into `noteCopy` or `mapping`.
  std::string noteCopy;
  std::shared_ptr<const void> mapping;
};

class CodeObjectReader;

}  // namespace detail

/// One kernel of one code object.
///
/// A `KernelInfo` shares ownership of what its views and its `Metadata` point to. They stay valid
/// while it, any copy of it, or its table lives.
class KernelInfo {
 public:
  std::string_view name;    ///< As in the binary, so mangled. See `demangle()`.
  std::string_view target;  ///< The full id, such as `gfx90a:xnack-`.
  std::string_view file;
  KernelAttributes attributes;

  /// Where the kernel was found. One name can occur in several code objects of a file.
  [[nodiscard]] const KernelOrigin& origin() const noexcept {
    static const KernelOrigin nowhere;
    return record_ ? record_->origin : nowhere;
  }

  /// The arguments in order, hidden ones included. Decoded on each call.
  [[nodiscard]] std::vector<KernelArgument> arguments() const {
    std::vector<KernelArgument> all;
    for (const Metadata::Entry& item : metadata()[".args"]) {
      KernelArgument& argument = all.emplace_back();
      for (const auto& [key, value] : item.value) {
        const std::string_view field = key.asString().value_or("");
        const std::string_view text = value.asString().value_or("");
        if (field == ".name") argument.name = text;
        if (field == ".type_name") argument.typeName = text;
        if (field == ".value_kind") argument.kind = text;
        if (field == ".address_space") argument.addressSpace = text;
        if (field == ".size") argument.size = value.asUnsigned().value_or(0);
        if (field == ".offset") argument.offset = value.asUnsigned().value_or(0);
      }
      argument.hidden = detail::hasPrefix(argument.kind, "hidden_");
    }
    return all;
  }

  /// The kernel's own map in the note, with keys such as `.kernarg_segment_size`.
  [[nodiscard]] Metadata metadata() const noexcept { return Metadata(map_); }

  /// The whole note, with keys such as `amdhsa.version` and `amdhsa.printf`.
  [[nodiscard]] Metadata noteMetadata() const noexcept {
    return record_ ? Metadata(record_->note) : Metadata();
  }

 private:
  friend class detail::CodeObjectReader;
  friend class KernelTable;

  /// As when two translation units instantiate the same template.
  [[nodiscard]] bool isCopyOf(const KernelInfo& other) const noexcept {
    return target == other.target && map_.text() == other.map_.text() &&
           attributes.allocatedVgprs == other.attributes.allocatedVgprs;
  }

  detail::Bytes map_;
  std::shared_ptr<const detail::NoteRecord> record_;
};

}  // namespace hipgauge
