#include "gate/check.hpp"

#include <algorithm>
#include <cstdint>
#include <hipgauge/detail/wording.hpp>
#include <hipgauge/model.hpp>
#include <map>
#include <unordered_set>
#include <utility>

#include "gate/fixes.hpp"

namespace hipgauge::cli {
namespace {

using detail::counted;
using detail::processorOf;

/// The limits for one kernel. `used` gets the rules that matched.
Limits limitsFor(const KernelUsage& kernel, Limits limits, const std::vector<LimitRule>& rules,
                 std::unordered_set<const void*>& used) {
  for (const LimitRule& rule : rules) {
    if (!rule.filter.matches(kernel.target, kernel.name)) continue;
    used.insert(&rule);
    for (const auto& [member, amount] : rule.settings) limits.*member = amount;
  }
  return limits;
}

/// An entry with the full target id, or else one written by hand with just the processor.
template <class Entries>
auto findEntry(Entries& entries, const KernelUsage& kernel) {
  const auto exact = entries.find({kernel.target, kernel.name});
  return exact != entries.end()
             ? exact
             : entries.find({std::string(processorOf(kernel.target)), kernel.name});
}

/// One run of the gate.
class Checker {
 public:
  static CheckReport run(const std::vector<KernelRecord>& kernels, const Baseline& baseline,
                         const CheckOptions& options) {
    Checker checker(baseline, options);
    for (const KernelRecord& kernel : kernels) checker.judge(kernel);
    checker.noteEntries();
    if (checker.checkedCount_ == 0) {
      checker.add({}, {{FindingKind::unchecked,
                        kernels.empty() ? "no kernels were found"
                                        : "no limit and no baseline entry applies to any kernel"}});
    }
    CheckReport report = std::move(checker.report_);
    report.kernelCount = kernels.size();
    report.failureCount = report.entries.size();
    for (KernelFindings& note : checker.notes_) report.entries.push_back(std::move(note));
    return report;
  }

 private:
  Checker(const Baseline& baseline, const CheckOptions& options)
      : baseline_(&baseline), options_(&options) {}

  void judge(const KernelRecord& kernel) {
    const Limits limits = limitsFor(kernel.usage, options_->limits, baseline_->rules, usedRules_);
    const Figures figures = figuresOf(kernel, limits.blockSize());
    std::vector<Finding> findings = checkLimits(kernel, figures, limits);
    const auto entry = findEntry(baseline_->entries, kernel.usage);
    const bool listed = entry != baseline_->entries.end();
    if (listed) {
      compare(kernel, figures, entry->second.figures, limits, findings);
      keepWorst(worstSeen_.emplace(&entry->second, figures).first->second, figures);
    } else if (!baseline_->entries.empty()) {
      judgeNewcomer(kernel, figures, limits, findings);
    }
    checkedCount_ += listed || limits.any() ? 1U : 0U;
    add(kernel, std::move(findings));
  }

  static void compare(const KernelRecord& kernel, const Figures& now, const Figures& before,
                      const Limits& limits, std::vector<Finding>& findings) {
    for (const FigureInfo& info : allFigures) {
      const Amount& expected = before[info.figure];
      const Amount& value = now[info.figure];
      const std::int64_t excess = worsening(info.figure, expected, value);
      const bool costly = info.weight == Weight::costly;
      if (expected && !value && costly) {
        findings.push_back(unknownFigure(info, kernel, expected));
      } else if (excess > 0) {
        findings.push_back(
            {costly ? FindingKind::worse : FindingKind::grew, changeText(info, expected, value),
             costly ? fixFor(info.figure, kernel, limits.blockSize(), expected.value_or(0), excess)
                    : "",
             info.key, value, expected});
      }
    }
  }

  /// Changing a template argument renames a kernel, which must not be a way past the gate.
  static void judgeNewcomer(const KernelRecord& kernel, const Figures& figures,
                            const Limits& limits, std::vector<Finding>& findings) {
    const std::int64_t spills =
        figures[Figure::vgprSpills].value_or(0) + figures[Figure::sgprSpills].value_or(0);
    if (spills > 0 && !limits.maxSpills && !limits.maxVgprSpills) {
      findings.push_back({FindingKind::worse,
                          "not in the baseline, and has " + counted(spills, "spill"),
                          spillFix(kernel), "spills", spills});
    } else {
      findings.push_back({FindingKind::added, "not in the baseline"});
    }
  }

  /// What can be said only once every kernel has been seen.
  void noteEntries() {
    const KernelFilter& filter = options_->filter;
    for (const auto& [key, entry] : baseline_->entries) {
      std::vector<Finding> findings;
      if (const auto seen = worstSeen_.find(&entry); seen != worstSeen_.end()) {
        findings = improvements(entry.figures, seen->second);
      } else if (filter.matches(key.target, key.name)) {
        findings.push_back({FindingKind::stale, "stale entry: no such kernel was found"});
      }
      if (!findings.empty()) add({{key.name, key.target, {}}}, std::move(findings));
    }
    // Under a filter, a rule may well be meant for the kernels that were left out.
    for (std::size_t i = 0; filter.matchesEverything() && i < baseline_->rules.size(); ++i) {
      const LimitRule& rule = baseline_->rules[i];
      if (usedRules_.count(&rule) != 0) continue;
      add({},
          {{FindingKind::stale, "stale entry " + std::to_string(i + 1) +
                                    " of \"limits\": no kernel matches " + rule.filter.text()}});
    }
  }

  static std::vector<Finding> improvements(const Figures& before, const Figures& now) {
    std::vector<Finding> findings;
    for (const FigureInfo& info : allFigures) {
      const Amount& expected = before[info.figure];
      if (worsening(info.figure, expected, now[info.figure]) >= 0) continue;
      findings.push_back({FindingKind::improved,
                          "better: " + changeText(info, expected, now[info.figure]), "", info.key,
                          now[info.figure], expected});
    }
    return findings;
  }

  void add(const KernelRecord& kernel, std::vector<Finding> findings) {
    if (findings.empty()) return;
    // A library repeats a template's instance in each code object that uses it.
    std::string said = kernel.usage.target + " " + kernel.usage.name;
    for (const Finding& finding : findings) said += "\n" + finding.message;
    if (!alreadySaid_.insert(std::move(said)).second) return;
    const bool fails =
        options_->strict || std::any_of(findings.begin(), findings.end(),
                                        [](const Finding& finding) { return finding.isFailure(); });
    (fails ? report_.entries : notes_).push_back({kernel, std::move(findings), fails});
  }

  const Baseline* baseline_;
  const CheckOptions* options_;
  CheckReport report_;
  std::vector<KernelFindings> notes_;
  std::unordered_set<const void*> usedRules_;
  std::unordered_set<std::string> alreadySaid_;
  std::map<const BaselineEntry*, Figures> worstSeen_;
  std::size_t checkedCount_ = 0;
};

}  // namespace

std::size_t updateBaseline(Baseline& baseline, const std::vector<KernelRecord>& kernels,
                           const CheckOptions& options) {
  std::map<KernelKey, BaselineEntry> updated;
  std::unordered_set<const void*> used;
  for (const KernelRecord& kernel : kernels) {
    const Limits limits = limitsFor(kernel.usage, options.limits, baseline.rules, used);
    const Figures figures = figuresOf(kernel, limits.blockSize());
    BaselineEntry& entry =
        updated.insert({{kernel.usage.target, kernel.usage.name}, {figures}}).first->second;
    keepWorst(entry.figures, figures);
    if (const auto old = findEntry(baseline.entries, kernel.usage); old != baseline.entries.end()) {
      entry.note = old->second.note;
      entry.comments = old->second.comments;
      used.insert(&old->second);
    }
  }
  std::size_t removed = 0;
  for (auto& [key, entry] : baseline.entries) {
    if (used.count(&entry) != 0) continue;
    if (options.filter.matches(key.target, key.name)) {
      ++removed;
    } else {
      updated.emplace(key, std::move(entry));
    }
  }
  baseline.entries = std::move(updated);
  return removed;
}

std::string summaryText(const CheckReport& report) {
  const std::size_t notes = report.entries.size() - report.failureCount;
  return (report.passed()
              ? "check passed: "
              : "check failed: " + counted(report.failureCount, "failure") + " among ") +
         counted(report.kernelCount, "kernel") + (notes > 0 ? ", " + counted(notes, "note") : "");
}

CheckReport checkKernels(const std::vector<KernelRecord>& kernels, const Baseline& baseline,
                         const CheckOptions& options) {
  return Checker::run(kernels, baseline, options);
}

}  // namespace hipgauge::cli
