#pragma once

#include <string>

#include "cli/fixtures.hpp"

// Kernels for the gate's tests, as the bytes that clang makes of them.
namespace hipgauge::test {

/// Holds 200 values at once, which is more than the 128 registers that 1,024 threads leave each.
inline constexpr const char* reversal = R"({
  float held[200];
  _Pragma("unroll") for (int i = 0; i < 200; ++i) held[i] = p[i];
  _Pragma("unroll") for (int i = 0; i < 200; ++i) p[i] = held[199 - i];
})";

inline std::string kernelSource(const std::string& name, const std::string& body,
                                const std::string& attributes = {}) {
  return "extern \"C\" __attribute__((global" + attributes + ")) void " + name +
         "(volatile float* p) " + body + "\n";
}

inline std::string boundOf(int threads) {
  return ", amdgpu_flat_work_group_size(1, " + std::to_string(threads) + ")";
}

/// `caller` spills only in the function that it calls, `indexer` has a private array and calls
/// nothing, and `light` calls a function that needs no stack.
inline std::string callerSource() {
  return "__attribute__((device, noinline)) void heavy(volatile float* p) " +
         std::string(reversal) +
         "\n__attribute__((device, noinline)) float twice(float x) { return 2 * x; }\n" +
         kernelSource("caller", "{ heavy(p + __builtin_amdgcn_workitem_id_x()); }") +
         kernelSource("indexer",
                      "{ volatile float a[99]; a[int(p[0])] = 1; p[1] = a[int(p[2])]; }") +
         kernelSource("light", "{ p[0] = twice(p[1]); }");
}

inline std::string compiled(const std::string& source, const std::string& target = "gfx942",
                            const std::string& flag = "-O3") {
  return runOrThrow({HIPGAUGE_CLANG, "-x", "hip", "--offload-arch=" + target, "--cuda-device-only",
                     "--no-gpu-bundle-output", "-fuse-cuid=none", "-O3", flag, "-nogpulib",
                     "-nogpuinc", "-", "-o", "-"},
                    {source});
}

inline const std::string& cleanCode() {
  static const std::string code = compiled(kernelSource("clean", "{ *p = 1; }"));
  return code;
}

inline const std::string& spillingCode() {
  static const std::string code = compiled(kernelSource("spiller", reversal));
  return code;
}

/// A kernel `k` as Tensile writes them. Its note states zero spills, and leaves out the AGPRs and
/// the special SGPRs that the assembler adds.
struct Assembly {
  std::string target = "gfx90a";
  int vgprs = 256;
  int agprs = 0;
  int sgprs = 40;
  int sharedBytes = 1024;
  int launchBound = 256;
  std::string moreKeys = {};
  std::string afterCode = {};

  [[nodiscard]] std::string text() const {
    using std::to_string;
    const bool unified = target == "gfx90a" || target == "gfx942";
    return ".amdgcn_target \"amdgcn-amd-amdhsa--" + target +
           "\"\n.text\n.globl k\n.p2align 8\n.type k,@function\nk:\ns_endpgm\n" + afterCode +
           "\n.rodata\n.p2align 6\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr " +
           to_string(vgprs + agprs) + "\n.amdhsa_next_free_sgpr " + to_string(sgprs) +
           "\n.amdhsa_group_segment_fixed_size " + to_string(sharedBytes) +
           (unified ? "\n.amdhsa_accum_offset " + to_string((vgprs + 3) / 4 * 4) : "") +
           "\n.end_amdhsa_kernel\n.amdgpu_metadata\namdhsa.version: [1, 1]\namdhsa.kernels:\n"
           "  - {.name: k, .symbol: k.kd, .vgpr_spill_count: 0, .sgpr_spill_count: 0, " +
           moreKeys + ".vgpr_count: " + to_string(vgprs) + ", .sgpr_count: " + to_string(sgprs) +
           ", .group_segment_fixed_size: " + to_string(sharedBytes) +
           ", .max_flat_workgroup_size: " + to_string(launchBound) +
           ", .private_segment_fixed_size: 0, .kernarg_segment_size: 0, "
           ".kernarg_segment_align: 8, .wavefront_size: 64}\n.end_amdgpu_metadata\n";
  }

  [[nodiscard]] std::string code() const {
    return runOrThrow({HIPGAUGE_CLANG, "-target", "amdgcn-amd-amdhsa", "-mcpu=" + target, "-c",
                       "-x", "assembler", "-", "-o", "-"},
                      {text()});
  }
};

}  // namespace hipgauge::test
