// The compiled variants of five operations, shared by the kernels and the host.
#pragma once

// X(rows and columns of a block's tile, its depth, rows and columns of a thread's tile)
#define PRODUCT_THREADS(X, m, n, k) \
  X(m, n, k, 4, 4) X(m, n, k, 8, 2) X(m, n, k, 8, 4) X(m, n, k, 8, 8)
#define PRODUCT_DEPTHS(X, m, n) PRODUCT_THREADS(X, m, n, 8) PRODUCT_THREADS(X, m, n, 32)
#define PRODUCT_COLUMNS(X, m) \
  PRODUCT_DEPTHS(X, m, 32) PRODUCT_DEPTHS(X, m, 64) PRODUCT_DEPTHS(X, m, 128)
#define PRODUCT_VARIANTS(X) PRODUCT_COLUMNS(X, 32) PRODUCT_COLUMNS(X, 64) PRODUCT_COLUMNS(X, 128)

// X(columns and rows of outputs for each thread, whether the input is staged in shared memory)
#define FILTER_STAGING(X, x, y) X(x, y, 0) X(x, y, 1)
#define FILTER_ROWS(X, x) \
  FILTER_STAGING(X, x, 1) FILTER_STAGING(X, x, 2) FILTER_STAGING(X, x, 4) FILTER_STAGING(X, x, 8)
#define FILTER_VARIANTS(X) FILTER_ROWS(X, 1) FILTER_ROWS(X, 2) FILTER_ROWS(X, 4)

// X(bodies for each thread, unrolling, whether the others are staged in shared memory)
#define BODIES_STAGING(X, each, unroll) X(each, unroll, 0) X(each, unroll, 1)
#define BODIES_UNROLLS(X, each) \
  BODIES_STAGING(X, each, 1) BODIES_STAGING(X, each, 4) BODIES_STAGING(X, each, 16)
#define BODIES_VARIANTS(X) \
  BODIES_UNROLLS(X, 1) BODIES_UNROLLS(X, 2) BODIES_UNROLLS(X, 4) BODIES_UNROLLS(X, 8)

// X(columns and rows of a tile, padding)
#define FLIP_PADDING(X, x, y) X(x, y, 0) X(x, y, 1)
#define FLIP_ROWS(X, x) FLIP_PADDING(X, x, 16) FLIP_PADDING(X, x, 32) FLIP_PADDING(X, x, 64)
#define FLIP_VARIANTS(X) FLIP_ROWS(X, 16) FLIP_ROWS(X, 32) FLIP_ROWS(X, 64) FLIP_ROWS(X, 128)

// X(loads for each thread, floats in a load)
#define TOTAL_WIDTHS(X, loads) X(loads, 1) X(loads, 2) X(loads, 4)
#define TOTAL_VARIANTS(X) \
  TOTAL_WIDTHS(X, 1)      \
  TOTAL_WIDTHS(X, 2) TOTAL_WIDTHS(X, 4) TOTAL_WIDTHS(X, 8) TOTAL_WIDTHS(X, 16) TOTAL_WIDTHS(X, 32)

inline constexpr unsigned filterSide = 7;
