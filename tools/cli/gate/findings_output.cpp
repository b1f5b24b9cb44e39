#include "gate/findings_output.hpp"

#include <fmt/core.h>

#include <hipgauge/binary/demangle.hpp>
#include <hipgauge/detail/printable.hpp>
#include <set>

#include "output/kernel_json.hpp"
#include "output/terminal.hpp"

namespace hipgauge::cli {

void writeFindings(JsonWriter& json, const CheckReport& report) {
  for (const KernelFindings& entry : report.entries) {
    json.beginObject();
    writeIdentity(json, entry.kernel.usage);
    json.member("fails", entry.fails);
    json.key("findings").beginArray();
    for (const Finding& finding : entry.findings) {
      json.beginObject();
      json.member("kind", toString(finding.kind));
      writeTextOrNull(json, "figure", finding.figure);
      json.member("value", finding.value);
      json.member("expected", finding.expected);
      writeTextOrNull(json, "message", finding.message);
      writeTextOrNull(json, "fix", finding.fix);
      json.end();
    }
    json.end();
    json.end();
  }
  json.end();
}

void printFindings(const KernelFindings& entry) {
  const KernelUsage& kernel = entry.kernel.usage;
  const std::string label =
      entry.fails ? styled("FAIL", Style::red) : styled("note", Style::yellow);
  if (kernel.name.empty()) {
    fmt::print("{} {}\n", label, detail::printable(entry.findings.at(0).message));
    return;
  }
  const std::string& place = entry.kernel.location.empty() ? kernel.file : entry.kernel.location;
  fmt::print("{} {} [{}]{}\n", label, styled(detail::printable(demangle(kernel.name)), Style::bold),
             kernel.target.empty() ? "unknown target" : detail::printable(kernel.target),
             place.empty() ? "" : " in " + detail::printable(place));
  std::set<std::string> fixes;
  for (const Finding& finding : entry.findings) {
    fmt::print("     {}\n", finding.message);
    if (!finding.fix.empty() && fixes.insert(finding.fix).second)
      fmt::print("       fix: {}\n", finding.fix);
  }
}

}  // namespace hipgauge::cli
