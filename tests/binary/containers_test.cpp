// Every container, built by a real compiler, gives the kernels that LLVM's tools find.

#include <boost/test/unit_test.hpp>

#include "forge.hpp"
#include "oracle.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace hipgauge::test {
namespace {

const Fingerprints& firstUnit() {
  static const Fingerprints kernels = fingerprintsByLlvmOfBundles({sample("bundle.hsaco")});
  return kernels;
}

const Fingerprints& bothUnits() {
  static const Fingerprints kernels =
      fingerprintsByLlvmOfBundles({sample("bundle.hsaco"), sample("second.hsaco")});
  return kernels;
}

void checkNamedAsUnreadable(const std::string& name, const std::string& words) {
  checkError([&] { static_cast<void>(KernelTable::fromFile(sample(name))); },
             ErrorCode::unsupported, words);
}

BOOST_AUTO_TEST_SUITE(containers)

BOOST_AUTO_TEST_CASE(code_objects) {
  for (const int version : {4, 5, 6}) {
    const std::string name = 'v' + std::to_string(version) + ".co";
    checkSamples({name}, fingerprintsByLlvm({sample(name)}));
    BOOST_TEST(KernelTable::fromFile(sample(name))[0].origin().codeObjectVersion == version);
  }
  checkSamples({"relocatable.o"}, fingerprintsByLlvm({sample("relocatable.o")}));
  BOOST_TEST(KernelTable::fromFile(sample("relocatable.o"))[0].origin().relocatable);
}

BOOST_AUTO_TEST_CASE(stripped_code_objects_keep_their_descriptors) {
  checkSamples({"stripped.co", "sectionless.co"}, fingerprintsByLlvm({sample("v5.co")}));
  for (const char* name : {"stripped.co", "sectionless.co"}) {
    const KernelInfo kernel = KernelTable::fromFile(sample(name)).at("spilling");
    BOOST_TEST(*kernel.attributes.allocatedVgprs == 16);  // 12, in wave64 granules of 8.
  }
}

BOOST_AUTO_TEST_CASE(several_notes_in_one_code_object) {
  checkSamples({"two-notes.co"},
               fingerprintsByLlvm({sample("relocatable.o"), sample("handwritten.o")}));
}

BOOST_AUTO_TEST_CASE(bundles_and_objects) {
  BOOST_TEST(readFile(sample("compressed-v2.hsaco")).substr(0, 5) == "CCOB\2");
  BOOST_TEST(readFile(sample("compressed-v3.hsaco")).substr(0, 5) == "CCOB\3");
  checkSamples(
      {"bundle.hsaco", "compressed-v2.hsaco", "compressed-v3.hsaco", "first.o", "new-driver.o"},
      firstUnit());
}

BOOST_AUTO_TEST_CASE(every_compressed_version_and_method_from_the_specification) {
  const TempDir folder;
  const std::string second = readFile(sample("second.hsaco"));
  for (const unsigned version : {1U, 2U, 3U}) {
    for (const forge::Method method : {forge::Method::zlib, forge::Method::zstd}) {
      const std::string first =
          forge::compressed(readFile(sample("bundle.hsaco")), version, method);
      // LLVM reads them all, which shows that they follow the specification.
      BOOST_TEST(contains(runOrThrow({llvmTool("clang-offload-bundler"), "--list", "--type=o",
                                      "--input=" + folder.write("forged", first)}),
                          "gfx1100"));
      checkKernels(readBytes(first), firstUnit());
      // Version 1 does not state its size, so what follows it is the hard part.
      checkKernels(readBytes(first + second), bothUnits());
      checkKernels(readBytes(forge::padded(second, 4096) + first + '\0'), bothUnits());
    }
  }
}

BOOST_AUTO_TEST_CASE(host_binaries_with_mixed_bundles) {
  checkSamples({"plain-then-compressed.so", "compressed-then-plain", "stripped.so",
                "sectionless.so", "bsd.a"},
               bothUnits());
}

BOOST_AUTO_TEST_CASE(relocatable_device_code_once_linked) {
  checkSamples({"rdc-linked.so"}, fingerprintsByLlvmOfBundles({sample("rdc-linked.so")}));
}

BOOST_AUTO_TEST_CASE(new_offload_driver) {
  checkSamples({"offload.bin", "offload.o"},
               fingerprintsByLlvm({sample("v4.co"), sample("v5.co")}));
  checkSamples({"new-driver-linked.so"},
               fingerprintsByLlvmOfBundles({sample("new-driver-linked.so")}));
}

BOOST_AUTO_TEST_CASE(offload_binary_versions_2_and_3_from_the_specification) {
  const forge::Images images{{"gfx906", readFile(sample("v4.co"))},
                             {"gfx1030", readFile(sample("v5.co"))}};
  const Fingerprints expected = fingerprintsByLlvm({sample("v4.co"), sample("v5.co")});
  for (const std::string& binary :
       {forge::offloadBinary(images, 2), forge::offloadBinary(images, 3),
        forge::compressedOffloadBinary(images, forge::Method::zlib),
        forge::compressedOffloadBinary(images, forge::Method::zstd)}) {
    checkKernels(readBytes(binary), expected);
    checkKernels(readBytes(binary, {"gfx1030"}), fingerprintsByLlvm({sample("v5.co")}));
    BOOST_TEST(readBytes(forge::padded(binary, 8) + binary).size() == 2 * expected.size());
    checkRefused(forge::patched(binary, 4, 4, 4), ErrorCode::unsupported, "version 4");
    checkRefused(binary.substr(0, binary.size() - 1), ErrorCode::badFormat, "truncated");
  }
  const std::string packed = forge::compressedOffloadBinary(images, forge::Method::zstd);
  checkRefused(forge::patched(packed, 32, 100, 8), ErrorCode::badFormat, "longer");
  checkRefused(forge::patched(packed, 32, 1U << 20U, 8), ErrorCode::badFormat, "shorter");
  checkRefused(forge::patched(packed, 32, 1ULL << 40U, 8), ErrorCode::limitExceeded,
               "decompressed size");
}

BOOST_AUTO_TEST_CASE(an_archive_is_read_past_its_bitcode) {
  const KernelTable table = KernelTable::fromFile(sample("gnu.a"));
  checkKernels(table, bothUnits());
  BOOST_TEST(table[0].origin().member == "first.o");
  BOOST_TEST(table[table.size() - 1].origin().member == "a-second-object-with-a-long-name.o");
  BOOST_TEST_REQUIRE(table.notices().size() == 1U);
  BOOST_TEST(contains(table.notices()[0].message, "member rdc.o"));
  BOOST_TEST(contains(table.notices()[0].message, "LLVM bitcode"));
}

BOOST_AUTO_TEST_CASE(a_bundle_is_read_past_its_spirv) {
  const KernelTable table = KernelTable::fromFile(sample("with-spirv.hsaco"));
  checkKernels(table, fingerprintsByLlvm({sample("v5.co")}));
  BOOST_TEST_REQUIRE(table.notices().size() == 1U);
  BOOST_TEST(contains(table.notices()[0].message, "SPIR-V"));
}

BOOST_AUTO_TEST_CASE(what_has_no_figures_is_named) {
  checkNamedAsUnreadable("rdc.o", "LLVM bitcode");
  checkNamedAsUnreadable("new-driver-rdc.o", "LLVM bitcode");
  checkNamedAsUnreadable("module.spv", "SPIR-V");
  checkNamedAsUnreadable("module.ptx", "PTX");
  checkNamedAsUnreadable("pal.o", "PAL");
}

BOOST_AUTO_TEST_CASE(clang15, *withSample("v3.co")) {
  checkSamples({"v3.co"}, fingerprintsByLlvm({sample("v3.co")}));
  checkSamples({"clang-15.hsaco"}, fingerprintsByLlvmOfBundles({sample("clang-15.hsaco")}));
}

BOOST_AUTO_TEST_CASE(clang19, *withSample("clang-19.o")) {
  checkSamples({"clang-19.o"}, fingerprintsByLlvmOfBundles({sample("clang-19.hsaco")}));
}

BOOST_AUTO_TEST_CASE(nvcc, *withSample("module.cubin")) {
  for (const char* name : {"module.cubin", "relocatable.cubin", "module.fatbin", "zstd.fatbin",
                           "lz4.fatbin", "cuda.o"}) {
    BOOST_TEST(KernelTable::fromFile(sample(name)).at("crowded").attributes.sharedSizeBytes ==
               256U);
  }
}

BOOST_AUTO_TEST_CASE(relocatable_cuda_code_counts_until_a_device_link, *withSample("cuda.o")) {
  const std::size_t count = KernelTable::fromFile(sample("cuda.o")).size();
  BOOST_TEST(KernelTable::fromFile(sample("cuda-rdc.so")).size() == count);
  BOOST_TEST(KernelTable::fromFile(sample("cuda-rdc-linked.so")).size() == count);
}

BOOST_AUTO_TEST_CASE(rocrand) {
  const KernelTable table = KernelTable::fromFile(HIPGAUGE_ROCRAND);
  BOOST_TEST(table.size() == 560U);
  checkKernels(table, fingerprintsByLlvmOfBundles({HIPGAUGE_ROCRAND}));
}

#ifdef HIPGAUGE_ROCSPARSE
BOOST_AUTO_TEST_CASE(rocsparse) {
  const KernelTable table = KernelTable::fromFile(HIPGAUGE_ROCSPARSE);
  BOOST_TEST(table.size() == 88137U);
  checkKernels(table, fingerprintsByLlvmOfBundles({HIPGAUGE_ROCSPARSE}));
}
#endif

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hipgauge::test
