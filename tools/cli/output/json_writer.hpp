#pragma once

#include <charconv>
#include <cstdio>
#include <cstring>
#include <hipgauge/model/dim3.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace hipgauge::cli {

/// Streams JSON without building a document, so that a table of any size takes no memory. The
/// output is valid whatever bytes a string holds.
class JsonWriter {
 public:
  explicit JsonWriter(std::FILE* out = stdout) : out_(out) {}

  /// `{"schemaVersion": 1, "<list>": [`: how every subcommand's output starts.
  void beginDocument(std::string_view list = "kernels");
  /// Closes what is still open and writes everything out.
  void endDocument();

  void beginObject();
  void beginArray();
  /// Closes the innermost object or array.
  void end();

  /// The name of the next member: one of ours, so it needs no escaping.
  JsonWriter& key(std::string_view name) {
    literal("\"");
    put(name);
    put("\": ");
    needsComma_ = false;
    return *this;
  }
  /// The name of the next member, which may be untrusted.
  JsonWriter& textKey(std::string_view name);

  void null() { literal("null"); }
  void value(bool flag) { flag ? literal("true") : literal("false"); }
  void value(double number);
  void value(std::string_view text);
  void value(const char* text) { value(std::string_view(text)); }
  void value(const Dim3& extent);

  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  void value(Integer number) {
    constexpr std::size_t longest = 24;
    literal("");
    if (capacity - used_ < longest) flush();
    char* const start = buffer_.data() + used_;
    used_ += static_cast<std::size_t>(std::to_chars(start, start + longest, number).ptr - start);
  }

  template <class T>
  void value(const std::optional<T>& figure) {
    figure ? value(*figure) : null();
  }

  template <class T>
  void member(std::string_view name, const T& content) {
    key(name).value(content);
  }

 private:
  static constexpr std::size_t capacity = std::size_t{1} << 16U;

  // Inline, since a table of 100,000 kernels makes millions of these calls with constant text.
  void put(std::string_view text) {
    if (text.size() > capacity - used_) return putPastBuffer(text);
    std::memcpy(buffer_.data() + used_, text.data(), text.size());
    used_ += text.size();
  }
  void literal(std::string_view text) {
    if (needsComma_) put(", ");
    needsComma_ = true;
    put(text);
  }
  void putEscaped(std::string_view text);
  void putPastBuffer(std::string_view text);
  void flush();

  std::FILE* out_;
  std::string buffer_ = std::string(capacity, '\0');
  std::size_t used_ = 0;
  std::string closers_;
  bool needsComma_ = false;
};

}  // namespace hipgauge::cli
