#include "input/read_log.hpp"

#include <hipgauge/binary/detail/bytes.hpp>
#include <hipgauge/error.hpp>
#include <hipgauge/storage/detail/text_file.hpp>
#include <utility>

namespace hipgauge::cli {

ParsedRemarks readRemarkLog(const std::string& path) {
  const detail::InputStream input(path);
  std::string chunk;
  bool more = detail::readChunk(input.get(), input.name(), chunk);
  // UTF-16 is decoded as a whole. Anything else streams, however long the log.
  if (detail::hasPrefix(chunk, "\xFF\xFE") || detail::hasPrefix(chunk, "\xFE\xFF")) {
    chunk = detail::readRest(input.get(), input.name(), std::move(chunk));
    more = false;
  }
  chunk = detail::decodeText(std::move(chunk), input.name());
  if (chunk.find('\0') < 256) {
    throw Error(ErrorCode::badFormat,
                input.name() + ": is not a text log; 'hipgauge inspect' reads binaries");
  }
  RemarkParser parser;
  static_cast<void>(parser.feed(chunk));
  while (more) {
    chunk.clear();
    more = detail::readChunk(input.get(), input.name(), chunk);
    static_cast<void>(parser.feed(chunk));
  }
  return parser.finish();
}

}  // namespace hipgauge::cli
