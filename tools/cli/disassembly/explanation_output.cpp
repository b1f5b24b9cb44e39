#include "disassembly/explanation_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <hipgauge/binary/demangle.hpp>
#include <hipgauge/detail/printable.hpp>
#include <hipgauge/detail/wording.hpp>
#include <hipgauge/error.hpp>
#include <hipgauge/storage/detail/text_file.hpp>
#include <map>

#include "output/assessment.hpp"
#include "output/kernel_json.hpp"
#include "output/table.hpp"

namespace hipgauge::cli {
namespace {

namespace fs = std::filesystem;
using detail::counted;
using detail::printable;

/// The text of the source files that are on this machine.
class Sources {
 public:
  explicit Sources(std::string_view binary) {
    std::error_code error;
    built_ = fs::last_write_time(binary, error);
    if (error) built_ = fs::file_time_type::max();  // It came on standard input.
  }

  /// Without its indentation. Empty if the file is not there.
  std::string textAt(const Place& place) {
    if (place.frames.empty()) return {};
    const auto& [file, number] = place.frames.front();
    const auto [entry, isNew] = files_.try_emplace(file);
    if (isNew) entry->second = read(file);
    std::string_view rest = entry->second;
    for (int i = 1; i < number && !rest.empty(); ++i) takeLine(rest);
    std::string line(takeLine(rest));
    std::replace(line.begin(), line.end(), '\t', ' ');
    line.erase(line.find_last_not_of(" \r") + 1);
    return line.erase(0, line.find_first_not_of(' '));
  }

  /// Of the files read so far.
  [[nodiscard]] const std::vector<std::string>& newerThanBinary() const { return newer_; }

 private:
  std::string read(const std::string& file) {
    std::error_code ignored;
    if (!fs::is_regular_file(file, ignored)) return {};
    if (fs::last_write_time(file, ignored) > built_) newer_.push_back(file);
    try {
      std::string text = detail::readTextFile(file);
      // A compiler also ends a line at a lone carriage return.
      for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '\r' && text[i + 1] != '\n') text[i] = '\n';
      }
      return text;
    } catch (const Error& error) {
      printWarning(error.what());
      return {};
    }
  }

  fs::file_time_type built_;
  std::map<std::string, std::string> files_;
  std::vector<std::string> newer_;
};

/// The most registers with which a SIMD holds more waves.
struct RegisterStep {
  int registers = 0;
  int wavesPerSimd = 0;
};

std::optional<Assessment> assess(const Subject& subject) {
  if (!subject.device) return std::nullopt;
  return Assessment(*subject.device, subject.attributes(), std::nullopt, 0);
}

/// None where registers are not what limits the kernel.
std::optional<RegisterStep> registerStep(const Subject& subject) {
  const std::optional<Assessment> a = assess(subject);
  if (!a || !a->occupancy.limiters.contains(Limiter::vgprs)) return std::nullopt;
  const int waves = a->advice.next ? a->advice.next->wavesPerSimd : a->occupancy.wavesPerSimd + 1;
  const std::optional<int> budget =
      registerBudget(a->target, waves, a->kernel.waveSize.value_or(0));
  if (!budget || *budget >= a->kernel.numRegs) return std::nullopt;
  return RegisterStep{*budget, waves};
}

const char* kindName(Traffic kind) {
  if (kind == Traffic::spill) return "spill";
  return kind == Traffic::privateMemory ? "private" : "unknown";
}

std::size_t placesAtPeak(const Explanation& why) {
  const auto isPeak = [&](const RegisterRow& row) { return row.registers == why.peak; };
  return static_cast<std::size_t>(std::count_if(why.live.begin(), why.live.end(), isPeak));
}

/// A path from the current folder, if it is inside it. Only the name of a file that is not here.
std::string shortPath(const std::string& file) {
  std::error_code ignored;
  const fs::path whole = fs::path(file).lexically_normal();
  if (!fs::exists(whole, ignored)) return whole.filename().string();
  const fs::path inside = whole.lexically_relative(fs::current_path(ignored));
  return inside.empty() || *inside.begin() == ".." ? whole.string() : inside.string();
}

void printField(std::string_view label, const std::string& text) {
  if (!text.empty()) fmt::print("  {:<12}{}\n", label, printable(text));
}

/// The live registers from the kernel's first instruction to its last, in tenths of the peak.
std::string profileText(const Explanation& why) {
  constexpr std::string_view levels = "0123456789#";
  const std::size_t size = why.profile.size();
  std::string text(std::min<std::size_t>(size, 64), '0');
  std::vector<int> most(text.size());
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t column = i * text.size() / size;
    most[column] = std::max(most[column], why.profile[i]);
    text[column] = levels[static_cast<std::size_t>(10 * most[column] / std::max(why.peak, 1))];
  }
  return text;
}

std::string peakText(const Subject& subject, const Explanation& why) {
  const KernelAttributes& kernel = subject.kernel.attributes();
  std::string text = (why.doubts.empty() ? "" : "about ") + counted(why.peak, "VGPR") + " live";
  if (why.agprsAtPeak > 0) text += " (with " + counted(why.agprsAtPeak, "AGPR") + ")";
  // Hand-written metadata can understate the registers.
  text += why.peak > kernel.numRegs && kernel.allocatedVgprs
              ? fmt::format(", of {} allocated", *kernel.allocatedVgprs)
              : fmt::format(", of {} in use", kernel.numRegs);
  if (kernel.vgprSpills > 0) text += " (spilled values are not counted)";
  const std::optional<RegisterStep> step = registerStep(subject);
  if (!step) return text;
  const int over = why.peak - step->registers;
  if (over <= 0 && (kernel.vgprSpills > 0 || !why.doubts.empty())) return text;
  const std::string budget = fmt::format("the {} that allow {} per SIMD", step->registers,
                                         counted(step->wavesPerSimd, "wave"));
  return over > 0 ? fmt::format("{}; {} over {}", text, over, budget)
                  : fmt::format("{}; the values would fit in {}", text, budget);
}

class TextReport {
 public:
  TextReport(const Subject& subject, const Explanation& why)
      : kernel_(subject.kernel), why_(&why), sources_(subject.kernel.file()) {}

  void print() {
    printTraffic("Scratch", why_->scratch, true);
    printTraffic("SGPRs spilled to VGPR lanes", why_->sgprLanes, false);
    printTraffic("VGPRs copied to and from AGPRs", why_->agprCopies, false);
    printRegisters("Where the most VGPRs are live", "Live", why_->live, 5);
    printRegisters("What wrote the values live at the first of those", "Values", why_->origins, 8);
    if (why_->idsAtPeak > 0) fmt::print("    and {} with work-item ids\n", why_->idsAtPeak);

    std::vector<std::string> notes = why_->notes;
    for (const std::string& file : sources_.newerThanBinary()) {
      notes.push_back(shortPath(file) + " is newer than the binary, so its lines may have moved");
    }
    if (!notes.empty()) fmt::print("\n");
    for (const std::string& note : notes) printField("Note", note);
  }

 private:
  static constexpr std::size_t indent = 4;

  [[nodiscard]] std::string placeText(const Place& place) const {
    if (!place.frames.empty()) {
      return fmt::format("{}:{}", shortPath(place.frames[0].file), place.frames[0].line);
    }
    const bool isNamedCallee = !place.function.empty() && place.function != kernel_.name();
    return fmt::format("{:#x}{}", place.address,
                       isNamedCallee ? " in " + demangle(place.function) : "");
  }

  /// Adds a row that ends with a place, and under it the callers of that place.
  void addRow(Table& table, std::vector<std::string> cells, const Place& place) {
    const std::size_t figures = cells.size();
    cells.push_back(placeText(place));
    cells.push_back(elided(sources_.textAt(place), 100));
    table.addRow(std::move(cells));
    std::string callers;
    for (std::size_t i = 1; i < place.frames.size(); ++i) {
      if (place.frames[i].line == 0) continue;
      callers +=
          fmt::format("{} {}:{}", callers.empty() ? "from" : ",",
                      fs::path(place.frames[i].file).filename().string(), place.frames[i].line);
    }
    if (callers.empty()) return;
    std::vector<std::string> below(figures + 1);
    below.push_back(callers);
    table.addRow(std::move(below), Style::dim);
  }

  static Table tableOf(std::vector<Table::Column> columns, const Place& first) {
    const bool hasLine = !first.frames.empty();
    columns.push_back({hasLine ? "Line" : "Address", Table::Align::elastic});
    columns.push_back({hasLine ? "Source" : "", Table::Align::elastic});
    return Table(std::move(columns), indent);
  }

  static void finish(const Table& table, std::size_t rows, std::size_t shown) {
    table.print();
    if (rows > shown) fmt::print("    and {} more, which --json lists\n", rows - shown);
  }

  void printTraffic(std::string_view title, const std::vector<TrafficRow>& rows, bool isScratch) {
    if (rows.empty()) return;
    const std::size_t shown = isScratch ? 12 : 5;
    std::vector<Table::Column> columns{{"Loop depth"}, {"Loads"}, {"Stores"}};
    if (isScratch) columns.push_back({"Kind", Table::Align::left});
    Table table = tableOf(std::move(columns), rows[0].place);
    int loads = 0;
    int stores = 0;
    int inLoops = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const TrafficRow& row = rows[i];
      loads += row.loads;
      stores += row.stores;
      if (row.loopDepth > 0) inLoops += row.loads + row.stores;
      if (i >= shown) continue;
      std::vector<std::string> cells{std::to_string(row.loopDepth), std::to_string(row.loads),
                                     std::to_string(row.stores)};
      if (isScratch)
        cells.emplace_back(row.kind == Traffic::unknown ? "spill or private" : kindName(row.kind));
      addRow(table, std::move(cells), row.place);
    }
    fmt::print("\n  {}: {} and {}, {} of them in loops\n", title, counted(loads, "load"),
               counted(stores, "store"), inLoops > 0 ? detail::grouped(inLoops) : "none");
    finish(table, rows.size(), shown);
  }

  void printRegisters(std::string_view title, const char* column,
                      const std::vector<RegisterRow>& rows, std::size_t shown) {
    if (rows.empty()) return;
    Table table = tableOf({{column}}, rows[0].place);
    for (std::size_t i = 0; i < std::min(shown, rows.size()); ++i) {
      addRow(table, {std::to_string(rows[i].registers)}, rows[i].place);
    }
    fmt::print("\n  {}\n", title);
    finish(table, rows.size(), shown);
  }

  LoadedKernel kernel_;
  const Explanation* why_;
  Sources sources_;
};

class JsonReport {
 public:
  JsonReport(JsonWriter& json, const Subject& subject)
      : json_(&json), sources_(subject.kernel.file()) {}

  void writeTraffic(std::string_view key, const std::vector<TrafficRow>& rows, bool hasKind) {
    json_->key(key).beginArray();
    for (const TrafficRow& row : rows) {
      beginPlace(row.place);
      json_->member("loads", row.loads);
      json_->member("stores", row.stores);
      json_->member("loopDepth", row.loopDepth);
      if (hasKind) json_->member("kind", kindName(row.kind));
      json_->end();
    }
    json_->end();
  }

  void writeRegisters(std::string_view key, const std::vector<RegisterRow>& rows,
                      std::size_t count) {
    json_->key(key).beginArray();
    for (std::size_t i = 0; i < count; ++i) {
      beginPlace(rows[i].place);
      json_->member("vgprs", rows[i].registers);
      json_->end();
    }
    json_->end();
  }

  template <class Texts>
  void writeTexts(std::string_view key, const Texts& texts) {
    json_->key(key).beginArray();
    for (const std::string& text : texts) json_->value(std::string_view(text));
    json_->end();
  }

 private:
  void beginLine(const SourceLine& at) {
    json_->beginObject();
    writeTextOrNull(*json_, "file", fs::path(at.file).lexically_normal().string());
    json_->member("line", at.line != 0 ? std::optional(at.line) : std::nullopt);
  }

  void beginPlace(const Place& place) {
    beginLine(place.frames.empty() ? SourceLine{} : place.frames.front());
    writeTextOrNull(*json_, "text", sources_.textAt(place));
    json_->key("callers").beginArray();
    for (std::size_t i = 1; i < place.frames.size(); ++i) {
      beginLine(place.frames[i]);
      json_->end();
    }
    json_->end();
    writeTextOrNull(*json_, "function", place.function);
    json_->member("address", place.address);
  }

  JsonWriter* json_;
  Sources sources_;
};

}  // namespace

void printExplanation(const Subject& subject, const Explanation* why) {
  fmt::print("{}\n", styled(printable(subject.title()), Style::bold));
  const std::string file(subject.kernel.file());
  printField("Target", std::string(subject.kernel.target()) + (file.empty() ? "" : " in " + file));
  if (const std::optional<Assessment> a = assess(subject)) {
    printField("Uses", a->resources());
    printField("Spills", a->spills());
    printField(fmt::format("Block {} ", a->block), a->verdict());
    printField("Next step", a->nextStep());
  }
  if (why == nullptr) return;
  printField("Peak", peakText(subject, *why));
  for (const std::string& doubt : why->doubts) printField("Estimate", doubt);
  printField("Profile", profileText(*why));
  if (why->scratch.empty()) printField("Scratch", "no scratch loads or stores were found");
  TextReport(subject, *why).print();
}

void writeExplanation(JsonWriter& json, const Subject& subject, const Explanation* why) {
  if (why == nullptr) return json.key("why").null();
  JsonReport report(json, subject);
  json.key("why").beginObject();
  report.writeTraffic("scratch", why->scratch, true);
  report.writeTraffic("sgprLanes", why->sgprLanes, false);
  report.writeTraffic("agprCopies", why->agprCopies, false);
  json.member("peakLiveVgprs", why->peak);
  json.member("peakLiveAgprs", why->agprsAtPeak);
  report.writeRegisters("peak", why->live, placesAtPeak(*why));
  report.writeRegisters("origins", why->origins, why->origins.size());
  report.writeRegisters("live", why->live, why->live.size());
  if (const std::optional<RegisterStep> step = registerStep(subject)) {
    json.key("nextStep").beginObject();
    json.member("vgprs", step->registers);
    json.member("wavesPerSimd", step->wavesPerSimd);
    json.member("peakOver", why->peak - step->registers);
    json.end();
  } else {
    json.key("nextStep").null();
  }
  json.member("estimate", !why->doubts.empty());
  report.writeTexts("estimateReasons", why->doubts);
  report.writeTexts("notes", why->notes);
  json.end();
}

}  // namespace hipgauge::cli
