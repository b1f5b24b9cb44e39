// Every variant of the attention kernel in one dispatcher.
#pragma once

#include <cstddef>
#include <hipgauge/hipgauge.hpp>
#include <string>

#include "tiles.hpp"

namespace attention {

struct Shape {
  unsigned heads;
  unsigned length;  ///< Of the sequence.

  [[nodiscard]] std::size_t floats() const { return std::size_t{heads} * length * headSize; }
};

/// The kernels take Q, K, V, the output and the length.
using Dispatcher =
    hipgauge::Dispatcher<Shape, const float*, const float*, const float*, float*, int>;

inline Dispatcher allVariants(const hipgauge::Module& module) {
  Dispatcher dispatcher;
  const auto add = [&](int queries, int keys, int threads) {
    const std::string name = "q" + std::to_string(queries) + "_k" + std::to_string(keys) + "_t" +
                             std::to_string(threads);
    const auto kernel =
        module.kernel<const float*, const float*, const float*, float*, int>("attention_" + name);
    dispatcher.add(name, kernel, [=](const Shape& shape) {
      const auto tile = static_cast<unsigned>(queries);
      return hipgauge::LaunchConfig{
          {(shape.length + tile - 1) / tile, shape.heads},
          static_cast<unsigned>(threads),
          sizeof(float) * static_cast<std::size_t>(sharedFloats(queries, keys))};
    });
  };
#define ADD_VARIANT(queries, keys, threads) add(queries, keys, threads);
  ATTENTION_VARIANTS(ADD_VARIANT)
#undef ADD_VARIANT
  return dispatcher;
}

}  // namespace attention
