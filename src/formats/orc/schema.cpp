#include "formats/orc/schema.h"

#include <algorithm>

#include "common/error.h"
#include "formats/orc/footer.h"

namespace skep::formats::orc_io {
namespace {

enum TypeField : uint8_t { Kind = 1, Subtypes, FieldNames, Length, Precision, Scale };

constexpr int kMaxDepth = 100;

using KindPair = std::pair<TypeKind, NodeKind>;
constexpr KindPair kPlainKinds[] = {{TypeKind::Boolean, NodeKind::Boolean},
                                    {TypeKind::TinyInt, NodeKind::Byte},
                                    {TypeKind::SmallInt, NodeKind::Short},
                                    {TypeKind::Int, NodeKind::Int},
                                    {TypeKind::BigInt, NodeKind::Long},
                                    {TypeKind::Float, NodeKind::Float},
                                    {TypeKind::Double, NodeKind::Double},
                                    {TypeKind::String, NodeKind::String},
                                    {TypeKind::Binary, NodeKind::Binary},
                                    {TypeKind::Date, NodeKind::Date},
                                    {TypeKind::Timestamp, NodeKind::Timestamp},
                                    {TypeKind::TimestampLocalTz, NodeKind::TimestampInstant}};

constexpr KindPair kOtherKinds[] = {
    {TypeKind::Decimal, NodeKind::Decimal}, {TypeKind::Char, NodeKind::Char},
    {TypeKind::Varchar, NodeKind::Varchar}, {TypeKind::Array, NodeKind::List},
    {TypeKind::Map, NodeKind::Map},         {TypeKind::Struct, NodeKind::Struct},
    {TypeKind::Union, NodeKind::Union}};

bool has_its_children(const Node& node, size_t names) {
  const size_t count = node.children.size();
  switch (node.kind) {
    case NodeKind::List:
      return count == 1;
    case NodeKind::Map:
      return count == 2;
    case NodeKind::Struct:
      return count == names;
    case NodeKind::Union:
      return count > 0;
    default:
      return count == 0;
  }
}

Node read_node(std::span<const std::string_view> messages, uint64_t& next_id, int depth) {
  if (depth > kMaxDepth) fail("The ORC file's types nest more than {} deep", kMaxDepth);
  if (next_id == messages.size()) fail("{}: a type is missing", kCorrupt);
  Node node{.kind = NodeKind::Boolean, .id = next_id++};
  std::vector<std::string_view> names;
  for (ByteReader message(messages[node.id]); !message.at_end();) {
    const MessageField field = next_field(message);
    if (field.number == Kind) {
      if (field.integer > static_cast<uint64_t>(NodeKind::Geography)) {
        fail("{}: it has a type of unknown kind {}", kCorrupt, field.integer);
      }
      node.kind = static_cast<NodeKind>(field.integer);
    } else if (field.number == Subtypes) {
      for (const uint64_t id : integers_of(field)) {
        if (id != next_id) fail("{}: its types are out of order", kCorrupt);
        node.children.push_back(read_node(messages, next_id, depth + 1));
      }
    } else if (field.number == FieldNames) {
      names.push_back(field.bytes);
    } else if (field.number >= Length && field.number <= Scale) {
      (field.number == Length      ? node.length
       : field.number == Precision ? node.precision
                                   : node.scale) = static_cast<uint32_t>(field.integer);
    }
  }
  if (!has_its_children(node, names.size())) fail("{}: type {} is malformed", kCorrupt, node.id);
  for (size_t i = 0; node.kind == NodeKind::Struct && i < names.size(); ++i) {
    node.children[i].name = names[i];
  }
  return node;
}

NodeKind kind_of(const Type& type) {
  for (const auto kinds : {std::span<const KindPair>(kPlainKinds), {kOtherKinds}}) {
    const auto found = std::ranges::find(kinds, type.kind(), &KindPair::first);
    if (found != kinds.end()) return found->second;
  }
  fail("ORC cannot store the type {}; cast the column to another type", type);
}

}  // namespace

Node read_schema(std::span<const std::string_view> messages) {
  uint64_t next_id = 0;
  return read_node(messages, next_id, 0);
}

void write_schema(const Type& type, std::vector<Message>& messages) {
  const NodeKind kind = kind_of(type);
  const size_t id = messages.size();
  messages.emplace_back();
  const std::span<const Field> children = kind == NodeKind::List  ? type.children()
                                          : kind == NodeKind::Map ? type.element().fields()
                                                                  : type.fields();
  std::vector<uint64_t> ids;
  for (const Field& child : children) {
    ids.push_back(messages.size());
    write_schema(child.type, messages);
  }
  Message& entry = messages[id].integer(Kind, static_cast<uint64_t>(kind)).packed(Subtypes, ids);
  for (size_t i = 0; kind == NodeKind::Struct && i < ids.size(); ++i) {
    entry.bytes(FieldNames, children[i].name);
  }
  if (kind == NodeKind::Char || kind == NodeKind::Varchar) entry.integer(Length, type.length());
  if (kind == NodeKind::Decimal) {
    entry.integer(Precision, type.precision()).integer(Scale, type.scale());
  }
}

Type to_hive_type(const Node& type) {
  const auto child = [&](uint64_t index) { return to_hive_type(type.children[index]); };
  const auto length = static_cast<int>(type.length);
  switch (type.kind) {
    case NodeKind::Decimal:
      // Hive 0.11 wrote neither precision nor scale.
      if (type.precision == 0) return Type::decimal(Type::kMaxPrecision, 18);
      return Type::decimal(static_cast<int>(type.precision), static_cast<int>(type.scale));
    case NodeKind::Char:
      if (length < 1 || length > Type::kMaxCharLength) return TypeKind::String;
      return Type::fixed_char(length);
    case NodeKind::Varchar:
      if (length < 1 || length > Type::kMaxVarcharLength) return TypeKind::String;
      return Type::varchar(length);
    case NodeKind::Geometry:
    case NodeKind::Geography:
      return TypeKind::Binary;
    case NodeKind::List:
      return Type::array(child(0));
    case NodeKind::Map:
      return Type::map(child(0), child(1));
    case NodeKind::Struct: {
      std::vector<Field> fields;
      fields.reserve(type.children.size());
      for (uint64_t i = 0; i < type.children.size(); ++i) {
        fields.push_back({type.children[i].name, child(i)});
      }
      return Type::structure(std::move(fields));
    }
    case NodeKind::Union: {
      std::vector<Type> alternatives;
      alternatives.reserve(type.children.size());
      for (uint64_t i = 0; i < type.children.size(); ++i) alternatives.push_back(child(i));
      return Type::union_of(alternatives);
    }
    default:
      return std::ranges::find(kPlainKinds, type.kind, &KindPair::second)->first;
  }
}

}  // namespace skep::formats::orc_io
