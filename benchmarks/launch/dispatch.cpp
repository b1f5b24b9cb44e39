// The dispatcher's untimed and tuned picks for flash attention, against the best variant.
#include <cmath>
#include <cstdio>
#include <hipgauge/tuning.hpp>
#include <random>
#include <vector>

#include "../../examples/flash_attention/variants.hpp"
#include "stopwatch.hpp"

namespace hg = hipgauge;

int main() try {
  // None of these was among the shapes that the ranking was designed on.
  const std::vector<attention::Shape> shapes{{2, 768},   {6, 640},   {8, 2048}, {12, 3000},
                                             {24, 1500}, {48, 1024}, {96, 384}, {16, 8192}};
  std::mt19937 random(1);
  std::uniform_real_distribution<float> uniform(-2, 2);
  std::vector<float> values(shapes.back().floats());
  const auto fresh = [&]() -> const std::vector<float>& {
    for (float& value : values) value = uniform(random);
    return values;
  };
  const DeviceArray<float> q(fresh()), k(fresh()), v(fresh()), out(values);
  const attention::Dispatcher dispatcher =
      attention::allVariants(hg::Module::fromFile(ATTENTION_CODE_OBJECT));
  bench::Stopwatch stopwatch;

  std::printf(
      "On %s\n\n| Heads x length | Best | us | Untimed pick | Ratio | Tuned pick | Ratio | "
      "Timed |\n|---|---|---:|---|---:|---|---:|---:|\n",
      hg::Device::current().name().c_str());
  double untimedProduct = 1;
  double tunedProduct = 1;
  for (const attention::Shape& shape : shapes) {
    const auto length = static_cast<int>(shape.length);
    const auto launchOf = [&](std::size_t variant, const hg::LaunchConfig& config) {
      return bench::Launch([&, variant, config] {
        dispatcher.kernel(variant).launch(config, stopwatch.stream(), q.data(), k.data(), v.data(),
                                          out.data(), length);
      });
    };
    const std::vector<hg::VariantReport> ranking = dispatcher.rank(shape);
    std::vector<bench::Launch> all;
    for (const hg::VariantReport& report : ranking) {
      if (report.canRun()) all.push_back(launchOf(report.variant, report.config));
    }
    const hg::VariantChoice untimed = dispatcher.select(shape);
    const std::size_t best = stopwatch.fastest(all);
    const hg::TuningResult tuned =
        hg::Tuner().tune(dispatcher, shape, 0, stopwatch.stream(), hg::Rerun::harmless(), q.data(),
                         k.data(), v.data(), out.data(), length);
    const std::vector<double> times =
        stopwatch.inTurns({all[best], launchOf(untimed.variant, untimed.config),
                           launchOf(tuned.variant, tuned.config)});
    untimedProduct *= times[1] / times[0];
    tunedProduct *= times[2] / times[0];
    std::printf("| %u x %u | %s | %.0f | %s | %.3f | %s | %.3f | %zu |\n", shape.heads,
                shape.length, ranking[best].name.c_str(), times[0],
                dispatcher.name(untimed.variant).c_str(), times[1] / times[0],
                dispatcher.name(tuned.variant).c_str(), times[2] / times[0], tuned.trials.size());
  }
  const double root = 1 / static_cast<double>(shapes.size());
  std::printf("| Geometric mean | | | | %.3f | | %.3f | |\n", std::pow(untimedProduct, root),
              std::pow(tunedProduct, root));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "launch_dispatch: %s\n", error.what());
  return 2;
}
