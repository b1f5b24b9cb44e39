#include "disassembly/liveness.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "disassembly/exec_masks.hpp"

namespace hipgauge::cli {
namespace {

Registers firstRegisters(std::size_t count) { return ~Registers() >> (vectorRegisters - count); }

/// What a call does to its caller's registers. Arguments and results travel in v0 to v31.
struct CallEffect {
  Halves reads;
  Halves writes{firstRegisters(32), firstRegisters(32)};
};

/// The liveness of one function.
class Solver {
 public:
  /// `calls` has the effect of each block's call.
  Solver(const Function& function, std::vector<CallEffect> calls, Doubts& doubts)
      : function_(&function), calls_(std::move(calls)), waits_(findWaits(function, doubts)) {
    for (std::size_t block = 0; block < function.blocks.size(); ++block) {
      Halves& reads = reads_.emplace_back();
      Halves& writes = writes_.emplace_back();
      for (std::size_t i = function.blocks[block].end; i-- > function.blocks[block].first;) {
        reads = before(block, i, reads);
        writes |= writesOf(block, i);
      }
      successors_.push_back(activeSuccessors(function, block));
    }
  }

  [[nodiscard]] const Halves& writesOf(std::size_t block, std::size_t instruction) const {
    return isCall(block, instruction) ? calls_[block].writes : function_->code[instruction].writes;
  }

  [[nodiscard]] CallEffect effect() {
    solve({});
    CallEffect effect;
    Registers written;
    for (const std::size_t block : function_->order) written |= writes_[block].registers();
    effect.reads = {liveIn_[0].low & effect.writes.low, liveIn_[0].high & effect.writes.high};
    effect.writes = {written & effect.writes.low, written & effect.writes.high};
    return effect;
  }

  /// Calls `visit(block, instruction, liveBefore, liveAfter)` for each instruction, given what
  /// holds a value on entry and what is needed after the return.
  template <class Visit>
  void forEachInstruction(const Registers& onEntry, const Registers& onReturn, const Visit& visit) {
    solve({onReturn, onReturn});
    const std::vector<Registers> waiting = keptForWaitingLanes();
    const std::vector<Registers> writtenBefore = writtenBeforeBlocks(onEntry);
    for (const std::size_t block : function_->order) {
      const Block& range = function_->blocks[block];
      // A register that nothing has written yet holds no value, whatever reads it later.
      std::vector<Registers> written{writtenBefore[block]};
      for (std::size_t i = range.first; i < range.end; ++i) {
        written.push_back(written.back() | writesOf(block, i).registers());
      }
      Halves live = liveOut(block);
      for (std::size_t i = range.end; i-- > range.first;) {
        // A result needs its register even if nothing reads it.
        const Registers after = live.registers() | function_->code[i].writes.registers();
        live = before(block, i, live);
        visit(block, i, (live.registers() | waiting[block]) & written[i - range.first],
              (after | waiting[block]) & written[i - range.first + 1]);
      }
    }
  }

 private:
  [[nodiscard]] bool isCall(std::size_t block, std::size_t instruction) const {
    return function_->blocks[block].calls && instruction + 1 == function_->blocks[block].end;
  }

  [[nodiscard]] Halves before(std::size_t block, std::size_t instruction,
                              const Halves& after) const {
    Halves live = after.without(writesOf(block, instruction));
    live |= isCall(block, instruction) ? calls_[block].reads : function_->code[instruction].reads;
    return live;
  }

  [[nodiscard]] Halves beforeBlock(std::size_t block, const Halves& after) const {
    Halves live = after.without(writes_[block]);
    live |= reads_[block];
    return live;
  }

  [[nodiscard]] Halves neededByActiveLanes(std::size_t block) const {
    Halves live = function_->blocks[block].returns ? onReturn_ : Halves{};
    for (const std::size_t successor : successors_[block]) live |= liveIn_[successor];
    return live;
  }

  [[nodiscard]] Halves neededByWaitingLanes(std::size_t block) const {
    Halves live;
    for (const auto& [at, staysOn] : waits_[block].resumptions) {
      live |= staysOn ? beforeBlock(at, neededByActiveLanes(at)) : liveIn_[at];
    }
    return live;
  }

  [[nodiscard]] Halves liveOut(std::size_t block) const {
    Halves live = neededByActiveLanes(block);
    live |= neededByWaitingLanes(block);
    return live;
  }

  void solve(const Halves& onReturn) {
    onReturn_ = onReturn;
    liveIn_.assign(function_->blocks.size(), {});
    for (bool changed = true; changed;) {
      changed = false;
      for (auto block = function_->order.rbegin(); block != function_->order.rend(); ++block) {
        const Halves live = beforeBlock(*block, liveOut(*block));
        changed |= live != liveIn_[*block];
        liveIn_[*block] = live;
      }
    }
  }

  [[nodiscard]] std::vector<Registers> keptForWaitingLanes() const {
    std::vector<Registers> kept(function_->blocks.size());
    for (const std::size_t block : function_->order) {
      const Registers needed = neededByWaitingLanes(block).registers();
      for (const std::size_t skipped : waits_[block].skipped) kept[skipped] |= needed;
    }
    return kept;
  }

  [[nodiscard]] std::vector<Registers> writtenBeforeBlocks(const Registers& onEntry) const {
    std::vector<Registers> written(function_->blocks.size());
    written[0] = onEntry;
    for (bool changed = true; changed;) {
      changed = false;
      for (const std::size_t block : function_->order) {
        const Registers known = written[block];
        for (const std::size_t from : function_->blocks[block].predecessors) {
          written[block] |= written[from] | writes_[from].registers();
        }
        changed |= written[block] != known;
      }
    }
    return written;
  }

  const Function* function_;
  std::vector<CallEffect> calls_;
  std::vector<Wait> waits_;
  std::vector<std::vector<std::size_t>> successors_;
  std::vector<Halves> reads_, writes_, liveIn_;
  Halves onReturn_;
};

/// The call of a function across which the most registers are live.
struct Context {
  std::optional<Site> call;
  Registers onEntry, onReturn;
  int loopDepth = 0;
};

void noteDoubts(const CallTree& tree, std::size_t index, Doubts& doubts) {
  const Function& function = tree.functions[index];
  if (function.hasUnknownJump) doubts.insert("the target of a jump is not known");
  for (const std::size_t at : function.order) {
    const Block& block = function.blocks[at];
    if (block.calls && !tree.calleeOf(index, block)) {
      doubts.insert("a call is indirect, recursive or not linked, and was not followed");
    }
    for (std::size_t i = block.first; i < block.end; ++i) {
      if (function.code[i].isModelled) continue;
      const bool isData = function.code[i].startsWith({".", "<"});
      doubts.insert(isData ? "llvm-objdump could not decode an instruction"
                           : function.code[i].name + " is not modelled");
    }
  }
}

class Analysis {
 public:
  Analysis(const CallTree& tree, bool hasSeparateAgprs)
      : tree_(&tree), hasSeparateAgprs_(hasSeparateAgprs), contexts_(tree.functions.size()) {
    std::vector<CallEffect> effects(tree.functions.size());
    for (std::size_t i = tree.functions.size(); i-- > 0;) {
      std::vector<CallEffect> calls;
      for (const Block& block : tree.functions[i].blocks) {
        const std::optional<std::size_t> callee = tree.calleeOf(i, block);
        calls.push_back(callee ? effects[*callee] : CallEffect{});
      }
      solvers_.emplace_front(tree.functions[i], std::move(calls), pressure_.doubts);
      if (i > 0) effects[i] = solvers_.front().effect();
      noteDoubts(tree, i, pressure_.doubts);
    }
  }

  Pressure run() {
    contexts_[0].onEntry = firstRegisters(3);  // The work-item ids.
    for (std::size_t i = 0; i < solvers_.size(); ++i) {
      solvers_[i].forEachInstruction(
          contexts_[i].onEntry, contexts_[i].onReturn,
          [&](std::size_t block, std::size_t at, const Registers& before, const Registers& after) {
            record({i, block, at}, before, after);
          });
    }
    pressure_.agprsAtPeak = static_cast<int>((atPeak_ >> firstAgpr).count());
    findOrigins();
    return std::move(pressure_);
  }

 private:
  [[nodiscard]] int count(const Registers& live) const {
    const std::size_t all = live.count();
    const std::size_t agprs = hasSeparateAgprs_ ? (live >> firstAgpr).count() : 0;
    return static_cast<int>(std::max(all - agprs, agprs));
  }

  void record(const Site& site, const Registers& before, const Registers& after) {
    const Block& block = tree_->functions[site.function].blocks[site.block];
    const int depth = contexts_[site.function].loopDepth + block.loopDepth;
    const bool growsHere = count(after) > count(before);
    const Pressure::Point point{site, count(growsHere ? after : before)};
    pressure_.points.push_back(point);

    const Site& best = pressure_.peak.site;
    const bool isEarlier = site.function == best.function && site.instruction < best.instruction;
    const auto rank = std::pair(point.registers, depth);
    const auto bestRank = std::pair(pressure_.peak.registers, peakDepth_);
    if (rank > bestRank || (rank == bestRank && isEarlier)) {
      pressure_.peak = point;
      peakDepth_ = depth;
      atPeak_ = growsHere ? after : before;
      peakIsAfter_ = growsHere;
    }

    if (site.instruction + 1 != block.end) return;
    if (const std::optional<std::size_t> callee = tree_->calleeOf(site.function, block)) {
      Context& context = contexts_[*callee];
      if (!context.call || count(after) > count(context.onReturn)) {
        context = {site, before, after, depth};
      }
    }
  }

  /// Walks back from `start`, nearest blocks first. `start.instruction` itself is left out.
  void findWriters(const Site& start, Registers& wanted) {
    const Function& function = tree_->functions[start.function];
    std::vector<bool> isSeen(function.blocks.size());
    std::deque<std::pair<std::size_t, std::size_t>> pending{{start.block, start.instruction}};
    for (; !pending.empty() && wanted.any(); pending.pop_front()) {
      const auto [block, end] = pending.front();
      for (std::size_t i = end; i-- > function.blocks[block].first;) {
        const Registers found = solvers_[start.function].writesOf(block, i).registers() & wanted;
        pressure_.origins.insert(pressure_.origins.end(), found.count(),
                                 Site{start.function, block, i});
        wanted &= ~found;
      }
      for (const std::size_t from : function.blocks[block].predecessors) {
        if (!isSeen[from]) pending.emplace_back(from, function.blocks[from].end);
        isSeen[from] = true;
      }
    }
  }

  void findOrigins() {
    Registers wanted = atPeak_;
    Site start = pressure_.peak.site;
    if (peakIsAfter_) ++start.instruction;
    for (std::optional<Site> from = start; from; from = contexts_[from->function].call) {
      findWriters(*from, wanted);
    }
    pressure_.origins.resize(pressure_.origins.size() + wanted.count());
  }

  const CallTree* tree_;
  bool hasSeparateAgprs_;
  std::vector<Context> contexts_;
  std::deque<Solver> solvers_;
  Pressure pressure_;
  Registers atPeak_;
  int peakDepth_ = -1;
  bool peakIsAfter_ = false;
};

}  // namespace

Pressure measurePressure(const CallTree& tree, bool hasSeparateAgprs) {
  return Analysis(tree, hasSeparateAgprs).run();
}

}  // namespace hipgauge::cli
