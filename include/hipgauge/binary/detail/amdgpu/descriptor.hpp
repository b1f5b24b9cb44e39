#pragma once

#include <cstddef>
#include <cstdint>
#include <hipgauge/binary/detail/amdgpu/symbol_index.hpp>
#include <hipgauge/binary/detail/bytes.hpp>
#include <hipgauge/binary/detail/elf.hpp>
#include <hipgauge/model/attributes.hpp>
#include <hipgauge/model/detail/registers.hpp>
#include <hipgauge/model/target.hpp>
#include <optional>
#include <string_view>

namespace hipgauge::detail {

/// The 64 bytes from which the hardware is programmed for a kernel.
class KernelDescriptor {
 public:
  static constexpr std::size_t size = 64;

  explicit KernelDescriptor(const Bytes& bytes) noexcept : bytes_(bytes) {}

  [[nodiscard]] std::size_t sharedBytes() const { return bytes_.u32(0); }
  [[nodiscard]] std::size_t scratchBytes() const { return bytes_.u32(4); }
  /// Set only from code object v5 on.
  [[nodiscard]] bool dynamicStack() const { return bits(properties, 11, 1) != 0; }

  /// From gfx90a on, the register at which the AGPRs start.
  [[nodiscard]] int firstAgpr() const { return (bits(rsrc3, 0, 6) + 1) * 4; }

  /// Sets the attributes whose encoding depends on the target.
  void decode(const Target& target, KernelAttributes& kernel) const {
    const Family family = target.row().hardware.family;
    kernel.waveSize = family != Family::gcn && bits(properties, 10, 1) != 0 ? 32 : 64;
    kernel.allocatedVgprs = descriptorVgprs(target, *kernel.waveSize, bits(rsrc1, 0, 6));
    if (family == Family::gcn) {
      kernel.allocatedSgprs = roundUp((bits(rsrc1, 6, 4) + 1) * 8, sgprGranule);
    }
    if (family == Family::rdna) kernel.wgpMode = bits(rsrc1, 29, 1) != 0;
    kernel.specialMode = specialMode(target);
  }

 private:
  enum Word : unsigned { rsrc3 = 44, rsrc1 = 48, rsrc2 = 52, properties = 56 };

  [[nodiscard]] int bits(Word word, unsigned lowest, unsigned count) const {
    return static_cast<int>(bytes_.u32(word) >> lowest & ((1U << count) - 1));
  }

  [[nodiscard]] SpecialMode specialMode(const Target& target) const {
    const Hardware& hardware = target.row().hardware;
    if (hardware.family == Family::gfx125x || hasPrefix(target.name(), "gfx13")) {
      if (bits(rsrc3, 17, 1) != 0) return SpecialMode::dynamicVgprs;
      if (bits(rsrc3, 14, 3) != 0) return SpecialMode::namedBarriers;
      if (bits(rsrc3, 18, 3) != 0) return SpecialMode::ldsSplit;
    } else if (hasPrefix(target.name(), "gfx12")) {
      if (bits(rsrc2, 6, 1) != 0) return SpecialMode::dynamicVgprs;
    } else if (hardware.family == Family::rdna) {
      if (bits(rsrc3, 0, 4) != 0) return SpecialMode::sharedVgprs;
    } else if (hardware.agprs == AgprFile::unified) {
      if (bits(rsrc3, 16, 1) != 0) return SpecialMode::splitWorkgroups;
    }
    return SpecialMode::none;
  }

  Bytes bytes_;
};

/// The descriptors of a code object, by the name of their symbol.
class DescriptorTable {
 public:
  explicit DescriptorTable(const Elf& elf) : elf_(elf), objects_(elf, SymbolIndex::objects) {}

  [[nodiscard]] std::optional<KernelDescriptor> find(std::string_view name) const {
    const std::optional<ElfSymbol> symbol = objects_.find(name);
    if (!symbol) return std::nullopt;
    return KernelDescriptor(elf_.contents(*symbol, KernelDescriptor::size, "a kernel descriptor"));
  }

  [[nodiscard]] const SymbolIndex& symbols() const noexcept { return objects_; }

 private:
  const Elf& elf_;
  SymbolIndex objects_;
};

}  // namespace hipgauge::detail
