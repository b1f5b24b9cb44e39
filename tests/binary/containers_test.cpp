// Every container, built by a real compiler, gives the kernels that LLVM's tools find.

#include <boost/test/unit_test.hpp>

#include "forge.hpp"
#include "oracle.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace hipgauge::test {
namespace {

void checkKernels(const KernelTable& table, const Fingerprints& expected) {
  BOOST_TEST(!expected.empty());
  BOOST_TEST(fingerprints(table) == expected, boost::test_tools::per_element());
}

void checkSamples(const std::vector<std::string>& names, const Fingerprints& expected) {
  for (const std::string& name : names) {
    BOOST_TEST_CONTEXT(name) {
      const KernelTable table = KernelTable::fromFile(sample(name));
      checkKernels(table, expected);
      BOOST_TEST(table.notices().empty());
    }
  }
}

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

auto withSample(const char* name) {
  return boost::unit_test::precondition([name](auto) {
    boost::test_tools::assertion_result present = hasSample(name);
    present.message() << "the compiler for " << name << " is not installed";
    return present;
  });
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

BOOST_AUTO_TEST_CASE(offload_binary_version2_from_the_specification) {
  using forge::integer;
  const std::string v4 = readFile(sample("v4.co"));
  const std::string v5 = readFile(sample("v5.co"));
  const std::size_t pair = 32 + 2 * 40;
  const std::string strings = forge::padded(std::string("arch\0gfx1030", 12), 8);
  const std::size_t images = pair + 24 + strings.size();
  const auto entry = [&](std::size_t pairs, std::size_t offset, std::size_t size) {
    return integer(1, 8) + integer(pair, 8) + integer(pairs, 8) + integer(offset, 8) +
           integer(size, 8);
  };
  const std::string binary = integer(0x2ad10ff10, 8) + integer(images + v4.size() + v5.size(), 8) +
                             integer(32, 8) + integer(2, 8) + entry(0, images, v4.size()) +
                             entry(1, images + v4.size(), v5.size()) + integer(pair + 24, 8) +
                             integer(pair + 29, 8) + integer(7, 8) + strings + v4 + v5;
  checkKernels(readBytes(binary), fingerprintsByLlvm({sample("v4.co"), sample("v5.co")}));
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
  checkNamedAsUnreadable("windows.obj", "Windows");
  checkNamedAsUnreadable("windows.dll", "Windows");
  checkNamedAsUnreadable("pal.o", "PAL");
  checkNamedAsUnreadable("kernel-pack.o", "kernel pack");
  checkNamedAsUnreadable("thin.a", "thin archive");
}

BOOST_AUTO_TEST_CASE(clang15, *withSample("v3.co")) {
  checkSamples({"v3.co"}, fingerprintsByLlvm({sample("v3.co")}));
  checkSamples({"clang-15.hsaco"}, fingerprintsByLlvmOfBundles({sample("clang-15.hsaco")}));
  checkNamedAsUnreadable("v2.co", "code object v2");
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
