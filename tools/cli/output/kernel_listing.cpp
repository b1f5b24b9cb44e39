#include "output/kernel_listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <hipgauge/binary/demangle.hpp>
#include <hipgauge/binary/detail/parallel.hpp>
#include <hipgauge/detail/printable.hpp>
#include <hipgauge/detail/wording.hpp>

#include "output/table.hpp"

namespace hipgauge::cli {
namespace {

using Align = Table::Align;
using Kernel = const LoadedKernel&;

struct Column {
  Table::Column heading;
  std::function<std::string(Kernel)> text;
  bool shown = true;
};

bool spills(Kernel kernel) {
  return kernel.attributes().vgprSpills > 0 || kernel.attributes().sgprSpills > 0;
}

std::string spillsText(Kernel kernel) {
  return cell(kernel.attributes().vgprSpills) + '/' + cell(kernel.attributes().sgprSpills) +
         (kernel.attributes().spillsAreLowerBound == true ? "+" : "");
}

std::string scratchText(Kernel kernel) {
  return cell(kernel.amount("localSizeBytes")) +
         (kernel.attributes().dynamicStack == true ? "+" : "");
}

/// `0+65536` for a kernel that is known to be launched with more.
std::string sharedText(Kernel kernel) {
  const auto dynamic = kernel.amount("dynamicSharedBytes");
  return cell(kernel.amount("sharedSizeBytes")) + (dynamic > 0 ? "+" + cell(dynamic) : "");
}

std::string boundText(Kernel kernel) {
  const KernelAttributes& figures = kernel.attributes();
  return figures.requiredBlock ? blockText(*figures.requiredBlock)
                               : cell(kernel.amount("maxThreadsPerBlock"));
}

/// The file, with the archive member as linkers write it: `libm.a(sin.o)`.
std::string place(Kernel kernel, bool withFolder) {
  const std::string_view file = kernel.file().substr(withFolder ? 0 : kernel.file().rfind('/') + 1);
  const std::string_view member = kernel.archiveMember();
  return member.empty() ? std::string(file) : fmt::format("{}({})", file, member);
}

/// `gemm<half>` from `blas::gemm<ck::half>`.
std::string withoutNamespaces(std::string_view name) {
  const auto inWord = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
  };
  std::string shorter;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name.substr(i, 2) == "::" && !shorter.empty() && inWord(shorter.back())) {
      shorter.erase(std::find_if_not(shorter.rbegin(), shorter.rend(), inWord).base(),
                    shorter.end());
      ++i;
    } else {
      shorter += name[i];
    }
  }
  return shorter;
}

/// The fullest spelling that fits: all of it, less the parameters, or less the namespaces too.
std::string fittedName(std::string_view mangled, std::size_t room) {
  std::string name = demangle(mangled);
  if (name.size() > room) name = detail::plainName(mangled);
  return name.size() > room ? withoutNamespaces(name) : name;
}

std::vector<Column> columnsFor(const std::vector<LoadedKernel>& kernels,
                               std::optional<std::size_t> width) {
  constexpr std::size_t allFiguresWidth = 80;
  const bool wide = !width || *width >= allFiguresWidth + 40;
  const std::size_t room =
      width ? *width - std::min(*width, wide ? allFiguresWidth : 52) : SIZE_MAX;
  const auto any = [&kernels](const auto& test) {
    return std::any_of(kernels.begin(), kernels.end(), test);
  };
  const bool hasAgprs = any([](Kernel k) { return k.attributes().numAgprs > 0; });
  const bool severalPlaces = any([&first = kernels.front()](Kernel k) {
    return k.file() != first.file() || k.archiveMember() != first.archiveMember();
  });
  std::vector<Column> columns{
      {{"Target", Align::left},
       [](Kernel k) { return std::string(k.target().empty() ? "-" : k.target()); }},
      {{"VGPRs"}, [](Kernel k) { return cell(k.amount("numRegs")); }},
      {{"AGPRs"}, [](Kernel k) { return cell(k.attributes().numAgprs); }, wide && hasAgprs},
      {{"Alloc"}, [](Kernel k) { return cell(k.attributes().allocatedVgprs); }, wide},
      {{"SGPRs"}, [](Kernel k) { return cell(k.attributes().numSgprs); }, wide},
      {{"Spills"}, spillsText},
      {{"Scratch"}, scratchText},
      {{"LDS"}, sharedText},
      {{"Block"}, boundText, wide || !severalPlaces},
      {{"Wave"}, [](Kernel k) { return cell(k.attributes().waveSize); }, wide},
      {{"File", Align::elastic}, [wide](Kernel k) { return place(k, wide); }, severalPlaces},
      {{"Kernel", Align::elastic}, [room](Kernel k) { return fittedName(k.name(), room); }}};
  const auto hidden = [](const Column& column) { return !column.shown; };
  columns.erase(std::remove_if(columns.begin(), columns.end(), hidden), columns.end());
  return columns;
}

}  // namespace

std::string blockText(const Dim3& block) {
  return fmt::format("{}x{}x{}", block.x, block.y, block.z);
}

void printKernels(const std::vector<LoadedKernel>& kernels) {
  const std::optional<std::size_t> width = terminalWidth();
  const std::vector<Column> columns = columnsFor(kernels, width);
  std::vector<Table::Column> headings;
  headings.reserve(columns.size());
  for (const Column& column : columns) headings.push_back(column.heading);
  Table table(std::move(headings));
  // Demangling a large library's names takes longer than reading it.
  constexpr std::size_t worthThreads = 1000;
  std::vector<std::vector<std::string>> rows(kernels.size());
  detail::parallelFor(rows.size(), rows.size() >= worthThreads ? detail::usableCores(8) : 1,
                      [&](std::size_t i) {
                        rows[i].reserve(columns.size());
                        for (const Column& column : columns)
                          rows[i].push_back(column.text(kernels[i]));
                      });
  for (std::size_t i = 0; i < rows.size(); ++i) {
    table.addRow(std::move(rows[i]), spills(kernels[i]) ? Style::yellow : Style::plain);
  }
  table.print();
  if (!width) return;
  fmt::print("\n{}, {} with spills (shown as VGPRs/SGPRs).\n",
             detail::counted(kernels.size(), "kernel"),
             detail::grouped(std::count_if(kernels.begin(), kernels.end(), spills)));
  const auto calls = [](Kernel k) { return k.attributes().spillsAreLowerBound == true; };
  if (std::any_of(kernels.begin(), kernels.end(), calls)) {
    fmt::print(
        "+ is a lower bound: spills in the functions that a kernel calls are not counted.\n");
  }
}

void printArguments(const LoadedKernel& kernel) {
  fmt::print("\n{} ({})\n", styled(detail::printable(demangle(kernel.name())), Style::bold),
             detail::printable(kernel.target()));
  if (kernel.info() == nullptr) return fmt::print("  Only a binary states the arguments.\n");
  Table table({{"Offset"},
               {"Size"},
               {"Kind", Align::left},
               {"Type", Align::elastic},
               {"Name", Align::elastic}},
              2);
  for (const KernelArgument& argument : kernel.info()->arguments()) {
    table.addRow({std::to_string(argument.offset), std::to_string(argument.size), argument.kind,
                  argument.typeName, argument.name},
                 argument.hidden ? Style::dim : Style::plain);
  }
  table.print();
}

}  // namespace hipgauge::cli
