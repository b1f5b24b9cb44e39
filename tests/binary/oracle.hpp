#pragma once

#include <boost/test/tree/decorator.hpp>
#include <functional>
#include <hipgauge/binary.hpp>
#include <string>
#include <vector>

namespace hipgauge::test {

/// The path of a file that make_samples.sh built.
std::string sample(const std::string& name);

/// Whether a sample exists. Those of the optional compilers may not.
bool hasSample(const std::string& name);

/// The path of an LLVM 22 tool.
std::string llvmTool(const std::string& name);

/// One line for each kernel, sorted: its name and figures, then a hash of all its metadata.
using Fingerprints = std::vector<std::string>;

/// From what `llvm-readelf --notes` prints for bare code objects.
Fingerprints fingerprintsByLlvm(const std::vector<std::string>& codeObjects);

/// The same, for what `llvm-objdump --offloading` extracts from bundles or host binaries.
Fingerprints fingerprintsByLlvmOfBundles(const std::vector<std::string>& files);

/// From our attributes, arguments and metadata.
Fingerprints fingerprints(const KernelTable& table);

void checkKernels(const KernelTable& table, const Fingerprints& expected);

/// Checks that each sample gives those kernels, and no notice.
void checkSamples(const std::vector<std::string>& names, const Fingerprints& expected);

/// Skips a test, and says why, if the sample was not built.
boost::unit_test::decorator::precondition withSample(const char* name);

/// Checks that `read` throws an `Error` with `code` and a message that contains `part`.
void checkError(const std::function<void()>& read, ErrorCode code, const std::string& part);

/// The same, for reading `bytes`. The message must also name the image and an offset.
void checkRefused(const std::string& bytes, ErrorCode code, const std::string& part);

inline KernelTable readBytes(const std::string& bytes, const ReadOptions& options = {}) {
  return KernelTable::fromImage(bytes.data(), bytes.size(), options);
}

}  // namespace hipgauge::test
