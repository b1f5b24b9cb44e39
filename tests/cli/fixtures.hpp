#pragma once

#include <boost/test/unit_test.hpp>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/process.hpp"

namespace hipgauge::test {

using Words = std::vector<std::string>;

/// A kernel for a usage file, on gfx942 with a launch bound of 256. There, 128 registers give 4
/// waves per SIMD, and 136 or 168 give 3.
struct Entry {
  std::string name;
  int numRegs = 128;
  int vgprSpills = 0;
  int sgprSpills = 0;
  std::string target = "gfx942";
  std::string changes = "{}";  ///< JSON members that replace the others.
};

/// Writes a usage file, and returns its path.
std::string usageFile(const TempDir& folder, const std::string& name,
                      const std::vector<Entry>& entries);

/// tests/remarks/sources/kernels.hip for gfx90a and gfx1030, compiled once.
const std::string& sampleBinary();

/// For each element of the list `list` in the JSON text, the values at these JSON pointers, joined
/// by spaces. Strings have no quotes.
Words pick(const std::string& json, const Words& pointers, const std::string& list = "kernels");

/// `text` with its first `from` replaced. There must be one.
std::string edited(std::string text, const std::string& from, const std::string& to);

/// Checks the exit status, and that each of `parts` is in the output or the errors.
void expect(const Outcome& outcome, int status, const Words& parts = {});

/// Checks two lists for equality.
void expectEqual(const Words& found, const Words& expected);

}  // namespace hipgauge::test
