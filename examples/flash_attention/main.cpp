// Flash attention over a space of tile sizes and thread counts: prune, rank, tune, and print the
// table. Every variant that fits is checked against the CPU.
//
//   flash_attention [TUNING_CACHE]
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <hipgauge/tuning.hpp>
#include <random>
#include <vector>

#include "../device_array.hpp"
#include "variants.hpp"

namespace hg = hipgauge;

namespace {

constexpr attention::Shape shape{24, 1500};
constexpr std::size_t headSize = attention::headSize;

// The CPU works out one query in this many. It is prime, so every row of a tile gets its turn.
constexpr std::size_t checkEvery = 97;

std::vector<float> randomMatrix(unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> uniform(-2, 2);
  std::vector<float> matrix(shape.floats());
  for (float& value : matrix) value = uniform(random);
  return matrix;
}

/// The checked rows of softmax(Q K' / sqrt(d)) V, the plain way and in double precision.
std::vector<double> attendOnCpu(const std::vector<float>& q, const std::vector<float>& k,
                                const std::vector<float>& v) {
  std::vector<double> rows;
  for (std::size_t query = 0; query < q.size() / headSize; query += checkEvery) {
    const std::size_t firstKey = query / shape.length * shape.length;
    std::vector<double> row(headSize);
    double total = 0;
    for (std::size_t key = firstKey; key < firstKey + shape.length; ++key) {
      double score = 0;
      for (std::size_t d = 0; d < headSize; ++d) {
        score += double{q[query * headSize + d]} * k[key * headSize + d];
      }
      const double weight = std::exp(score / std::sqrt(double{headSize}));
      total += weight;
      for (std::size_t d = 0; d < headSize; ++d) row[d] += weight * v[key * headSize + d];
    }
    for (const double value : row) rows.push_back(value / total);
  }
  return rows;
}

bool matches(const std::vector<float>& result, const std::vector<double>& expected) {
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const float value = result[i / headSize * checkEvery * headSize + i % headSize];
    if (!(std::abs(value - expected[i]) < 1e-4)) return false;
  }
  return std::none_of(result.begin(), result.end(), [](float value) { return std::isnan(value); });
}

std::string timeOf(const hg::TuningResult& tuned, std::size_t variant) {
  for (const hg::TuningTrial& trial : tuned.trials) {
    if (trial.variant == variant) return std::to_string(std::lround(trial.microseconds));
  }
  return "-";
}

}  // namespace

int main(int argc, char** argv) try {
  const attention::Dispatcher dispatcher =
      attention::allVariants(hg::Module::fromFile(ATTENTION_CODE_OBJECT));
  const std::vector<std::vector<float>> inputs{randomMatrix(1), randomMatrix(2), randomMatrix(3)};
  const std::vector<double> expected = attendOnCpu(inputs[0], inputs[1], inputs[2]);
  const std::vector<float> unwritten(shape.floats(), std::nanf(""));
  const DeviceArray<float> q(inputs[0]), k(inputs[1]), v(inputs[2]), out(unwritten);
  constexpr int length = shape.length;

  hg::Tuner tuner({argc > 1 ? argv[1] : ""});
  const hg::TuningResult tuned = tuner.tune(dispatcher, shape, 0, nullptr, hg::Rerun::harmless(),
                                            q.data(), k.data(), v.data(), out.data(), length);

  std::printf("%u heads of length %u on %s\n\n%-15s %4s %6s %6s  %-7s %s\n", shape.heads,
              shape.length, hg::Device::current().name().c_str(), "Variant", "Regs", "Shared", "us",
              "Result", "The model's verdict");
  bool allCorrect = true;
  for (const hg::VariantReport& report : dispatcher.rank(shape)) {
    const auto& kernel = dispatcher.kernel(report.variant);
    const char* result = "-";
    if (report.canRun()) {
      out.assign(unwritten);
      kernel.launch(report.config, q.data(), k.data(), v.data(), out.data(), length);
      const bool correct = matches(out.toHost(), expected);
      allCorrect = allCorrect && correct;
      result = correct ? "correct" : "WRONG";
    }
    std::printf("%-15s %4d %6zu %6s  %-7s %s\n", report.name.c_str(), kernel.attributes().numRegs,
                report.config.dynamicSharedBytes, timeOf(tuned, report.variant).c_str(), result,
                report.explanation.c_str());
  }
  std::printf("\nUntimed pick: %s\nTuned pick:   %s%s\n",
              dispatcher.name(dispatcher.select(shape).variant).c_str(),
              dispatcher.name(tuned.variant).c_str(),
              tuned.source == hg::TuningSource::cache ? ", from the cache" : "");
  return allCorrect ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "flash_attention: %s\n", error.what());
  return 2;
}
