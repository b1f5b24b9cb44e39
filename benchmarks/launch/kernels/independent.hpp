// Kernels whose threads work alone. The selection rules were designed on these.
#pragma once

#include "common.hpp"

KERNEL(saxpy) {
  FOR_EACH_ITEM(i) { out[i] = 0.5F * out[i] + in[i]; }
}

KERNEL(fill) {
  FOR_EACH_ITEM(i) { out[i] = static_cast<float>(i); }
}

KERNEL(polynomial) {
  FOR_EACH_ITEM(i) {
    const float x = in[i];
    float y = 1;
#pragma unroll
    for (int k = 0; k < 256; ++k) y = y * x + 0.25F;
    out[i] = y;
  }
}

KERNEL(gather) {
  FOR_EACH_ITEM(i) { out[i] = in[keys[i] % n]; }
}

KERNEL(stencil) {
  FOR_EACH_ITEM(i) {
    float sum = 0;
#pragma unroll
    for (unsigned k = 0; k < 7; ++k) sum += in[i + k] * static_cast<float>(k + 1);
    out[i] = sum;
  }
}

KERNEL(scatterAdd) {
  FOR_EACH_ITEM(i) { atomicAdd(&out[keys[i] % (1U << 20)], in[i]); }
}

KERNEL(mandelbrot) {
  const unsigned side = static_cast<unsigned>(sqrtf(static_cast<float>(n)));
  FOR_EACH_ITEM(i) {
    const unsigned row = i / side;
    const float re = 3 * static_cast<float>(i % side) / static_cast<float>(side) - 2;
    const float im = 3 * static_cast<float>(row) / static_cast<float>(side) - 1.5F;
    float x = 0;
    float y = 0;
    int step = 0;
    for (; step < 256 && x * x + y * y < 4; ++step) {
      const float next = x * x - y * y + re;
      y = 2 * x * y + im;
      x = next;
    }
    out[i] = static_cast<float>(step);
  }
}

// One run of 64 items in 32 is a hundred times the work of the others.
KERNEL(raggedRows) {
  FOR_EACH_ITEM(i) {
    const unsigned length = keys[i / 64] % 32 == 0 ? 400 : 4;
    float sum = 0;
    for (unsigned k = 0; k < length; ++k) sum += in[i + k];
    out[i] = sum;
  }
}

KERNEL(manyRegisters) {
  FOR_EACH_ITEM(i) {
    float state[72];
#pragma unroll
    for (int k = 0; k < 72; ++k) state[k] = in[i] + static_cast<float>(k);
#pragma unroll 1
    for (int round = 0; round < 3; ++round) {
#pragma unroll
      for (int k = 0; k < 72; ++k) state[k] = state[k] * 0.01F + state[(k + 29) % 72];
    }
    float sum = 0;
#pragma unroll
    for (const float value : state) sum += value;
    out[i] = sum;
  }
}

KERNEL(scaleVectors) {
  FOR_EACH_ITEM(i) {
    const float4 v = reinterpret_cast<const float4*>(in)[i];
    reinterpret_cast<float4*>(out)[i] = make_float4(2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w);
  }
}

KERNEL(quantize) {
  FOR_EACH_ITEM(i) {
    reinterpret_cast<unsigned char*>(out)[i] = static_cast<unsigned char>(in[i] * 255);
  }
}

KERNEL(optionPrice) {
  FOR_EACH_ITEM(i) {
    const float spot = 50 + 50 * in[i];
    const float years = 0.25F + in[n + i];
    const float spread = 0.3F * sqrtf(years);
    const float d = (logf(spot / 75) + 0.065F * years) / spread;
    out[i] = 0.5F * spot * erfcf(-0.7071F * d) -
             37.5F * expf(-0.02F * years) * erfcf(-0.7071F * (d - spread));
  }
}

KERNEL(pointerChase) {
  FOR_EACH_ITEM(i) {
    unsigned at = i;
    for (int hop = 0; hop < 4; ++hop) at = keys[at] % (1U << 20);
    out[i] = in[at];
  }
}

KERNEL(laplacian) {
  FOR_EACH_ITEM(i) {
    const float* centre = in + i + 2048;
    out[i] = centre[-2048] + centre[-1] - 4 * centre[0] + centre[1] + centre[2048];
  }
}

KERNEL(bucketMax) {
  FOR_EACH_ITEM(i) { atomicMax(reinterpret_cast<unsigned*>(out) + keys[i] % 65536, keys[i]); }
}

KERNEL(collatz) {
  FOR_EACH_ITEM(i) {
    unsigned steps = 0;
    for (unsigned value = i % 100000 + 1; value != 1 && steps < 400; ++steps) {
      value = value % 2 == 0 ? value / 2 : 3 * value + 1;
    }
    out[i] = static_cast<float>(steps);
  }
}

// The work grows along the items, as in a triangular loop.
KERNEL(randomWalk) {
  FOR_EACH_ITEM(i) {
    const float along = static_cast<float>(i) / static_cast<float>(n);
    const int steps = static_cast<int>(300 * along * along * along * in[i]);
    unsigned state = keys[i] | 1U;
    for (int step = 0; step < steps; ++step) state = nextRandom(state);
    reinterpret_cast<unsigned*>(out)[i] = state;
  }
}

KERNEL(matrixSquare) {
  FOR_EACH_ITEM(i) {
    float a[49];
    float b[49];
#pragma unroll
    for (unsigned k = 0; k < 49; ++k) a[k] = in[i + k];
#pragma unroll 1
    for (int round = 0; round < 2; ++round) {
#pragma unroll
      for (int k = 0; k < 49; ++k) {
        b[k] = 0;
#pragma unroll
        for (int j = 0; j < 7; ++j) b[k] += a[k / 7 * 7 + j] * a[j * 7 + k % 7];
      }
#pragma unroll
      for (int k = 0; k < 49; ++k) a[k] = b[k];
    }
    out[i] = a[0] + a[8] + a[16] + a[24] + a[32] + a[40] + a[48];
  }
}

KERNEL(triad) {
  FOR_EACH_ITEM(i) { out[i] = in[i] + 3 * in[n + i]; }
}

KERNEL(adamStep) {
  FOR_EACH_ITEM(i) {
    const float mean = 0.9F * out[n + i] + 0.1F * in[i];
    const float square = 0.99F * fabsf(out[2 * n + i]) + 0.01F * in[i] * in[i];
    out[n + i] = mean;
    out[2 * n + i] = square;
    out[i] -= 1e-3F * mean / (sqrtf(square) + 1e-6F);
  }
}

KERNEL(gelu) {
  FOR_EACH_ITEM(i) {
    const float x = 4 * in[i] - 2;
    out[i] = 0.5F * x * (1 + tanhf(0.7979F * (x + 0.0447F * x * x * x)));
  }
}

KERNEL(reverse) {
  FOR_EACH_ITEM(i) {
    reinterpret_cast<float2*>(out)[i] = reinterpret_cast<const float2*>(in)[n - 1 - i];
  }
}

KERNEL(hashRounds) {
  FOR_EACH_ITEM(i) {
    unsigned word = keys[i];
#pragma unroll
    for (unsigned round = 0; round < 24; ++round) word = nextRandom(word) * 0x9E3779B1U + round;
    reinterpret_cast<unsigned*>(out)[i] = word;
  }
}

KERNEL(binarySearch) {
  FOR_EACH_ITEM(i) {
    unsigned at = 0;
    for (unsigned step = 1U << 11; step > 0; step /= 2) at += keys[at + step] < keys[i] ? step : 0;
    out[i] = in[at];
  }
}

// Draws until one is accepted, which takes 16 tries on average.
KERNEL(rejection) {
  FOR_EACH_ITEM(i) {
    unsigned state = keys[i] | 1U;
    for (int tries = 0; tries < 200 && state % 16 != 0; ++tries) state = nextRandom(state);
    reinterpret_cast<unsigned*>(out)[i] = state;
  }
}

// One stretch of 2,048 items in ten needs many more steps, as cells near a shock do.
KERNEL(hotSpots) {
  FOR_EACH_ITEM(i) {
    const int steps = keys[i / 2048] % 10 == 0 ? 300 : 6;
    float x = in[i];
    for (int step = 0; step < steps; ++step) x = 3.7F * x * (1 - x);
    out[i] = x;
  }
}
