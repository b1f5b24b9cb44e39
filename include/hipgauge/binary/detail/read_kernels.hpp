#pragma once

#include <cstddef>
#include <hipgauge/binary/detail/amdgpu/code_object.hpp>
#include <hipgauge/binary/detail/containers/scan.hpp>
#include <hipgauge/binary/detail/contents.hpp>
#include <hipgauge/binary/detail/directory.hpp>
#include <hipgauge/binary/detail/mapped_file.hpp>
#include <hipgauge/binary/detail/parallel.hpp>
#include <hipgauge/binary/detail/target_id.hpp>
#include <hipgauge/binary/kernel_info.hpp>
#include <hipgauge/binary/notice.hpp>
#include <hipgauge/detail/wording.hpp>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace hipgauge::detail {

/// What was found in a part of a file, in a file, or in a directory.
struct Findings {
  std::vector<KernelInfo> kernels;
  std::vector<Notice> notices;
  std::vector<std::string> targets;  ///< Of all code, wanted or not.
  UnreadableImages unreadable;
  bool hasImages = false;

  /// Joins `pieces` in order, and empties them.
  [[nodiscard]] static Findings joined(std::vector<Findings>& pieces) {
    if (pieces.size() == 1) return std::move(pieces[0]);
    Findings all;
    std::size_t count = 0;
    for (const Findings& piece : pieces) count += piece.kernels.size();
    all.kernels.reserve(count);
    for (Findings& slot : pieces) {
      Findings piece = std::move(slot);
      for (KernelInfo& kernel : piece.kernels) all.kernels.push_back(std::move(kernel));
      for (Notice& notice : piece.notices) all.notices.push_back(std::move(notice));
      for (const std::string& target : piece.targets) remember(all.targets, target);
      all.unreadable.add(piece.unreadable);
      all.hasImages = all.hasImages || piece.hasImages;
    }
    return all;
  }
};

/// Reads the kernels of files and directories.
class KernelReader {
 public:
  /// `threads` of 0 means one for each core, up to eight.
  KernelReader(std::string_view target, unsigned threads)
      : filter_(target), threads_(threads != 0 ? threads : usableCores(8)) {}

  [[nodiscard]] Findings readPath(const std::string& path) const {
    if (isDirectory(path)) return readDirectory(path, listDirectory(path));
    return readOpenFile(path, std::make_shared<const MappedFile>(path));
  }

  /// For a caller that has looked at the file first: a pipe can be read only once.
  [[nodiscard]] Findings readOpenFile(const std::string& path,
                                      const std::shared_ptr<const MappedFile>& file) const {
    return readFile(path, file, threads_, Demand::kernels);
  }

  /// Reads the files of `listing`, which lie under `path`.
  [[nodiscard]] Findings readDirectory(const std::string& path,
                                       const DirectoryListing& listing) const {
    return explained(readFiles(path, listing), path);
  }

  [[nodiscard]] Findings readImage(const Bytes& bytes, const std::string& name) const {
    KernelSource source{name, nullptr};
    return read(bytes, source, threads_, Demand::kernels);
  }

 private:
  /// What a file must hold not to be an error. A directory is full of files that hold nothing.
  enum class Demand { nothing, gpuCode, kernels };

  [[nodiscard]] Findings readFile(const std::string& path,
                                  const std::shared_ptr<const MappedFile>& file, unsigned threads,
                                  Demand demand) const {
    // A small file's notes are copied, so that the table survives a rebuild of the file, and a
    // directory of thousands does not use up the process's mappings.
    constexpr std::size_t largeFile = 32 * limits::mebibyte;
    // What came through a pipe cannot be read again for its machine code.
    const bool isPath = file->isMapped() && path != "-";
    const bool keep = !isPath || file->bytes().size() >= largeFile;
    KernelSource source{inputName(path), keep ? file : nullptr, isPath};
    return read(file->bytes(), source, threads, demand);
  }

  [[nodiscard]] Findings read(const Bytes& bytes, KernelSource& source, unsigned threads,
                              Demand demand) const {
    Findings found = withContext([&] { return source.file; },
                                 [&] { return readParts(bytes, source, threads, demand); });
    for (const std::string& text : std::exchange(found.unreadable, {}).descriptions()) {
      found.notices.push_back({Notice::Kind::unreadableCode, source.file + ": " + text});
    }
    if (demand != Demand::kernels) return found;
    if (found.targets.empty()) {
      std::string message;
      for (const Notice& notice : found.notices) message += "; " + notice.message;
      throw Error(ErrorCode::unsupported, message.substr(2));
    }
    return explained(std::move(found), source.file);
  }

  [[nodiscard]] Findings readParts(const Bytes& bytes, KernelSource& source, unsigned threads,
                                   Demand demand) const {
    constexpr std::size_t worthThreads = std::size_t{256} * 1024;
    const std::vector<Part> parts = Scanner::scan(bytes);
    std::vector<Findings> pieces(parts.size());
    parallelFor(parts.size(), bytes.size() >= worthThreads ? threads : 1, [&](std::size_t i) {
      inMemberOf(parts[i], [&] { readPart(parts[i], source, pieces[i]); });
    });
    Findings found = Findings::joined(pieces);
    if (!found.hasImages && demand != Demand::nothing) failNoGpuCode(bytes);
    return found;
  }

  void readPart(const Part& part, KernelSource& source, Findings& found) const {
    const auto wanted = [&](std::string_view label) {
      found.hasImages = true;
      if (filter_.accepts(label)) return true;
      remember(found.targets, targetOfLabel(label));
      return false;
    };
    forEachImage(part, wanted, [&](const Part& image) {
      if (image.format() != Format::codeObject) return found.unreadable.add(image, part);
      const CodeObjectReader reader(image, part);
      remember(found.targets, reader.target());
      if (filter_.accepts(reader.target())) reader.readKernels(source, found.kernels);
    });
  }

  [[nodiscard]] Findings readFiles(const std::string& path, const DirectoryListing& listing) const {
    const std::vector<std::string>& files = listing.files;
    const unsigned threadsEach = files.size() < threads_ ? threads_ : 1;
    std::vector<Findings> pieces(files.size());
    parallelFor(files.size(), threads_ / threadsEach, [&](std::size_t i) {
      const bool claimsCode = hasSuffix(files[i], ".hsaco") || hasSuffix(files[i], ".co") ||
                              hasSuffix(files[i], ".hipfb");
      try {
        pieces[i] = readFile(files[i], std::make_shared<const MappedFile>(files[i]), threadsEach,
                             claimsCode ? Demand::gpuCode : Demand::nothing);
      } catch (const Error& error) {
        pieces[i].notices.push_back({Notice::Kind::badFile, error.what()});
      }
    });

    std::vector<std::string> skipped;
    for (std::size_t i = 0; i < files.size(); ++i) {
      if (!pieces[i].hasImages && pieces[i].notices.empty()) skipped.push_back(files[i]);
    }
    Findings found = Findings::joined(pieces);
    for (const std::string& error : listing.errors) {
      found.notices.push_back({Notice::Kind::badFile, error});
    }
    if (!skipped.empty()) found.notices.push_back(skippedNotice(path, std::move(skipped)));
    return found;
  }

  [[nodiscard]] static Notice skippedNotice(const std::string& directory,
                                            std::vector<std::string> files) {
    constexpr std::size_t named = 3;
    const std::size_t count = files.size();
    if (count > named) {
      files.resize(named);
      files.push_back(grouped(count - named) + " more");
    }
    return {Notice::Kind::skippedFiles, directory + ": skipped " + counted(count, "file") +
                                            " with no GPU code: " + listed(files)};
  }

  /// Adds the reason for an empty result.
  [[nodiscard]] Findings explained(Findings found, const std::string& name) const {
    if (!found.kernels.empty()) return found;
    std::string message = name + ": no kernels";
    if (!filter_.text().empty()) message += " for " + filter_.text();
    if (!found.targets.empty()) message += " in its code for " + listed(found.targets);
    found.notices.push_back({Notice::Kind::noKernels, message});
    return found;
  }

  TargetFilter filter_;
  unsigned threads_;
};

}  // namespace hipgauge::detail
