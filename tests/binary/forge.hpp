#pragma once

#include <zlib.h>
#include <zstd.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// Writes containers from their specifications: the forms that no compiler here produces, and the
/// faults that none should.
namespace hipgauge::test::forge {

inline std::string integer(std::uint64_t value, std::size_t width) {
  std::string bytes;
  for (std::size_t i = 0; i < width; ++i) bytes += static_cast<char>(value >> (8 * i));
  return bytes;
}

/// `bytes` with the little-endian field at `offset` set to `value`.
inline std::string patched(std::string bytes, std::size_t offset, std::uint64_t value,
                           std::size_t width) {
  return bytes.replace(offset, width, integer(value, width));
}

inline std::string padded(std::string bytes, std::size_t alignment) {
  bytes.resize((bytes.size() + alignment - 1) / alignment * alignment);
  return bytes;
}

/// (target, image) pairs.
using Images = std::vector<std::pair<std::string, std::string>>;

inline std::string bundle(const Images& images) {
  const std::string prefix = "hipv4-amdgcn-amd-amdhsa--";
  std::size_t offset = 32;
  for (const auto& image : images) offset += 24 + prefix.size() + image.first.size();
  std::string header = "__CLANG_OFFLOAD_BUNDLE__" + integer(images.size(), 8);
  std::string body;
  for (const auto& [target, image] : images) {
    header += integer(offset + body.size(), 8) + integer(image.size(), 8) +
              integer(prefix.size() + target.size(), 8) + prefix + target;
    body += image;
  }
  return header + body;
}

enum class Method { zlib, zstd };

inline std::string stream(std::string_view plain, Method method) {
  std::vector<unsigned char> packed(ZSTD_compressBound(plain.size()) + compressBound(plain.size()));
  uLongf size = packed.size();
  if (method == Method::zstd) {
    size = ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 3);
  } else {
    compress(packed.data(), &size, reinterpret_cast<const Bytef*>(plain.data()), plain.size());
  }
  return {reinterpret_cast<const char*>(packed.data()), size};
}

/// A compressed bundle, as clang's ClangOffloadBundler.rst lays it out. The hash is left zero.
inline std::string compressed(std::string_view plain, unsigned version, Method method) {
  const std::string packed = stream(plain, method);
  const std::size_t width = version == 3 ? 8 : 4;
  std::string bytes = "CCOB" + integer(version, 2) + integer(static_cast<unsigned>(method), 2);
  if (version > 1) bytes += integer(16 + 2 * width + packed.size(), width);
  bytes += integer(plain.size(), width) + integer(0, 8);
  return bytes + packed;
}

/// An offload binary of version 2 or 3, as LLVM's OffloadBinary.h lays it out.
inline std::string offloadBinary(const Images& images, unsigned version) {
  const std::size_t header = version == 3 ? 40 : 32;
  std::string entries;
  std::string body;
  for (const auto& [target, image] : images) {
    const std::size_t pair = header + 40 * images.size() + body.size();
    const std::string strings = integer(pair + 24, 8) + integer(pair + 29, 8) +
                                integer(target.size(), 8) +
                                padded(std::string("arch", 5) + target + '\0', 8);
    entries += integer(1, 8) + integer(pair, 8) + integer(1, 8) +
               integer(pair + strings.size(), 8) + integer(image.size(), 8);
    body += strings + padded(image, 8);
  }
  return integer(0xad10ff10, 4) + integer(version, 4) +
         integer(header + entries.size() + body.size(), 8) + integer(header, 8) +
         integer(images.size(), 8) + std::string(header - 32, '\0') + entries + body;
}

/// Version 3 compresses all but its header, which then states the size of the whole.
inline std::string compressedOffloadBinary(const Images& images, Method method) {
  const std::string plain = offloadBinary(images, 3);
  const std::string packed =
      plain.substr(0, 32) + integer(plain.size(), 8) + stream(plain.substr(40), method);
  return patched(packed, 8, packed.size(), 8);
}

/// A GNU archive of one member.
inline std::string archive(const std::string& member) {
  std::string header = "inner/" + std::string(42, ' ') + std::to_string(member.size());
  header.resize(58, ' ');
  return "!<arch>\n" + header + "`\n" + padded(member, 2);
}

/// A MessagePack string.
inline std::string text(const std::string& value) {
  const std::string length = integer(value.size(), 4);
  return '\xdb' + std::string(length.rbegin(), length.rend()) + value;
}

/// A MessagePack integer.
inline std::string number(std::uint64_t value) {
  const std::string bytes = integer(value, 8);
  return '\xcf' + std::string(bytes.rbegin(), bytes.rend());
}

/// A ROCm kernel pack, as rocm-kpack writes it: up to 15 images in all, under keys such as
/// `lib/libx.so#0`.
inline std::string kernelPack(const std::vector<std::pair<std::string, Images>>& units,
                              bool zstd = true) {
  constexpr std::size_t start = 64;
  std::string body = zstd ? integer(0, 4) : "";
  std::string contents = integer(0x80 + units.size(), 1);
  std::string blobs;
  std::size_t count = 0;
  for (const auto& [key, images] : units) {
    contents += text(key) + integer(0x80 + images.size(), 1);
    for (const auto& [target, image] : images) {
      contents += text(target) + '\x83' + text("type") + text("hsaco") + text("ordinal") +
                  number(count++) + text("original_size") + number(image.size());
      blobs += '\x82' + text("offset") + number(start + body.size()) + text("size") +
               number(image.size());
      const std::string frame = stream(image, Method::zstd);
      body += zstd ? integer(frame.size(), 4) + frame : image;
    }
  }
  std::string index =
      integer(zstd ? 0x84 : 0x83, 1) + text("toc") + contents + text("compression_scheme");
  if (zstd) {
    body = patched(body, 0, count, 4);
    index += text("zstd-per-kernel") + text("zstd_offset") + number(start) + text("zstd_size") +
             number(body.size());
  } else {
    index += text("none") + text("blobs") + integer(0x90 + count, 1) + blobs;
  }
  return padded("KPAK" + integer(1, 4) + integer(start + body.size(), 8), start) + body + index;
}

/// The contents of a library's `.rocm_kpack_ref` section.
inline std::string packReference(const std::string& library, const std::string& path) {
  return '\x82' + text("kpack_search_paths") + '\x91' + text(path) + text("kernel_name") +
         text(library);
}

/// A kernel's map with the keys that it must have, then `moreKeys` pairs from `more`.
inline std::string kernel(const std::string& name, unsigned moreKeys = 0,
                          const std::string& more = {}) {
  return "\xde" + integer((4U + moreKeys) << 8U, 2) + text(".name") + text(name) +
         text(".vgpr_count") + '\x07' + text(".group_segment_fixed_size") + '\x10' +
         text(".private_segment_fixed_size") + '\x20' + more;
}

/// A note that lists `count` kernels, up to 15.
inline std::string note(const std::string& kernels, unsigned count = 1) {
  return '\x81' + text("amdhsa.kernels") + integer(0x90 + count, 1) + kernels;
}

/// The smallest code object v5: a header, and a segment with the note. The default is gfx942.
inline std::string codeObject(const std::string& metadata, unsigned flags = 0x54c) {
  const std::string notes = integer(7, 4) + integer(metadata.size(), 4) + integer(32, 4) +
                            padded("AMDGPU", 8) + padded(metadata, 4);
  const std::string header = padded("\177ELF\2\1\1\100\3", 16) + integer(3, 2) + integer(224, 2) +
                             integer(1, 4) + integer(0, 8) + integer(64, 8) + integer(0, 8) +
                             integer(flags, 4) + integer(64, 2) + integer(56, 2) + integer(1, 8);
  const std::string segment = integer(4, 8) + integer(120, 8) + std::string(16, '\0') +
                              integer(notes.size(), 8) + integer(notes.size(), 8) + integer(4, 8);
  return header + segment + notes;
}

}  // namespace hipgauge::test::forge
