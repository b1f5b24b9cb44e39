#include "sweep/sweep_selection.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <hipgauge/error.hpp>
#include <hipgauge/remarks/detail/log_line.hpp>
#include <system_error>

#include "process/compiler_command.hpp"

namespace hipgauge::cli {
namespace {

using detail::hasPrefix;
using detail::hasSuffix;
using detail::isDecimalDigit;
using detail::mentions;

/// Orders text as people do: `tile_2` before `tile_10`.
bool naturalLess(std::string_view a, std::string_view b) {
  const auto takeNumber = [](std::string_view& text) {
    std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    return std::make_pair(digits.size(), digits);
  };
  std::string_view left = a;
  std::string_view right = b;
  while (!left.empty() && !right.empty()) {
    if (isDecimalDigit(left[0]) && isDecimalDigit(right[0])) {
      const auto leftNumber = takeNumber(left);
      const auto rightNumber = takeNumber(right);
      if (leftNumber != rightNumber) {
        return leftNumber < rightNumber;
      }
    } else if (left[0] != right[0]) {
      return left < right;
    } else {
      left.remove_prefix(1);
      right.remove_prefix(1);
    }
  }
  return left.empty() && right.empty() ? a < b : left.empty();
}

/// Every source file below `root` but for hidden ones, in natural order.
std::vector<Instance> listInstances(const std::filesystem::path& root) {
  namespace fs = std::filesystem;
  std::vector<Instance> instances;
  std::error_code failure;
  fs::path visiting = root;
  for (fs::recursive_directory_iterator entry(root, fs::directory_options::follow_directory_symlink,
                                              failure);
       !failure && entry != fs::recursive_directory_iterator(); entry.increment(failure)) {
    visiting = entry->path();
    const std::string name = visiting.filename().string();
    std::error_code ignored;
    if (name[0] == '.') {
      entry.disable_recursion_pending();
    } else if (entry->is_directory(ignored)) {
      // A link back up the tree would list its files again and again.
      for (fs::path above = visiting; entry->is_symlink(ignored) && above.has_relative_path();) {
        above = above.parent_path();
        if (fs::equivalent(visiting, above.empty() ? "." : above, ignored)) {
          entry.disable_recursion_pending();
        }
      }
    } else if (isSourceFile(name)) {
      const fs::path folder = visiting.lexically_relative(root).parent_path();
      instances.push_back({folder.empty() ? "." : folder.generic_string(), name});
    }
  }
  if (failure) {
    throw Error(ErrorCode::io, visiting.string() + ": cannot list: " + failure.message());
  }
  std::sort(instances.begin(), instances.end(), [](const Instance& a, const Instance& b) {
    return a.subdirectory == b.subdirectory ? naturalLess(a.fileName, b.fileName)
                                            : naturalLess(a.subdirectory, b.subdirectory);
  });
  return instances;
}

bool passes(const Instance& instance, const InstanceFilter& filter) {
  const auto enclosed = [](std::string folder) {
    folder.erase(folder.find_last_not_of('/') + 1);
    return "/" + folder + "/";
  };
  const std::string folders = enclosed(instance.subdirectory);
  const std::string stem = instance.fileName.substr(0, instance.fileName.rfind('.'));
  const std::size_t digits = stem.find_last_not_of("0123456789") + 1;
  std::size_t number = 0;
  const bool numbered =
      digits != 0 && stem[digits - 1] == '_' &&
      std::from_chars(stem.data() + digits, stem.data() + stem.size(), number).ec == std::errc{};
  return (filter.direction.empty() || hasPrefix(folders, enclosed(filter.direction))) &&
         (filter.subdirectory.empty() || mentions(folders, enclosed(filter.subdirectory))) &&
         (!filter.instance || (numbered && number == *filter.instance));
}

Error noInstanceError(const std::string& root, const std::vector<Instance>& all) {
  if (all.empty()) {
    return {ErrorCode::invalidArgument, root + ": has no .cpp, .hip, .cu, .cc or .cxx file"};
  }
  constexpr std::size_t longest = 400;
  std::string folders = all[0].subdirectory;
  for (std::size_t i = 1; i < all.size() && !hasSuffix(folders, "..."); ++i) {
    if (all[i].subdirectory != all[i - 1].subdirectory) {
      folders += ", " + (folders.size() > longest ? "..." : all[i].subdirectory);
    }
  }
  return {ErrorCode::invalidArgument, root + ": none of its " + std::to_string(all.size()) +
                                          " source files passes the filters; they are in " +
                                          folders};
}

}  // namespace

Shard parseShard(std::string_view text) {
  const auto number = [](std::string_view digits) {
    std::size_t value = 0;
    const char* end = digits.data() + digits.size();
    return std::from_chars(digits.data(), end, value).ptr == end ? value : 0;
  };
  const std::size_t slash = text.find('/');
  const Shard shard{number(text.substr(0, slash)), number(text.substr(slash + 1))};
  if (slash == std::string_view::npos || shard.index == 0 || shard.index > shard.count) {
    throw Error(ErrorCode::invalidArgument,
                "the shard '" + std::string(text) + "' is not I/N with I from 1 to N, such as 1/4");
  }
  return shard;
}

std::vector<Instance> selectInstances(const std::string& root, const InstanceFilter& filter) {
  const std::vector<Instance> all = listInstances(root);
  std::vector<Instance> selected;
  std::size_t passed = 0;
  std::size_t inFolder = 0;
  std::string_view folder;
  for (const Instance& instance : all) {
    if (instance.subdirectory != folder) {
      folder = instance.subdirectory;
      inFolder = 0;
    }
    // Dealt out in turn, since neighbours take about as long to compile.
    if (passes(instance, filter) && ++inFolder <= filter.maxFiles.value_or(all.size()) &&
        passed++ % filter.shard.count == filter.shard.index - 1) {
      selected.push_back(instance);
    }
  }
  if (passed == 0) {
    throw noInstanceError(root, all);
  }
  return selected;
}

}  // namespace hipgauge::cli
