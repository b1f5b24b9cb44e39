// Entries of Triton's cache: those that Triton writes, and one whose JSON the tests can change.
#include <algorithm>
#include <filesystem>

#include "cli/fixtures.hpp"
#include "cli/nvidia/needs.hpp"

namespace hipgauge::test {
namespace {

/// A kernel for blocks of up to 256 threads on gfx942, with no static LDS.
const std::string& plainKernel() {
  static const TempDir folder;
  static const std::string log = runOrThrow(
      {HIPGAUGE_CLANG, "-x", "hip", "--offload-arch=gfx942", "--cuda-device-only", "-O2",
       "--no-gpu-bundle-output", "-nogpulib", "-nogpuinc", "--gpu-max-threads-per-block=256",
       folder.write("k.hip", "extern \"C\" __attribute__((global)) void attend() {}"), "-o",
       folder / "k.hsaco"});
  static const std::string bytes = readFile(folder / "k.hsaco");
  return bytes;
}

struct CacheEntry : TempDir {
  const RunOptions here{{}, {}, path()};

  CacheEntry() {
    write("cache/A1/attend.hsaco", plainKernel());
    write("cache/A1/attend.amdgcn", "\t.amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n");
    write("cache/A1/attend.ptx", ".version 8.7\n");
    write("cache/A1/__grp__attend.json", "{}");
    stateShared("65536");
  }

  void stateShared(const std::string& bytes) const {
    write("cache/A1/attend.json",
          R"({"target": {"backend": "hip", "shared": 1}, "note": "\", \"shared\": 2", )"
          R"("num_warps": 4, "shared": )" +
              bytes + R"(, "name": "attend"})");
  }
};

BOOST_FIXTURE_TEST_SUITE(triton, CacheEntry)

BOOST_AUTO_TEST_CASE(real_caches_give_the_launch_that_triton_states,
                     *needs(HIPGAUGE_TRITON_PYTHON, "HIPGAUGE_TRITON_PYTHON")) {
  Words stated = splitLines(runOrThrow(
      {HIPGAUGE_TRITON_PYTHON, "-B", HIPGAUGE_SOURCE_DIR "/tests/cli/nvidia/fill_triton_cache.py"},
      {{}, {"TRITON_CACHE_DIR=" + *this / "real"}}));
  const Outcome outcome = runCli({"inspect", "real", "--json"}, here);
  BOOST_TEST(outcome.err == "");
  Words found = pick(outcome.out, {"/target", "/dynamicSharedBytes", "/requiredBlock/0"});
  std::sort(stated.begin(), stated.end());
  std::sort(found.begin(), found.end());
  BOOST_TEST(stated.size() == 3U);
  expectEqual(found, stated);
  expect(runCli({"check", "real", "--max-shared=0"}, here), 1, {"[gfx942]", "[sm_90a]"});
}

BOOST_AUTO_TEST_CASE(all_of_a_cus_lds_leaves_one_block) {
  for (const char* input : {"cache", "cache/A1/attend.hsaco"}) {
    const Outcome outcome = runCli({"occupancy", input, "--json"}, here);
    BOOST_TEST(outcome.err == "");
    expectEqual(pick(outcome.out, {"/sharedSizeBytes", "/dynamicSharedBytes", "/occupancy/block/0",
                                   "/occupancy/blocks", "/occupancy/wavesPerSimd"}),
                {"0 65536 256 1 1"});
  }
  // An amount that is typed replaces it.
  const Outcome halved = runCli({"occupancy", "cache", "--dynamic-shared=32KiB", "--json"}, here);
  expectEqual(pick(halved.out, {"/occupancy/blocks"}), {"2"});
  const Outcome launch = runCli({"launch", "cache", "--items=1000", "--json"}, here);
  expectEqual(pick(launch.out, {"/launch/block/0", "/launch/dynamicSharedBytes"}), {"256 65536"});
}

BOOST_AUTO_TEST_CASE(limits_baselines_and_usage_files_count_it) {
  expect(runCli({"check", "cache", "--max-shared=32KiB"}, here), 1, {"65,536"});
  write("usage.json", runCli({"inspect", "cache", "--json"}, here).out);
  expect(runCli({"check", "usage.json", "--min-waves=2"}, here), 1, {"FAIL attend"});
  BOOST_TEST(contains(runCli({"inspect", "cache"}, here).out, "0+65536"));

  stateShared("16384");
  expect(runCli({"check", "cache", "--baseline=b.json", "--update"}, here), 0);
  stateShared("32768");
  expect(runCli({"check", "cache", "--baseline=b.json"}, here), 1, {"waves per SIMD 4 -> 2"});
  stateShared("131072");
  expect(runCli({"check", "cache", "--max-spills=0"}, here), 1, {"131,072"});
}

BOOST_AUTO_TEST_CASE(a_damaged_entry_does_not_pass) {
  const Words gate{"check", "cache", "--max-spills=0"};
  for (const char* bytes : {"-1", "1e3", "\"4\"", "99999999999999999999999"}) {
    stateShared(bytes);
    expect(runCli(gate, here), 2, {"attend.json", "\"shared\" is not a whole number"});
  }
  write("cache/A1/attend.json", R"({"num_warps": 4, "shared": 65)");
  expect(runCli(gate, here), 2, {"attend.json", "cut short"});
  std::filesystem::remove(*this / "cache/A1/attend.json");
  expect(runCli(gate, here), 2, {"attend.json", "missing"});
}

BOOST_AUTO_TEST_CASE(another_tools_json_is_left_alone) {
  write("other/k.hsaco", plainKernel());
  write("other/k.json", R"({"shared": true})");
  expectEqual(
      pick(runCli({"inspect", "other/k.hsaco", "--json"}, here).out, {"/dynamicSharedBytes"}),
      {"null"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hipgauge::test
