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

// The halves and the hints were fixed before anything was measured.
inline constexpr std::array<Case, 32> cases{{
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
    {"scaleVectors", Half::heldOut},
    {"quantize", Half::heldOut},
    {"optionPrice", Half::heldOut},
    {"pointerChase", Half::heldOut},
    {"laplacian", Half::heldOut},
    {"substitution", Half::heldOut, Hint::costlyBlocks},
    {"wideHistogram", Half::heldOut, Hint::costlyBlocks},
    {"dotProduct", Half::heldOut, Hint::costlyBlocks},
    {"nearestCentre", Half::heldOut, Hint::costlyBlocks},
    {"bucketMax", Half::heldOut},
    {"collatz", Half::heldOut, Hint::uneven},
    {"randomWalk", Half::heldOut, Hint::uneven},
    {"matrixSquare", Half::heldOut},
    {"stagedFilter", Half::heldOut},
    {"rotate2d", Half::heldOut, Hint::none, 0, false, 2},
    {"jacobi3d", Half::heldOut, Hint::none, 0, false, 3},
}};

}  // namespace bench
