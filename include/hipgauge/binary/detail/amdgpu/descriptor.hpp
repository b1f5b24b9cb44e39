#pragma once

#include <cstddef>
#include <cstdint>
#include <hipgauge/binary/detail/bytes.hpp>
#include <hipgauge/binary/detail/elf.hpp>
#include <hipgauge/binary/detail/name_index.hpp>
#include <hipgauge/model/attributes.hpp>
#include <hipgauge/model/detail/registers.hpp>
#include <hipgauge/model/target.hpp>
#include <optional>
#include <string_view>
#include <vector>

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
  explicit DescriptorTable(const Elf& elf) : elf_(elf), symbols_(elf.symbols()) {
    constexpr unsigned objectType = 1;
    // Names may share their tails, but not so often that reading them takes quadratic time.
    std::size_t budget = 16 * symbols_.names.size();
    for (std::size_t i = 0; i < symbols_.size(); ++i) {
      if (i + 16 < symbols_.size()) symbols_.names.prefetch(symbols_[i + 16].name, 256);
      const ElfSymbol symbol = symbols_[i];
      if ((symbol.info & 0xfU) != objectType || symbol.section == 0) continue;
      const std::string_view name = symbols_.names.string(symbol.name, budget, "a symbol's name");
      if (name.size() == budget) failAt(symbols_.names.offset(), "the symbols' names overlap");
      budget -= name.size();
      objects_.push_back({name, i});
      hasKernels_ = hasKernels_ || hasSuffix(name, ".kd");
    }
    index_ = NameIndex(objects_.size());
    for (std::size_t i = 0; i < objects_.size(); ++i) index_.add(objects_[i].name, i);
  }

  [[nodiscard]] bool empty() const noexcept { return !hasKernels_; }

  [[nodiscard]] std::optional<KernelDescriptor> find(std::string_view name) const {
    std::optional<KernelDescriptor> found;
    int probes = 0;  // Only a table built to collide has chains this long.
    index_.forEachCandidate(name, [&](std::size_t at) {
      if (++probes > 64) failAt(symbols_.entries.offset(), "too many symbols share a name or hash");
      if (objects_[at].name != name) return false;
      found.emplace(elf_.contents(symbols_[objects_[at].symbol], KernelDescriptor::size,
                                  "a kernel descriptor"));
      return true;
    });
    return found;
  }

 private:
  struct Object {
    std::string_view name;
    std::size_t symbol;
  };

  const Elf& elf_;
  ElfSymbols symbols_;
  std::vector<Object> objects_;
  NameIndex index_;
  bool hasKernels_ = false;
};

}  // namespace hipgauge::detail
