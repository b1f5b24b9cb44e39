// The space of variants, shared by the kernels and the host.
#pragma once

namespace attention {

constexpr int headSize = 64;

// Rows in shared memory are padded by this many floats, to spread them over the banks.
constexpr int padding = 4;

/// Shared memory for a tile each of Q, K, V and the probabilities.
constexpr int sharedFloats(int queries, int keys) {
  return (queries + keys) * (headSize + padding) + keys * headSize + queries * (keys + padding);
}

}  // namespace attention

// X(queries in a tile, keys in a tile, threads in a block)
#define ATTENTION_THREADS(X, queries, keys) \
  X(queries, keys, 128) X(queries, keys, 256) X(queries, keys, 512)
#define ATTENTION_KEYS(X, queries)  \
  ATTENTION_THREADS(X, queries, 32) \
  ATTENTION_THREADS(X, queries, 64) ATTENTION_THREADS(X, queries, 256)
#define ATTENTION_VARIANTS(X) ATTENTION_KEYS(X, 32) ATTENTION_KEYS(X, 64) ATTENTION_KEYS(X, 128)
