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

namespace hipgauge::detail {

/// One log's way through a `RemarkParser`: cuts it into lines, and hands each to its taker.
class RemarkReader {
 public:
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

  [[nodiscard]] ParsedRemarks finish() {
    if (!partialLine_.empty()) {
      addLine(partialLine_);
    }
    filter_.flush();
    ParsedRemarks result{{}, filter_.take()};
    collector_.finish(result);
    return result;
  }

 private:
  void addLine(std::string_view raw) {
    const std::string plain = plainLogLine(raw);
    std::optional<RemarkLine> remark = parseRemarkLine(plain);
    // A log that stops in mid-line may have stopped in mid-number.
    const bool cutShort = raw.back() != '\n' && !hasSuffix(plain, remarkTag) && lastWasTagged_;
    if (remark && !cutShort) {
      lastWasTagged_ = hasSuffix(plain, remarkTag);
      collector_.add(*remark);
      const std::string_view place = RemarkCollector::placeOf(remark->location);
      if (remark->key == remark_key::name) {
        filter_.addName(raw, place);
      } else {
        filter_.addFigure(raw, place);
      }
    } else if (withoutBlanks(plain) == remarkTag) {
      filter_.addFigure(raw, "");  // wrapped by -fmessage-length
    } else {
      const bool lostItsTag =
          lastWasTagged_ && mentions(plain, ": remark: ") && !mentions(plain, "[-R");
      if (remark || lostItsTag || mentions(plain, remarkTag)) {
        collector_.addGarbledLine();
      }
      filter_.addOther(raw, plain);
    }
  }

  RemarkCollector collector_;
  OutputFilter filter_;
  std::string partialLine_;
  bool lastWasTagged_ = false;
};

}  // namespace hipgauge::detail
