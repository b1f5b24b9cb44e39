#include "disassembly/explanation.hpp"

#include <algorithm>
#include <hipgauge/error.hpp>
#include <hipgauge/model/targets.hpp>
#include <map>
#include <tuple>
#include <utility>

#include "disassembly/liveness.hpp"

namespace hipgauge::cli {
namespace {

/// Headers that wrap one instruction, such as `__hfma2` or `threadIdx.x`. Their caller says more.
bool isToolchainHeader(const SourceLine& frame) {
  const auto has = [&](const char* part) { return frame.file.find(part) != std::string::npos; };
  return has("/include/hip/") || has("/lib/clang/") || has("/include/c++/");
}

void dropIdleFrames(Frames& frames) {
  const auto own = std::find_if_not(frames.begin(), frames.end(), isToolchainHeader);
  if (own != frames.end()) frames.erase(frames.begin(), own);
  // A template that unrolls a loop by recursion repeats one line, once for each trip.
  const auto isSame = [](const SourceLine& a, const SourceLine& b) { return !(a < b || b < a); };
  frames.erase(std::unique(frames.begin(), frames.end(), isSame), frames.end());
}

bool hasLine(const Frames& frames) { return !frames.empty() && frames.front().line != 0; }

/// Gives each instruction its place and its loop depth, those of its callers included.
class Locator {
 public:
  /// `lines` may be empty.
  Locator(const CallTree& tree, std::vector<std::vector<Frames>> lines)
      : tree_(&tree), lines_(std::move(lines)), calls_(tree.functions.size()) {
    for (std::vector<Frames>& function : lines_) {
      std::for_each(function.begin(), function.end(), dropIdleFrames);
    }
    for (std::size_t i = 0; i < tree.functions.size(); ++i) {
      const Function& function = tree.functions[i];
      if (!lines_.empty()) fillGaps(function, lines_[i]);
      for (const std::size_t block : function.order) {
        noteCall({i, block, function.blocks[block].end - 1});
      }
    }
  }

  [[nodiscard]] int loopDepth(const Site& site) const {
    return std::max(calls_[site.function].loopDepth, 0) +
           tree_->functions[site.function].blocks[site.block].loopDepth;
  }

  [[nodiscard]] Place place(const Site& site) const {
    const Function& function = tree_->functions[site.function];
    return {frames(site), function.name, function.code[site.instruction].address};
  }

  /// Equal for the instructions of one place.
  using Key = std::tuple<std::size_t, Frames, std::size_t>;
  [[nodiscard]] Key key(const Site& site) const {
    Frames own = frames(site);
    const std::size_t block = own.empty() ? site.block : 0;
    return {site.function, std::move(own), block};
  }

 private:
  /// The call of a function that is in the deepest loop.
  struct Call {
    int loopDepth = -1;
    Frames frames;
  };

  /// The compiler gives many spills no line. Each takes that of the next instruction in its block
  /// that has one, or else of the last before it.
  static void fillGaps(const Function& function, std::vector<Frames>& lines) {
    for (const Block& block : function.blocks) {
      for (std::size_t i = block.end - 1; i-- > block.first;) {
        if (!hasLine(lines[i]) && hasLine(lines[i + 1])) lines[i] = lines[i + 1];
      }
    }
    for (std::size_t i = 1; i < lines.size(); ++i) {
      if (!hasLine(lines[i])) lines[i] = lines[i - 1];
    }
  }

  void noteCall(const Site& site) {
    const Block& block = tree_->functions[site.function].blocks[site.block];
    const std::optional<std::size_t> callee = tree_->calleeOf(site.function, block);
    if (callee && loopDepth(site) > calls_[*callee].loopDepth) {
      calls_[*callee] = {loopDepth(site), frames(site)};
    }
  }

  [[nodiscard]] Frames frames(const Site& site) const {
    if (lines_.empty() || !hasLine(lines_[site.function][site.instruction])) return {};
    Frames all = lines_[site.function][site.instruction];
    const Frames& callers = calls_[site.function].frames;
    all.insert(all.end(), callers.begin(), callers.end());
    return all;
  }

  const CallTree* tree_;
  std::vector<std::vector<Frames>> lines_;
  std::vector<Call> calls_;
};

bool comesFirst(const Site& a, const Site& b) {
  return std::pair(a.function, a.instruction) < std::pair(b.function, b.instruction);
}

void addTraffic(std::vector<Access> accesses, const Locator& locator, Explanation& why) {
  std::sort(accesses.begin(), accesses.end(),
            [](const Access& a, const Access& b) { return comesFirst(a.site, b.site); });
  std::map<std::tuple<Locator::Key, Traffic, int>, std::size_t> indices;
  std::vector<TrafficRow> rows;
  for (const auto& [site, kind, isStore] : accesses) {
    const int depth = locator.loopDepth(site);
    const auto [entry, isNew] = indices.try_emplace({locator.key(site), kind, depth}, rows.size());
    if (isNew) rows.push_back({locator.place(site), kind, depth});
    ++(isStore ? rows[entry->second].stores : rows[entry->second].loads);
  }
  std::sort(rows.begin(), rows.end(), [](const TrafficRow& a, const TrafficRow& b) {
    return std::tuple(a.loopDepth, a.loads + a.stores, b.place.address) >
           std::tuple(b.loopDepth, b.loads + b.stores, a.place.address);
  });
  for (TrafficRow& row : rows) {
    std::vector<TrafficRow>& other = row.kind == Traffic::sgprLane ? why.sgprLanes : why.agprCopies;
    const bool isScratch = row.kind != Traffic::sgprLane && row.kind != Traffic::agprCopy;
    (isScratch ? why.scratch : other).push_back(std::move(row));
  }
}

enum class Combine { largest, sum };

std::vector<RegisterRow> byPlace(const std::vector<Pressure::Point>& points, const Locator& locator,
                                 Combine combine) {
  std::map<Locator::Key, std::size_t> indices;
  std::vector<RegisterRow> rows;
  for (const auto& [site, registers] : points) {
    const auto [entry, isNew] = indices.try_emplace(locator.key(site), rows.size());
    if (isNew) rows.push_back({locator.place(site), 0});
    RegisterRow& row = rows[entry->second];
    if (combine == Combine::sum) {
      row.registers += registers;
    } else if (registers > row.registers) {
      row = {locator.place(site), registers};
    }
  }
  return rows;
}

bool hasMore(const RegisterRow& a, const RegisterRow& b) {
  return std::pair(a.registers, b.place.address) > std::pair(b.registers, a.place.address);
}

/// What is live at each of the kernel's instructions. A call shows the most in its callees.
std::vector<int> profileOf(const CallTree& tree, const std::vector<Pressure::Point>& inOrder) {
  std::vector<int> most(tree.functions.size());
  std::vector<int> profile;
  for (auto point = inOrder.rbegin(); point != inOrder.rend(); ++point) {
    const Site& site = point->site;
    const Block& block = tree.functions[site.function].blocks[site.block];
    int live = point->registers;
    if (const std::optional<std::size_t> callee = tree.calleeOf(site.function, block);
        callee && site.instruction + 1 == block.end) {
      live = std::max(live, most[*callee]);
    }
    most[site.function] = std::max(most[site.function], live);
    if (site.function == 0) profile.push_back(live);
  }
  std::reverse(profile.begin(), profile.end());
  return profile;
}

void addPressure(const CallTree& tree, Pressure pressure, const Locator& locator,
                 Explanation& why) {
  why.peak = pressure.peak.registers;
  why.agprsAtPeak = pressure.agprsAtPeak;
  why.doubts = std::move(pressure.doubts);
  std::vector<Pressure::Point>& points = pressure.points;
  std::sort(points.begin(), points.end(),
            [](const auto& a, const auto& b) { return comesFirst(a.site, b.site); });
  why.profile = profileOf(tree, points);
  // So that the place whose origins are listed comes first.
  points.insert(points.begin(), pressure.peak);
  why.live = byPlace(points, locator, Combine::largest);
  std::sort(why.live.begin() + 1, why.live.end(), hasMore);

  std::vector<Pressure::Point> origins;
  for (const std::optional<Site>& origin : pressure.origins) {
    if (origin) origins.push_back({*origin, 1});
  }
  why.idsAtPeak = static_cast<int>(pressure.origins.size() - origins.size());
  why.origins = byPlace(origins, locator, Combine::sum);
  std::sort(why.origins.begin(), why.origins.end(), hasMore);
}

}  // namespace

Explanation explainKernel(Disassembler& disassembler, const KernelInfo& kernel) {
  const CallTree tree = disassembler.callTree(kernel.name);
  Explanation why;
  std::vector<std::vector<Frames>> lines;
  try {
    lines = disassembler.sourceLines(tree);
  } catch (const Error& error) {
    why.notes.push_back(std::string("places are addresses, because ") + error.what());
  }
  const Locator locator(tree, std::move(lines));

  const std::string_view processor = kernel.target.substr(0, kernel.target.find(':'));
  Accesses accesses = findAccesses(tree, kernel.attributes, processor);
  if (accesses.hasFlatScratch) {
    why.notes.emplace_back(
        "the code takes the address of private memory, and what goes through that pointer is not "
        "listed");
  }
  addTraffic(std::move(accesses.all), locator, why);

  const std::optional<Target> target = findTarget(kernel.target);
  const bool isSeparate = target && target->row().hardware.agprs == detail::AgprFile::separate;
  addPressure(tree, measurePressure(tree, isSeparate), locator, why);
  if (!target || target->row().hardware.family == detail::Family::gfx125x) {
    why.doubts.insert("the instructions of " + std::string(processor) + " are not modelled");
  }
  return why;
}

}  // namespace hipgauge::cli
