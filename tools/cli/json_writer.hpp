#pragma once

#include <charconv>
#include <cstdio>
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
  JsonWriter& key(std::string_view name);
  /// The name of the next member, which may be untrusted.
  JsonWriter& textKey(std::string_view name);

  void null();
  void value(bool flag);
  void value(double number);
  void value(std::string_view text);
  void value(const char* text) { value(std::string_view(text)); }
  void value(const Dim3& extent);

  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  void value(Integer number) {
    char digits[24];
    const char* last = std::to_chars(digits, digits + sizeof digits, number).ptr;
    literal({digits, static_cast<std::size_t>(last - digits)});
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
  void separate();
  void literal(std::string_view text);
  void flush();

  std::FILE* out_;
  std::string buffer_;
  std::string closers_;
  bool needsComma_ = false;
};

}  // namespace hipgauge::cli
