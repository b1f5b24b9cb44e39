// Kernel descriptors, assembled by clang from directives that state the right answers.

#include <boost/test/unit_test.hpp>
#include <hipgauge/model/detail/padding.hpp>

#include "oracle.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace hipgauge::test {
namespace {

/// A kernel whose note is as unhelpful as the assembler allows, and whose descriptor is told to
/// hold 100 VGPRs, 512 bytes of LDS and 48 of scratch.
std::string assembled(const std::string& target, const std::string& directives = {},
                      const std::string& flag = "-O0") {
  const bool unified = findTarget(target)->row().hardware.agprs == detail::AgprFile::unified;
  const std::string source = R"(.text
k: s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
.amdhsa_next_free_vgpr 100
.amdhsa_next_free_sgpr 20
.amdhsa_group_segment_fixed_size 512
.amdhsa_private_segment_fixed_size 48
)" + std::string(unified ? ".amdhsa_accum_offset 4\n" : "") +
                             directives + R"(
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: k, .symbol: k.kd, .sgpr_count: 1, .vgpr_count: 1, .kernarg_segment_size: 0,
     .kernarg_segment_align: 4, .group_segment_fixed_size: 0, .private_segment_fixed_size: 0,
     .wavefront_size: 64, .max_flat_workgroup_size: 64}
.end_amdgpu_metadata
)";
  return runOrThrow({llvmTool("clang"), "-target", "amdgcn-amd-amdhsa", "-mcpu=" + target, flag,
                     "-c", "-x", "assembler", "-", "-o", "-"},
                    {source});
}

KernelAttributes attributesOf(const std::string& object) { return readBytes(object)[0].attributes; }

BOOST_AUTO_TEST_SUITE(descriptor)

BOOST_AUTO_TEST_CASE(every_target_is_recognised_by_its_elf_header) {
  // Clang 22 has dropped two of the targets, and is older than some.
  const Outcome help =
      run({llvmTool("clang"), "--target=amdgcn-amd-amdhsa", "-nogpulib", "--print-supported-cpus"});
  const std::string known = help.out + help.err;
  int checked = 0;
  for (const detail::TargetRow& row : detail::targetRows) {
    if (row.elfMachine == 0 || !contains(known, "\t" + std::string(row.name) + "\n")) continue;
    ++checked;
    const KernelInfo kernel = readBytes(assembled(std::string(row.name)))[0];
    BOOST_TEST(kernel.target == row.name);
    BOOST_TEST(*kernel.attributes.allocatedVgprs >= 100);
    BOOST_TEST(*kernel.attributes.allocatedVgprs <= 120);
    BOOST_TEST((kernel.attributes.specialMode == SpecialMode::none));
  }
  BOOST_TEST(checked >= 44);
}

BOOST_AUTO_TEST_CASE(registers_are_rounded_up_to_the_allocation_granule) {
  BOOST_TEST(*attributesOf(assembled("gfx906")).allocatedVgprs == 100);
  BOOST_TEST(*attributesOf(assembled("gfx906")).allocatedSgprs == 32);
  BOOST_TEST(*attributesOf(assembled("gfx942")).allocatedVgprs == 104);
  BOOST_TEST(*attributesOf(assembled("gfx1030")).allocatedVgprs == 112);
  BOOST_TEST(*attributesOf(assembled("gfx1100")).allocatedVgprs == 120);
  BOOST_TEST(*attributesOf(assembled("gfx1100", "", "-mwavefrontsize64")).allocatedVgprs == 108);
  BOOST_TEST(!attributesOf(assembled("gfx1100")).allocatedSgprs.has_value());
}

BOOST_AUTO_TEST_CASE(cluster_dims_are_read) {
  const std::string object =
      runOrThrow({llvmTool("clang"), "-x", "hip", "--cuda-device-only", "--offload-arch=gfx1250",
                  "-nogpulib", "-nogpuinc", "--no-gpu-bundle-output", "-", "-o", "-"},
                 {"__attribute__((global, cluster_dims(4, 2))) void k() {}"});
  BOOST_TEST((attributesOf(object).clusterDims == Dim3(4, 2, 1)));
  BOOST_TEST(!attributesOf(assembled("gfx1250")).clusterDims.has_value());
}

BOOST_AUTO_TEST_CASE(special_modes) {
  const auto modeOf = [](const std::string& object) { return attributesOf(object).specialMode; };
  BOOST_TEST((modeOf(assembled("gfx942", ".amdhsa_tg_split 1")) == SpecialMode::splitWorkgroups));
  BOOST_TEST((modeOf(assembled("gfx1030", ".amdhsa_shared_vgpr_count 2", "-mwavefrontsize64")) ==
              SpecialMode::sharedVgprs));
  BOOST_TEST((modeOf(assembled("gfx1250", ".amdhsa_named_barrier_count 2")) ==
              SpecialMode::namedBarriers));
}

BOOST_AUTO_TEST_CASE(the_descriptor_fills_in_what_the_note_leaves_out) {
  std::string object = assembled("gfx942");
  for (const char* key : {".vgpr_count", ".group_segment_fixed", ".private_segment_fixed"}) {
    object[object.find(key)] = '?';
  }
  const KernelAttributes attributes = attributesOf(object);
  BOOST_TEST(attributes.numRegs == 104);
  BOOST_TEST(attributes.sharedSizeBytes == 512U);
  BOOST_TEST(attributes.localSizeBytes == 48U);
}

BOOST_AUTO_TEST_CASE(handwritten_assembly_understates_and_padding_does_not) {
  const Target gfx942 = *findTarget("gfx942");
  for (const char* name : {"handwritten.co", "handwritten.o"}) {
    const KernelAttributes handwritten = attributesOf(readFile(sample(name)));
    BOOST_TEST(handwritten.numRegs == 64);
    BOOST_TEST(*handwritten.allocatedVgprs == 200);
    BOOST_TEST(!handwritten.vgprSpills.has_value());
    BOOST_TEST(!handwritten.numAgprs.has_value());
    BOOST_TEST(detail::understatesRegisters(gfx942, handwritten));
  }
  const KernelAttributes padded = attributesOf(readFile(sample("padded.co")));
  BOOST_TEST(padded.numRegs == 3);
  BOOST_TEST(*padded.allocatedVgprs == 176);
  BOOST_TEST(!detail::understatesRegisters(gfx942, padded));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hipgauge::test
