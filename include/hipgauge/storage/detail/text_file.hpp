#pragma once

#include <array>
#include <cerrno>
#include <cstdio>
#include <hipgauge/error.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace hipgauge::detail {

inline constexpr std::size_t textChunk = 1U << 16U;
inline constexpr std::size_t largestText = 1U << 30U;

struct CloseStream {
  void operator()(std::FILE* stream) const noexcept { static_cast<void>(std::fclose(stream)); }
};
using OwnedStream = std::unique_ptr<std::FILE, CloseStream>;

/// The error for a failed file operation, such as "a.json: cannot read: Is a directory".
inline Error fileError(const std::string& path, const char* action, int errorNumber) {
  return {ErrorCode::io,
          path + ": cannot " + action + ": " + std::generic_category().message(errorNumber)};
}

inline void appendUtf8(std::string& text, char32_t code) {
  constexpr std::array<char32_t, 4> leadBits{0x00, 0xC0, 0xE0, 0xF0};
  unsigned trailing = 0;
  for (const char32_t first : {U'\x80', U'\x800', U'\x10000'}) {
    trailing += code >= first ? 1U : 0U;
  }
  text += static_cast<char>(leadBits.at(trailing) | (code >> (6 * trailing)));
  while (trailing-- > 0) {
    text += static_cast<char>(0x80U | ((code >> (6 * trailing)) & 0x3FU));
  }
}

inline std::string utf16ToUtf8(std::string_view bytes, bool bigEndian) {
  const auto unitAt = [&](std::size_t at) -> char32_t {
    if (at + 1 >= bytes.size()) {
      return 0;
    }
    const char32_t first = static_cast<unsigned char>(bytes[at]);
    const char32_t second = static_cast<unsigned char>(bytes[at + 1]);
    return bigEndian ? (first << 8U) | second : (second << 8U) | first;
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unitAt(at);
    if ((code & 0xFC00U) == 0xD800U && (unitAt(at + 2) & 0xFC00U) == 0xDC00U) {
      at += 2;
      code = 0x10000U + ((code & 0x3FFU) << 10U) + (unitAt(at) & 0x3FFU);
    } else if ((code & 0xF800U) == 0xD800U) {
      code = 0xFFFD;  // half a surrogate pair
    }
    appendUtf8(text, code);
  }
  return text;
}

/// Turns a text file's bytes into UTF-8 with no byte order mark. Windows tools save UTF-16.
inline std::string decodeText(std::string bytes) {
  const std::string_view view = bytes;
  if (view.substr(0, 3) == "\xEF\xBB\xBF") {
    return bytes.substr(3);
  }
  if (view.substr(0, 2) == "\xFF\xFE" || view.substr(0, 2) == "\xFE\xFF") {
    return utf16ToUtf8(view.substr(2), view[0] == '\xFE');
  }
  // With no mark, two leading ASCII characters give UTF-16 away.
  if (view.size() >= 4 && (view[0] == 0) != (view[1] == 0) && (view[0] == 0) == (view[2] == 0) &&
      (view[1] == 0) == (view[3] == 0)) {
    return utf16ToUtf8(view, view[0] == 0);
  }
  return bytes;
}

/// Appends the stream's next bytes, and says whether more may follow. `name` is for errors.
inline bool readChunk(std::FILE* stream, const std::string& name, std::string& bytes) {
  const std::size_t size = bytes.size();
  if (size >= largestText)
    throw Error(ErrorCode::limitExceeded, name + ": is over the limit of 1 GiB");
  bytes.resize(size + textChunk);
  bytes.resize(size + std::fread(&bytes[size], 1, textChunk, stream));
  if (std::ferror(stream) != 0) throw fileError(name, "read", errno);
  return bytes.size() == size + textChunk;
}

/// `bytes`, followed by the rest of the stream.
inline std::string readRest(std::FILE* stream, const std::string& name, std::string bytes = {}) {
  while (readChunk(stream, name, bytes)) {
  }
  return bytes;
}

/// A file that is open for reading, or for `-` the standard input.
class InputStream {
 public:
  explicit InputStream(const std::string& path)
      : name_(path == "-" ? "<stdin>" : path),
        owned_(path == "-" ? nullptr : std::fopen(path.c_str(), "rb")) {
    if (!owned_ && path != "-") throw fileError(path, "open", errno);
  }

  [[nodiscard]] std::FILE* get() const noexcept { return owned_ ? owned_.get() : stdin; }
  [[nodiscard]] const std::string& name() const noexcept { return name_; }

 private:
  std::string name_;
  OwnedStream owned_;
};

/// Reads a text file as UTF-8, or gives `std::nullopt` if there is no such file.
inline std::optional<std::string> readTextFileIfPresent(const std::string& path) {
  const OwnedStream stream(std::fopen(path.c_str(), "rb"));
  if (stream) {
    return decodeText(readRest(stream.get(), path));
  }
  if (errno == ENOENT) {
    return std::nullopt;
  }
  throw fileError(path, "open", errno);
}

/// Reads a text file as UTF-8.
inline std::string readTextFile(const std::string& path) {
  std::optional<std::string> text = readTextFileIfPresent(path);
  if (!text) {
    throw fileError(path, "open", ENOENT);
  }
  return std::move(*text);
}

}  // namespace hipgauge::detail
