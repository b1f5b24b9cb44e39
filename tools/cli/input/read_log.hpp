#pragma once

#include <hipgauge/remarks/parser.hpp>
#include <hipgauge/storage/detail/text_file.hpp>
#include <string>
#include <utility>

namespace hipgauge::detail {

/// The remarks in a build log, or for `-` in the standard input. The other output is not kept.
inline ParsedRemarks readRemarkLog(const std::string& path) {
  const InputStream input(path);
  std::string chunk;
  bool more = readChunk(input.get(), input.name(), chunk);
  const std::string head = decodeText(chunk);
  if (head.find('\0') < 256) {
    throw Error(ErrorCode::badFormat,
                input.name() + ": is not a text log; 'hipgauge inspect' reads binaries");
  }
  // UTF-16 is decoded as a whole. Anything else streams, however long the log.
  if (!hasSuffix(chunk, head)) {
    chunk = decodeText(readRest(input.get(), input.name(), std::move(chunk)));
    more = false;
  }
  RemarkParser parser;
  static_cast<void>(parser.feed(chunk));
  while (more) {
    chunk.clear();
    more = readChunk(input.get(), input.name(), chunk);
    static_cast<void>(parser.feed(chunk));
  }
  return parser.finish();
}

}  // namespace hipgauge::detail
