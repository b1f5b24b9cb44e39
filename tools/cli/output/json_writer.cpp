#include "output/json_writer.hpp"

#include <fmt/core.h>

#include <hipgauge/detail/printable.hpp>

namespace hipgauge::cli {
namespace {

constexpr int schemaVersion = 1;

bool needsEscaping(std::string_view text) {
  return !detail::isPrintableAscii(text) || text.find('"') != std::string_view::npos ||
         text.find('\\') != std::string_view::npos;
}

}  // namespace

void JsonWriter::beginDocument(std::string_view list) {
  beginObject();
  member("schemaVersion", schemaVersion);
  key(list).beginArray();
}

void JsonWriter::endDocument() {
  while (!closers_.empty()) end();
  put("\n");
  flush();
}

void JsonWriter::beginObject() {
  // Each entry of a top-level list gets a line, for grep and diff.
  if (std::string_view(closers_) == "}]") {
    put(needsComma_ ? ",\n{" : "\n{");
  } else {
    literal("{");
  }
  closers_ += '}';
  needsComma_ = false;
}

void JsonWriter::beginArray() {
  literal("[");
  closers_ += ']';
  needsComma_ = false;
}

void JsonWriter::end() {
  put({&closers_.back(), 1});
  closers_.pop_back();
  needsComma_ = true;
}

JsonWriter& JsonWriter::textKey(std::string_view name) {
  value(name);
  put(": ");
  needsComma_ = false;
  return *this;
}

void JsonWriter::value(double number) { literal(fmt::format("{}", number)); }

void JsonWriter::value(std::string_view text) {
  literal("\"");
  text.empty() || needsEscaping(text) ? putEscaped(text) : put(text);
  put("\"");
}

void JsonWriter::value(const Dim3& extent) {
  beginArray();
  value(extent.x);
  value(extent.y);
  value(extent.z);
  end();
}

void JsonWriter::putEscaped(std::string_view text) {
  while (!text.empty()) {
    const detail::Utf8Character c = detail::firstCharacter(text);
    if (c.length == 0) {
      put("\\ufffd");
    } else if (detail::isControl(c.value)) {
      put(fmt::format("\\u{:04x}", static_cast<unsigned>(c.value)));
    } else {
      if (c.value == '"' || c.value == '\\') put("\\");
      put(text.substr(0, c.length));
    }
    text.remove_prefix(c.length == 0 ? 1 : c.length);
  }
}

// A failed write stays in the stream's error flag, which is checked once, at the end.
void JsonWriter::putPastBuffer(std::string_view text) {
  flush();
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), out_));
}

void JsonWriter::flush() {
  static_cast<void>(std::fwrite(buffer_.data(), 1, used_, out_));
  used_ = 0;
}

}  // namespace hipgauge::cli
