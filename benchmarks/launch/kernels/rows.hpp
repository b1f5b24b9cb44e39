// Kernels that give each row a block of whole waves. The last three only judge the rules.
#pragma once

#include "common.hpp"

#define ROWS_KERNEL(name)                                                             \
  extern "C" __global__ void name(const float* __restrict__ in,                       \
                                  [[maybe_unused]] const unsigned* __restrict__ keys, \
                                  float* __restrict__ out, unsigned rows, unsigned width)

// With a block per row this loop runs once, so each kernel serves both kinds of launch.
#define FOR_EACH_ROW(row) for (unsigned row = blockIdx.x; row < rows; row += gridDim.x)

/// The sum over a block that is a power of two, through a float of shared memory for each thread.
__device__ inline float treeTotal(float value) {
  extern __shared__ float tree[];
  __syncthreads();
  tree[threadIdx.x] = value;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) tree[threadIdx.x] += tree[threadIdx.x + half];
  }
  __syncthreads();
  return tree[0];
}

ROWS_KERNEL(softmax) {
  FOR_EACH_ROW(row) {
    const unsigned start = row * width;
    float most = 0;
    FOR_EACH_SLOT(k, width) { most = fmaxf(most, in[start + k]); }
    most = blockMax(most);
    float sum = 0;
    FOR_EACH_SLOT(k, width) { sum += expf(in[start + k] - most); }
    const float scale = 1 / blockSum(sum);
    FOR_EACH_SLOT(k, width) { out[start + k] = expf(in[start + k] - most) * scale; }
  }
}

ROWS_KERNEL(rmsNorm) {
  FOR_EACH_ROW(row) {
    const unsigned start = row * width;
    float squares = 0;
    FOR_EACH_SLOT(k, width) { squares += in[start + k] * in[start + k]; }
    const float scale = rsqrtf(blockSum(squares) / static_cast<float>(width) + 1e-6F);
    FOR_EACH_SLOT(k, width) { out[start + k] = in[start + k] * scale * in[k]; }
  }
}

ROWS_KERNEL(rowSum) {
  FOR_EACH_ROW(row) {
    float sum = 0;
    FOR_EACH_SLOT(k, width) { sum += in[row * width + k]; }
    sum = treeTotal(sum);
    if (threadIdx.x == 0) out[row] = sum;
  }
}

ROWS_KERNEL(embedding) {
  FOR_EACH_ROW(row) {
    const unsigned from = keys[row] % rows * width;
    FOR_EACH_SLOT(k, width) { out[row * width + k] = in[from + k]; }
  }
}

ROWS_KERNEL(layerNorm) {
  FOR_EACH_ROW(row) {
    const unsigned start = row * width;
    float sum = 0;
    float squares = 0;
    FOR_EACH_SLOT(k, width) {
      sum += in[start + k];
      squares += in[start + k] * in[start + k];
    }
    const float mean = blockSum(sum) / static_cast<float>(width);
    const float scale = rsqrtf(blockSum(squares) / static_cast<float>(width) - mean * mean + 1e-5F);
    FOR_EACH_SLOT(k, width) {
      out[start + k] = (in[start + k] - mean) * scale * in[k] + in[width + k];
    }
  }
}

ROWS_KERNEL(matrixVector) {
  FOR_EACH_ROW(row) {
    float sum = 0;
    FOR_EACH_SLOT(k, width) { sum += in[row * width + k] * in[k]; }
    sum = blockSum(sum);
    if (threadIdx.x == 0) out[row] = sum;
  }
}

ROWS_KERNEL(quantizeRows) {
  FOR_EACH_ROW(row) {
    const unsigned start = row * width;
    float most = 1e-9F;
    FOR_EACH_SLOT(k, width) { most = fmaxf(most, fabsf(in[start + k])); }
    const float scale = 127 / blockMax(most);
    FOR_EACH_SLOT(k, width) {
      reinterpret_cast<signed char*>(out)[start + k] =
          static_cast<signed char>(in[start + k] * scale);
    }
  }
}

ROWS_KERNEL(crossEntropy) {
  FOR_EACH_ROW(row) {
    float sum = 0;
    FOR_EACH_SLOT(k, width) { sum += expf(in[row * width + k]); }
    sum = treeTotal(sum);
    if (threadIdx.x == 0) out[row] = logf(sum) - in[row * width + keys[row] % width];
  }
}

ROWS_KERNEL(residualNorm) {
  FOR_EACH_ROW(row) {
    const unsigned start = row * width;
    float squares = 0;
    FOR_EACH_SLOT(k, width) {
      const float sum = 0.5F * out[start + k] + in[start + k];
      out[start + k] = sum;
      squares += sum * sum;
    }
    const float scale = rsqrtf(blockSum(squares) / static_cast<float>(width) + 1e-6F);
    FOR_EACH_SLOT(k, width) { out[start + k] *= scale; }
  }
}

ROWS_KERNEL(likeliest) {
  FOR_EACH_ROW(row) {
    float most = 0;
    unsigned where = 0;
    FOR_EACH_SLOT(k, width) {
      where = in[row * width + k] > most ? k : where;
      most = fmaxf(most, in[row * width + k]);
    }
    if (blockMax(most) == most) reinterpret_cast<unsigned*>(out)[row] = where;
  }
}

ROWS_KERNEL(softmaxGradient) {
  FOR_EACH_ROW(row) {
    const unsigned start = row * width;
    float dot = 0;
    FOR_EACH_SLOT(k, width) { dot += in[start + k] * in[start + width + k]; }
    dot = treeTotal(dot);
    FOR_EACH_SLOT(k, width) { out[start + k] = in[start + k] * (in[start + width + k] - dot); }
  }
}
