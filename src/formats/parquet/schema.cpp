#include "formats/parquet/schema.h"

#include <array>

#include "common/error.h"

namespace skep::formats::parquet_io {
namespace {

// A node as the footer lists it, before its children.
struct Node {
  std::string_view name;
  std::optional<int> physical;
  Repetition repetition = Repetition::Required;
  int children = 0;
  bool is_list = false;
  bool is_map = false;
  Leaf leaf;
};

void apply_converted_type(int number, Node& node) {
  Leaf& leaf = node.leaf;
  node.is_list = number == ConvertedList;
  node.is_map = number == ConvertedMap || number == ConvertedMapKeyValue;
  if (number == ConvertedUtf8 || number == ConvertedEnum || number == ConvertedJson) {
    leaf.annotation = Annotation::Text;
  } else if (number == ConvertedDecimal) {
    leaf.annotation = Annotation::Decimal;
  } else if (number == ConvertedDate) {
    leaf.annotation = Annotation::Date;
  } else if (number == ConvertedTimestampMillis || number == ConvertedTimestampMicros) {
    leaf.annotation = Annotation::Timestamp;
    leaf.unit = number == ConvertedTimestampMillis ? 1'000'000 : 1'000;
    leaf.is_instant = true;
  } else if (number >= ConvertedUnsigned8 && number < ConvertedJson) {
    leaf.annotation = number < ConvertedSigned8 ? Annotation::Unsigned : Annotation::Integer;
    leaf.precision = 8 << (number - ConvertedUnsigned8) % 4;
  }
}

void apply_logical_type(int64_t member, ThriftValue& parameters, Node& node) {
  Leaf& leaf = node.leaf;
  node.is_list |= member == LogicalList;
  node.is_map |= member == LogicalMap;
  leaf.is_always_null |= member == LogicalUnknown;
  if (member == LogicalString || member == LogicalEnum || member == LogicalJson) {
    leaf.annotation = Annotation::Text;
  } else if (member == LogicalDate) {
    leaf.annotation = Annotation::Date;
  } else if (member == LogicalDecimal) {
    leaf.annotation = Annotation::Decimal;
    parameters.fields([&](int64_t id, ThriftValue& value) {
      if (id == 1) leaf.scale = value.count();
      if (id == 2) leaf.precision = value.count();
    });
  } else if (member == LogicalInteger) {
    parameters.fields([&](int64_t id, ThriftValue& value) {
      if (id == 1) leaf.precision = std::min(64, value.count());
      if (id == 2) leaf.annotation = value.boolean() ? Annotation::Integer : Annotation::Unsigned;
    });
  } else if (member == LogicalTimestamp) {
    leaf.annotation = Annotation::Timestamp;
    parameters.fields([&](int64_t id, ThriftValue& value) {
      if (id == 1) leaf.is_instant = value.boolean();
      if (id != 2) return;
      value.fields([&](int64_t unit, ThriftValue&) {
        leaf.unit = static_cast<size_t>(unit) < kTimeUnits.size() ? kTimeUnits[unit] : 0;
      });
    });
  }
}

Node read_node(ThriftValue& element) {
  Node node;
  element.fields([&](int64_t id, ThriftValue& value) {
    if (id == NodeType) node.physical = value.count();
    if (id == NodeWidth) node.leaf.width = static_cast<int>(value.integer());
    if (id == NodeRepetition) node.repetition = static_cast<Repetition>(value.integer());
    if (id == NodeName) node.name = value.bytes();
    if (id == NodeChildren) node.children = value.count();
    if (id == NodeConvertedType) apply_converted_type(static_cast<int>(value.integer()), node);
    if (id == NodeScale) node.leaf.scale = static_cast<int>(value.integer());
    if (id == NodePrecision && node.leaf.annotation == Annotation::Decimal)
      node.leaf.precision = value.count();
    if (id != NodeLogicalType) return;
    value.fields([&](int64_t member, ThriftValue& parameters) {
      apply_logical_type(member, parameters, node);
    });
  });
  return node;
}

bool suits_its_annotation(const Leaf& leaf) {
  const bool is_integer = leaf.physical == Physical::Int32 || leaf.physical == Physical::Int64;
  switch (leaf.annotation) {
    case Annotation::None:
      return true;
    case Annotation::Text:
      return leaf.physical >= Physical::Bytes;
    case Annotation::Decimal:
      return (is_integer || leaf.physical >= Physical::Bytes) && leaf.precision > 0 &&
             leaf.scale >= 0 && leaf.scale <= leaf.precision;
    case Annotation::Date:
      return leaf.physical == Physical::Int32;
    case Annotation::Timestamp:
      return leaf.physical == Physical::Int64 && leaf.unit > 0;
    default:
      return is_integer;
  }
}

class SchemaBuilder {
 public:
  explicit SchemaBuilder(std::span<const Node> nodes) : rest_(nodes) {}

  Schema build() {
    schema_.root = single(next(), 0, 0, 0);
    if (!rest_.empty() || schema_.root.kind != Shape::Kind::Struct)
      corrupt("its schema is malformed");
    return std::move(schema_);
  }

 private:
  const Node& next() {
    if (rest_.empty()) corrupt("its schema ends too early");
    return std::exchange(rest_, rest_.subspan(1)).front();
  }

  Leaf leaf(const Node& node, uint32_t definition, uint32_t repetition) {
    const std::array widths = {0, 4, 8, 12, 4, 8, 0, node.leaf.width};
    Leaf result = node.leaf;
    result.index = schema_.leaves++;
    result.physical = static_cast<Physical>(*node.physical);
    result.max_definition = definition;
    result.max_repetition = repetition;
    if (*node.physical >= std::ssize(widths) || !suits_its_annotation(result) ||
        (result.physical == Physical::FixedBytes && result.width <= 0)) {
      fail("{}: the type of column '{}' is malformed", kCorrupt, node.name);
    }
    result.width = widths[*node.physical];
    return result;
  }

  // The levels are those of the node itself, which is taken as not repeated.
  Shape single(const Node& node, uint32_t definition, uint32_t repetition, int depth) {
    constexpr int kMaxDepth = 200;
    if (depth > kMaxDepth) fail("The Parquet file's types nest more than {} deep", kMaxDepth);
    Shape shape{.name = std::string(node.name), .definition = definition};
    if (node.children == 0 && node.physical) {
      shape.leaf = leaf(node, definition, repetition);
      return shape;
    }
    shape.kind = Shape::Kind::Struct;
    const bool wraps_list =
        node.children == 1 && !rest_.empty() && rest_[0].repetition == Repetition::Repeated;
    for (int i = 0; i < node.children; ++i) {
      shape.children.push_back(field(next(), definition, repetition, depth + 1));
    }
    return depth > 0 && wraps_list && (node.is_list || node.is_map)
               ? unwrap(node, std::move(shape.children[0]))
               : shape;
  }

  // The levels are those of the parent. A repeated field is a list that is never NULL.
  Shape field(const Node& node, uint32_t definition, uint32_t repetition, int depth) {
    if (node.repetition != Repetition::Repeated) {
      return single(node, definition + (node.repetition == Repetition::Optional), repetition,
                    depth);
    }
    schema_.has_lists = true;
    Shape list{Shape::Kind::List, std::string(node.name), definition, repetition + 1};
    list.children.push_back(single(node, definition + 1, repetition + 1, depth));
    return list;
  }

  // An annotated group with one repeated field is that list itself.
  static Shape unwrap(const Node& group, Shape list) {
    list.name = group.name;
    Shape& element = list.children[0];
    const bool is_struct = element.kind == Shape::Kind::Struct;
    if (group.is_map && is_struct && element.children.size() == 2) list.kind = Shape::Kind::Map;
    // Avro's and Thrift's writers had no wrapper, and these names for the element.
    element.is_wrapper = is_struct && element.children.size() == 1 && element.name != "array" &&
                         element.name != list.name + "_tuple";
    return list;
  }

  std::span<const Node> rest_;
  Schema schema_;
};

}  // namespace

Schema read_schema(ThriftValue& nodes) {
  std::vector<Node> list;
  nodes.elements([&](ThriftValue& element) { list.push_back(read_node(element)); });
  return SchemaBuilder(list).build();
}

}  // namespace skep::formats::parquet_io
