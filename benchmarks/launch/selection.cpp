// selectLaunch(), the tuner and three baselines against an exhaustive search. Writes CSV for
// launch_summary to standard output.
//
//   launch_selection [design | held-out] [ITEMS...]
#include <cmath>
#include <cstdio>
#include <hipgauge/tuning.hpp>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "cases.hpp"
#include "stopwatch.hpp"

namespace hg = hipgauge;

namespace {

using Kernel = hg::Kernel<const float*, const unsigned*, float*, unsigned>;

template <class T, class Make>
std::vector<T> randomValues(std::size_t count, unsigned seed, Make make) {
  std::mt19937 random(seed);
  std::vector<T> values(count);
  for (T& value : values) value = make(static_cast<unsigned>(random()));
  return values;
}

struct Buffers {
  // The widest kernel moves four floats for each item, and some read a little past the end.
  explicit Buffers(std::size_t items)
      : in(randomValues<float>(
            4 * items + slack, 1,
            [](unsigned bits) { return static_cast<float>(bits >> 8U) / 0x1p24F; })),
        keys(randomValues<unsigned>(items + slack, 2, [](unsigned bits) { return bits; })),
        out(std::vector<float>(4 * items + slack)) {}

  static constexpr std::size_t slack = 1U << 22U;
  DeviceArray<float> in;
  DeviceArray<unsigned> keys;
  DeviceArray<float> out;
};

/// One kernel at one size. The search and the baselines ask HIP for occupancy, not hipgauge.
class Problem {
 public:
  Problem(const bench::Case& spec, const Kernel& kernel, unsigned items, bool gridStride)
      : spec_(spec),
        kernel_(kernel),
        side_(static_cast<unsigned>(std::pow(items, 1.0 / spec.dimensions) + 1e-6)),
        units_(static_cast<unsigned>(kernel.device().multiprocessors())),
        gridStride_(gridStride) {}

  [[nodiscard]] unsigned side() const { return side_; }

  [[nodiscard]] hg::Work work(bench::Hint hint) const {
    hg::Work work =
        hg::Work::items(side_, spec_.dimensions > 1 ? side_ : 1, spec_.dimensions > 2 ? side_ : 1)
            .sharedPerThread(spec_.sharedPerThread);
    if (gridStride_) work = work.gridStride();
    if (spec_.powerOfTwo) work = work.blockPowerOfTwo();
    if (hint == bench::Hint::costlyBlocks) work = work.costlyBlocks();
    return hint == bench::Hint::uneven ? work.uneven() : work;
  }

  [[nodiscard]] hg::LaunchConfig threadPerItem(const hg::Dim3& block) const {
    const auto cover = [this](unsigned length, int axis) {
      return axis < spec_.dimensions ? (side_ + length - 1) / length : 1;
    };
    return {{cover(block.x, 0), cover(block.y, 1), cover(block.z, 2)},
            block,
            spec_.sharedPerThread * block.volume()};
  }

  /// A block as people write one: 256, 32 x 8, or 32 x 2 x 4.
  [[nodiscard]] hg::Dim3 usualBlock(unsigned threads) const {
    if (spec_.dimensions == 1) return threads;
    const unsigned depth = spec_.dimensions == 3 && threads % 128 == 0 ? 4 : 1;
    return {32, threads / 32 / depth, depth};
  }

  /// The runtime's suggested block and minimum grid. HIP's call takes one size of shared memory and
  /// no constraint, so for the two kernels that need more, its rule is applied to its own answers.
  [[nodiscard]] hg::LaunchConfig suggested() const {
    int grid = 0;
    int block = 0;
    if (spec_.sharedPerThread == 0) {
      mustSucceed(
          hipModuleOccupancyMaxPotentialBlockSize(&grid, &block, kernel_.nativeHandle(), 0, 0));
    } else {
      for (unsigned threads = 1024; threads > 0; threads -= 32) {
        if (resident(threads) * threads <= static_cast<unsigned>(grid * block)) continue;
        grid = static_cast<int>(resident(threads));
        block = static_cast<int>(threads);
      }
    }
    hg::LaunchConfig config = threadPerItem(usualBlock(static_cast<unsigned>(block)));
    if (gridStride_) config.grid = std::min(config.grid.x, static_cast<unsigned>(grid));
    return config;
  }

  [[nodiscard]] std::vector<hg::LaunchConfig> everyLaunch() const {
    std::vector<hg::LaunchConfig> all;
    for (const unsigned threads :
         {32U, 64U, 96U, 128U, 160U, 192U, 256U, 320U, 384U, 448U, 512U, 640U, 768U, 896U, 1024U}) {
      if (resident(threads) == 0) continue;
      spec_.dimensions == 1 ? addGrids(threads, all) : addShapes(threads, all);
    }
    std::shuffle(all.begin(), all.end(), std::mt19937(1));
    return all;
  }

 private:
  [[nodiscard]] unsigned resident(unsigned threads) const {
    const std::size_t shared = spec_.sharedPerThread * threads;
    if (static_cast<int>(threads) > kernel_.attributes().maxThreadsPerBlock ||
        shared > kernel_.device().spec().target.maxSharedBytesPerBlock() ||
        (spec_.powerOfTwo && (threads & (threads - 1)) != 0)) {
      return 0;
    }
    return units_ * static_cast<unsigned>(kernel_.runtimeOccupancy(threads, shared));
  }

  void addGrids(unsigned threads, std::vector<hg::LaunchConfig>& all) const {
    hg::LaunchConfig config = threadPerItem(threads);
    const unsigned whole = config.grid.x;
    std::set<unsigned> grids{whole};
    if (gridStride_) {
      grids.insert({units_ / 2, units_, 2 * units_});
      for (const unsigned quarters : {1U, 2U, 3U, 4U, 8U, 12U, 16U, 24U, 32U, 64U, 128U, 256U}) {
        grids.insert(std::max(resident(threads) / units_ * quarters / 4, 1U) * units_);
      }
      for (const unsigned each : {2U, 3U, 4U, 8U, 16U}) grids.insert((whole + each - 1) / each);
    }
    for (const unsigned grid : grids) {
      config.grid = grid;
      if (grid > 0 && grid <= whole) all.push_back(config);
    }
  }

  void addShapes(unsigned threads, std::vector<hg::LaunchConfig>& all) const {
    for (unsigned x = 8; threads % x == 0; x *= 2) {
      for (unsigned z = 1; threads % (x * z) == 0 && z <= (spec_.dimensions == 3 ? 64 : 1);
           z *= 2) {
        all.push_back(threadPerItem({x, threads / x / z, z}));
      }
    }
  }

  const bench::Case& spec_;
  const Kernel& kernel_;
  unsigned side_;
  unsigned units_;
  bool gridStride_;
};

void measure(const bench::Case& spec, const Kernel& kernel, unsigned items, bool gridStride,
             const Buffers& data, bench::Stopwatch& stopwatch) {
  const Problem problem(spec, kernel, items, gridStride);
  const auto launchesOf = [&](const std::vector<hg::LaunchConfig>& configs) {
    std::vector<bench::Launch> launches;
    launches.reserve(configs.size());
    for (const hg::LaunchConfig& config : configs) {
      launches.emplace_back([&, config] {
        kernel.launch(config, stopwatch.stream(), data.in.data(), data.keys.data(), data.out.data(),
                      problem.side());
      });
    }
    return launches;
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
    } else if (word.find_first_not_of("0123456789") == std::string::npos && word.size() < 10 &&
               word.find_first_not_of('0') != std::string::npos) {
      sizes.push_back(static_cast<unsigned>(std::stoul(word)));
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
