#include "disassembly/exec_masks.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

namespace hipgauge::cli {
namespace {

/// One lane's bit in EXEC, and in the masks that the code has saved. A bit that is not known to be
/// set counts as clear, so this is the lane for which every condition is false.
class Lane {
 public:
  [[nodiscard]] bool isOn() const { return isOn_; }

  [[nodiscard]] bool bitIn(const Operand& operand) const {
    return operand.isExec() ? isOn_ : operand.isScalar() && has(operand.first);
  }

  void run(const Function& function, std::size_t block) {
    for (std::size_t i = function.blocks[block].first; i < function.blocks[block].end; ++i) {
      step(function.code[i]);
    }
  }

  /// Makes this one of the lanes that are on.
  void switchOn() { isOn_ = true; }

  /// Makes this a lane that `in`, which has just run, switched off.
  void switchOff(const Instruction& in) {
    isOn_ = false;
    waitsForNot_ = in.startsWith({"s_not_"});
    if (!in.scalarResult.isExec() || !in.nameHas({"andn2", "and_not1", "xor"})) return;
    // These switch off the lanes that are set in their other operand.
    const Operand mask = in.operand(in.operand(1).isExec() ? 2 : 1);
    if (mask.isScalar()) set(mask.first, true);
  }

  /// Forgets the bits that are clear in `other`. Returns whether there were any.
  bool intersect(const Lane& other) {
    std::vector<std::size_t> both;
    std::set_intersection(masks_.begin(), masks_.end(), other.masks_.begin(), other.masks_.end(),
                          std::back_inserter(both));
    masks_.swap(both);
    return masks_.size() != both.size();
  }

 private:
  [[nodiscard]] bool has(std::size_t location) const {
    return std::binary_search(masks_.begin(), masks_.end(), location);
  }

  void set(std::size_t location, bool bit) {
    const auto at = std::lower_bound(masks_.begin(), masks_.end(), location);
    const bool had = at != masks_.end() && *at == location;
    if (bit && !had) masks_.insert(at, location);
    if (had && !bit) masks_.erase(at);
  }

  [[nodiscard]] bool resultOf(const Instruction& in, const Operand& a, const Operand& b) const {
    if (in.startsWith({"s_mov_b"})) return bitIn(a) || (in.writesExec && a.number == -1);
    if (in.startsWith({"s_or_"}) && !in.nameHas({"_not"})) return bitIn(a) || bitIn(b);
    if (in.startsWith({"s_xor_"})) return bitIn(a) != bitIn(b);
    if (in.startsWith({"s_andn2_", "s_and_not1_"})) return !isOn_ && bitIn(a) && !bitIn(b);
    if (in.startsWith({"s_and_"})) return (!isOn_ || a.isExec()) && bitIn(a) && bitIn(b);
    return in.startsWith({"s_not_"}) && in.writesExec && waitsForNot_;
  }

  void step(const Instruction& in) {
    const Operand& result = in.scalarResult;
    const std::optional<std::size_t> slot = in.laneSlot();
    if (slot && !result.isScalar()) return set(*slot, bitIn(in.operand(1)));
    if (!result.isScalar() && !in.writesExec) return;
    const bool savesExec = in.writesExec && in.nameHas({"saveexec"});
    const Operand exec{Operand::Kind::scalar, Operand::Part::whole, execRegister, 1};
    const bool bit =
        slot ? has(*slot) : resultOf(in, in.operand(1), savesExec ? exec : in.operand(2));
    for (std::size_t i = 0; i < result.count; ++i) {
      set(result.first + i, i == 0 && !result.isExec() && (savesExec ? isOn_ : bit));
    }
    if (in.writesExec) isOn_ = bit;
  }

  bool isOn_ = true;
  bool waitsForNot_ = false;
  std::vector<std::size_t> masks_;  ///< The SGPRs and lane slots that have the bit, in order.
};

/// At the start of each block, the saved masks that hold every lane that is on.
std::vector<Lane> activeLanes(const Function& function) {
  std::vector<Lane> lanes(function.blocks.size());
  std::vector<bool> isSeen(function.blocks.size());
  isSeen[0] = true;
  for (bool changed = true; changed;) {
    changed = false;
    for (const std::size_t block : function.order) {
      Lane lane = lanes[block];
      lane.run(function, block);
      lane.switchOn();
      for (const std::size_t successor : function.blocks[block].successors()) {
        if (!isSeen[successor]) lanes[successor] = lane;
        isSeen[successor] = true;
        changed |= lanes[successor].intersect(lane);
      }
    }
  }
  return lanes;
}

/// Whether `block` ends with the `s_xor` that leaves on only the lanes of an `else`.
bool startsElse(const Function& function, std::size_t block, Lane lane) {
  const Instruction& last = function.last(block);
  if (!last.scalarResult.isExec() || !last.startsWith({"s_xor_"})) return false;
  lane.run(function, block);
  return lane.isOn();
}

/// Follows a lane that `origin` switched off until a mask switches it on again.
Wait follow(const Function& function, std::size_t origin, const Lane& off) {
  Wait wait;
  std::vector<bool> isSeen(function.blocks.size());
  std::vector<std::pair<std::size_t, Lane>> pending{{origin, off}};
  while (!pending.empty()) {
    const auto [from, before] = std::move(pending.back());
    pending.pop_back();
    for (const std::size_t block : function.blocks[from].successors()) {
      if (before.isOn()) {
        const bool savedThen = function.last(from).startsWith({"s_or_saveexec"});
        wait.resumptions.push_back({block, savedThen && startsElse(function, block, before)});
      } else if (!isSeen[block]) {
        isSeen[block] = true;
        wait.skipped.push_back(block);
        pending.emplace_back(block, before).second.run(function, block);
      }
    }
  }
  // If the mask was lost, they go where the wave goes when no lane is left.
  if (wait.resumptions.empty() && function.blocks[origin].next) {
    const std::optional<std::size_t> skip = function.blocks[origin + 1].taken;
    if (skip && function.last(origin + 1).startsWith({"s_cbranch_execz"})) {
      wait.resumptions.push_back({*skip, false});
    }
  }
  return wait;
}

/// Whether the instruction ends an `if` or a loop, and so must have lanes that wait for it.
bool rejoins(const Instruction& in) { return in.scalarResult.isExec() && in.startsWith({"s_or_"}); }

}  // namespace

std::vector<Wait> findWaits(const Function& function, Doubts& doubts) {
  const std::vector<Lane> active = activeLanes(function);
  std::vector<Wait> waits(function.blocks.size());
  std::vector<bool> isResumed(function.blocks.size() + 1);
  for (const std::size_t block : function.order) {
    const Instruction& last = function.last(block);
    if (!last.writesExec || last.startsWith({"s_or_"})) continue;
    Lane lane = active[block];
    lane.run(function, block);
    if (lane.isOn() && last.startsWith({"s_mov_"})) continue;
    lane.switchOff(last);
    waits[block] = follow(function, block, lane);
    for (const Wait::Resumption& resumption : waits[block].resumptions) {
      isResumed[resumption.block] = true;
    }
  }
  for (const std::size_t block : function.order) {
    if (rejoins(function.last(block)) && !isResumed[block + 1]) {
      doubts.insert("EXEC is restored from a mask that could not be traced");
    }
  }
  return waits;
}

std::vector<std::size_t> activeSuccessors(const Function& function, std::size_t block) {
  const Block& from = function.blocks[block];
  const Instruction& last = function.last(block);
  if (from.next && last.startsWith({"s_cbranch_execz"})) return {*from.next};
  if (from.taken && last.startsWith({"s_cbranch_execnz"})) return {*from.taken};
  return from.successors();
}

}  // namespace hipgauge::cli
