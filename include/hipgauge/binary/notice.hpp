#pragma once

#include <string>

namespace hipgauge {

/// Something that a `KernelTable` could not include. An empty table always has one.
struct Notice {
  /// Later releases may add kinds.
  enum class Kind {
    unreadableCode,  ///< Bitcode, SPIR-V, a cubin or the like, which has no figures to read.
    badFile,         ///< A file in a directory is truncated, corrupt or cannot be opened.
    skippedFiles,    ///< Files in a directory hold no GPU code.
    noKernels,       ///< Nothing was found, or nothing for the wanted target.
  };

  Kind kind = Kind::unreadableCode;
  std::string message;  ///< Names the file and the cause. It may quote untrusted bytes.
};

}  // namespace hipgauge
