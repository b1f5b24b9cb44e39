#include <boost/test/unit_test.hpp>
#include <climits>
#include <hipgauge/explain.hpp>
#include <hipgauge/model.hpp>
#include <iterator>

#include "dice.hpp"

namespace hg = hipgauge;

namespace {

/// A launch of a kernel whose descriptor holds what it states.
struct Sample {
  hg::Target target;
  hg::KernelAttributes kernel;
  int block;
  std::size_t dynamicShared;

  [[nodiscard]] hg::Occupancy occupancy() const {
    return hg::occupancy(target, kernel, block, dynamicShared);
  }
  [[nodiscard]] hg::Advice advice() const {
    return hg::advise(target, kernel, block, dynamicShared);
  }

  [[nodiscard]] Sample plus(int vgprs, int sgprs, long sharedBytes) const {
    Sample changed = *this;
    changed.kernel.numRegs += vgprs;
    changed.kernel.allocatedVgprs = changed.kernel.numRegs;
    changed.kernel.numSgprs = *kernel.numSgprs + sgprs;
    changed.kernel.sharedSizeBytes += dynamicShared + static_cast<std::size_t>(sharedBytes);
    changed.dynamicShared = 0;
    return changed;
  }
  [[nodiscard]] int blocksPlus(int vgprs, int sgprs, long sharedBytes) const {
    return plus(vgprs, sgprs, sharedBytes).occupancy().blocks;
  }
};

template <class Check>
void forSamples(Check check) {
  hg::test::Dice dice(3);
  for (const auto& row : hg::detail::targetRows) {
    for (int i = 0; i < 400; ++i) {
      Sample s{hg::Target(row), {}, std::max(dice.nearEdges(1024 >> dice.between(0, 3), 32), 1), 0};
      s.kernel.numRegs = dice.nearEdges(row.hardware.maxVgprs >> dice.between(0, 2), 4);
      s.kernel.allocatedVgprs = s.kernel.numRegs;
      s.kernel.numSgprs = dice.nearEdges(108, 16);
      s.kernel.sharedSizeBytes = dice.bytes(65536);
      s.dynamicShared = dice.oneIn(2) ? 0 : dice.bytes(100000);
      if (row.hardware.family == hg::detail::Family::rdna) {
        s.kernel.waveSize = dice.oneIn(2) ? 32 : 64;
        s.kernel.wgpMode = dice.oneIn(2);
      }
      BOOST_TEST_CONTEXT(row.name << " sample " << i) { check(s); }
    }
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(properties)

BOOST_AUTO_TEST_CASE(more_of_a_resource_never_raises_occupancy) {
  forSamples([](Sample s) {
    const int blocks = s.occupancy().blocks;
    for (const int more : {1, 7, 100}) {
      BOOST_REQUIRE(s.blocksPlus(more, 0, 0) <= blocks);
      BOOST_REQUIRE(s.blocksPlus(0, more, 0) <= blocks);
      BOOST_REQUIRE(s.blocksPlus(0, 0, 37L * more) <= blocks);
    }
    s.block += 32;
    BOOST_REQUIRE(s.occupancy().blocks <= blocks);
  });
}

BOOST_AUTO_TEST_CASE(limiters_are_the_resources_that_allow_the_fewest_blocks) {
  forSamples([](const Sample& s) {
    const hg::Occupancy occupancy = s.occupancy();
    BOOST_REQUIRE(!occupancy.limiters.empty());
    for (const hg::Limiter limiter : hg::detail::allLimiters) {
      const int allowed = occupancy.blocksBy[limiter].value_or(INT_MAX);
      BOOST_REQUIRE(allowed >= occupancy.blocks);
      BOOST_REQUIRE(occupancy.limiters.contains(limiter) == (allowed == occupancy.blocks));
    }
    BOOST_REQUIRE((occupancy.blocks == 0) == (occupancy.reason != hg::Misfit::none));
    BOOST_REQUIRE(occupancy.safeBlocks <= occupancy.blocks);
    BOOST_REQUIRE(!occupancy.exact || occupancy.safeBlocks == occupancy.blocks);
  });
}

BOOST_AUTO_TEST_CASE(the_next_step_gains_what_it_promises_and_one_unit_less_does_not) {
  int steps = 0;
  forSamples([&steps](const Sample& s) {
    const int blocks = s.occupancy().blocks;
    const std::optional<hg::NextStep> step = s.advice().next;
    if (!step) {
      const auto shared = static_cast<long>(s.kernel.sharedSizeBytes + s.dynamicShared);
      BOOST_REQUIRE(s.blocksPlus(-s.kernel.numRegs, -*s.kernel.numSgprs, -shared) == blocks);
      return;
    }
    ++steps;
    const Sample after =
        s.plus(-step->fewerVgprs, -step->fewerSgprs, -static_cast<long>(step->fewerSharedBytes));
    BOOST_REQUIRE(step->blocks > blocks);
    BOOST_REQUIRE(after.occupancy().blocks == step->blocks);
    BOOST_REQUIRE(after.occupancy().wavesPerSimd == step->wavesPerSimd);
    if (step->fewerVgprs > 0) BOOST_REQUIRE(after.blocksPlus(1, 0, 0) == blocks);
    if (step->fewerSgprs > 0) BOOST_REQUIRE(after.blocksPlus(0, 1, 0) == blocks);
    if (step->fewerSharedBytes > 0) BOOST_REQUIRE(after.blocksPlus(0, 0, 1) == blocks);
  });
  BOOST_TEST(steps > 5000);
}

BOOST_AUTO_TEST_CASE(headroom_is_free_and_one_unit_more_is_not) {
  forSamples([](const Sample& s) {
    const int blocks = s.occupancy().blocks;
    const std::optional<hg::Headroom> spare = s.advice().headroom;
    BOOST_REQUIRE(spare.has_value() == (blocks > 0));
    if (!spare) return;
    const Sample full =
        s.plus(spare->vgprs, spare->sgprs.value_or(0), static_cast<long>(spare->sharedBytes));
    BOOST_REQUIRE(full.occupancy().blocks == blocks);
    BOOST_REQUIRE(full.blocksPlus(1, 0, 0) < blocks);
    BOOST_REQUIRE(full.blocksPlus(0, 0, 1) < blocks);
    if (spare->sgprs && *full.kernel.numSgprs < 108)
      BOOST_REQUIRE(full.blocksPlus(0, 1, 0) < blocks);
  });
}

BOOST_AUTO_TEST_CASE(inverse_answers_are_tight) {
  forSamples([](Sample s) {
    const int largest = hg::largestBlock(s.target, s.kernel, s.dynamicShared);
    BOOST_REQUIRE(largest == 0 ||
                  hg::occupancy(s.target, s.kernel, largest, s.dynamicShared).blocks > 0);
    BOOST_REQUIRE(hg::occupancy(s.target, s.kernel, largest + 1, s.dynamicShared).blocks == 0);

    const int wanted = 1 + s.block % 5;
    const auto room = hg::dynamicSharedBudget(s.target, s.kernel, s.block, wanted);
    BOOST_REQUIRE(!room || hg::occupancy(s.target, s.kernel, s.block, *room).blocks >= wanted);
    BOOST_REQUIRE(hg::occupancy(s.target, s.kernel, s.block, room ? *room + 1 : 0).blocks < wanted);

    const int waveSize = s.kernel.waveSize.value_or(s.target.waveSize());
    const int simds = hg::detail::UnitShape(s.target, s.kernel).simds;
    hg::KernelAttributes lean{*hg::registerBudget(s.target, wanted, waveSize)};
    lean.waveSize = s.kernel.waveSize;
    lean.wgpMode = s.kernel.wgpMode;
    BOOST_REQUIRE(hg::occupancy(s.target, lean, std::int64_t{simds} * waveSize).blocks >= wanted);
    ++lean.numRegs;
    BOOST_REQUIRE(hg::occupancy(s.target, lean, std::int64_t{simds} * waveSize).blocks < wanted);
  });
}

// This executable traps on signed overflow and on division by zero.
BOOST_AUTO_TEST_CASE(no_input_overflows) {
  const int counts[] = {INT_MIN, -1, 0, 1, 32, 64, 200, 257, 1024, 1025, 1 << 20, INT_MAX};
  const std::size_t sizes[] = {0, 1, 65536, INT_MAX, UINT_MAX, SIZE_MAX / 2, SIZE_MAX};
  const std::int64_t blocks[] = {INT64_MIN,        -1,       0, 1, 64, 256, 1024, 1025,
                                 (1LL << 32) + 64, INT64_MAX};
  hg::test::Dice dice(5);
  const auto pick = [&dice](const auto& values) {
    return values[dice.between(0, static_cast<int>(std::size(values)) - 1)];
  };
  const auto maybe = [&] { return dice.oneIn(2) ? std::optional(pick(counts)) : std::nullopt; };
  for (int i = 0; i < 50000; ++i) {
    const hg::DeviceSpec device{"", hg::Target(pick(hg::detail::targetRows)), pick(counts)};
    hg::KernelAttributes kernel{pick(counts), pick(sizes), pick(counts),
                                dice.oneIn(2) ? 0 : pick(sizes)};
    kernel.numSgprs = maybe();
    kernel.allocatedVgprs = maybe();
    kernel.allocatedSgprs = maybe();
    if (dice.oneIn(4)) kernel.waveSize = pick(counts);
    const auto extent = static_cast<std::uint32_t>(pick(counts));
    if (dice.oneIn(8)) kernel.requiredBlock = hg::Dim3(extent, extent, extent);
    const std::int64_t block = pick(blocks);
    const std::size_t dynamic = dice.oneIn(2) ? 0 : pick(sizes);

    const hg::Occupancy occupancy = hg::occupancy(device, kernel, block, dynamic);
    BOOST_REQUIRE(occupancy.fraction >= 0 && occupancy.fraction <= 1);
    const bool absurd =
        block < 1 || block > 1024 || dynamic >= INT_MAX || kernel.sharedSizeBytes >= INT_MAX;
    BOOST_REQUIRE(!absurd || occupancy.blocks == 0);
    BOOST_REQUIRE(!hg::explain(device, kernel, block, dynamic).empty());
    BOOST_REQUIRE(hg::largestCooperativeGrid(device, kernel, block, dynamic) >= 0);
    BOOST_REQUIRE(hg::largestBlock(device, kernel, dynamic) <= 1024);
    BOOST_REQUIRE(hg::dynamicSharedBudget(device, kernel, block, pick(counts)).value_or(0) <
                  INT_MAX);
    BOOST_REQUIRE(hg::registerBudget(device, pick(counts), pick(counts)).value_or(1) > 0);
    BOOST_REQUIRE(hg::combinedRegisters(device, std::max(pick(counts), 0), pick(counts)) >= 0);
  }
}

BOOST_AUTO_TEST_SUITE_END()
