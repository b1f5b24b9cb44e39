// Seeded damage to every sample. With HIPGAUGE_TEST_EXTRAS this runs under ASan and UBSan.

#include <array>
#include <boost/test/unit_test.hpp>
#include <hipgauge/binary/detail/directory.hpp>
#include <random>

#include "forge.hpp"
#include "fuzz/exercise.hpp"
#include "support/files.hpp"

namespace hipgauge::test {
namespace {

class Mutator {
 public:
  explicit Mutator(std::uint32_t seed) : random_(seed) {}

  std::string mutate(std::string bytes) {
    for (std::size_t edits = 1 + below(3); edits > 0 && !bytes.empty(); --edits) edit(bytes);
    return bytes;
  }

 private:
  std::size_t below(std::size_t bound) { return random_() % bound; }

  /// Most of a sample is padding, so positions favour the bytes that are not zero.
  std::size_t position(const std::string& bytes) {
    std::size_t at = below(bytes.size());
    if (below(4) == 0) return at % 256;
    for (int tries = 0; tries < 20 && bytes[at] == 0; ++tries) at = below(bytes.size());
    return at;
  }

  void edit(std::string& bytes) {
    const std::array<std::uint64_t, 8> extremes{0,         1,          0xff,      0xffff,
                                                INT32_MAX, UINT32_MAX, INT64_MAX, UINT64_MAX};
    const std::size_t at = position(bytes);
    const std::size_t kind = below(16);
    if (kind == 0) {
      bytes.resize(at);
    } else if (kind == 1) {
      bytes.insert(at, bytes.substr(position(bytes), below(32)));
    } else if (kind < 8) {
      const std::uint64_t value = extremes[below(extremes.size())];
      const std::size_t width = std::size_t{1} << below(4);
      for (std::size_t i = 0; i < width && at + i < bytes.size(); ++i) {
        bytes[at + i] = static_cast<char>(value >> (8 * i));
      }
    } else {
      bytes[at] =
          kind < 12 ? static_cast<char>(bytes[at] ^ (1 << below(8))) : bytes[position(bytes)];
    }
  }

  std::mt19937 random_;
};

/// The name and the bytes of each sample, and of the kinds that no compiler here writes.
std::vector<std::pair<std::string, std::string>> originals() {
  const std::string object = readFile(HIPGAUGE_SAMPLES "/handwritten.co");
  const forge::Images images{{"gfx942", object}, {"gfx1100", object}};
  const std::string offloadBinary = forge::compressedOffloadBinary(images, forge::Method::zstd);
  const std::string pack = forge::kernelPack({{"a.so#0", images}, {"b.so#0", images}});
  std::vector<std::pair<std::string, std::string>> all{
      {"zstd.kpack", pack},
      {"plain.kpack", forge::kernelPack({{"a.so#0", images}}, false)},
      {"reference", forge::packReference("a.so", "absent/@GFXARCH@.kpack")},
      {"offload-v3.bin", forge::offloadBinary(images, 3)},
      {"compressed-offload-v3.bin", offloadBinary},
      {"joined", object + pack + offloadBinary},
      {"appended", readFile(HIPGAUGE_SAMPLES "/host-only.o") + '?' + offloadBinary + '?' +
                       forge::bundle(images) +
                       forge::compressed(forge::bundle(images), 1, forge::Method::zlib)}};
  for (const std::string& path : detail::listDirectory(HIPGAUGE_SAMPLES).files) {
    all.emplace_back(path.substr(path.rfind('/') + 1), readFile(path));
  }
  return all;
}

BOOST_AUTO_TEST_SUITE(mutation)

// For fuzz/run.sh, which names a folder.
BOOST_AUTO_TEST_CASE(write_originals, *boost::unit_test::disabled()) {
  const auto& program = boost::unit_test::framework::master_test_suite();
  BOOST_TEST_REQUIRE(program.argc == 2);
  for (const auto& [name, bytes] : originals()) writeFile(program.argv[1] + ('/' + name), bytes);
}

BOOST_AUTO_TEST_CASE(damaged_files_are_read_or_refused) {
  std::size_t accepted = 0;
  std::size_t refused = 0;
  for (const std::pair<std::string, std::string>& sample : originals()) {
    const std::string& original = sample.second;
    for (std::uint32_t seed = 0; seed < 150; ++seed) {
      BOOST_TEST_CHECKPOINT(sample.first << ", seed " << seed);
      const std::string damaged = Mutator(seed).mutate(original);
      ++(exerciseReader(damaged) ? accepted : refused);
      if (original.substr(0, 7) == "__CLANG") exerciseCompression(damaged);
    }
  }
  // Both outcomes must be common, or the damage is not reaching the parsers.
  BOOST_TEST(accepted > 1000U);
  BOOST_TEST(refused > 1000U);
}

BOOST_AUTO_TEST_CASE(damaged_names_are_demangled_or_left_alone) {
  const std::string file = readFile(HIPGAUGE_SAMPLES "/names.co");
  std::uint32_t seed = 0;
  for (std::size_t at = file.find("_Z"); at != std::string::npos; at = file.find("_Z", at + 1)) {
    const std::string name = file.substr(at, file.find('\0', at) - at).substr(0, 300);
    for (int round = 0; round < 20; ++round) {
      BOOST_TEST_CHECKPOINT(name << ", seed " << seed);
      exerciseDemangler(Mutator(seed++).mutate(name));
    }
  }
  BOOST_TEST(seed > 1000U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hipgauge::test
