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

template <class Figure>
std::int64_t magnitude(const Figure& figure) {
  return static_cast<std::int64_t>(figure);
}

std::int64_t magnitude(const Dim3& block) {
  return static_cast<std::int64_t>(std::min<std::uint64_t>(block.volume(), INT64_MAX));
}

template <class Figure>
std::int64_t magnitude(const std::optional<Figure>& figure) {
  return figure ? magnitude(*figure) : -1;
}

struct Key {
  std::int64_t figure = 0;
  std::string text;
  std::size_t position = 0;
};

Key keyOf(const KernelInfo& kernel, std::string_view field) {
  const KernelAttributes& attributes = kernel.attributes;
  Key key;
  if (field == "name") key.text = detail::plainName(kernel.name);
  if (field == "target") key.text = kernel.target;
  if (field == "file") key.text = kernel.file;
  if (field == "spills") {
    key.figure = magnitude(attributes.vgprSpills) + magnitude(attributes.sgprSpills);
  }
  forEachAttribute(attributes, [&](std::string_view name, const auto& value) {
    if (name == field) key.figure = magnitude(value);
  });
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

void sortKernels(std::vector<KernelInfo>& kernels, const std::string& field) {
  std::vector<Key> keys;
  keys.reserve(kernels.size());
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    keys.emplace_back(keyOf(kernels[i], field)).position = i;
  }
  std::sort(keys.begin(), keys.end(), [](const Key& a, const Key& b) {
    return std::tie(b.figure, a.text, a.position) < std::tie(a.figure, b.text, b.position);
  });
  std::vector<KernelInfo> sorted;
  sorted.reserve(kernels.size());
  for (const Key& key : keys) sorted.push_back(std::move(kernels[key.position]));
  kernels = std::move(sorted);
}

}  // namespace hipgauge::cli
