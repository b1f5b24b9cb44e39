// selectLaunch(), the tuner and three baselines against an exhaustive search. Writes CSV for
// launch_summary to standard output.
//
//   launch_selection [design | held-out] [ITEMS...]
#include <cstdio>
#include <hipgauge/tuning.hpp>
#include <string>
#include <vector>

#include "problems.hpp"

namespace hg = hipgauge;

namespace {

using bench::Buffers;
using bench::Kernel;

void measure(const bench::Case& spec, const Kernel& kernel, unsigned items, bool gridStride,
             const Buffers& data, bench::Stopwatch& stopwatch) {
  const bench::Problem problem(spec, kernel, items, gridStride);
  const auto launchesOf = [&](const std::vector<hg::LaunchConfig>& configs) {
    return bench::launchesOf(kernel, configs, stopwatch.stream(), data, problem.side());
  };
  const std::vector<hg::LaunchConfig> all = problem.everyLaunch();
  const hg::LaunchConfig best = all[stopwatch.fastest(launchesOf(all))];
  // Nothing reads these kernels' results, so running them again does no harm.
  const hg::TuningResult tuned = hg::Tuner().tune(
      kernel, problem.work(bench::Hint::none), stopwatch.stream(), hg::Rerun::harmless(),
      data.in.data(), data.keys.data(), data.out.data(), problem.side());

  const std::vector<hg::LaunchConfig> contenders{
      best,
      tuned.config,
      kernel.selectLaunch(problem.work(spec.hint)),
      kernel.selectLaunch(problem.work(bench::Hint::none)),
      problem.suggested(),
      problem.threadPerItem(problem.suggested().block),
      problem.threadPerItem(problem.usualBlock(256))};
  std::printf(
      "%s,%s,%s,%u,%zu,%zu", spec.name, spec.half == bench::Half::design ? "design" : "held-out",
      gridStride ? "grid-stride" : "thread-per-item", items, all.size(), tuned.trials.size());
  for (const double time : stopwatch.inTurns(launchesOf(contenders))) std::printf(",%.3f", time);
  for (std::size_t i = 0; i < 4; ++i) {
    const hg::LaunchConfig& config = contenders[i];
    std::printf(",%llu of %ux%ux%u", static_cast<unsigned long long>(config.grid.volume()),
                config.block.x, config.block.y, config.block.z);
  }
  std::puts("");
}

}  // namespace

int main(int argc, char** argv) try {
  std::string half;
  std::vector<unsigned> sizes;
  for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
    if (word == "design" || word == "held-out") {
      half = word;
    } else if (const unsigned items = bench::itemsIn(word)) {
      sizes.push_back(items);
    } else {
      throw std::invalid_argument("usage: launch_selection [design | held-out] [ITEMS...]");
    }
  }
  if (sizes.empty()) sizes = {100'000, 2'000'000, 32'000'000};

  const hg::Module module = bench::loadKernels();
  const Buffers data(*std::max_element(sizes.begin(), sizes.end()));
  bench::Stopwatch stopwatch;
  std::printf("# %s\n", hg::Device::current().name().c_str());
  std::puts(
      "kernel,half,mapping,items,searched,timedByTuner,best,tuned,hinted,unhinted,hipMinimumGrid,"
      "hipThreadPerItem,fixed256,bestLaunch,tunedLaunch,hintedLaunch,unhintedLaunch");
  for (const bench::Case& spec : bench::cases) {
    if (half == (spec.half == bench::Half::design ? "held-out" : "design")) continue;
    static_cast<void>(std::fprintf(stderr, "%s\n", spec.name));
    const Kernel kernel(module.untypedKernel(spec.name));
    for (const unsigned items : sizes) {
      if (spec.dimensions == 1) measure(spec, kernel, items, true, data, stopwatch);
      measure(spec, kernel, items, false, data, stopwatch);
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "launch_selection: %s\n", error.what());
  return 2;
}
