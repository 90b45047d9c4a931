#pragma once

// The types of an ORC file.

#include <span>

#include "formats/orc/message.h"
#include "types/type.h"

namespace skep::formats::orc_io {

enum class NodeKind : uint8_t {
  Boolean,
  Byte,
  Short,
  Int,
  Long,
  Float,
  Double,
  String,
  Binary,
  Timestamp,
  List,
  Map,
  Struct,
  Union,
  Decimal,
  Date,
  Varchar,
  Char,
  TimestampInstant,
  Geometry,
  Geography,
};

/// A column, or a part of one. Each has streams of its own.
struct Node {
  NodeKind kind = NodeKind::Struct;
  uint64_t id = 0;   // Parents are numbered before their children, from 0.
  std::string name;  // In a struct.
  uint32_t length = 0;
  uint32_t precision = 0;
  uint32_t scale = 0;
  std::vector<Node> children;
};

/// From a footer's message for each node.
Node read_schema(std::span<const std::string_view> messages);
/// Appends a message for each node of `type`.
void write_schema(const Type& type, std::vector<Message>& messages);

Type to_hive_type(const Node& node);

}  // namespace skep::formats::orc_io
