#include "input/read_input.hpp"

#include <algorithm>
#include <hipgauge/binary/detail/directory.hpp>
#include <hipgauge/binary/detail/mapped_file.hpp>
#include <hipgauge/binary/detail/read_kernels.hpp>
#include <hipgauge/storage/detail/text_file.hpp>
#include <hipgauge/storage/detail/usage_json.hpp>
#include <hipgauge/storage/usage_file.hpp>
#include <iterator>
#include <memory>
#include <set>
#include <string_view>
#include <utility>

#include "gate/baseline_layout.hpp"

namespace hipgauge::cli {
namespace {

using detail::Bytes;
using detail::Format;
using detail::KernelReader;
using detail::KernelRecord;
using detail::MappedFile;

/// An object, or a comment before one of ours, in any encoding.
bool looksLikeJson(const Bytes& bytes) {
  std::string head(bytes.text().substr(0, detail::textChunk));
  head.erase(std::remove(head.begin(), head.end(), '\0'), head.end());
  head.erase(0, head.find_first_not_of(" \t\r\n\xEF\xBB\xBF\xFE\xFF"));  // And byte order marks.
  return detail::hasPrefix(head, "{") ||
         (detail::hasPrefix(head, "/") && head.find("\"schemaVersion\"") != std::string::npos);
}

std::vector<KernelRecord> parseStored(const Bytes& bytes, const std::string& name) {
  if (bytes.size() > detail::largestText) {
    throw Error(ErrorCode::limitExceeded, name + ": is over the limit of 1 GiB");
  }
  std::string text = detail::decodeText(std::string(bytes.text()), name);
  try {
    return detail::parseKernelRecords(text, name);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::badFormat) throw;
  }
  // Only a file that was edited by hand has trailing commas, and pays for a second pass.
  scanBaseline(text);
  return detail::parseKernelRecords(text, name);
}

void take(detail::Findings found, Input& input) {
  input.inBinaries = std::move(found.kernels);
  input.targets = std::move(found.targets);
  // Whether the input is empty is known only after the filter.
  for (Notice& notice : found.notices) {
    if (notice.kind != Notice::Kind::noKernels) input.notices.push_back(std::move(notice));
  }
}

void readFile(const std::string& path, const KernelReader& reader, Input& input) {
  const auto file = std::make_shared<const MappedFile>(path);
  const Bytes bytes = file->bytes();
  if (detail::identify(bytes) == Format::foreign &&
      (detail::hasSuffix(path, ".json") || looksLikeJson(bytes))) {
    input.stored = parseStored(bytes, input.name);
    return;
  }
  detail::Findings found = reader.readOpenFile(path, file);
  if (found.hasImages) return take(std::move(found), input);
  // Most of a build's files have no GPU code, and that is no fault.
  input.notices = std::move(found.notices);
}

/// A usage file counts only for kernels whose binary is not there too.
void readDirectory(const std::string& path, const KernelReader& reader, Input& input) {
  detail::DirectoryListing listing = detail::listDirectory(path);
  std::vector<std::string>& files = listing.files;
  const auto isUsageFile = [](const std::string& file) {
    return detail::hasSuffix(file, usageFileName);
  };
  std::vector<std::string> usageFiles;
  std::copy_if(files.begin(), files.end(), std::back_inserter(usageFiles), isUsageFile);
  files.erase(std::remove_if(files.begin(), files.end(), isUsageFile), files.end());
  take(reader.readDirectory(path, listing), input);
  if (usageFiles.empty()) return;

  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const KernelInfo& kernel : input.inBinaries) seen.emplace(kernel.target, kernel.name);
  for (const std::string& file : usageFiles) {
    try {
      for (KernelRecord& record : parseStored(MappedFile(file).bytes(), file)) {
        if (seen.count({record.usage.target, record.usage.name}) != 0) continue;
        input.stored.push_back(std::move(record));
      }
    } catch (const Error& error) {
      input.notices.push_back({Notice::Kind::badFile, error.what()});
    }
  }
}

}  // namespace

Input readInput(const std::string& path, const std::string& amdTarget) {
  Input input{detail::inputName(path)};
  // KernelTable's own reader, whose kernels can be moved instead of copied.
  const KernelReader reader(amdTarget, 0);
  try {
    detail::isDirectory(path) ? readDirectory(path, reader, input) : readFile(path, reader, input);
  } catch (const Error& error) {
    input.notices.push_back({Notice::Kind::badFile, error.what()});
  }
  for (const KernelRecord& record : input.stored) {
    if (!record.usage.target.empty()) detail::remember(input.targets, record.usage.target);
  }
  return input;
}

}  // namespace hipgauge::cli
