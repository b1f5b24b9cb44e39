// The benchmark's kernels, with what an author would say about each.
#pragma once

#include <array>
#include <cstddef>

namespace bench {

enum class Half { design, heldOut };
enum class Hint { none, costlyBlocks, uneven };

struct Case {
  const char* name;
  Half half;
  Hint hint = Hint::none;
  std::size_t sharedPerThread = 0;
  bool powerOfTwo = false;
  int dimensions = 1;
};

// The held-out kernels and the hints were fixed before they were measured.
inline constexpr std::array<Case, 60> cases{{
    {"saxpy", Half::design},
    {"fill", Half::design},
    {"polynomial", Half::design},
    {"gather", Half::design},
    {"stencil", Half::design},
    {"sineTable", Half::design, Hint::costlyBlocks},
    {"histogram", Half::design, Hint::costlyBlocks},
    {"treeSum", Half::design, Hint::costlyBlocks, sizeof(float), true},
    {"waveNorm", Half::design, Hint::costlyBlocks},
    {"scatterAdd", Half::design},
    {"mandelbrot", Half::design, Hint::uneven},
    {"raggedRows", Half::design, Hint::uneven},
    {"manyRegisters", Half::design},
    {"sharedScratch", Half::design, Hint::none, 40 * sizeof(float)},
    {"blur2d", Half::design, Hint::none, 0, false, 2},
    {"add2d", Half::design, Hint::none, 0, false, 2},
    {"scaleVectors", Half::design},
    {"quantize", Half::design},
    {"optionPrice", Half::design},
    {"pointerChase", Half::design},
    {"laplacian", Half::design},
    {"substitution", Half::design, Hint::costlyBlocks},
    {"wideHistogram", Half::design, Hint::costlyBlocks},
    {"dotProduct", Half::design, Hint::costlyBlocks},
    {"nearestCentre", Half::design, Hint::costlyBlocks},
    {"bucketMax", Half::design},
    {"collatz", Half::design, Hint::uneven},
    {"randomWalk", Half::design, Hint::uneven},
    {"matrixSquare", Half::design},
    {"stagedFilter", Half::design},
    {"rotate2d", Half::design, Hint::none, 0, false, 2},
    {"jacobi3d", Half::design, Hint::none, 0, false, 3},
    {"largeTable", Half::design, Hint::costlyBlocks},
    {"triad", Half::design},
    {"adamStep", Half::design},
    {"gelu", Half::design},
    {"reverse", Half::design},
    {"hashRounds", Half::design},
    {"binarySearch", Half::design},
    {"gammaCurve", Half::design, Hint::costlyBlocks},
    {"checksum", Half::design, Hint::costlyBlocks},
    {"jointHistogram", Half::design, Hint::costlyBlocks},
    {"blockMaximum", Half::design, Hint::costlyBlocks},
    {"rejection", Half::design, Hint::uneven},
    {"hotSpots", Half::design, Hint::uneven},
    {"haloSmooth", Half::design},
    {"sobel2d", Half::design, Hint::none, 0, false, 2},
    {"transpose2d", Half::design, Hint::none, 0, false, 2},
    {"gatedUnit", Half::heldOut},
    {"unpackNibbles", Half::heldOut},
    {"rotatePairs", Half::heldOut},
    {"sparseRows", Half::heldOut, Hint::uneven},
    {"cubeRoot", Half::heldOut, Hint::uneven},
    {"palette", Half::heldOut, Hint::costlyBlocks},
    {"potential", Half::heldOut, Hint::costlyBlocks},
    {"squaredError", Half::heldOut, Hint::costlyBlocks},
    {"classCounts", Half::heldOut, Hint::costlyBlocks},
    {"differences", Half::heldOut, Hint::none, sizeof(float)},
    {"halve2d", Half::heldOut, Hint::none, 0, false, 2},
    {"thinProduct2d", Half::heldOut, Hint::none, 0, false, 2},
}};

/// A kernel of kernels/rows.hpp. Each strides over its rows, so it serves both kinds of launch.
struct RowsCase {
  const char* name;
  Half half;
  std::size_t sharedPerThread = 0;
  bool powerOfTwo = false;
};

inline constexpr std::array<RowsCase, 11> rowsCases{{
    {"softmax", Half::design},
    {"rmsNorm", Half::design},
    {"rowSum", Half::design, sizeof(float), true},
    {"embedding", Half::design},
    {"layerNorm", Half::design},
    {"matrixVector", Half::design},
    {"quantizeRows", Half::design},
    {"crossEntropy", Half::design, sizeof(float), true},
    {"residualNorm", Half::heldOut},
    {"likeliest", Half::heldOut},
    {"softmaxGradient", Half::heldOut, sizeof(float), true},
}};

struct RowsShape {
  unsigned rows;
  unsigned width;
};

/// From one token's logits to a batch of attention heads.
inline constexpr std::array<RowsShape, 12> rowsShapes{{{8, 32'000},
                                                       {32, 4096},
                                                       {200, 256},
                                                       {256, 50'000},
                                                       {512, 1024},
                                                       {1024, 16'384},
                                                       {2048, 128},
                                                       {4096, 768},
                                                       {4096, 4096},
                                                       {16'384, 2048},
                                                       {65'536, 64},
                                                       {65'536, 512}}};

}  // namespace bench
