#pragma once

// The little of Protocol Buffers that ORC's metadata needs.

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/columnar/varint.h"
#include "formats/io/binary.h"

namespace skep::formats::orc_io {

using columnar::store_varint;
using columnar::zigzag;

struct MessageField {
  uint64_t number = 0;
  uint64_t integer = 0;
  std::string_view bytes;  // For any but a varint.
};

inline MessageField next_field(ByteReader& message) {
  enum WireType : uint8_t { Varint = 0, Fixed64 = 1, Fixed32 = 5 };
  const uint64_t tag = message.varint();
  const uint64_t type = tag & 7;
  if (type == Varint) return {tag >> 3, message.varint()};
  return {tag >> 3, 0, message.take(type == Fixed64 ? 8 : type == Fixed32 ? 4 : message.varint())};
}

/// Empty if the message has no such field.
inline MessageField find_field(std::string_view bytes, uint64_t number) {
  for (ByteReader message(bytes); !message.at_end();) {
    if (const MessageField field = next_field(message); field.number == number) return field;
  }
  return {};
}

/// The payloads of a repeated field of messages or bytes.
inline std::vector<std::string_view> repeated_field(std::string_view bytes, uint64_t number) {
  std::vector<std::string_view> payloads;
  for (ByteReader message(bytes); !message.at_end();) {
    if (const MessageField field = next_field(message); field.number == number)
      payloads.push_back(field.bytes);
  }
  return payloads;
}

/// The values in one occurrence of a repeated field of integers, packed or not.
inline std::vector<uint64_t> integers_of(const MessageField& field) {
  if (!field.bytes.data()) return {field.integer};
  std::vector<uint64_t> values;
  for (ByteReader packed(field.bytes); !packed.at_end();) values.push_back(packed.varint());
  return values;
}

/// Builds a message, a field at a time.
class Message {
 public:
  Message& integer(uint64_t number, uint64_t value) { return varint(number << 3).varint(value); }
  Message& signed_integer(uint64_t number, int64_t value) { return integer(number, zigzag(value)); }

  Message& real(uint64_t number, double value) {
    varint(number << 3 | 1).bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
  }

  Message& bytes(uint64_t number, std::string_view value) {
    varint(number << 3 | 2).varint(value.size()).bytes_ += value;
    return *this;
  }

  Message& message(uint64_t number, const Message& value) { return bytes(number, value.view()); }

  Message& packed(uint64_t number, std::span<const uint64_t> values) {
    Message list;
    for (const uint64_t value : values) list.varint(value);
    return values.empty() ? *this : message(number, list);
  }

  std::string_view view() const { return bytes_; }

 private:
  Message& varint(uint64_t value) {
    columnar::append_varint(bytes_, value);
    return *this;
  }

  std::string bytes_;
};

}  // namespace skep::formats::orc_io
