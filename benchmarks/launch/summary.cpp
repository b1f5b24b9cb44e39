// Turns launch_selection's CSV into a table of geometric means and, if asked, a plot.
//
//   launch_summary RESULTS.csv [PLOT.svg]
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <hipgauge/storage/detail/atomic_file.hpp>
#include <hipgauge/storage/detail/text_file.hpp>
#include <sstream>
#include <string>
#include <vector>

namespace {

/// In the order of the CSV's columns, after the best.
constexpr std::array<const char*, 6> contenders{"Tuner",
                                                "selectLaunch with hints",
                                                "selectLaunch",
                                                "HIP's block and minimum grid",
                                                "HIP's block, whole grid",
                                                "256, whole grid"};

constexpr std::array<const char*, 4> mappings{"grid-stride", "thread-per-item", "striding-rows",
                                              "block-per-row"};

struct Row {
  bool heldOut = false;
  std::string mapping;
  std::array<double, contenders.size()> ratios{};
};

std::vector<Row> readRows(const std::string& path) {
  std::vector<Row> rows;
  std::istringstream lines(hipgauge::detail::readTextFile(path));
  for (std::string line; std::getline(lines, line);) {
    if (line.size() < 2 || line[0] == '#' || line.rfind("kernel,", 0) == 0) continue;
    std::replace(line.begin(), line.end(), ',', ' ');
    std::istringstream fields(line);
    std::string half, mapping, skipped;
    double best = 0;
    fields >> skipped >> half >> mapping >> skipped >> skipped >> skipped >> best;
    Row row{half == "held-out", mapping, {}};
    for (double& ratio : row.ratios) {
      if (!(fields >> ratio) || ratio <= 0 || best <= 0) {
        throw std::runtime_error(path + ": result " + std::to_string(rows.size() + 1) +
                                 " lacks seven positive times");
      }
      ratio /= best;
    }
    rows.push_back(row);
  }
  if (rows.empty()) throw std::runtime_error(path + ": no results");
  return rows;
}

std::vector<double> ratiosOf(const std::vector<Row>& rows, std::size_t contender,
                             const std::string& mapping, bool heldOutOnly) {
  std::vector<double> ratios;
  for (const Row& row : rows) {
    if (row.mapping == mapping && (row.heldOut || !heldOutOnly)) {
      ratios.push_back(row.ratios.at(contender));
    }
  }
  return ratios;
}

double geometricMean(const std::vector<double>& ratios) {
  double logs = 0;
  for (const double ratio : ratios) logs += std::log(ratio);
  return std::exp(logs / static_cast<double>(ratios.size()));
}

void printTable(const std::vector<Row>& rows, bool heldOutOnly) {
  std::printf(
      "| %s kernels: mean (worst) | Grid-stride | Thread per item | Striding rows | Block per row "
      "|\n|---|---:|---:|---:|---:|\n",
      heldOutOnly ? "Held-out" : "All");
  for (std::size_t contender = 0; contender < contenders.size(); ++contender) {
    std::printf("| %s |", contenders.at(contender));
    for (const char* mapping : mappings) {
      const std::vector<double> ratios = ratiosOf(rows, contender, mapping, heldOutOnly);
      if (ratios.empty()) {
        std::printf(" - |");
      } else {
        std::printf(" %.3f (%.2f) |", geometricMean(ratios),
                    *std::max_element(ratios.begin(), ratios.end()));
      }
    }
    std::puts("");
  }
}

/// A dot for each held-out grid-stride result on a logarithmic axis, and a bar at their mean.
std::string plot(const std::vector<Row>& rows) {
  constexpr double largest = 4;
  constexpr std::size_t top = 56;
  constexpr std::size_t rowHeight = 44;
  const auto x = [](double ratio) {
    return std::lround(300 + 300 * std::log(std::clamp(ratio, 0.93, double{largest})));
  };
  std::ostringstream svg;
  svg.precision(3);
  svg << R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 750 372" font-family="sans-serif")"
      << R"( font-size="13" fill="#222"><rect width="750" height="372" fill="#fff"/>)" << '\n'
      << R"(<text x="12" y="26" font-size="15" font-weight="bold">Held-out grid-stride kernels: )"
      << "time over the best of an exhaustive search</text>\n"
      << R"(<text x="738" y="362" text-anchor="end" fill="#555">A dot is one kernel at one size;)"
      << " the bar and the figure are the geometric mean.</text>\n";
  for (const double tick : {1.0, 1.25, 1.5, 2.0, 3.0, largest}) {
    svg << R"(<path stroke="#ddd" d="M)" << x(tick) << R"( 48V320"/><text y="338" x=")" << x(tick)
        << R"(" text-anchor="middle">)" << tick << (tick < largest ? "" : "+") << "</text>\n";
  }
  for (std::size_t contender = 0; contender < contenders.size(); ++contender) {
    const std::vector<double> ratios = ratiosOf(rows, contender, "grid-stride", true);
    if (ratios.empty()) throw std::runtime_error("the plot needs the held-out half");
    const std::size_t y = top + contender * rowHeight;
    svg << R"(<text x="12" y=")" << y + 19 << "\">" << contenders.at(contender)
        << R"(</text><text x="270" text-anchor="end" font-weight="bold" y=")" << y + 19 << "\">"
        << std::fixed << geometricMean(ratios) << std::defaultfloat << "</text>\n"
        << R"(<g fill-opacity=".5" fill=")" << (contender < 3 ? "#0a67b3" : "#c4550a") << "\">";
    for (std::size_t i = 0; i < ratios.size(); ++i) {
      svg << R"(<circle r="3" cx=")" << x(ratios[i]) << R"(" cy=")" << y + 3 + i * 7 % 23 << "\"/>";
    }
    svg << "</g>\n"
        << R"(<path stroke="#000" stroke-width="2" d="M)" << x(geometricMean(ratios)) << ' '
        << y - 3 << "v34\"/>\n";
  }
  return svg.str() + "</svg>\n";
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2 || argc > 3)
    throw std::invalid_argument("usage: launch_summary RESULTS.csv [PLOT.svg]");
  const std::vector<Row> rows = readRows(argv[1]);
  printTable(rows, false);
  std::puts("");
  printTable(rows, true);
  if (argc == 3) hipgauge::detail::writeFileAtomically(argv[2], plot(rows));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "launch_summary: %s\n", error.what());
  return 2;
}
