// Which code object of a file is given to HIP for a GPU.

#include <boost/test/unit_test.hpp>
#include <hipgauge/binary/detail/amdgpu/loadable.hpp>

#include "forge.hpp"
#include "oracle.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace hipgauge::test {
namespace {

std::vector<detail::LoadableCode> select(const std::string& file, const char* gpu) {
  return detail::selectCode(detail::Bytes(file.data(), file.size()), "file", gpu);
}

std::string chosenTarget(const std::string& file, const char* gpu) {
  const auto chosen = select(file, gpu);
  BOOST_TEST_REQUIRE(chosen.size() == 1U);
  return chosen[0].target;
}

/// A real code object that claims another target. The flags are those of AMDGPUUsage.
std::string retargeted(unsigned flags) {
  return forge::patched(readFile(sample("v4.co")), 48, flags, 4);
}

BOOST_AUTO_TEST_SUITE(loadable)

BOOST_AUTO_TEST_CASE(exact_features_then_any_then_generic) {
  const std::string plain = forge::bundle({{"gfx906", retargeted(0x52f)},
                                           {"gfx906:xnack+", retargeted(0x72f)},
                                           {"gfx9-generic", retargeted(0x1000151)}});
  for (const std::string& file : {plain, forge::compressed(plain, 3, forge::Method::zstd)}) {
    BOOST_TEST(chosenTarget(file, "gfx906:sramecc+:xnack+") == "gfx906:xnack+");
    BOOST_TEST(chosenTarget(file, "amdgcn-amd-amdhsa--gfx906:sramecc+:xnack-") == "gfx906");
    BOOST_TEST(chosenTarget(file, "gfx900:xnack-") == "gfx9-generic");
    checkError([&] { select(file, "gfx908:sramecc+:xnack-"); }, ErrorCode::wrongTarget,
               "needs code for gfx908:sramecc+:xnack-, but the file holds code for gfx906, "
               "gfx906:xnack+ and gfx9-generic");
  }
}

BOOST_AUTO_TEST_CASE(a_compressed_entry_comes_out_byte_for_byte) {
  const std::string path = sample("compressed-v3.hsaco");
  const std::string unbundled =
      runOrThrow({llvmTool("clang-offload-bundler"), "--unbundle", "--type=o", "--input=" + path,
                  "--targets=hipv4-amdgcn-amd-amdhsa--gfx1100", "--output=-"});
  BOOST_TEST((select(readFile(path), "gfx1100").at(0).image == unbundled));
}

BOOST_AUTO_TEST_CASE(one_code_object_for_each_translation_unit) {
  const auto chosen = select(readFile(sample("plain-then-compressed.so")), "gfx90a:xnack-");
  BOOST_TEST_REQUIRE(chosen.size() == 2U);
  BOOST_TEST(chosen[0].kernels.size() == 6U);
  BOOST_TEST(chosen[1].kernels.size() == 2U);
}

// The flags are those that clang 24 writes.
BOOST_AUTO_TEST_CASE(the_table_and_not_the_name_says_which_generic_code_runs) {
  const std::string file = forge::bundle({{"gfx11-generic", retargeted(0x1000054)},
                                          {"gfx11-7-generic", retargeted(0x1000062)},
                                          {"gfx12-generic", retargeted(0x1000059)},
                                          {"gfx12-5-generic", retargeted(0x100005b)},
                                          {"gfx1250-strict", retargeted(0x1eb)},
                                          {"gfx13-generic", retargeted(0x1000063)}});
  BOOST_TEST(chosenTarget(file, "gfx1154:future+") == "gfx11-generic");
  for (const char* gpu : {"gfx1170", "gfx1171", "gfx1172"}) {
    BOOST_TEST(chosenTarget(file, gpu) == "gfx11-7-generic");
  }
  for (const char* gpu : {"gfx1250", "gfx1251"}) {
    BOOST_TEST(chosenTarget(file, gpu) == "gfx12-5-generic");
  }
  BOOST_TEST(chosenTarget(file, "gfx1250-strict:xnack-") == "gfx1250-strict");
  BOOST_TEST(chosenTarget(file, "gfx1310") == "gfx13-generic");
  checkError([&] { select(file, "gfx1159"); }, ErrorCode::wrongTarget, "needs code for gfx1159");
  checkError([] { select(readFile(sample("v6.co")), "gfx1170"); }, ErrorCode::wrongTarget,
             "gfx11-generic");
}

BOOST_AUTO_TEST_CASE(a_gpu_newer_than_the_table) {
  std::string unknown = retargeted(0xf0);
  unknown.replace(unknown.find("--gfx906"), 8, "--gfx99f");
  BOOST_TEST(chosenTarget(unknown, "gfx99f") == "gfx99f");
}

BOOST_AUTO_TEST_CASE(what_hip_could_not_load_is_refused) {
  const auto refused = [](const std::string& file, ErrorCode code, const char* part) {
    checkError([&] { select(file, "gfx942:sramecc+:xnack-"); }, code, part);
  };
  refused(readFile(sample("relocatable.o")), ErrorCode::unsupported, "link it first");
  refused(readFile(sample("module.spv")), ErrorCode::unsupported, "SPIR-V");
  refused(readFile(sample("host-only.o")), ErrorCode::badFormat, "no GPU code");
  const std::string good = readFile(sample("padded.co"));
  refused(good.substr(0, good.size() - 1), ErrorCode::badFormat, "truncated");
  // The file size of the second segment.
  refused(forge::patched(good, 64 + 56 + 32, good.size() + 1, 8), ErrorCode::badFormat, "segment");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hipgauge::test
