#pragma once

#include <cstddef>
#include <hipgauge/remarks/detail/log_line.hpp>
#include <hipgauge/remarks/detail/output_filter.hpp>
#include <hipgauge/remarks/detail/remark_collector.hpp>
#include <hipgauge/remarks/detail/remark_line.hpp>
#include <hipgauge/remarks/resource_remark.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace hipgauge {

/// Separates the remarks of `-Rpass-analysis=kernel-resource-usage` from the rest of a compiler's
/// output, as it arrives. The rest keeps every byte. Colour codes, CRLF, a UTF-8 byte order mark
/// and CI timestamps do not disturb it.
///
///     hipgauge::RemarkParser parser;
///     while (auto chunk = readFromCompiler()) print(parser.feed(*chunk));
///     hipgauge::ParsedRemarks parsed = parser.finish();
///     print(parsed.output);
class RemarkParser {
 public:
  /// Takes the next piece, cut anywhere, and returns the output that is known not to be a remark.
  [[nodiscard]] std::string feed(std::string_view chunk) {
    for (std::size_t end = chunk.find('\n'); end != std::string_view::npos;
         end = chunk.find('\n')) {
      partialLine_ += chunk.substr(0, end + 1);
      chunk.remove_prefix(end + 1);
      addLine(partialLine_);
      partialLine_.clear();
    }
    partialLine_ += chunk;
    return filter_.take();
  }

  /// Ends the input. Returns the remarks, with the output that `feed` has not returned yet, and
  /// leaves the parser as new.
  [[nodiscard]] ParsedRemarks finish() {
    if (!partialLine_.empty()) {
      addLine(partialLine_);
    }
    filter_.flush();
    ParsedRemarks result{{}, filter_.take()};
    collector_.finish(result);
    *this = RemarkParser();
    return result;
  }

 private:
  void addLine(std::string_view raw) {
    const std::string plain = detail::plainLogLine(raw);
    std::optional<detail::RemarkLine> remark = detail::parseRemarkLine(plain);
    // A log that stops in mid-line may have stopped in mid-number.
    const bool cutShort =
        raw.back() != '\n' && !detail::hasSuffix(plain, detail::remarkTag) && lastWasTagged_;
    if (remark && !cutShort) {
      lastWasTagged_ = detail::hasSuffix(plain, detail::remarkTag);
      collector_.add(*remark);
      const std::string_view place = detail::RemarkCollector::placeOf(remark->location);
      if (remark->key == detail::remark_key::name) {
        filter_.addName(raw, place);
      } else {
        filter_.addFigure(raw, place);
      }
    } else if (detail::withoutBlanks(plain) == detail::remarkTag) {
      filter_.addFigure(raw, "");  // wrapped by -fmessage-length
    } else {
      const bool lostItsTag = lastWasTagged_ && detail::mentions(plain, ": remark: ") &&
                              !detail::mentions(plain, "[-R");
      if (remark || lostItsTag || detail::mentions(plain, detail::remarkTag)) {
        collector_.addGarbledLine();
      }
      filter_.addOther(raw, plain);
    }
  }

  detail::RemarkCollector collector_;
  detail::OutputFilter filter_;
  std::string partialLine_;
  bool lastWasTagged_ = false;
};

/// Parses a whole log at once, such as the one that `hiprtcGetProgramLog` gives.
[[nodiscard]] inline ParsedRemarks parseRemarks(std::string_view log) {
  RemarkParser parser;
  const std::string early = parser.feed(log);
  ParsedRemarks result = parser.finish();
  result.output.insert(0, early);
  return result;
}

}  // namespace hipgauge
