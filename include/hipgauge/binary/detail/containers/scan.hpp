#pragma once

#include <cstdint>
#include <hipgauge/binary/detail/buffer.hpp>
#include <hipgauge/binary/detail/bytes.hpp>
#include <hipgauge/binary/detail/containers/archive.hpp>
#include <hipgauge/binary/detail/containers/bundle.hpp>
#include <hipgauge/binary/detail/containers/compressed_bundle.hpp>
#include <hipgauge/binary/detail/elf.hpp>
#include <hipgauge/binary/detail/format.hpp>
#include <hipgauge/binary/detail/limits.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace hipgauge::detail {

/// A leaf of the tree of containers in a file: a GPU image, or a bundle still compressed.
struct Part {
  Bytes bytes;
  std::string_view member;  ///< The archive member that holds it, if any.
  std::string_view label;   ///< The container's word for its target, if any.
  std::size_t bundle = 0;   ///< The parts of one bundle are alternatives, and share this number.
  /// Set where a section's name tells. Otherwise `foreign`, and the bytes have not been touched.
  Format knownFormat = Format::foreign;

  [[nodiscard]] Format format() const {
    return knownFormat != Format::foreign ? knownFormat : identify(bytes);
  }
  [[nodiscard]] bool isCompressed() const noexcept {
    return knownFormat == Format::compressedBundle || knownFormat == Format::packedCode;
  }
};

[[nodiscard]] inline std::string compressedBundleAt(const Bytes& bundle) {
  return "compressed bundle at offset " + hexOffset(bundle.offset());
}

/// Finds the parts of a file, reading only its tables of contents. It knows the containers that a
/// program loads from; `OfflineScanner` adds the rest.
class Scanner {
 public:
  /// The parts in file order. None if the file holds no GPU code.
  [[nodiscard]] static std::vector<Part> scan(const Bytes& file) {
    Scanner scanner(file);
    scanner.scanFile(file, 0);
    return std::move(scanner.parts_);
  }

  Scanner(const Scanner&) = delete;
  Scanner& operator=(const Scanner&) = delete;
  virtual ~Scanner() = default;

 protected:
  explicit Scanner(const Bytes& file)
      : inflateLimit_(limits::inflatedBase + limits::inflatedRatio * file.size()) {}

  virtual void scanFile(const Bytes& bytes, int depth) {
    if (depth > limits::containerDepth) {
      failLimit(bytes.offset(), "the nesting of containers", static_cast<unsigned>(depth),
                limits::containerDepth);
    }
    switch (const Format format = identify(bytes)) {
      case Format::foreign: break;
      case Format::hostElf: scanHostElf(Elf(bytes)); break;
      case Format::archive: scanArchive(bytes, depth); break;
      case Format::bundle:
      case Format::compressedBundle:
      case Format::offloadBinary: scanSequence(bytes); break;
      default: ++bundle_; addKnown(bytes, format);
    }
  }

  void scanArchive(const Bytes& archive, int depth) {
    forEachArchiveMember(archive, [&](std::string_view name, const Bytes& contents) {
      member_ = name;
      withContext([&] { return "member " + std::string(name); },
                  [&] { scanFile(contents, depth + 1); });
    });
  }

  void scanHostElf(const Elf& elf) {
    const Bytes names = elf.sectionNames();
    if (names.empty()) return scanSegments(elf);
    OverlapGuard guard(elf.file());
    const std::size_t firstPart = parts_.size();
    ++bundle_;
    for (std::size_t i = 1; i < elf.sectionCount(); ++i) {
      const ElfSection section = elf.section(i);
      const std::string_view name =
          names.string(section.name, limits::targetIdLength, "a section's name");
      const auto contents = [&] { return guard.claim(elf.contents(section), "a section"); };
      if (name == ".hip_fatbin" || name == ".llvm.offloading") {
        scanSequence(contents());
      } else if (hasPrefix(name, bundleMagic)) {
        const std::string_view id = name.substr(bundleMagic.size());
        if (!isHostEntry(id)) add(contents(), id);
      } else if (name == ".nv_fatbin" || (name == "__nv_relfatbin" && elf.isRelocatable())) {
        // A linked file keeps its -rdc code too, but runs what was linked from that.
        addKnown(contents(), Format::cudaFatbin);
      } else if (name == ".rocm_kpack_ref" && parts_.size() == firstPart) {
        addKnown(contents(), Format::kernelPackReference);
      }
    }
  }

  /// Without section headers, bundles are found by their magic: each starts a page.
  void scanSegments(const Elf& elf) {
    constexpr std::uint64_t page = 4096;
    OverlapGuard guard(elf.file());
    for (std::size_t i = 0; i < elf.segmentCount(); ++i) {
      const ElfSegment segment = elf.segment(i);
      if (segment.type != ElfSegment::load) continue;
      const Bytes contents = guard.claim(elf.contents(segment), "a segment");
      for (std::uint64_t at = (0 - segment.address) % page; at + 32 < contents.size();) {
        const Bytes rest = contents.after(at);
        const Format format = identify(rest.slice(0, 32, ""));
        const bool found = format == Format::bundle || format == Format::compressedBundle;
        at += found ? (scanContainer(rest) + page - 1) / page * page : page;
      }
    }
  }

  /// Containers one after another, with zeros between them, as a linker leaves them.
  void scanSequence(Bytes rest) {
    for (;;) {
      const std::size_t start = rest.text().find_first_not_of('\0');
      if (start == std::string_view::npos) return;
      rest = rest.after(start);
      rest = rest.after(scanContainer(rest));
    }
  }

  /// Adds the parts of the container at the start of `bytes`, and returns its size.
  std::uint64_t scanContainer(const Bytes& bytes) {
    switch (identify(bytes)) {
      case Format::bundle: return scanBundle(bytes);
      case Format::compressedBundle: return scanCompressedBundle(bytes);
      case Format::offloadBinary: return scanOffloadBinary(bytes);
      default: failAt(bytes.offset(), "corrupt: expected an offload bundle");
    }
  }

  std::uint64_t scanBundle(const Bytes& bytes) {
    const BundleHeader header = readBundleHeader(bytes);
    ++bundle_;
    for (const BundleEntry& entry : header.entries) {
      const Bytes image = bytes.slice(entry.offset, entry.size, "a bundle entry");
      if (!isHostEntry(entry.id)) add(image, entry.id);
    }
    return header.bundleSize;
  }

  std::uint64_t scanCompressedBundle(const Bytes& bytes) {
    const CompressedHeader header = readCompressedHeader(bytes);
    if (header.inflatedSize > inflateLimit_ - inflated_) {
      failLimit(bytes.offset(), "the decompressed size of the file's bundles",
                header.inflatedSize > inflateLimit_ ? header.inflatedSize
                                                    : header.inflatedSize + inflated_,
                inflateLimit_);
    }
    inflated_ += header.inflatedSize;
    std::uint64_t size = header.totalSize;
    if (size == 0) {  // Version 1 has to be decompressed to find its end.
      size = header.payload.offset() - bytes.offset() +
             withContext([&] { return compressedBundleAt(bytes); },
                         [&] { return CompressedBundle(header).finish(); });
    }
    ++bundle_;
    add(bytes.slice(0, size, "the compressed bundle"), {}, Format::compressedBundle);
    return size;
  }

  /// The new offload driver's container: images, each with strings that describe it.
  std::uint64_t scanOffloadBinary(const Bytes& bytes) {
    const Bytes header = bytes.slice(0, 32, "the offload binary's header");
    const std::uint32_t version = header.u32(4);
    if (version != 1 && version != 2) {
      failAt(bytes.offset() + 4,
             "offload binary of version " + std::to_string(version) + "; 1 and 2 can be read",
             ErrorCode::unsupported);
    }
    const Bytes binary = bytes.slice(0, header.u64(8), "the offload binary");
    OverlapGuard guard(binary);
    guard.claim(header, "the offload binary's header");
    const std::uint64_t pairSize = version == 1 ? 16 : 24;
    for (Bytes entry = binary.records(header.u64(16), version == 1 ? 1 : header.u64(24), 40,
                                      "the offload binary's entries");
         !entry.empty(); entry = entry.after(40)) {
      std::string_view architecture;
      Bytes pairs = binary.records(entry.u64(8), entry.u64(16), pairSize, "a table of strings");
      for (guard.claim(pairs, "a table of strings"); !pairs.empty();
           pairs = pairs.after(pairSize)) {
        if (binary.string(pairs.u64(0), 5, "a key") != "arch") continue;
        architecture = binary.string(pairs.u64(8), limits::targetIdLength, "a value");
      }
      const Bytes image = binary.slice(entry.u64(24), entry.u64(32), "an offload image");
      if (!image.empty()) add(guard.claim(image, "an offload image"), architecture);
    }
    return binary.size();
  }

  /// Adds what is no container to this scanner.
  virtual void addKnown(const Bytes& bytes, Format format) { add(bytes, {}, format); }

  void add(const Bytes& bytes, std::string_view label, Format format = Format::foreign) {
    if (parts_.size() == limits::partsPerFile) {
      failLimit(bytes.offset(), "the number of GPU images", parts_.size() + 1,
                limits::partsPerFile);
    }
    parts_.push_back({bytes, member_, label, bundle_, format});
  }

  [[nodiscard]] std::vector<Part>& parts() noexcept { return parts_; }

 private:
  std::vector<Part> parts_;
  std::string_view member_;
  std::size_t bundle_ = 0;
  std::uint64_t inflateLimit_;
  std::uint64_t inflated_ = 0;
};

/// Calls `visit(image)` for `part` or, if it is a compressed bundle, for each of its entries. An
/// entry's bytes last only for the call. Where `wanted(label)` is false the image is not touched.
template <class Wanted, class Visit>
void forEachImage(const Part& part, const Wanted& wanted, const Visit& visit) {
  if (part.knownFormat != Format::compressedBundle) {
    if (wanted(part.label)) visit(part);
    return;
  }
  withContext([&] { return compressedBundleAt(part.bytes); },
              [&] {
                CompressedBundle bundle(readCompressedHeader(part.bytes));
                Buffer buffer;
                bool reachedEnd = true;
                for (const BundleEntry& entry : bundle.entries()) {
                  if (isHostEntry(entry.id)) continue;
                  reachedEnd = wanted(entry.id);
                  if (!reachedEnd) continue;
                  visit(Part{bundle.read(entry, buffer), part.member, entry.id, part.bundle});
                }
                if (reachedEnd) bundle.finish();
              });
}

}  // namespace hipgauge::detail
