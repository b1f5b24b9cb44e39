// Times every variant or launch of the benchmark's kernels. Writes CSV for launch_replay, and for
// designing rules away from the GPU, to standard output.
//
//   launch_times variants | rows | ITEMS...
#include <cstdio>
#include <string>
#include <vector>

#include "../kernels/variant_lists.hpp"
#include "../problems.hpp"

namespace hg = hipgauge;

namespace {

struct Variant {
  std::string name;
  hg::LaunchConfig config;
};

std::vector<Variant> productVariants(unsigned n) {
  std::vector<Variant> all;
#define ADD(m, c, k, r, s) \
  all.push_back(           \
      {"product_" #m "_" #c "_" #k "_" #r "_" #s, {{n / (c), n / (m)}, (m) / (r) * (c) / (s)}});
  PRODUCT_VARIANTS(ADD)
#undef ADD
  return all;
}

std::vector<Variant> filterVariants(unsigned n) {
  std::vector<Variant> all;
  const auto add = [&](const char* name, unsigned columns, unsigned rows, std::size_t staged) {
    for (const unsigned x : {16U, 32U, 64U, 128U}) {
      for (const unsigned y : {1U, 2U, 4U, 8U, 16U}) {
        const std::size_t floats =
            staged * (x * columns + filterSide - 1) * (y * rows + filterSide - 1);
        const hg::Dim3 grid((n - 1) / (x * columns) + 1, (n - 1) / (y * rows) + 1);
        all.push_back({name, {grid, {x, y}, floats * sizeof(float)}});
      }
    }
  };
#define ADD(x, y, staged) add("filter_" #x "_" #y "_" #staged, x, y, staged);
  FILTER_VARIANTS(ADD)
#undef ADD
  return all;
}

/// `name` with each of several blocks, whose threads each take `each` of the `n` items.
void addBlocks(std::vector<Variant>& all, const char* name, unsigned n, unsigned each,
               std::size_t sharedPerThread) {
  for (const unsigned threads : {64U, 128U, 192U, 256U, 384U, 512U, 768U, 1024U}) {
    all.push_back({name, {(n - 1) / (threads * each) + 1, threads, sharedPerThread * threads}});
  }
}

std::vector<Variant> bodiesVariants(unsigned n) {
  std::vector<Variant> all;
#define ADD(each, unroll, staged) \
  addBlocks(all, "bodies_" #each "_" #unroll "_" #staged, n, each, 4 * sizeof(float) * (staged));
  BODIES_VARIANTS(ADD)
#undef ADD
  return all;
}

std::vector<Variant> flipVariants(unsigned n) {
  std::vector<Variant> all;
  const auto add = [&](const char* name, unsigned columns, unsigned rows) {
    for (unsigned threads = 64; threads <= 1024; threads *= 2) {
      all.push_back({name, {{n / columns, n / rows}, threads}});
    }
  };
#define ADD(x, y, padding) add("flip_" #x "_" #y "_" #padding, x, y);
  FLIP_VARIANTS(ADD)
#undef ADD
  return all;
}

std::vector<Variant> totalVariants(unsigned n) {
  std::vector<Variant> all;
#define ADD(loads, floats) addBlocks(all, "total_" #loads "_" #floats, n, (loads) * (floats), 0);
  TOTAL_VARIANTS(ADD)
#undef ADD
  return all;
}

void printRow(const std::string& space, const hg::UntypedKernel& kernel,
              const hg::LaunchConfig& config, double microseconds) {
  const hg::KernelAttributes& attributes = kernel.attributes();
  std::printf("%s,%s,%d,%zu,%d,%zu,%u,%u,%u,%u,%u,%u,%zu,%.3f\n", space.c_str(),
              kernel.name().c_str(), attributes.numRegs, attributes.localSizeBytes,
              attributes.maxThreadsPerBlock, attributes.sharedSizeBytes, config.grid.x,
              config.grid.y, config.grid.z, config.block.x, config.block.y, config.block.z,
              config.dynamicSharedBytes, microseconds);
}

class Recorder {
 public:
  explicit Recorder(unsigned mostItems) : data_(mostItems) {}

  void variants() {
    const hg::Module module = hg::Module::fromFile(VARIANT_CODE_OBJECT);
    const auto record = [&](const char* name, auto list, std::initializer_list<unsigned> sizes) {
      for (const unsigned n : sizes) variantsOf(module, name, list(n), n);
    };
    record("product", productVariants, {512, 1280, 2560});
    record("filter", filterVariants, {512, 2048, 4096});
    record("bodies", bodiesVariants, {16'384, 102'400, 409'600});
    record("flip", flipVariants, {1024, 2560, 5120});
    record("total", totalVariants, {1'024'000, 8'192'000, 64'000'000});
  }

  void rows() {
    for (const bench::RowsCase& spec : bench::rowsCases) {
      const bench::RowsKernel kernel(module_.untypedKernel(spec.name));
      for (const bench::RowsShape& shape : bench::rowsShapes) {
        launchesOf(std::to_string(shape.rows) + "x" + std::to_string(shape.width), kernel,
                   bench::RowsProblem{spec, kernel, shape, true}.everyLaunch(), shape.rows,
                   shape.width);
      }
    }
  }

  void items(unsigned count) {
    for (const bench::Case& spec : bench::cases) {
      const bench::Kernel kernel(module_.untypedKernel(spec.name));
      const bench::Problem problem(spec, kernel, count, spec.dimensions == 1);
      launchesOf(std::to_string(count), kernel, problem.everyLaunch(), problem.side());
    }
  }

 private:
  template <class Kernel, class... Sizes>
  void launchesOf(const std::string& size, const Kernel& kernel,
                  const std::vector<hg::LaunchConfig>& configs, Sizes... sizes) {
    const std::vector<double> times =
        stopwatch_.survey(bench::launchesOf(kernel, configs, stopwatch_.stream(), data_, sizes...));
    for (std::size_t i = 0; i < times.size(); ++i) {
      printRow(kernel.name() + " " + size, kernel, configs[i], times[i]);
    }
  }

  void variantsOf(const hg::Module& module, const std::string& operation,
                  const std::vector<Variant>& variants, unsigned n) {
    std::vector<bench::Kernel> kernels;
    kernels.reserve(variants.size());  // The launches refer to them.
    std::vector<hg::LaunchConfig> configs;
    std::vector<bench::Launch> launches;
    for (const auto& [name, config] : variants) {
      const bench::Kernel kernel(module.untypedKernel(name));
      const auto threads = static_cast<std::int64_t>(config.block.volume());
      if (kernel.occupancy(threads, config.dynamicSharedBytes).blocks == 0) continue;
      kernels.push_back(kernel);
      configs.push_back(config);
      launches.push_back(
          bench::launchesOf(kernels.back(), {config}, stopwatch_.stream(), data_, n).front());
    }
    const std::vector<double> times = stopwatch_.inTurns(launches, 3);
    for (std::size_t i = 0; i < times.size(); ++i) {
      printRow(operation + " " + std::to_string(n), kernels[i], configs[i], times[i]);
    }
  }

  hg::Module module_ = bench::loadKernels();
  bench::Buffers data_;
  bench::Stopwatch stopwatch_;
};

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  unsigned mostItems = bench::itemsForRows;
  bool understood = !words.empty();
  for (const std::string& word : words) {
    understood = understood && (word == "variants" || word == "rows" || bench::itemsIn(word) != 0);
    mostItems = std::max(mostItems, bench::itemsIn(word));
  }
  if (!understood) throw std::invalid_argument("usage: launch_times variants | rows | ITEMS...");

  Recorder recorder(mostItems);
  std::printf("# %s\n", hg::Device::current().name().c_str());
  std::puts(
      "space,key,numRegs,localSizeBytes,maxThreadsPerBlock,sharedSizeBytes,grid_x,grid_y,grid_z,"
      "block_x,block_y,block_z,dynamicSharedBytes,us");
  for (const std::string& word : words) {
    if (word == "variants") {
      recorder.variants();
    } else if (word == "rows") {
      recorder.rows();
    } else {
      recorder.items(bench::itemsIn(word));
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "launch_times: %s\n", error.what());
  return 2;
}
