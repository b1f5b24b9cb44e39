#pragma once

#include <hipgauge/binary/detail/containers/scan.hpp>
#include <hipgauge/binary/detail/readers.hpp>
#include <string_view>
#include <vector>

namespace hipgauge::detail {

/// Finds the parts of any file that `KernelTable` reads.
class OfflineScanner final : public Scanner {
 public:
  /// The parts in file order. None if the file holds no GPU code.
  [[nodiscard]] static std::vector<Part> scan(const Bytes& file) {
    OfflineScanner scanner(file);
    scanner.scanFile(file, 0);
    return std::move(scanner.parts());
  }

 private:
  explicit OfflineScanner(const Bytes& file) : Scanner(file) {}

  void addKnown(const Bytes& bytes, Format format) override {
    splitIntoImages(bytes, format, [this](const Bytes& image, std::string_view label, Format kind) {
      add(image, label, kind);
    });
  }
};

}  // namespace hipgauge::detail
