// Compilers differ in what they will evaluate, so each of them evaluates all of the model.
#include <cstddef>
#include <cstdint>
#include <hipgauge/model.hpp>

namespace hg = hipgauge;

namespace {

constexpr hg::DeviceSpec device = hg::devices::mi300x;
constexpr hg::KernelAttributes kernel{136, 0, 1024, 0};
constexpr hg::Work work = hg::Work::items(4096U, 4096L);
constexpr std::uint32_t mask[] = {0xff};

// A SIMD of gfx942 has 512 registers, and a CU four SIMDs and 64 KiB of LDS.
static_assert(hg::occupancy(device, kernel, 256).blocks == 3);
static_assert(hg::advise(device, kernel, 256).next->fewerVgprs == 8);
static_assert(hg::registerBudget(device, 4) == 128);
static_assert(hg::dynamicSharedBudget(device, kernel, 256, 2) == 32768U);
static_assert(hg::largestBlock(device, kernel) == 768);
static_assert(hg::largestCooperativeGrid(device, kernel, 256) > 0);
static_assert(hg::combinedRegisters(device, 128, 8) == 136);
static_assert(hg::findDevice("MI300X")->computeUnits == 304);
static_assert(hg::findTarget("gfx942:xnack-").has_value());

constexpr hg::VariantRating rating = hg::rateVariant(device, kernel, {1000, 256});
static_assert(!hg::ranksBefore(rating, rating));

constexpr bool launches(const hg::Work& what) {
  return hg::selectLaunch(device, kernel, what).ok();
}

static_assert(launches(work.gridStride().deviceFraction(0.5).costlyBlocks()));
static_assert(launches(work.persistent().multiprocessors(16).uneven()));
static_assert(launches(work.blockMultipleOf(128).blockPowerOfTwo().blockAtMost(512)));
static_assert(launches(work.cuMask(mask, 1).policy(hg::LaunchPolicy::balanced)));
static_assert(!launches(work.sharedPerBlock(65537)));
static_assert(work.sharedPerBlock(1)
                  .sharedPerThread(2)
                  .sharedFor([](int threads) { return static_cast<std::size_t>(threads); })
                  .dynamicSharedBytes(10) == 31);

}  // namespace
