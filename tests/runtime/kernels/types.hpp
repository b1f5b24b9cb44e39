// Shared by the test kernels and the tests that launch them.
#pragma once

struct Affine {
  double scale;
  int offset;
};

struct Span {
  int* data;
};

struct Tag {};

constexpr int staticWords = 1024;
