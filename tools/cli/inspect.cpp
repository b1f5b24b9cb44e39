#include <fmt/core.h>

#include <algorithm>
#include <hipgauge/binary/demangle.hpp>
#include <hipgauge/detail/printable.hpp>
#include <hipgauge/detail/wording.hpp>
#include <hipgauge/model/enum_names.hpp>

#include "commands.hpp"
#include "csv.hpp"
#include "inputs.hpp"
#include "kernel_json.hpp"
#include "kernel_sort.hpp"
#include "table.hpp"

namespace hipgauge::cli {
namespace {

struct InspectOptions {
  Selection selection;
  std::string sort;
  bool json = false;
  bool csv = false;
  bool arguments = false;
  bool metadata = false;
};

void printJson(const std::vector<KernelInfo>& kernels, const InspectOptions& options) {
  JsonWriter json;
  json.beginDocument();
  for (const KernelInfo& kernel : kernels) {
    json.beginObject();
    writeKernel(json, kernel);
    writeOrigin(json, kernel.origin());
    if (options.arguments) writeArguments(json, kernel);
    if (options.metadata) writeMetadata(json, kernel);
    json.end();
  }
  json.endDocument();
}

template <class Number>
std::string plainText(Number number) {
  return std::to_string(number);
}
std::string plainText(bool flag) { return flag ? "true" : "false"; }
std::string plainText(SpecialMode mode) { return toString(mode); }
std::string plainText(Dim3 block) { return fmt::format("{}x{}x{}", block.x, block.y, block.z); }
template <class Value>
std::string plainText(const std::optional<Value>& value) {
  return value ? plainText(*value) : "";
}

void printCsv(const std::vector<KernelInfo>& kernels) {
  std::string line = "file,target,name";
  forEachAttribute({}, [&line](const char* name, const auto&) { line.append(",").append(name); });
  fmt::print("{},demangledName,member,offset\n", line);
  for (const KernelInfo& kernel : kernels) {
    line = csvCell(kernel.file) + ',' + csvCell(kernel.target) + ',' + csvCell(kernel.name);
    forEachAttribute(kernel.attributes, [&line](const char*, const auto& value) {
      line.append(",").append(plainText(value));
    });
    fmt::print("{},{},{},{}\n", line, csvCell(demangle(kernel.name)),
               csvCell(kernel.origin().member), kernel.origin().offset);
  }
}

bool spills(const KernelInfo& kernel) {
  return kernel.attributes.vgprSpills > 0 || kernel.attributes.sgprSpills > 0;
}

/// The file, with the archive member as linkers write it: `libm.a(sin.o)`.
std::string place(const KernelInfo& kernel) {
  const std::string& member = kernel.origin().member;
  return member.empty() ? std::string(kernel.file) : fmt::format("{}({})", kernel.file, member);
}

std::vector<std::string> figureCells(const KernelInfo& kernel) {
  const KernelAttributes& figures = kernel.attributes;
  return {std::string(kernel.target),
          std::to_string(figures.numRegs),
          cell(figures.allocatedVgprs),
          cell(figures.numSgprs),
          cell(figures.vgprSpills) + '/' + cell(figures.sgprSpills),
          std::to_string(figures.localSizeBytes) + (figures.dynamicStack == true ? "+" : ""),
          std::to_string(figures.sharedSizeBytes),
          figures.requiredBlock ? plainText(figures.requiredBlock)
                                : std::to_string(figures.maxThreadsPerBlock),
          cell(figures.waveSize)};
}

/// Leaves out the parameters where the terminal is too narrow for them to be of use.
std::string shownName(const KernelInfo& kernel, std::optional<std::size_t> width) {
  constexpr std::size_t figuresWidth = 80;
  std::string name = demangle(kernel.name);
  return width && name.size() + figuresWidth > *width ? detail::plainName(kernel.name) : name;
}

void printTable(const std::vector<KernelInfo>& kernels) {
  const std::string firstPlace = place(kernels.front());
  const bool severalPlaces = std::any_of(kernels.begin(), kernels.end(), [&](const auto& kernel) {
    return place(kernel) != firstPlace;
  });
  std::vector<Table::Column> columns{{"Target", Table::Align::left},
                                     {"VGPRs"},
                                     {"Alloc"},
                                     {"SGPRs"},
                                     {"Spills"},
                                     {"Scratch"},
                                     {"LDS"},
                                     {"Block"},
                                     {"Wave"}};
  if (severalPlaces) columns.push_back({"File", Table::Align::elastic});
  columns.push_back({"Kernel", Table::Align::elastic});

  Table table(std::move(columns));
  const std::optional<std::size_t> width = terminalWidth();
  for (const KernelInfo& kernel : kernels) {
    std::vector<std::string> cells = figureCells(kernel);
    if (severalPlaces) cells.push_back(place(kernel));
    cells.push_back(shownName(kernel, width));
    table.addRow(std::move(cells), spills(kernel) ? Style::yellow : Style::plain);
  }
  table.print();
  if (!width) return;
  const auto spilling = std::count_if(kernels.begin(), kernels.end(), spills);
  fmt::print("\n{}, {} with spills (VGPR/SGPR). Alloc is the descriptor's VGPRs.\n",
             detail::counted(kernels.size(), "kernel"), detail::grouped(spilling));
}

void printArguments(const KernelInfo& kernel) {
  fmt::print("\n{} ({})\n", styled(detail::printable(demangle(kernel.name)), Style::bold),
             detail::printable(kernel.target));
  Table table({{"Offset"},
               {"Size"},
               {"Kind", Table::Align::left},
               {"Type", Table::Align::elastic},
               {"Name", Table::Align::elastic}},
              2);
  for (const KernelArgument& argument : kernel.arguments()) {
    table.addRow({std::to_string(argument.offset), std::to_string(argument.size), argument.kind,
                  argument.typeName, argument.name},
                 argument.hidden ? Style::dim : Style::plain);
  }
  table.print();
}

int inspect(const InspectOptions& options) {
  if (options.json && options.csv) failUsage("choose --json or --csv, not both");
  if (options.metadata && !options.json) failUsage("--metadata needs --json");
  if (options.arguments && options.csv) failUsage("--arguments does not go with --csv");

  Inputs inputs = readInputs(options.selection);
  if (inputs.kernels.empty()) return inputs.status;
  if (!options.sort.empty()) sortKernels(inputs.kernels, options.sort);
  if (options.json) {
    printJson(inputs.kernels, options);
  } else if (options.csv) {
    printCsv(inputs.kernels);
  } else {
    printTable(inputs.kernels);
    if (options.arguments)
      std::for_each(inputs.kernels.begin(), inputs.kernels.end(), printArguments);
  }
  warnOfUnderstatedRegisters(inputs.kernels);
  return inputs.status;
}

}  // namespace

void addInspect(Program& program) {
  const auto options = std::make_shared<InspectOptions>();
  Command& command = program.add("inspect", "List the kernels of binaries, with what each costs",
                                 "hipgauge inspect librocsparse.so --target gfx90a --sort spills");
  addInputFlags(command, options->selection);
  command.text("--target", "TARGET", options->selection.target,
               "Only code that runs on this target, such as gfx942 or gfx90a:xnack-");
  command.custom(
      "--sort", "FIELD", [options](const std::string& typed) { options->sort = sortField(typed); },
      "Sort by a column or an attribute, such as spills, numRegs or name; the largest first");
  command.flag("--json", options->json, "Print JSON");
  command.flag("--csv", options->csv, "Print CSV");
  command.flag("--arguments", options->arguments, "Add each kernel's arguments");
  command.flag("--metadata", options->metadata, "With --json, add each kernel's whole metadata");
  command.onRun([options] { return inspect(*options); });
}

}  // namespace hipgauge::cli
