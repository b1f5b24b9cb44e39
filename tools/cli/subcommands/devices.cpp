#include <fmt/core.h>

#include <hipgauge/detail/wording.hpp>
#include <hipgauge/model.hpp>

#include "output/json_writer.hpp"
#include "output/table.hpp"
#include "subcommands/commands.hpp"

namespace hipgauge::cli {
namespace {

std::vector<DeviceSpec> namedDevices() {
  std::vector<DeviceSpec> specs;
  for (const detail::DeviceRow& row : detail::deviceRows)
    specs.push_back(detail::listedDevice(row.name));
  return specs;
}

void printJson() {
  JsonWriter json;
  json.beginDocument("devices");
  for (const DeviceSpec& device : namedDevices()) {
    json.beginObject();
    json.member("name", device.name);
    json.member("target", device.target.name());
    json.member("computeUnits", device.computeUnits);
    json.member("waveSize", device.target.waveSize());
    json.member("maxSharedBytesPerBlock", device.target.maxSharedBytesPerBlock());
    json.end();
  }
  json.end();
  json.key("targets").beginArray();
  for (const detail::TargetRow& row : detail::targetRows) json.value(row.name);
  json.endDocument();
}

void printTable() {
  Table table({{"Device", Table::Align::left},
               {"Target", Table::Align::left},
               {"CUs/SMs"},
               {"Wave"},
               {"Waves/SIMD"},
               {"VGPRs/SIMD"},
               {"Shared KiB/block"}});
  for (const DeviceSpec& device : namedDevices()) {
    const detail::Hardware& hardware = device.target.row().hardware;
    table.addRow({std::string(device.name), std::string(device.target.name()),
                  std::to_string(device.computeUnits), std::to_string(device.target.waveSize()),
                  std::to_string(hardware.wavesPerSimd), std::to_string(hardware.vgprFile),
                  std::to_string(hardware.sharedKibPerBlock)});
  }
  table.print();
  fmt::print("\nAn MI250 or MI250X is two HIP devices; its row is one of them.\n\n");

  std::string line = "Targets:";
  for (const detail::TargetRow& row : detail::targetRows) {
    if (line.size() + row.name.size() >= terminalWidth().value_or(80)) {
      fmt::print("{}\n", line);
      line = " ";
    }
    line.append(" ").append(row.name);
  }
  fmt::print("{}\n", line);
}

}  // namespace

void addDevices(Program& program) {
  const auto json = std::make_shared<bool>(false);
  Command& command = program.add("devices", "List the devices and targets that hipgauge knows",
                                 "hipgauge devices");
  command.flag("--json", *json, "Print JSON");
  command.onRun([json] {
    *json ? printJson() : printTable();
    return exitFine;
  });
}

}  // namespace hipgauge::cli
