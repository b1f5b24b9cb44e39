// The parser against what each compiler prints. The oracles are the binary from the same compile,
// and the output of the same compile with remarks off.
#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <hipgauge/binary.hpp>
#include <hipgauge/remarks.hpp>

#include "compilers.hpp"

namespace hipgauge::test {
namespace {

const std::vector<std::string> compilers{
#ifdef HIPGAUGE_CLANG_15
    HIPGAUGE_CLANG_15,
#endif
#ifdef HIPGAUGE_CLANG_19
    HIPGAUGE_CLANG_19,
#endif
    HIPGAUGE_CLANG};

constexpr std::size_t sampleKernels = 5;

void checkAgainstBinary(const ParsedRemarks& parsed, const TempDir& folder, const char* targetId) {
  const KernelTable table = KernelTable::fromFile(folder / "kernels.hsaco");
  std::size_t kernels = 0;
  for (const ResourceRemark& remark : parsed.remarks) {
    if (!remark.isKernel) continue;
    ++kernels;
    BOOST_TEST_INFO_SCOPE(remark.name);
    const KernelAttributes built = table.at(remark.name).attributes;
    const std::optional<KernelAttributes> said =
        toAttributes(remark, *findTarget(targetId), built.maxThreadsPerBlock);
    BOOST_TEST_REQUIRE(said.has_value());
    BOOST_TEST(said->numRegs == built.numRegs);
    BOOST_TEST(said->localSizeBytes == built.localSizeBytes);
    BOOST_TEST(said->sharedSizeBytes == built.sharedSizeBytes);
    BOOST_TEST(said->maxThreadsPerBlock == built.maxThreadsPerBlock);
    BOOST_TEST(said->numSgprs.value() == built.numSgprs.value());
    BOOST_TEST(said->numAgprs.value_or(0) == built.numAgprs.value_or(0));
    BOOST_TEST(said->vgprSpills.value() == built.vgprSpills.value());
    BOOST_TEST(said->sgprSpills.value() == built.sgprSpills.value());
    BOOST_TEST((!said->dynamicStack || said->dynamicStack == built.dynamicStack));
    BOOST_TEST((!remark.interleaved && !remark.repeated && remark.otherFields.empty()));
  }
  BOOST_TEST(kernels == sampleKernels);
  BOOST_TEST(parsed.strayLines == 0U);
  BOOST_TEST(table.at("spills").attributes.localSizeBytes > 0U);
}

/// Compiles with and without remarks, and checks that filtering the first gives the second.
ParsedRemarks parseAndCompare(const TempDir& folder, const std::string& compiler,
                              std::vector<std::string> flags) {
  const Outcome quiet = compileSample(folder, compiler, flags);
  flags.emplace_back(remarksOn);
  const Outcome loud = compileSample(folder, compiler, flags);
  ParsedRemarks parsed = parseRemarks(loud.err);
  BOOST_TEST(contains(quiet.err, "unused variable"));
  BOOST_TEST(parsed.output == quiet.err);
  return parsed;
}

BOOST_AUTO_TEST_SUITE(real_output)

BOOST_AUTO_TEST_CASE(remarks_agree_with_the_binary) {
  const TempDir folder;
  for (const std::string& compiler : compilers) {
    // AGPRs in a file of their own, in the VGPRs' file, and not at all.
    for (const char* target : {"gfx908", "gfx90a", "gfx1030"}) {
      BOOST_TEST_INFO_SCOPE(compiler << " " << target);
      const Outcome outcome =
          compileSample(folder, compiler, {std::string("--offload-arch=") + target, remarksOn});
      checkAgainstBinary(parseRemarks(outcome.err), folder, target);
    }
  }
}

BOOST_AUTO_TEST_CASE(other_output_keeps_every_byte) {
  const TempDir folder;
  for (const std::string& compiler : compilers) {
    for (const char* flag : {"-O3", "-fcolor-diagnostics", "--save-temps"}) {
      BOOST_TEST_INFO_SCOPE(compiler << " " << flag);
      checkAgainstBinary(parseAndCompare(folder, compiler, {"--offload-arch=gfx90a", flag}), folder,
                         "gfx90a");
    }
  }
}

BOOST_AUTO_TEST_CASE(other_diagnostic_formats) {
  const TempDir folder;
  for (const char* flag :
       {"-fdiagnostics-format=msvc", "-fno-diagnostics-show-option", "-fno-caret-diagnostics"}) {
    BOOST_TEST_INFO_SCOPE(flag);
    checkAgainstBinary(parseAndCompare(folder, HIPGAUGE_CLANG, {"--offload-arch=gfx90a", flag}),
                       folder, "gfx90a");
  }
}

BOOST_AUTO_TEST_CASE(errors_survive_a_failed_compile) {
  const TempDir folder;
  for (const std::string& compiler : compilers) {
    BOOST_TEST_INFO_SCOPE(compiler);
    const ParsedRemarks parsed =
        parseAndCompare(folder, compiler, {"--offload-arch=gfx90a", "-DBROKEN_IN_BACK_END"});
    BOOST_TEST(contains(parsed.output, "error: invalid instruction"));
    BOOST_TEST(!parsed.remarks.empty());
  }
}

BOOST_AUTO_TEST_CASE(an_error_keeps_the_include_stack_that_a_remark_took) {
  const TempDir folder;
  for (const char* flag : {"-O3", "-fcolor-diagnostics"}) {
    const ParsedRemarks parsed =
        parseAndCompare(folder, HIPGAUGE_CLANG, {"--offload-arch=gfx90a", "-DTILE=100000", flag});
    BOOST_TEST(contains(parsed.output, "In file included from"));
  }
}

BOOST_AUTO_TEST_CASE(the_linker_prints_remarks_under_lto) {
  const TempDir folder;
  // With several partitions, the linker's threads can mix their lines.
  const Outcome outcome =
      compileSample(folder, HIPGAUGE_CLANG,
                    {"--offload-arch=gfx90a", "-foffload-lto", "-flto-partitions=1", remarksOn});
  const ParsedRemarks parsed = parseRemarks(outcome.out + outcome.err);
  checkAgainstBinary(parsed, folder, "gfx90a");
  BOOST_TEST(!contains(parsed.output, "GPRs"));
}

BOOST_AUTO_TEST_CASE(several_targets_are_flagged_not_guessed) {
  const TempDir folder;
  const ParsedRemarks parsed =
      parseAndCompare(folder, HIPGAUGE_CLANG, {"--offload-arch=gfx90a,gfx1030"});
  BOOST_TEST(parsed.remarks.size() == 2 * sampleKernels);
  std::size_t possiblyGfx90a = 0;
  for (const ResourceRemark& remark : parsed.remarks) {
    BOOST_TEST((remark.repeated && !remark.interleaved));
    possiblyGfx90a += toAttributes(remark, *findTarget("gfx90a")) ? 1U : 0U;
  }
  BOOST_TEST(possiblyGfx90a == sampleKernels);
}

BOOST_AUTO_TEST_CASE(symbolic_figures_are_unknown) {
  const TempDir folder;
  const std::string source = folder.write(
      "indirect.hip", "extern \"C\" __attribute__((global)) void indirect(void (*f)()) { f(); }\n");
  const Outcome outcome = run(deviceCompile(
      HIPGAUGE_CLANG, {"--offload-arch=gfx942", remarksOn, source, "-o", folder / "a.hsaco"}));
  const ResourceRemark remark = parseRemarks(outcome.err).remarks.at(0);
  BOOST_TEST((remark.isKernel && !remark.numVgprs && remark.dynamicStack == true));
  BOOST_TEST(!toAttributes(remark, *findTarget("gfx942")));
  const std::pair<std::string, std::string> symbolic{"VGPRs", "indirect.num_vgpr"};
  BOOST_TEST(std::count(remark.otherFields.begin(), remark.otherFields.end(), symbolic) == 1);
}

#ifdef HIPGAUGE_CLANG_15
BOOST_AUTO_TEST_CASE(device_functions_have_no_figures) {
  const TempDir folder;
  const ParsedRemarks parsed = parseRemarks(
      compileSample(folder, HIPGAUGE_CLANG_15, {"--offload-arch=gfx90a", remarksOn}).err);
  BOOST_TEST_REQUIRE(parsed.remarks.size() == sampleKernels + 1);
  const ResourceRemark& function = parsed.remarks[0];
  BOOST_TEST(demangle(function.name) == "recurse(float*, int)");
  BOOST_TEST((!function.isKernel && !function.numVgprs && !function.vgprSpills));
  BOOST_TEST(!parsed.remarks[1].dynamicStack.has_value());
}
#endif

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hipgauge::test
