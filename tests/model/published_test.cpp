#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <hipgauge/model.hpp>

#include "published_cases.hpp"

namespace hg = hipgauge;
using hg::test::na;

namespace {

hg::Occupancy occupancyOf(const hg::test::PublishedCase& c) {
  const hg::Target target = *hg::findTarget(c.target);
  hg::KernelAttributes kernel;
  kernel.numRegs = hg::combinedRegisters(target, std::max(c.vgprs, 0), c.agprs);
  kernel.allocatedVgprs = kernel.numRegs;
  kernel.numSgprs = std::max(c.sgprs, 0);
  kernel.sharedSizeBytes = static_cast<std::size_t>(std::max(c.lds, 0));
  if (c.wave != na) kernel.waveSize = c.wave;
  if (c.wgpMode != na) kernel.wgpMode = c.wgpMode == 1;
  // A source that names no block speaks of waves, which one-wave blocks count.
  return hg::occupancy(target, kernel,
                       c.block != na ? c.block : kernel.waveSize.value_or(target.waveSize()));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(published)

BOOST_AUTO_TEST_CASE(every_published_figure) {
  for (const auto& [source, cases] : hg::test::publishedSources()) {
    for (const hg::test::PublishedCase& c : cases) {
      BOOST_TEST_CONTEXT(source << ", row " << &c - cases.data() + 1) {
        const hg::Occupancy occupancy = occupancyOf(c);
        if (c.blocks != na) BOOST_TEST(occupancy.blocks == c.blocks);
        if (c.wavesPerSimd != na) BOOST_TEST(occupancy.wavesPerSimd == c.wavesPerSimd);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(no_measured_launch_exceeds_its_fill) {
  for (const hg::test::MeasuredLaunch& run : hg::test::measuredLaunches()) {
    const hg::DeviceSpec device = *hg::findDevice(run.device);
    const int slots = device.computeUnits * (device.target.name() == "gfx908" ? 40 : 32);
    const hg::LaunchConfig launch{static_cast<std::uint32_t>(run.blocks),
                                  static_cast<std::uint32_t>(run.block)};
    const double ceiling = hg::fill(device, {run.vgprs}, launch).fraction;
    BOOST_TEST(ceiling < 1);
    BOOST_TEST(run.meanWaves <= ceiling * slots, run.device << ", " << run.vgprs << " VGPRs");
  }
}

// Blocks of 5 and 6 waves. The FlyDSL tuning notes report measuring the lower figures on gfx950;
// HIP gives the higher ones, as openxla/xla#47468 records for an MI300X. No rule satisfies both.
BOOST_AUTO_TEST_CASE(disputed_placement_spans_both_reports) {
  const struct {
    hg::test::PublishedCase kernel;
    int lower, higher;
  } disputes[] = {{{"gfx950", 64, 0, 97, 31, na, 0, 320, na, na}, 1, 2},
                  {{"gfx950", 64, 0, 80, 0, na, 0, 384, na, na}, 3, 4},
                  {{"gfx942", 64, 0, 4, 0, 14, 0, 320, na, na}, 4, 6}};
  for (const auto& dispute : disputes) {
    const hg::Occupancy occupancy = occupancyOf(dispute.kernel);
    BOOST_TEST(occupancy.blocks == dispute.higher);
    BOOST_TEST(occupancy.safeBlocks == dispute.lower);
    BOOST_TEST(!occupancy.exact);
    BOOST_TEST((occupancy.caveat == hg::Caveat::disputedPlacement));
  }
}

BOOST_AUTO_TEST_SUITE_END()
