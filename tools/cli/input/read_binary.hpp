#pragma once

#include <hipgauge/binary/detail/containers/scan.hpp>
#include <hipgauge/binary/detail/mapped_file.hpp>
#include <hipgauge/binary/kernel_table.hpp>
#include <hipgauge/storage/detail/kernel_record.hpp>
#include <string>
#include <utility>
#include <vector>

namespace hipgauge::detail {

/// Kernels, and what could not be read beside them.
struct KernelsRead {
  std::vector<KernelRecord> kernels;
  std::vector<std::string> warnings;

  /// Throws if a file under a directory was corrupt: a gate must not pass on what it has not seen.
  void add(const KernelTable& table) {
    for (const Notice& notice : table.notices()) {
      if (notice.kind == Notice::Kind::badFile) throw Error(ErrorCode::badFormat, notice.message);
      if (notice.kind == Notice::Kind::unreadableCode) warnings.push_back(notice.message);
    }
    kernels.reserve(kernels.size() + (kernels.empty() ? table.size() : 0));
    for (const KernelInfo& kernel : table) kernels.push_back({usageOf(kernel)});
  }
};

/// Whether `path` is a sound object, program or archive that simply has no GPU code.
inline bool isHostOnly(const std::string& path) {
  const MappedFile file(path);
  const Format format = identify(file.bytes());
  return (format == Format::hostElf || format == Format::archive) &&
         Scanner::scan(file.bytes()).empty();
}

/// Adds the kernels of a regular file. One with no GPU code, as most of a build's are, has none.
inline void readBinary(const std::string& path, KernelsRead& read) {
  try {
    read.add(KernelTable::fromFile(path));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::badFormat ||
        !withContext([&] { return path; }, [&] { return isHostOnly(path); })) {
      throw;
    }
  }
}

}  // namespace hipgauge::detail
