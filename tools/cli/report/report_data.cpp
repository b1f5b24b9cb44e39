#include "report/report_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <hipgauge/detail/occupancy_text.hpp>
#include <hipgauge/detail/printable.hpp>
#include <hipgauge/detail/wording.hpp>
#include <set>
#include <unordered_map>

#include "output/assessment.hpp"
#include "output/occupancy_curves.hpp"

namespace hipgauge::cli {
namespace {

/// Distinct strings by index. A library repeats its names, sentences and curves many times over.
class Pool {
 public:
  std::size_t add(std::string item) {
    if (const auto known = indices_.find(item); known != indices_.end()) return known->second;
    const std::size_t index = items_.size();
    indices_.emplace(items_.emplace_back(std::move(item)), index);
    return index;
  }
  [[nodiscard]] const std::deque<std::string>& items() const { return items_; }

 private:
  std::deque<std::string> items_;
  std::unordered_map<std::string_view, std::size_t> indices_;
};

std::string jsonString(std::string_view text) {
  std::string json = "\"";
  for (const char c : detail::printable(text)) {
    if (c == '"' || c == '\\') json += '\\';
    c == '<' ? json.append("\\u003c") : json.append(1, c);
  }
  return json + '"';
}

template <class Number>
std::string orNull(const std::optional<Number>& figure) {
  return figure ? fmt::to_string(*figure) : "null";
}

template <class Items>
std::string array(const Items& items) {
  return fmt::format("[{}]", fmt::join(items, ","));
}

std::string percent(const Occupancy& occupancy) {
  return fmt::format("{:.4g}", occupancy.fraction * 100);
}

/// Everything that a kernel's profile depends on.
std::string profileKey(const Subject& subject) {
  std::string key(subject.kernel.target());
  detail::forEachStated(subject.kernel.attributes(), subject.kernel.stated(),
                        [&key](const char* /*name*/, const auto& field) {
                          key += ' ';
                          if (field) key += fmt::format_int(detail::amountOf(*field)).c_str();
                        });
  return key;
}

class ReportBuilder {
 public:
  ReportBuilder(std::optional<int> block, std::size_t dynamicShared)
      : block_(block), dynamicShared_(dynamicShared) {}

  void add(const Subject& subject) {
    const std::size_t profile = profileKeys_.add(profileKey(subject));
    if (profile == profiles_.size()) addProfile(subject);
    const LoadedKernel& kernel = subject.kernel;
    const auto [names, isNew] = names_.try_emplace(kernel.name());
    if (isNew) names->second = fmt::format("{},{}", text(subject.title()), text(kernel.name()));
    rows_.push_back({profile, rows_.size(),
                     fmt::format("[{},{},{},{}]", names->second, text(kernel.target()),
                                 text(kernel.file()), profile)});
    if (!kernel.file().empty()) files_.insert(kernel.file());
  }

  std::string finish(bool complete) {
    std::sort(rows_.begin(), rows_.end(), [this](const Row& a, const Row& b) {
      return std::tie(urgencies_[b.profile], a.position) <
             std::tie(urgencies_[a.profile], b.position);
    });
    std::vector<std::string_view> kernels;
    kernels.reserve(rows_.size());
    for (const Row& row : rows_) kernels.emplace_back(row.json);
    const std::string problem = jsonString(
        "Part of the input could not be read, and is missing here. The command's messages name "
        "it.");
    return fmt::format(
        R"({{"summary":{},"problems":[{}],"kernels":{},"profiles":{},"curves":{},"texts":{}}})",
        jsonString(summary()), complete ? "" : problem, array(kernels), array(profiles_),
        array(curves_.items()), array(texts_.items()));
  }

 private:
  struct Row {
    std::size_t profile;
    std::size_t position;
    std::string json;
  };

  /// VGPR spills go to memory, so they come before SGPR spills; then the emptiest first.
  struct Urgency {
    int vgprSpills;
    int sgprSpills;
    double emptiness;

    bool operator<(const Urgency& other) const {
      return std::tie(vgprSpills, sgprSpills, emptiness) <
             std::tie(other.vgprSpills, other.sgprSpills, other.emptiness);
    }
  };

  std::size_t text(std::string_view raw) { return texts_.add(jsonString(raw)); }

  [[nodiscard]] std::string place() const {
    if (files_.empty()) return "stored figures";
    return files_.size() == 1 ? std::string(*files_.begin())
                              : detail::counted(files_.size(), "file");
  }

  [[nodiscard]] std::string summary() const {
    std::size_t spilling = 0;
    std::size_t low = 0;
    for (const Row& row : rows_) {
      const Urgency& urgency = urgencies_[row.profile];
      spilling += urgency.vgprSpills > 0 || urgency.sgprSpills > 0 ? 1 : 0;
      low += urgency.emptiness >= 0.75 ? 1 : 0;
    }
    return fmt::format("{} in {}: {} with spills, {} at 25% occupancy or less. Those come first.",
                       detail::counted(rows_.size(), "kernel"), place(), detail::grouped(spilling),
                       detail::grouped(low));
  }

  void addProfile(const Subject& subject) {
    const KernelAttributes& kernel = subject.kernel.attributes();
    Urgency urgency{kernel.vgprSpills.value_or(0), kernel.sgprSpills.value_or(0), 0};
    std::string figures;
    if (subject.device) {
      const Assessment a(*subject.device, kernel, block_, dynamicShared_);
      urgency.emptiness = 1 - a.occupancy.fraction;
      figures = fmt::format(
          R"("block":{},"wavesPerSimd":{},"percent":{},"limiters":{},"notes":{},"plots":{})",
          a.block, a.occupancy.wavesPerSimd, percent(a.occupancy),
          text(a.occupancy.blocks > 0 ? detail::limitersText(a.occupancy) : "does not fit"),
          notes(a), plots(a));
    } else {
      figures = fmt::format(
          R"("block":null,"wavesPerSimd":null,"percent":null,"limiters":{},"notes":[{}],"plots":[])",
          text("unknown"), text(fmt::format("The occupancy is unknown: {}.", subject.whyNoDevice)));
    }
    urgencies_.push_back(urgency);
    profiles_.push_back(fmt::format(
        R"({{"regs":{},"sgprs":{},"shared":{},"scratch":{},"vgprSpills":{},"sgprSpills":{},{}}})",
        orNull(subject.kernel.amount("numRegs")), orNull(kernel.numSgprs),
        orNull(subject.kernel.amount("sharedSizeBytes")),
        orNull(subject.kernel.amount("localSizeBytes")), orNull(kernel.vgprSpills),
        orNull(kernel.sgprSpills), figures));
  }

  std::string notes(const Assessment& a) {
    std::vector<std::size_t> lines;
    const auto note = [&](const std::string& label, const std::string& sentence) {
      if (!sentence.empty()) lines.push_back(text(label + ": " + sentence + "."));
    };
    note(fmt::format("Block {}", a.block), a.verdict());
    note("Uses", a.resources());
    note("Spills", a.spills());
    note("Next step", a.nextStep());
    note("Headroom", detail::headroomText(a.advice, a.occupancy.unit));
    note("Caveat", detail::caveatText(a.occupancy));
    return array(lines);
  }

  std::string plots(const Assessment& a) {
    const detail::OccupancyModel model(a.target, a.kernel);
    const auto point = [](auto x, const std::string& y) { return fmt::format("[{},{}]", x, y); };
    const auto plot = [&](std::string_view title, const Curve& curve, bool limiter, auto now,
                          const std::string& next) {
      std::vector<std::string> steps;
      steps.reserve(curve.size());
      for (const auto& [upTo, occupancy] : curve) {
        steps.push_back(fmt::format("[{},{},{}]", upTo, percent(occupancy), occupancy.blocks));
      }
      return fmt::format(R"({{"title":{},"curve":{},"limiter":{},"now":{},"next":{}}})",
                         text(title), curves_.add(array(steps)), limiter,
                         point(now, percent(a.occupancy)), next);
    };

    const NextStep step = a.advice.next.value_or(NextStep{});
    Occupancy after;
    after.fraction = static_cast<double>(step.blocks) *
                     (step.blocks > 0 ? model.shape().wavesIn(a.block) : 0) /
                     model.shape().waveSlots();
    const std::optional<int> fuller = a.advice.fullerBlock;
    const std::size_t shared = model.totalShared(a.dynamicShared);
    const LimiterSet& limiters = a.occupancy.limiters;
    const bool slots =
        limiters.contains(Limiter::waveSlots) || limiters.contains(Limiter::blockSlots);
    return fmt::format(
        "[{},{},{}]",
        plot("Threads per block", blockCurve(a.target, a.kernel, a.dynamicShared),
             (slots && fuller) || limiters.empty(), a.block,
             fuller ? point(*fuller, percent(model.at(*fuller, a.dynamicShared))) : "null"),
        plot("VGPRs per thread", registerCurve(a.target, a.kernel, a.block, a.dynamicShared),
             limiters.contains(Limiter::vgprs), model.usedVgprs(),
             step.fewerVgprs > 0 ? point(model.usedVgprs() - step.fewerVgprs, percent(after))
                                 : "null"),
        plot("LDS bytes per block", sharedCurve(a.target, a.kernel, a.block),
             limiters.contains(Limiter::sharedMemory), shared,
             step.fewerSharedBytes > 0 ? point(shared - step.fewerSharedBytes, percent(after))
                                       : "null"));
  }

  std::optional<int> block_;
  std::size_t dynamicShared_;
  Pool texts_;
  Pool curves_;
  Pool profileKeys_;
  std::vector<std::string> profiles_;
  std::vector<Urgency> urgencies_;
  std::unordered_map<std::string_view, std::string> names_;
  std::set<std::string_view> files_;
  std::vector<Row> rows_;
};

}  // namespace

std::string reportData(const Subjects& subjects, std::optional<int> block,
                       std::size_t dynamicShared) {
  ReportBuilder builder(block, dynamicShared);
  for (const Subject& subject : subjects.all) builder.add(subject);
  return builder.finish(subjects.status == exitFine);
}

}  // namespace hipgauge::cli
