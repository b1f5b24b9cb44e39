#include "output/csv.hpp"

#include <hipgauge/detail/printable.hpp>

namespace hipgauge::cli {

std::string csvCell(std::string_view text) {
  const std::string shown = detail::printable(text);
  std::string cell;
  cell.reserve(shown.size());
  bool needsQuotes = false;
  // Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
  bool startsCell = true;
  for (const char c : shown) {
    if (startsCell && (c == '=' || c == '+' || c == '-' || c == '@')) cell += '\'';
    startsCell = c == ';' || (startsCell && (c == ' ' || c == '"'));
    needsQuotes = needsQuotes || c == ',' || c == '"' || c == ';';
    if (c == '"') cell += c;
    cell += c;
  }
  return needsQuotes ? '"' + cell + '"' : cell;
}

}  // namespace hipgauge::cli
