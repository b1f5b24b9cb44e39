#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <hipgauge/binary/detail/bytes.hpp>
#include <hipgauge/binary/detail/msgpack.hpp>
#include <optional>
#include <string_view>

namespace hipgauge {

/// A view of any value in a code object's metadata note, for the keys that have no field of their
/// own. It is valid while the `KernelInfo` that it came from, or a copy of that, lives.
///
/// Looking up what is not there gives a `missing` value, so lookups chain:
///
///     std::optional<std::int64_t> size = kernel.metadata()[".args"][0][".size"].asInteger();
///     for (const auto& [key, value] : kernel.metadata()) use(key.asString(), value);
class Metadata {
 public:
  enum class Kind { missing, null, boolean, integer, real, string, binary, array, map };
  struct Entry;
  class Iterator;

  Metadata() = default;

  /// Views the MessagePack value at the start of `bytes`.
  explicit Metadata(const detail::Bytes& bytes) noexcept
      : data_(bytes.data()), size_(bytes.size()) {}

  [[nodiscard]] Kind kind() const {
    if (size_ == 0) return Kind::missing;
    switch (head().type) {
      case Token::nil: return Kind::null;
      case Token::boolean: return Kind::boolean;
      case Token::natural:
      case Token::negative: return Kind::integer;
      case Token::float32:
      case Token::float64: return Kind::real;
      case Token::string: return Kind::string;
      case Token::binary: return Kind::binary;
      case Token::array: return Kind::array;
      default: return Kind::map;
    }
  }

  /// Whether the value is there.
  explicit operator bool() const noexcept { return size_ != 0; }

  /// A boolean, or the integer 0 or 1, which some compilers write for one.
  [[nodiscard]] std::optional<bool> asBool() const {
    const Token token = head();
    if (token.type != Token::boolean && (token.type != Token::natural || token.value > 1)) {
      return std::nullopt;
    }
    return token.value != 0;
  }

  /// An integer, if it fits.
  [[nodiscard]] std::optional<std::int64_t> asInteger() const {
    const Token token = head();
    if (token.type != Token::negative &&
        (token.type != Token::natural || token.value > INT64_MAX)) {
      return std::nullopt;
    }
    return static_cast<std::int64_t>(token.value);
  }

  /// An integer that is not negative.
  [[nodiscard]] std::optional<std::uint64_t> asUnsigned() const {
    const Token token = head();
    if (token.type != Token::natural) return std::nullopt;
    return token.value;
  }

  /// A floating-point number.
  [[nodiscard]] std::optional<double> asReal() const {
    const Token token = head();
    const detail::Bytes bits(&token.value, sizeof token.value);
    if (token.type == Token::float32) return static_cast<double>(bits.read<float>(0));
    if (token.type == Token::float64) return bits.read<double>(0);
    return std::nullopt;
  }

  /// The bytes of a string or a binary.
  [[nodiscard]] std::optional<std::string_view> asString() const {
    const Token token = head();
    if (token.type != Token::string && token.type != Token::binary) return std::nullopt;
    return token.text();
  }

  /// The number of an array's items or a map's keys, and otherwise 0.
  [[nodiscard]] std::size_t size() const {
    const Token token = head();
    return token.type >= Token::array ? static_cast<std::size_t>(token.value) : 0;
  }

  /// A map's value for `key`, such as `".language"`. Takes linear time.
  [[nodiscard]] Metadata operator[](std::string_view key) const;

  /// An array's item. Takes linear time.
  [[nodiscard]] Metadata operator[](std::size_t index) const;

  /// The entries of a map, or the items of an array with missing keys.
  [[nodiscard]] Iterator begin() const;
  [[nodiscard]] Iterator end() const;

 private:
  using Token = detail::MsgpackToken;

  [[nodiscard]] detail::MsgpackCursor cursor() const noexcept {
    return detail::MsgpackCursor(detail::Bytes(data_, size_));
  }
  [[nodiscard]] Token head() const { return size_ == 0 ? Token{} : cursor().next(); }

  const unsigned char* data_ = nullptr;
  std::size_t size_ = 0;
};

/// A key and its value. An array's items have a missing key.
struct Metadata::Entry {
  Metadata key;
  Metadata value;
};

/// Walks an array or a map in a range-based `for`.
class Metadata::Iterator {
 public:
  const Entry& operator*() const noexcept { return entry_; }
  const Entry* operator->() const noexcept { return &entry_; }
  Iterator& operator++() {
    if (--left_ > 0) readEntry();
    return *this;
  }
  bool operator==(const Iterator& other) const noexcept { return left_ == other.left_; }
  bool operator!=(const Iterator& other) const noexcept { return left_ != other.left_; }

 private:
  friend class Metadata;

  explicit Iterator(const Metadata& container)
      : cursor_(container.cursor()), left_(container.size()) {
    if (left_ == 0) return;
    isMap_ = cursor_.next().type == Token::map;
    readEntry();
  }

  Metadata readValue() {
    const unsigned char* start = cursor_.position();
    cursor_.value();
    return Metadata(detail::Bytes(start, static_cast<std::size_t>(cursor_.position() - start)));
  }

  void readEntry() {
    if (isMap_) entry_.key = readValue();
    entry_.value = readValue();
  }

  detail::MsgpackCursor cursor_;
  std::size_t left_;
  bool isMap_ = false;
  Entry entry_;
};

inline Metadata::Iterator Metadata::begin() const { return Iterator(*this); }

inline Metadata::Iterator Metadata::end() const { return Iterator(Metadata()); }

inline Metadata Metadata::operator[](std::string_view key) const {
  for (const Entry& entry : *this) {
    if (entry.key.asString() == key) return entry.value;
  }
  return {};
}

inline Metadata Metadata::operator[](std::size_t index) const {
  if (kind() != Kind::array) return {};
  for (const Entry& entry : *this) {
    if (index-- == 0) return entry.value;
  }
  return {};
}

}  // namespace hipgauge
