#include "output/kernel_sort.hpp"

#include <algorithm>
#include <cstdint>
#include <hipgauge/binary/demangle.hpp>
#include <hipgauge/detail/wording.hpp>
#include <hipgauge/model/detail/names.hpp>
#include <tuple>

#include "flags/command.hpp"
#include "output/kernel_json.hpp"

namespace hipgauge::cli {
namespace {

constexpr std::pair<const char*, const char*> aliases[] = {{"kernel", "name"},
                                                           {"regs", "numRegs"},
                                                           {"vgprs", "numRegs"},
                                                           {"agprs", "numAgprs"},
                                                           {"sgprs", "numSgprs"},
                                                           {"alloc", "allocatedVgprs"},
                                                           {"scratch", "localSizeBytes"},
                                                           {"shared", "sharedSizeBytes"},
                                                           {"lds", "sharedSizeBytes"},
                                                           {"block", "maxThreadsPerBlock"},
                                                           {"wave", "waveSize"}};

struct Key {
  std::int64_t figure = 0;
  std::string text;
  std::size_t position = 0;
};

Key keyOf(const LoadedKernel& kernel, std::string_view field) {
  const auto figure = [&kernel](std::string_view name) { return kernel.amount(name).value_or(-1); };
  Key key;
  if (field == "name") key.text = detail::plainName(kernel.name());
  if (field == "target") key.text = kernel.target();
  if (field == "file") key.text = kernel.file();
  const auto extra = [&kernel](std::string_view name) { return kernel.amount(name).value_or(0); };
  key.figure = field == "spills" ? figure("vgprSpills") + extra("sgprSpills") : figure(field);
  if (field == "sharedSizeBytes") {
    key.figure += std::min(extra("dynamicSharedBytes"), INT64_MAX - extra("sharedSizeBytes"));
  }
  return key;
}

}  // namespace

std::string sortField(const std::string& typed) {
  std::vector<std::string> fields{"name", "target", "file", "spills"};
  forEachAttribute({}, [&fields](const char* name, const auto&) { fields.emplace_back(name); });
  for (const std::string& field : fields) {
    if (detail::equalIgnoringCase(typed, field)) return field;
  }
  for (const auto& [alias, field] : aliases) {
    if (detail::equalIgnoringCase(typed, alias)) return field;
  }
  failUsage("cannot sort by '" + typed + "': choose " + detail::listed(fields, " or "));
}

void sortKernels(std::vector<LoadedKernel>& kernels, const std::string& field) {
  std::vector<Key> keys;
  keys.reserve(kernels.size());
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    keys.emplace_back(keyOf(kernels[i], field)).position = i;
  }
  std::sort(keys.begin(), keys.end(), [](const Key& a, const Key& b) {
    return std::tie(b.figure, a.text, a.position) < std::tie(a.figure, b.text, b.position);
  });
  std::vector<LoadedKernel> sorted;
  sorted.reserve(kernels.size());
  for (const Key& key : keys) sorted.push_back(kernels[key.position]);
  kernels = std::move(sorted);
}

}  // namespace hipgauge::cli
