#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hipgauge::cli {

/// One source file of a sweep.
struct Instance {
  std::string subdirectory;  ///< Relative to the sweep's folder; `.` for that folder itself.
  std::string fileName;

  [[nodiscard]] std::string relativePath() const {
    return subdirectory == "." ? fileName : subdirectory + "/" + fileName;
  }
};

/// Part `index` of `count`, counted from 1.
struct Shard {
  std::size_t index = 1;
  std::size_t count = 1;
};

Shard parseShard(std::string_view text);

struct InstanceFilter {
  std::string direction;                ///< A first-level folder.
  std::string subdirectory;             ///< A folder, or a run of folders, at any depth.
  std::optional<std::size_t> instance;  ///< Files named `*_N.cpp`.
  std::optional<std::size_t> maxFiles;  ///< Per subdirectory.
  Shard shard;
};

/// The instances to compile. Only a shard can be empty: filters that leave nothing are an error.
std::vector<Instance> selectInstances(const std::string& root, const InstanceFilter& filter);

}  // namespace hipgauge::cli
