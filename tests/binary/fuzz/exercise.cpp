#include "exercise.hpp"

#include <hipgauge/binary.hpp>
#include <hipgauge/binary/detail/amdgpu/loadable.hpp>
#include <hipgauge/binary/detail/containers/kernel_pack.hpp>
#include <hipgauge/binary/detail/triton_cache.hpp>
#include <hipgauge/model/detail/padding.hpp>
#include <stdexcept>
#include <vector>

#include "../forge.hpp"

namespace hipgauge::test {
namespace {

void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

std::size_t countValues(const Metadata& value) {
  std::size_t count = value.asString() || value.asInteger() || value.asReal() ? 1 : 0;
  for (const auto& entry : value) count += countValues(entry.key) + countValues(entry.value);
  return count;
}

std::optional<KernelTable> tryRead(std::string_view bytes) {
  // A copy of the exact size, so that a sanitizer sees any read past the end, or after the call.
  const std::vector<char> image(bytes.begin(), bytes.end());
  try {
    return KernelTable::fromImage(image.data(), image.size());
  } catch (const Error& error) {
    require(detail::hasPrefix(error.what(), "<image>: "), "an error names the file");
    return std::nullopt;
  }
}

/// Only a file's reference is followed, so an image never reaches this.
void exercisePackReference(std::string_view bytes) {
  const std::vector<char> section(bytes.begin(), bytes.end());
  try {
    const detail::PackReference reference({section.data(), section.size()});
    require(!reference.owner().empty() && !reference.whyNotFound().empty(), "a library has a name");
  } catch (const Error& error) {
    require(std::string_view(error.what()).find("offset") != std::string_view::npos,
            "an error has an offset");
  }
}

}  // namespace

bool exerciseReader(std::string_view bytes) {
  try {
    static_cast<void>(detail::selectCode({bytes.data(), bytes.size()}, "file", "gfx1100"));
  } catch (const Error& error) {
    require(detail::hasPrefix(error.what(), "file: "), "an error names the file");
  }
  if (detail::hasPrefix(bytes, "\x82")) exercisePackReference(bytes);
  static_cast<void>(detail::TritonLaunch(bytes));
  const std::optional<KernelTable> table = tryRead(bytes);
  if (!table) return false;
  require(!table->empty() || !table->notices().empty(), "an empty table has a notice");
  for (const KernelInfo& kernel : *table) {
    require(countValues(kernel.metadata()) > 0, "a kernel has metadata");
    require(kernel.arguments().size() == kernel.metadata()[".args"].size(), "arguments are kept");
    require(!demangle(kernel.name).empty(), "a kernel has a name");
    if (const std::optional<Target> target = findTarget(kernel.target)) {
      static_cast<void>(detail::understatesRegisters(*target, kernel.attributes));
    }
  }
  require(table->empty() || !table->find((*table)[0].name).empty(), "a kernel can be found");
  return true;
}

void exerciseCompression(std::string_view bundle) {
  const auto version = static_cast<unsigned>(1 + bundle.size() % 3);
  const auto method = bundle.size() % 8 == 0 ? forge::Method::zlib : forge::Method::zstd;
  const std::optional<KernelTable> inflated = tryRead(forge::compressed(bundle, version, method));
  if (!inflated) return;
  const std::uint64_t size = detail::readBundleHeader({bundle.data(), bundle.size()}).bundleSize;
  const std::optional<KernelTable> plain = tryRead(bundle.substr(0, size));
  require(plain && plain->size() == inflated->size(), "compression changes no kernel");
}

void exerciseDemangler(std::string_view name) {
  const std::vector<char> copy(name.begin(), name.end());
  name = {copy.data(), copy.size()};
  require(demangle(name).size() <= 1024 * name.size(), "a demangled name is bounded");
  require(detail::plainName(name).size() <= 1024 * name.size(), "a plain name is bounded");
}

}  // namespace hipgauge::test
