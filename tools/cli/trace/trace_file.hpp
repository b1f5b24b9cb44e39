#pragma once

#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <memory>
#include <streambuf>
#include <string>
#include <string_view>
#include <vector>

#include "trace/recording.hpp"

namespace hipgauge::cli {

/// A file or `-`, read a piece at a time so that its size does not matter. It may be gzipped.
class TraceFile : public std::streambuf {
 public:
  explicit TraceFile(const std::string& path)
      : name_(path == "-" ? "<stdin>" : path),
        piece_(std::size_t{1} << 20U),
        file_(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"),
              gzclose) {
    if (!file_) throw Error(ErrorCode::io, name_ + ": cannot open it: " + std::strerror(errno));
    if (peek().substr(0, 3) == "\xEF\xBB\xBF") gbump(3);
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool isGzipped() const { return gzdirect(file_.get()) == 0; }

  /// The next piece, which is empty at the end of the file.
  std::string_view peek() {
    if (gptr() == egptr()) readPiece();
    return {gptr(), static_cast<std::size_t>(egptr() - gptr())};
  }

  /// As `peek()`, and moves on.
  std::string_view take() {
    const std::string_view piece = peek();
    setg(eback(), egptr(), egptr());
    return piece;
  }

 protected:
  int_type underflow() override {
    return peek().empty() ? traits_type::eof() : traits_type::to_int_type(*gptr());
  }

 private:
  void readPiece() {
    const int size = gzread(file_.get(), piece_.data(), static_cast<unsigned>(piece_.size()));
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) failTrace(name_, std::string("cannot read it: ") + std::strerror(errno));
    if (status != Z_OK) failTrace(name_, "its gzip data is damaged or cut short");
    setg(piece_.data(), piece_.data(), piece_.data() + size);
  }

  std::string name_;
  std::vector<char> piece_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

}  // namespace hipgauge::cli
