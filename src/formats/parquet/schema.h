#pragma once

#include <string>
#include <vector>

#include "formats/parquet/parts.h"
#include "formats/parquet/thrift.h"

namespace skep::formats::parquet_io {

enum class Annotation : uint8_t { None, Text, Integer, Unsigned, Decimal, Date, Timestamp };

/// A primitive column of the file.
struct Leaf {
  size_t index = 0;
  Physical physical = Physical::Boolean;
  int width = 0;  // Bytes in a plain value; 0 for Boolean and Bytes.
  Annotation annotation = Annotation::None;
  int precision = 0;  // A decimal's digits, or an integer's bits.
  int scale = 0;
  int64_t unit = 0;  // A timestamp's, in nanoseconds.
  bool is_instant = false;
  bool is_always_null = false;  // Its writer knew no type for it.
  uint32_t max_definition = 0;
  uint32_t max_repetition = 0;
};

/// A node of the file's schema, with every spelling of lists and maps made into one.
struct Shape {
  enum class Kind : uint8_t { Leaf, Struct, List, Map };

  Kind kind = Kind::Leaf;
  std::string name;
  uint32_t definition = 0;  // The least level at which it is not NULL; elements start one above.
  uint32_t repetition = 0;  // The level at which a list or map goes on.
  /// A struct of one field that, by the rules for lists, only wraps the element.
  bool is_wrapper = false;
  Leaf leaf;
  std::vector<Shape> children;  // A list or map has one.
};

struct Schema {
  Shape root;  // A struct.
  size_t leaves = 0;
  bool has_lists = false;
};

/// From the footer's list of nodes.
Schema read_schema(ThriftValue& nodes);

}  // namespace skep::formats::parquet_io
