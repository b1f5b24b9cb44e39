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

/// An offload bundle of (target, image) pairs.
inline std::string bundle(const std::vector<std::pair<std::string, std::string>>& images) {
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

/// A compressed bundle, as clang's ClangOffloadBundler.rst lays it out. The hash is left zero.
inline std::string compressed(std::string_view plain, unsigned version, Method method) {
  std::vector<unsigned char> packed(ZSTD_compressBound(plain.size()) + compressBound(plain.size()));
  uLongf size = packed.size();
  if (method == Method::zstd) {
    size = ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 3);
  } else {
    compress(packed.data(), &size, reinterpret_cast<const Bytef*>(plain.data()), plain.size());
  }
  const std::size_t width = version == 3 ? 8 : 4;
  std::string bytes = "CCOB" + integer(version, 2) + integer(static_cast<unsigned>(method), 2);
  if (version > 1) bytes += integer(16 + 2 * width + size, width);
  bytes += integer(plain.size(), width) + integer(0, 8);
  return bytes.append(reinterpret_cast<const char*>(packed.data()), size);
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
