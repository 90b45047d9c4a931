#include "formats/avro/decoder.h"

#include <algorithm>
#include <utility>

#include "common/error.h"
#include "common/java_text.h"
#include "common/strings.h"
#include "formats/io/big_integer.h"
#include "formats/io/padded_bytes.h"
#include "formats/serdes/unions.h"
#include "types/text.h"

namespace skep::formats::avro {
namespace {

/// Arrays and maps come in blocks that each start with a count, the last with 0. A negative count
/// is followed by the block's size in bytes.
uint64_t take_count(ByteReader& in) {
  uint64_t count = in.zigzag();
  if (static_cast<int64_t>(count) < 0) {
    count = -count;
    in.zigzag();
  }
  // Only nulls and empty records take no bytes, and those are held to the same bound.
  constexpr size_t kSlack = 64;
  if (count > in.remaining() + kSlack) corrupt("a list is longer than its bytes allow");
  return count;
}

/// The table's schema for a value, past any union with null.
const Schema* expected_as(Kind kind, const Schema* expected) {
  if (!expected) return nullptr;
  for (const Schema* alternative : expected->alternatives()) {
    if (alternative->kind == kind) return alternative;
  }
  return nullptr;
}

/// With the high bits folded in, as HashMap does.
uint32_t java_map_hash(std::string_view key) {
  const uint32_t hash = java_string_hash(key);
  return hash ^ hash >> 16;
}

}  // namespace

void skip(const Schema& schema, ByteReader& in) {
  switch (schema.kind) {
    case Kind::Null:
      return;
    case Kind::Boolean:
      in.take(1);
      return;
    case Kind::Float:
    case Kind::Double:
      in.take(schema.kind == Kind::Float ? 4 : 8);
      return;
    case Kind::Fixed:
      in.take(schema.length);
      return;
    case Kind::Int:
    case Kind::Long:
    case Kind::Enum:
      in.zigzag();
      return;
    case Kind::Bytes:
    case Kind::String:
      in.zigzag_prefixed();
      return;
    case Kind::Record:
      for (const SchemaField& field : schema.fields) skip(*field.schema, in);
      return;
    case Kind::Array:
    case Kind::Map:
      while (uint64_t count = take_count(in)) {
        for (; count > 0; --count) {
          if (schema.kind == Kind::Map) in.zigzag_prefixed();
          skip(*schema.children[0], in);
        }
      }
      return;
    case Kind::Union: {
      size_t index = 0;
      return skip(take_branch(schema, in, index), in);
    }
  }
}

FieldSource find_source(std::string_view name, const Schema& written, const Schema* expected) {
  const auto find = [](const Schema& record, std::string_view wanted, bool any_case) {
    const auto found = std::ranges::find_if(record.fields, [&](const SchemaField& field) {
      return any_case ? equals_ignore_case(field.name, wanted) : field.name == wanted;
    });
    return found == record.fields.end() ? nullptr : &*found;
  };
  FieldSource source{.expected = expected ? find(*expected, name, true) : nullptr};
  const SchemaField* field = nullptr;
  if (source.expected) {
    field = find(written, source.expected->name, false);
    for (const std::string& alias : source.expected->aliases) {
      if (!field) field = find(written, alias, false);
    }
  }
  if (!field) field = find(written, name, true);
  if (field) source.index = field - written.fields.data();
  return source;
}

Decoder::Step Decoder::step_for(const Schema& written, const Type& type) {
  const auto step_if = [](bool matches, Step step) { return matches ? step : Step::Mismatch; };
  if (written.kind == Kind::Union) return Step::Branch;
  if (written.kind == Kind::Null) return Step::Null;
  if (type.is(TypeKind::Union)) return Step::Alternative;
  const bool takes_bytes = type.is_text() || type.is(TypeKind::Binary);
  switch (written.kind) {
    case Kind::Boolean:
      return step_if(type.is(TypeKind::Boolean), Step::Boolean);
    case Kind::Int:
      if (type.is(TypeKind::Date)) return Step::Date;
      if (type.is(TypeKind::Int)) return Step::Int;
      [[fallthrough]];
    case Kind::Long:
      if (type.is(TypeKind::BigInt)) return Step::Long;
      if (type.is(TypeKind::Timestamp)) return Step::Timestamp;
      return step_if(type.is_floating() || (type.is_integer() && written.kind == Kind::Int),
                     Step::OtherNumber);
    case Kind::Float:
      return type.is(TypeKind::Float) ? Step::Float
                                      : step_if(type.is(TypeKind::Double), Step::OtherNumber);
    case Kind::Double:
      return step_if(type.is(TypeKind::Double), Step::Double);
    case Kind::Bytes:
    case Kind::String:
      if (type.is(TypeKind::String) || type.is(TypeKind::Binary)) return Step::String;
      [[fallthrough]];
    case Kind::Fixed:
      if (type.is(TypeKind::Decimal))
        return step_if(written.logical_type == "decimal", Step::Decimal);
      [[fallthrough]];
    case Kind::Enum:
      return step_if(takes_bytes, Step::OtherBytes);
    case Kind::Record:
      return step_if(type.is(TypeKind::Struct), Step::Record);
    case Kind::Array:
      return step_if(type.is(TypeKind::Array), Step::Array);
    default:
      return step_if(type.is(TypeKind::Map) && type.key().is_text(), Step::Map);
  }
}

Decoder::Decoder(const Schema& written, const Schema* expected, const Type& type,
                 const FileCalendar& calendar, const std::string& path)
    : Decoder(step_for(written, type), written, calendar) {
  switch (step_) {
    case Step::Branch:
      for (const SchemaPtr& branch : written.children) {
        children_.emplace_back(*branch, expected, type, calendar, path);
      }
      break;
    case Step::Alternative:
      resolve_alternative(expected, type, path);
      break;
    case Step::Record:
      resolve_record(expected_as(Kind::Record, expected), type, path);
      break;
    case Step::Array:
    case Step::Map:
      expected = expected_as(written.kind, expected);
      children_.emplace_back(*written.children[0], expected ? expected->children[0].get() : nullptr,
                             step_ == Step::Map ? type.value() : type.element(), calendar, path);
      break;
    case Step::Timestamp:
      number_ = written.timestamp_unit() > 0 ? written.timestamp_unit() : kNanosPerMilli;
      break;
    default:
      break;
  }
  if (step_ == Step::Mismatch) {
    text_ = fmt::format("Column {} is {}, but the file has Avro's {} there", path, type,
                        kind_name(written.kind));
  }
}

void Decoder::resolve_alternative(const Schema* expected, const Type& type,
                                  const std::string& path) {
  const std::span<const Field> types = type.fields();
  std::vector<const Schema*> schemas;
  if (expected) schemas = expected->alternatives();
  if (schemas.size() != types.size()) schemas.assign(types.size(), nullptr);
  // The same type is best, then the same kind of Avro type, then any that can take the value.
  const Type written_type = hive_type(*written_);
  int best = 0;
  for (size_t tag = 0; tag < types.size(); ++tag) {
    if (step_for(*written_, types[tag].type) == Step::Mismatch) continue;
    const int score = 1 + (schemas[tag] && schemas[tag]->kind == written_->kind ? 1 : 0) +
                      (types[tag].type == written_type ? 2 : 0);
    if (score > std::exchange(best, std::max(best, score))) number_ = tag;
  }
  if (best == 0) {
    step_ = Step::Mismatch;
  } else {
    children_.emplace_back(*written_, schemas[number_], types[number_].type, *calendar_, path);
  }
}

void Decoder::resolve_record(const Schema* expected, const Type& type, const std::string& path) {
  targets_.resize(written_->fields.size());
  for (const Field& field : type.fields()) {
    FieldSource source = find_source(field.name, *written_, expected);
    if (source.index && targets_[*source.index]) source.index.reset();
    if (source.index) {
      targets_[*source.index] = children_.size();
    } else {
      absent_.push_back(children_.size());
    }
    children_.push_back(of_field(source, *written_, field, *calendar_, path + "."));
  }
}

Decoder Decoder::of_field(const FieldSource& source, const Schema& written, const Field& field,
                          const FileCalendar& calendar, const std::string& parent_path) {
  const std::string path = parent_path + field.name;
  const Schema* expected = source.expected ? source.expected->schema.get() : nullptr;
  if (source.index) {
    return {*written.fields[*source.index].schema, expected, field.type, calendar, path};
  }
  if (!expected) return {Step::Null, written, calendar};
  const SchemaPtr& default_schema = source.expected->default_schema;
  Decoder decoder(default_schema ? Step::Default : Step::Mismatch, written, calendar);
  if (default_schema) {
    decoder.children_.emplace_back(*default_schema, expected, field.type, calendar, path);
    decoder.text_ = source.expected->default_value + std::string(kPadding, '\0');
  } else {
    decoder.text_ =
        fmt::format("The file has no field {}, and the table's Avro schema gives no default", path);
  }
  return decoder;
}

void Decoder::decode(ByteReader& in, ColumnWriter& out, size_t row) const {
  const Decoder* self = this;
  if (step_ == Step::Branch) {
    size_t index = 0;
    take_branch(*written_, in, index);
    self = &children_[index];
  }
  switch (self->step_) {
    case Step::Null:
      return out.set_null(row);
    case Step::Boolean:
      return out.set(row, in.byte() != 0);
    case Step::Int:
      return out.set<int32_t>(row, in.zigzag());
    case Step::Long:
      return out.set(row, in.zigzag());
    case Step::Float:
      return out.set(row, in.little_endian<float>());
    case Step::Double:
      return out.set(row, in.little_endian<double>());
    case Step::Date:
      return out.set(row, calendar_->read_date(in.zigzag()));
    case Step::Decimal:
      return set_big_integer(out, row, self->take_bytes(in), self->written_->scale);
    case Step::String:
      return out.set(row, padded_bytes(in.zigzag_prefixed()));
    default:
      return self->decode_other(in, out, row);
  }
}

std::string_view Decoder::take_bytes(ByteReader& in) const {
  if (written_->kind == Kind::Fixed) return in.take(written_->length);
  if (written_->kind != Kind::Enum) return in.zigzag_prefixed();
  const uint64_t index = in.zigzag();
  if (index >= written_->symbols.size()) corrupt("an enum's index names no symbol");
  return written_->symbols[index];
}

void Decoder::decode_other(ByteReader& in, ColumnWriter& out, size_t row) const {
  switch (step_) {
    case Step::Default: {
      ByteReader bytes(std::string_view(text_).substr(0, text_.size() - kPadding));
      return children_[0].decode(bytes, out, row);
    }
    case Step::Alternative:
      return children_[0].decode(in, select_alternative(out, row, number_), row);
    case Step::OtherNumber:
      return decode_number(in, out, row);
    case Step::Timestamp:
      return out.set(row, calendar_->read_timestamp(Int128{in.zigzag()} * number_));
    case Step::OtherBytes: {
      const std::string_view bytes = take_bytes(in);
      return out.set_view(row, out.type().is_text() ? fit_text(bytes, out.type()) : bytes);
    }
    case Step::Record:
      return decode_record(in, out, row);
    case Step::Array:
      return decode_array(in, out, row);
    case Step::Map:
      return decode_map(in, out, row);
    default:
      fail("{}", text_);
  }
}

void Decoder::decode_number(ByteReader& in, ColumnWriter& out, size_t row) const {
  if (written_->kind == Kind::Float) return out.set<double>(row, in.little_endian<float>());
  const int64_t value = in.zigzag();
  switch (out.type().kind()) {
    case TypeKind::Float:
      return out.set<float>(row, value);
    case TypeKind::Double:
      return out.set<double>(row, value);
    case TypeKind::SmallInt:
      return std::in_range<int16_t>(value) ? out.set<int16_t>(row, value) : out.set_null(row);
    default:
      return std::in_range<int8_t>(value) ? out.set<int8_t>(row, value) : out.set_null(row);
  }
}

void Decoder::decode_record(ByteReader& in, ColumnWriter& out, size_t row) const {
  for (size_t i = 0; i < targets_.size(); ++i) {
    if (const auto target = targets_[i]) {
      children_[*target].decode(in, out.child(*target), row);
    } else {
      skip(*written_->fields[i].schema, in);
    }
  }
  for (const size_t target : absent_) children_[target].decode(in, out.child(target), row);
}

void Decoder::decode_array(ByteReader& in, ColumnWriter& out, size_t row) const {
  ListEntry list{out.add_elements(0), 0};
  while (const uint64_t count = take_count(in)) {
    const size_t first = out.add_elements(count);
    for (size_t i = 0; i < count; ++i) children_[0].decode(in, out.child(0), first + i);
    list.length += count;
  }
  out.set(row, list);
}

void Decoder::decode_map(ByteReader& in, ColumnWriter& out, size_t row) const {
  struct Entry {
    std::string_view key;
    ByteReader value;
    uint32_t hash;
  };
  std::vector<Entry> entries;
  while (uint64_t count = take_count(in)) {
    for (; count > 0; --count) {
      const std::string_view key = in.zigzag_prefixed();
      entries.push_back({key, in, java_map_hash(key)});
      skip(*written_->children[0], in);
    }
  }
  // Hive gathers the entries in a HashMap, and so shows them in the order of its buckets.
  size_t buckets = 16;
  while (entries.size() > buckets / 4 * 3) buckets *= 2;
  std::ranges::stable_sort(entries, {}, [&](const Entry& entry) { return entry.hash % buckets; });

  size_t at = out.set_list(row, entries.size());
  ColumnWriter& keys = out.child(0).child(0);
  for (Entry& entry : entries) {
    keys.set_view(at, fit_text(entry.key, keys.type()));
    children_[0].decode(entry.value, out.child(0).child(1), at++);
  }
}

}  // namespace skep::formats::avro
