#include "gate/check.hpp"

#include <algorithm>
#include <cstdint>
#include <hipgauge/detail/wording.hpp>
#include <hipgauge/model.hpp>
#include <map>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "gate/fixes.hpp"
#include "input/loader.hpp"
#include "input/pattern.hpp"
#include "output/assessment.hpp"

namespace hipgauge::cli {
namespace {

using detail::counted;
using detail::processorOf;

/// Finds each kernel's limits. Names and targets recur, so each meets the rules only once.
class RuleBook {
 public:
  RuleBook(const Limits& defaults, const std::vector<LimitRule>& rules)
      : defaults_(defaults), rules_(&rules), used_(rules.size()) {}

  /// `kernel` must outlive the book.
  Limits limitsFor(const KernelUsage& kernel) {
    Limits limits = defaults_;
    if (rules_->empty()) return limits;
    KernelName name(kernel.name);
    const Matches& byTarget = matches(byTarget_, kernel.target, [&](const KernelFilter& filter) {
      return filter.matchesTarget(kernel.target);
    });
    const Matches& byName = matches(byName_, kernel.name, [&name](const KernelFilter& filter) {
      return filter.kernels.empty() || name.matches(filter.kernels.front());
    });
    for (std::size_t i = 0; i < rules_->size(); ++i) {
      if (byName[i] == 0 || byTarget[i] == 0) continue;
      used_[i] = 1;
      for (const auto& [member, amount] : (*rules_)[i].settings) limits.*member = amount;
    }
    return limits;
  }

  [[nodiscard]] bool wasUsed(std::size_t rule) const { return used_[rule] != 0; }

 private:
  using Matches = std::vector<char>;  // by rule
  using Known = std::unordered_map<std::string_view, Matches>;

  template <class Test>
  const Matches& matches(Known& known, std::string_view key, const Test& test) const {
    Matches& found = known[key];
    while (found.size() < rules_->size())
      found.push_back(test((*rules_)[found.size()].filter) ? 1 : 0);
    return found;
  }

  Limits defaults_;
  const std::vector<LimitRule>* rules_;
  Matches used_;
  Known byTarget_;
  Known byName_;
};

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
  static CheckReport run(const std::vector<KernelRecord>& kernels, Coverage files,
                         const Baseline& baseline, const CheckOptions& options) {
    Checker checker(baseline, options);
    checker.noteFiles(files);
    for (const KernelRecord& kernel : kernels) checker.judge(kernel);
    // What is missing may be in a file that could not be read.
    if (!files.has(Omission::Kind::unreadable)) checker.noteEntries();
    checker.noteRules();
    checker.noteAssumptions();
    CheckReport& report = checker.report_;
    if (report.unlimitedCount == kernels.size()) {
      checker.add({}, {{FindingKind::unchecked,
                        kernels.empty() ? "no kernels were found"
                                        : "no limit and no baseline entry applies to any kernel"}});
    }
    report.files = std::move(files);
    report.kernelCount = kernels.size();
    report.failureCount = report.entries.size();
    for (KernelFindings& note : checker.notes_) report.entries.push_back(std::move(note));
    return std::move(report);
  }

 private:
  Checker(const Baseline& baseline, const CheckOptions& options)
      : baseline_(&baseline), options_(&options), rules_(options.limits, baseline.rules) {}

  void noteFiles(const Coverage& files) {
    for (const Omission& omission : files.omissions) {
      const bool mayWait = omission.kind == Omission::Kind::noFiguresYet;
      add({{{}, {}, {}, omission.file}},
          {{mayWait ? FindingKind::noFiguresYet : FindingKind::unreadable,
            "not checked: " + omission.message,
            mayWait ? "" : "rebuild it, or leave it out on purpose with --exclude"}});
    }
    for (const std::string& glob : files.unusedExclusions) {
      add({}, {{FindingKind::unusedExclusion, unusedExclusionText(glob)}});
    }
  }

  void judge(const KernelRecord& stated) {
    const Limits limits = rules_.limitsFor(stated.usage);
    const KernelRecord kernel = asLaunched(stated, limits);
    const Figures figures = figuresOf(kernel, limits.blockSize());
    const auto entry = findEntry(baseline_->entries, kernel.usage);
    const bool listed = entry != baseline_->entries.end();
    std::vector<Finding> findings = checkLimits(
        kernel, figures, limits, listed && entry->second.figures[Figure::localSizeBytes]);
    if (listed) {
      compare(kernel, figures, entry->second.figures, limits, findings);
      keepWorst(worstSeen_.emplace(&entry->second, figures).first->second, figures);
    } else if (!baseline_->entries.empty()) {
      judgeNewcomer(kernel, figures, limits, findings);
    }
    report_.unlimitedCount += listed || limits.any() ? 0U : 1U;
    const KernelAttributes& attributes = kernel.usage.attributes;
    if ((limits.minWaves || limits.maxShared) && !attributes.dynamicSharedBytes) ++withoutShared_;
    if (limits.minWaves && !limits.block && !attributes.requiredBlock &&
        attributes.maxThreadsPerBlock >= detail::maxBlockThreads) {
      ++withoutBlock_;
    }
    add(kernel, std::move(findings));
  }

  static void compare(const KernelRecord& kernel, const Figures& now, const Figures& before,
                      const Limits& limits, std::vector<Finding>& findings) {
    for (const FigureInfo& info : allFigures) {
      if (info.weight == Weight::neutral) continue;
      const Amount& expected = before[info.figure];
      const Amount& value = now[info.figure];
      const std::int64_t excess = worsening(info.figure, expected, value);
      const bool costly = info.weight == Weight::costly;
      if (expected && !value && costly) {
        findings.push_back(unknownFigure(info, kernel, expected));
      } else if (excess > 0) {
        findings.push_back({costly ? FindingKind::worse : FindingKind::grew,
                            changeText(info, kernel, before, now),
                            costly ? regressionFix(info.figure, kernel, limits, before, now) : "",
                            std::string(info.key), value, expected});
      }
    }
  }

  /// Going back on a trade would only bring back what it cured.
  static std::string regressionFix(Figure figure, const KernelRecord& kernel, const Limits& limits,
                                   const Figures& before, const Figures& now) {
    const std::string trade = tradeText(before, now);
    std::string accept = trade + ". Time both, and if this is faster accept it with --update";
    if (!trade.empty() && figure == Figure::wavesPerSimd) return accept;
    const std::string fix = fixFor(figure, kernel, limits.blockSize(), before[figure].value_or(0),
                                   worsening(figure, before[figure], now[figure]));
    return trade.empty() ? fix : fix + ". Against the baseline this is " + accept;
  }

  /// Changing a template argument renames a kernel, which must not be a way past the gate.
  static void judgeNewcomer(const KernelRecord& kernel, const Figures& figures,
                            const Limits& limits, std::vector<Finding>& findings) {
    const std::int64_t spills = figures.spills();
    const bool limited = limits.maxSpills || limits.maxVgprSpills;
    const bool uncounted = figures.spillsAreLowerBound();
    if (!limited && spills > 0) {
      findings.push_back({FindingKind::worse,
                          std::string("not in the baseline, and has ") +
                              (uncounted ? "at least " : "") + counted(spills, "spill"),
                          spillFix(kernel), "spills", spills});
    } else if (!limited && uncounted && !limits.maxScratch) {
      findings.push_back(
          {FindingKind::worse,
           "not in the baseline, and may spill: " + uncountedSpillsText(kernel.usage.attributes),
           uncountedSpillsFix(kernel), "spills", spills});
    } else {
      findings.push_back({FindingKind::added, "not in the baseline"});
    }
  }

  /// What can be said only once every kernel has been seen.
  void noteEntries() {
    for (const auto& [key, entry] : baseline_->entries) {
      if (const auto seen = worstSeen_.find(&entry); seen != worstSeen_.end()) {
        const KernelRecord kernel{{key.name, key.target, {}}};
        add(kernel, improvements(kernel, entry.figures, seen->second));
      } else if (options_->filter.matches(key.target, key.name)) {
        add({{key.name, key.target, {}}},
            {{FindingKind::stale, "stale entry: no such kernel was found"}});
      }
    }
  }

  void noteRules() {
    std::vector<std::string> outside;
    for (std::size_t i = 0; i < baseline_->rules.size(); ++i) {
      if (rules_.wasUsed(i)) continue;
      const std::string number = std::to_string(i + 1);
      const std::string pattern = baseline_->rules[i].filter.text();
      if (options_->filter.matchesEverything()) {
        add({}, {{FindingKind::stale,
                  "stale entry " + number + " of \"limits\": no kernel matches " + pattern}});
      } else {
        outside.push_back(number + " (" + pattern + ")");
      }
    }
    if (outside.empty()) return;
    // Such a rule may well be meant for the kernels that the filter left out.
    add({}, {{FindingKind::outsideFilter, std::string("none of the selected kernels matches ") +
                                              (outside.size() == 1 ? "entry " : "entries ") +
                                              detail::listed(outside) + " of \"limits\""}});
  }

  void noteAssumptions() {
    if (withoutShared_ > 0) {
      report_.assumptions.push_back("no dynamic shared memory (LDS) for " +
                                    counted(withoutShared_, "kernel") +
                                    "; state it with --dynamic-shared, or in a rule");
    }
    if (withoutBlock_ > 0) {
      report_.assumptions.push_back("the best block size for " + counted(withoutBlock_, "kernel") +
                                    " with no launch bound; state it with --block, or in a rule");
    }
  }

  static std::vector<Finding> improvements(const KernelRecord& kernel, const Figures& before,
                                           const Figures& now) {
    std::vector<Finding> findings;
    for (const FigureInfo& info : allFigures) {
      const Amount& expected = before[info.figure];
      if (info.weight == Weight::neutral || worsening(info.figure, expected, now[info.figure]) >= 0)
        continue;
      findings.push_back({FindingKind::improved, "better: " + changeText(info, kernel, before, now),
                          "", std::string(info.key), now[info.figure], expected});
    }
    return findings;
  }

  void add(const KernelRecord& kernel, std::vector<Finding> findings) {
    if (findings.empty()) return;
    const bool fails =
        std::any_of(findings.begin(), findings.end(), [this](const Finding& finding) {
          return options_->strict ? finding.failsIfStrict() : finding.isFailure();
        });
    // A library repeats a template's instance in each code object that uses it. A failure is still
    // named once for each file.
    std::string said =
        (fails ? kernel.usage.file : "") + "\n" + kernel.usage.target + " " + kernel.usage.name;
    for (const Finding& finding : findings) said += "\n" + finding.message;
    if (!alreadySaid_.insert(std::move(said)).second) return;
    (fails ? report_.entries : notes_).push_back({kernel, std::move(findings), fails});
  }

  const Baseline* baseline_;
  const CheckOptions* options_;
  RuleBook rules_;
  CheckReport report_;
  std::vector<KernelFindings> notes_;
  std::unordered_set<std::string> alreadySaid_;
  std::map<const BaselineEntry*, Figures> worstSeen_;
  std::size_t withoutShared_ = 0;
  std::size_t withoutBlock_ = 0;
};

}  // namespace

std::size_t updateBaseline(Baseline& baseline, const std::vector<KernelRecord>& kernels,
                           const CheckOptions& options) {
  std::map<KernelKey, BaselineEntry> updated;
  std::unordered_set<const void*> used;
  RuleBook rules(options.limits, baseline.rules);
  for (const KernelRecord& kernel : kernels) {
    const Limits limits = rules.limitsFor(kernel.usage);
    const Figures figures = figuresOf(asLaunched(kernel, limits), limits.blockSize());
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
         counted(report.kernelCount, "kernel") +
         (report.unlimitedCount > 0
              ? " (" + detail::grouped(report.unlimitedCount) + " under no limit)"
              : "") +
         (notes > 0 ? ", " + counted(notes, "note") : "");
}

CheckReport checkKernels(const std::vector<KernelRecord>& kernels, Coverage files,
                         const Baseline& baseline, const CheckOptions& options) {
  return Checker::run(kernels, std::move(files), baseline, options);
}

}  // namespace hipgauge::cli
