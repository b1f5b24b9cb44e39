#pragma once

#include <vector>

// Occupancy figures that others have published, grouped by source. The measurements are theirs.
namespace hipgauge::test {

inline constexpr int na = -1;  ///< The source does not state it.

struct PublishedCase {
  const char* target;
  int wave, wgpMode, vgprs, agprs, sgprs, lds, block;
  int blocks, wavesPerSimd;  ///< The published answer.
};

struct PublishedSource {
  const char* source;
  std::vector<PublishedCase> cases;
};

// `vgprs` is the combined total where `agprs` is not stated. `sgprs` includes the special ones.
inline std::vector<PublishedSource> publishedSources() {
  // clang-format off
  return {
    //  target    wave WGP VGPRs AGPRs SGPRs   LDS block | blocks waves
    {"hardware, MI250: rocprofiler-compute's occupancy-limiters example", {
      {"gfx90a",  64,  0,  122,    0,   68,      0,  256,   na,  4},
      {"gfx90a",  64,  0,   64,    0,   76,      0,  256,   na,  8},
      {"gfx90a",  64,  0,   96,    0,   80,  65536,  256,    1,  1},
    }},
    {"hardware, gfx942: ROCm/rocm-systems#10618", {
      {"gfx942",  64,  0,   na,   na,   92,     na,   na,   28, na},
    }},
    {"hardware, gfx1151: ROCm/rocm-libraries#12363", {
      {"gfx1151", na,  1,   na,   na,   na,  20480,  128,    6, na},
      {"gfx1151", na,  1,   na,   na,   na,  32768,  128,    4, na},
      {"gfx1151", na,  1,   na,   na,   na,  49152,  128,    2, na},
      {"gfx1151", na,  1,   na,   na,   na,  65536,  128,    2, na},
    }},
    {"hardware, RX 9070 XT: rdna4-study, lds-and-special-loads.md", {
      {"gfx1201", 32,  1,   na,   na,   na,  16384,   32,    8, na},
      {"gfx1201", 32,  1,   na,   na,   na,  32768,   32,    4, na},
      {"gfx1201", 32,  1,   na,   na,   na,  65536,   32,    2, na},
      {"gfx1201", 32,  1,   na,   na,   na,  66560,   na,    0, na},
      {"gfx1201", 32,  0,   na,   na,   na,  16384,   32,    4, na},
      {"gfx1201", 32,  0,   na,   na,   na,  32768,   32,    2, na},
      {"gfx1201", 32,  0,   na,   na,   na,  65536,   32,    1, na},
      {"gfx1201", 32,  0,   na,   na,   na,  66560,   na,    0, na},
    }},
    {"hardware, RX 9070 XT: rdna4-study, scheduling-and-clocks.md", {
      {"gfx1201", 32,  1,   na,   na,   na,     na,   64,   32, 16},
      {"gfx1201", 32,  1,   na,   na,   na,     na,  256,    8, 16},
      {"gfx1201", 32,  0,   na,   na,   na,     na,  256,    4, 16},
      {"gfx1201", 32,  0,   na,   na,   na,     na, 1024,    1, 16},
      {"gfx1201", 32,  0,   11,   na,   na,     na,  256,   na, 16},
      {"gfx1201", 32,  1,   44,   na,   na,     na,  256,   na, 16},
      {"gfx1201", 32,  1,   68,   na,   na,     na,  256,   na, 16},
      {"gfx1201", 32,  0,   68,   na,   na,     na,  256,   na, 16},
      {"gfx1201", 32,  0,   92,   na,   na,     na,  256,   na, 16},
      {"gfx1201", 32,  1,  124,   na,   na,     na,  256,   na, 10},
      {"gfx1201", 32,  1,  154,   na,   na,     na,  256,   na,  8},
      {"gfx1201", 32,  0,  154,   na,   na,     na,  256,   na,  8},
      {"gfx1201", 32,  0,  184,   na,   na,     na,  256,   na,  8},
      {"gfx1201", 32,  1,  244,   na,   na,     na,  256,   na,  4},
      {"gfx1201", 64,  0,   25,   na,   na,     na,   64,   na, 16},
      {"gfx1201", 64,  0,   49,   na,   na,     na,   64,   na, 12},
      {"gfx1201", 64,  0,  130,   na,   na,     na,   64,   na,  5},
      {"gfx1201", 64,  0,  146,   na,   na,     na,   64,   na,  4},
      {"gfx1201", 64,  0,  195,   na,   na,     na,   64,   na,  3},
      {"gfx1201", 64,  0,  252,   na,   na,     na,   64,   na,  3},
    }},
    {"AMD: amd-lab-notes, register-pressure", {
      {"gfx90a",  64,  0,  102,    0,   98,      0,   na,   na,  4},
      {"gfx90a",  64,  0,   96,    0,   94,      0,   na,   na,  5},
      {"gfx90a",  64,  0,   94,    0,   86,      0,   na,   na,  5},
    }},
    {"AMD: ROCm blog, Occupancy Math on the AMD MI355X", {
      {"gfx942",  64,  0,  128,    0,   50,  32768,  256,    2,  2},
      {"gfx950",  64,  0,  128,    0,   50,  32768,  256,   na,  4},
      {"gfx950",  64,  0,   96,   na,   na,     na,   na,   na,  5},
    }},
    {"upstream test: openxla/xla#47468", {
      {"gfx942",  64,  0,    5,  128,   16,      0,  256,    3, na},
      {"gfx942",  64,  0,  168,  248,   16,      0,  256,    1, na},
      {"gfx942",  64,  0,    4,    8,   32,      0,  256,    8, na},
      {"gfx942",  64,  0,    4,    0,   14,      0,  768,    2, na},
      {"gfx942",  64,  0,  100,    0,   16,      0,  256,    4, na},
      {"gfx942",  64,  0,    4,    0,   14,  13000,  256,    4, na},
      {"gfx950",  64,  0,    3,    0,    9,  40960,  256,    4, na},
      {"gfx950",  64,  0,    3,    0,    9,  32768,  256,    4, na},
      {"gfx942",  64,  0,    4,    0,   14,      0,  100,   16, na},
      {"gfx90a",  64,  0,    5,  128,   16,      0,  256,    3, na},
    }},
    {"upstream test: ROCm/rocm-systems#11431", {
      {"gfx950",  64,  0,   na,   na,   76,     na, 1024,    2, na},
    }},
    {"upstream review: ROCm/rocm-systems#11038", {
      {"gfx942",  64,  0,   na,   na,  104,     na,   na,   na,  6},
    }},
    {"upstream test: ROCm/rocm-libraries#8197", {
      {"gfx950",  64,  0,  256,   na,   na,  86016,  256,    1, na},
      {"gfx950",  64,  0,  256,   na,   na,  68864,  256,    2, na},
      {"gfx950",  64,  0,  256,   na,   na, 149760,  256,    1, na},
    }},
    {"upstream test: TensileLite's test_occupancy.py", {
      {"gfx1100", 32,  1,  200,   na,   na,     na,  256,    3, na},
    }},
    {"upstream test: FlyDSL tuning notes", {
      {"gfx950",  64,  0,   32,    0,   na,  15360,   64,   10, na},
      {"gfx950",  64,  0,   32,    0,   na,  15361,   64,    9, na},
      {"gfx950",  64,  0,   32,    0,   na,  17921,   64,    8, na},
      {"gfx950",  64,  0,   96,    0,   na,      0,  512,    2,  4},
    }},
    {"upstream test: llvm/llvm-project#208727", {
      {"gfx1030", 32,  1,  128,   na,   na,     na,   na,   na,  8},
      {"gfx90a",  64,  0,   40,   na,   20,     na,   64,   na,  8},
      {"gfx90a",  64,  0,   72,   na,   96,     na,   na,   na,  7},
      {"gfx90a",  64,  0,   na,   na,   na,  32768,  256,   na,  2},
    }},
    {"upstream test: LLVM's occupancy-levels.ll", {
      {"gfx900",  64,  0,   24,   na,   na,      0,   32,   na, 10},
      {"gfx900",  64,  0,   28,   na,   na,      0,   32,   na,  9},
      {"gfx900",  64,  0,   88,   na,   na,      0,   32,   na,  2},
      {"gfx900",  64,  0,  144,   na,   na,      0,   32,   na,  1},
      {"gfx1010", 32,  1,   56,   na,   na,      0,   32,   na, 18},
      {"gfx1010", 32,  1,   84,   na,   na,      0,   32,   na, 11},
      {"gfx1010", 64,  1,   28,   na,   na,      0,   32,   na, 18},
      {"gfx1010", 64,  1,   44,   na,   na,      0,   32,   na, 11},
      {"gfx1030", 32,  1,   72,   na,   na,      0,   32,   na, 12},
      {"gfx1030", 32,  1,   84,   na,   na,      0,   32,   na, 10},
      {"gfx1030", 64,  1,   36,   na,   na,      0,   32,   na, 12},
      {"gfx1030", 64,  1,  100,   na,   na,      0,   32,   na,  4},
      {"gfx1100", 32,  1,  100,   na,   na,      0,   32,   na, 12},
      {"gfx1100", 32,  1,  168,   na,   na,      0,   32,   na,  9},
      {"gfx1100", 64,  1,   56,   na,   na,      0,   32,   na, 12},
      {"gfx1100", 64,  1,  200,   na,   na,      0,   32,   na,  3},
      {"gfx1102", 32,  1,  128,   na,   na,      0,   32,   na,  8},
      {"gfx1150", 32,  1,  100,   na,   na,      0,   32,   na,  9},
      {"gfx1200", 32,  1,  144,   na,   na,      0,   32,   na, 10},
      {"gfx1100", 32,  1,   na,   na,  101,      0,   32,   na, 16},
      {"gfx900",  64,  0,   na,   na,   na,   8252,  128,   na,  4},
      {"gfx900",  64,  0,   na,   na,   na,   8252,  192,   na,  6},
      {"gfx900",  64,  0,   na,   na,   na,   8252, 1024,   na,  8},
      {"gfx1250", 32, na,  200,   na,   na,      0,   32,   na,  4},
      {"gfx1250", 32, na,  256,   na,   na,      0,   32,   na,  4},
      {"gfx1250", 32, na,   na,   na,   na,   8252,   96,   na, 12},
    }},
    {"AMD: MI100 architecture guide, ROCm/legacy-rocm-build#1994", {
      {"gfx908",  64,  0,  119,   na,   na,     na,   na,   na,  2},
    }},
  };
  // clang-format on
}

/// A launch, and the waves that were resident on the whole GPU, on average over its run.
struct MeasuredLaunch {
  const char* device;
  int vgprs, blocks, block;
  int meanWaves;
};

/// mixbench in Omniperf 1.0.10's test workloads: the highest SQ_ACCUM_PREV_HIRES / GRBM_GUI_ACTIVE
/// of each kind of launch whose ceiling is under 100%. Its gfx90a has the 104 CUs of an MI210.
inline std::vector<MeasuredLaunch> measuredLaunches() {
  return {{"MI100", 24, 128, 256, 176},
          {"MI100", 28, 16384, 256, 3821},
          {"MI100", 32, 16384, 256, 3578},
          {"MI100", 36, 16384, 256, 2779},
          {"MI210", 24, 128, 256, 219}};
}

}  // namespace hipgauge::test
