// The host time of a kernel's queries and launches, each beside the HIP call that it replaces.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <hipgauge/hipgauge.hpp>
#include <saxpyImage.hpp>
#include <vector>

#include "../../examples/device_array.hpp"
#include "../../tests/runtime/allocation_counter.hpp"

namespace hg = hipgauge;

namespace {

const auto& saxpy() {
  static const auto kernel = hg::Module::fromImage(saxpyImage.data(), saxpyImage.size())
                                 .kernel<float, const float*, float*, int>("saxpy");
  return kernel;
}

/// Times `query(kernel, step)`, with a step that changes so that nothing can be hoisted.
template <class Query>
void timeQuery(benchmark::State& state, const Query& query) {
  const auto& kernel = saxpy();
  unsigned step = 0;
  const std::size_t before = hg::test::allocationCount();
  for ([[maybe_unused]] auto iteration : state) {
    auto answer = query(kernel, static_cast<int>(step++ % 16));
    benchmark::DoNotOptimize(answer);
  }
  const std::size_t allocations = hg::test::allocationCount() - before;
  state.counters["allocations"] = static_cast<double>(allocations);
}

void occupancyByHipgauge(benchmark::State& state) {
  const auto shared = static_cast<std::size_t>(state.range(0));
  timeQuery(state,
            [=](const auto& kernel, int step) { return kernel.occupancy(64 + 64 * step, shared); });
}

void occupancyByHip(benchmark::State& state) {
  const auto shared = static_cast<std::size_t>(state.range(0));
  timeQuery(state, [=](const auto& kernel, int step) {
    int blocks = 0;
    mustSucceed(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel.nativeHandle(),
                                                                   64 + 64 * step, shared));
    return blocks;
  });
}

void selectLaunch(benchmark::State& state) {
  const bool gridStride = state.range(0) != 0;
  timeQuery(state, [=](const auto& kernel, int step) {
    const hg::Work work = hg::Work::items(4099 << step);
    return kernel.selectLaunch(gridStride ? work.gridStride() : work);
  });
}

void potentialBlockSizeByHip(benchmark::State& state) {
  timeQuery(state, [](const auto& kernel, int /*step*/) {
    int grid = 0;
    int block = 0;
    mustSucceed(
        hipModuleOccupancyMaxPotentialBlockSize(&grid, &block, kernel.nativeHandle(), 0, 0));
    return grid + block;
  });
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// Host nanoseconds per launch, in a batch too short to fill the queue.
template <class Launch>
double timeBatch(hipStream_t stream, const Launch& launch) {
  constexpr int launches = 100;
  mustSucceed(hipStreamSynchronize(stream));
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < launches; ++i) launch();
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  return time.count() / launches;
}

// The difference is smaller than the drift between two benchmarks, so the two take turns.
void launchBesideHip(benchmark::State& state) {
  const auto& kernel = saxpy();
  hipStream_t stream = nullptr;
  mustSucceed(hipStreamCreate(&stream));
  float a = 2;
  float* none = nullptr;
  int n = 0;
  hg::LaunchConfig config{4, 256};
  const auto checked = [&] {
    benchmark::DoNotOptimize(config);
    kernel.launch(config, stream, a, none, none, n);
  };
  const auto raw = [&] {
    void* arguments[] = {&a, static_cast<void*>(&none), static_cast<void*>(&none), &n};
    mustSucceed(hipModuleLaunchKernel(kernel.nativeHandle(), 4, 1, 1, 256, 1, 1, 0, stream,
                                      arguments, nullptr));
  };
  std::vector<double> checkedTimes;
  std::vector<double> rawTimes;
  for ([[maybe_unused]] auto iteration : state) {
    const bool rawFirst = rawTimes.size() % 2 == 0;
    if (rawFirst) rawTimes.push_back(timeBatch(stream, raw));
    checkedTimes.push_back(timeBatch(stream, checked));
    if (!rawFirst) rawTimes.push_back(timeBatch(stream, raw));
  }
  mustSucceed(hipStreamDestroy(stream));
  state.counters["checked_ns"] = median(checkedTimes);
  state.counters["raw_ns"] = median(rawTimes);
  state.counters["ratio"] = median(checkedTimes) / median(rawTimes);
}

}  // namespace

BENCHMARK(occupancyByHipgauge)->ArgName("dynamicShared")->Arg(0)->Arg(5000);
BENCHMARK(occupancyByHip)->ArgName("dynamicShared")->Arg(0)->Arg(5000);
BENCHMARK(selectLaunch)->ArgName("gridStride")->Arg(0)->Arg(1);
BENCHMARK(potentialBlockSizeByHip);
BENCHMARK(launchBesideHip)->Iterations(1000);

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  if (hg::Device::count() == 0) {
    std::fputs("HIP finds no GPU. docs/benchmarks.md shows how to use the simulated one.\n",
               stderr);
    return 77;
  }
  mustSucceed(hipFree(nullptr));  // On NVIDIA, HIP's own module calls need a context.
  int version = 0;
  mustSucceed(hipRuntimeGetVersion(&version));
  benchmark::AddCustomContext("gpu", hg::Device::current().name());
  benchmark::AddCustomContext("runtime", std::to_string(version));
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}
