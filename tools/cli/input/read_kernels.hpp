#pragma once

#include <algorithm>
#include <filesystem>
#include <hipgauge/binary/detail/directory.hpp>
#include <hipgauge/remarks/detail/log_line.hpp>
#include <hipgauge/storage/detail/usage_json.hpp>
#include <hipgauge/storage/usage_file.hpp>
#include <iterator>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "gate/baseline.hpp"
#include "input/read_binary.hpp"

// The gate's inputs: binaries, usage files and baselines, and directories of the first two.
namespace hipgauge::detail {

inline bool looksLikeJson(const std::string& head) {
  const std::string text = decodeText(head);
  const std::string_view start = withoutBlanks(text);
  return hasPrefix(start, "{") || (hasPrefix(start, "/") && mentions(start, "\"schemaVersion\""));
}

inline void readKernelFile(const std::string& path, KernelsRead& read) {
  const InputStream input(path);
  std::string bytes;
  readChunk(input.get(), input.name(), bytes);
  std::error_code irregular;
  const std::uintmax_t size = std::filesystem::file_size(path, irregular);
  if (looksLikeJson(bytes) || hasSuffix(path, ".json")) {
    // Growing by steps would touch three times the memory.
    if (!irregular && size < largestText) bytes.reserve(size + textChunk);
    std::string text = decodeText(readRest(input.get(), input.name(), std::move(bytes)));
    cli::scanBaseline(text);  // for the trailing commas of a file edited by hand
    std::vector<KernelRecord> records = parseKernelRecords(text, input.name());
    if (read.kernels.empty()) records.swap(read.kernels);
    read.kernels.insert(read.kernels.end(), std::make_move_iterator(records.begin()),
                        std::make_move_iterator(records.end()));
  } else if (path != "-" && !irregular) {
    readBinary(path, read);
  } else {
    if (identify(Bytes(bytes.data(), bytes.size())) != Format::foreign) {
      bytes = readRest(input.get(), input.name(), std::move(bytes));
    }
    read.add(KernelTable::fromImage(bytes.data(), bytes.size(), {}, input.name()));
  }
}

/// A usage file counts only for kernels whose binary is not there too.
inline void readKernelDirectory(const std::string& path, KernelsRead& read) {
  const std::size_t first = read.kernels.size();
  read.add(KernelTable::fromFile(path));
  KernelsRead stored;
  for (const std::string& file : listDirectory(path).files) {
    if (hasSuffix(file, usageFileName)) readKernelFile(file, stored);
  }
  std::set<cli::KernelKey> inBinaries;
  for (std::size_t i = first; !stored.kernels.empty() && i < read.kernels.size(); ++i) {
    inBinaries.insert({read.kernels[i].usage.target, read.kernels[i].usage.name});
  }
  for (KernelRecord& record : stored.kernels) {
    if (inBinaries.count({record.usage.target, record.usage.name}) == 0)
      read.kernels.push_back(std::move(record));
  }
}

/// The kernels in `paths` that pass `filter`. Throws if any path cannot be read.
inline KernelsRead readKernels(const std::vector<std::string>& paths, const KernelFilter& filter) {
  KernelsRead read;
  for (const std::string& path : paths) {
    isDirectory(path) ? readKernelDirectory(path, read) : readKernelFile(path, read);
  }
  const auto unwanted = [&](const KernelRecord& kernel) {
    return !filter.matches(kernel.usage.target, kernel.usage.name);
  };
  const std::size_t count = read.kernels.size();
  read.kernels.erase(std::remove_if(read.kernels.begin(), read.kernels.end(), unwanted),
                     read.kernels.end());
  if (count == 0) read.warnings.push_back(listed(paths) + ": no kernels");
  if (count != 0 && read.kernels.empty()) {
    read.warnings.push_back(listed(paths) + ": none of " + counted(count, "kernel") + " matches " +
                            filter.text());
  }
  return read;
}

}  // namespace hipgauge::detail
