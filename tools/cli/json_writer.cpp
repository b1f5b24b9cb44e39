#include "json_writer.hpp"

#include <fmt/core.h>

#include <hipgauge/detail/printable.hpp>

namespace hipgauge::cli {
namespace {

constexpr int schemaVersion = 1;
constexpr std::size_t flushSize = std::size_t{1} << 16U;

bool isPlain(char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; }

void appendEscaped(std::string& out, std::string_view text) {
  while (!text.empty()) {
    std::size_t plain = 0;
    while (plain < text.size() && isPlain(text[plain])) ++plain;
    out.append(text.data(), plain);
    text.remove_prefix(plain);
    if (text.empty()) break;

    const detail::Utf8Character c = detail::firstCharacter(text);
    if (c.length == 0) {
      out += "\\ufffd";
    } else if (detail::isControl(c.value)) {
      out += fmt::format("\\u{:04x}", static_cast<unsigned>(c.value));
    } else {
      out.append(c.length == 1 ? "\\" : "").append(text.data(), c.length);
    }
    text.remove_prefix(c.length == 0 ? 1 : c.length);
  }
}

}  // namespace

void JsonWriter::beginDocument(std::string_view list) {
  beginObject();
  member("schemaVersion", schemaVersion);
  key(list).beginArray();
}

void JsonWriter::endDocument() {
  while (!closers_.empty()) end();
  buffer_ += '\n';
  flush();
}

void JsonWriter::beginObject() {
  // Each entry of a top-level list gets a line, for grep and diff.
  const bool entry = closers_ == "}]";
  if (entry && needsComma_) buffer_ += ',';
  if (entry) needsComma_ = false;
  literal(entry ? "\n{" : "{");
  closers_ += '}';
  needsComma_ = false;
}

void JsonWriter::beginArray() {
  literal("[");
  closers_ += ']';
  needsComma_ = false;
}

void JsonWriter::end() {
  buffer_ += closers_.back();
  closers_.pop_back();
  needsComma_ = true;
  if (buffer_.size() >= flushSize) flush();
}

JsonWriter& JsonWriter::key(std::string_view name) {
  separate();
  buffer_.append(1, '"').append(name).append("\": ");
  needsComma_ = false;
  return *this;
}

JsonWriter& JsonWriter::textKey(std::string_view name) {
  value(name);
  buffer_ += ": ";
  needsComma_ = false;
  return *this;
}

void JsonWriter::null() { literal("null"); }

void JsonWriter::value(bool flag) { literal(flag ? "true" : "false"); }

void JsonWriter::value(double number) { literal(fmt::format("{}", number)); }

void JsonWriter::value(std::string_view text) {
  literal("\"");
  appendEscaped(buffer_, text);
  buffer_ += '"';
}

void JsonWriter::value(const Dim3& extent) {
  beginArray();
  value(extent.x);
  value(extent.y);
  value(extent.z);
  end();
}

void JsonWriter::separate() {
  if (needsComma_) buffer_ += ", ";
  needsComma_ = true;
}

void JsonWriter::literal(std::string_view text) {
  separate();
  buffer_ += text;
}

void JsonWriter::flush() {
  // A failed write stays in the stream's error flag, which is checked once, at the end.
  static_cast<void>(std::fwrite(buffer_.data(), 1, buffer_.size(), out_));
  buffer_.clear();
}

}  // namespace hipgauge::cli
