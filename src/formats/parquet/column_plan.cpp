#include "formats/parquet/column_plan.h"

#include <algorithm>
#include <cmath>

#include "common/error.h"
#include "formats/columnar/conversion.h"
#include "formats/columnar/leaves.h"
#include "types/text.h"

namespace skep::formats::parquet_io {
namespace {

Conventions conventions_of(const Footer& footer, const ReadOptions& options) {
  const auto flag = [&](std::string_view key, bool fallback) {
    return equals_ignore_case(property_or(footer.metadata, key, fallback ? "true" : ""), "true");
  };
  const std::string_view zone_id = property_or(footer.metadata, kZoneKey);
  Conventions conventions{
      .proleptic_dates = flag(kProlepticKey, options.proleptic_by_default),
      .legacy_zones = flag(kLegacyZonesKey, zone_id.empty() && options.legacy_zones_by_default)};
  if (options.others_are_zoneless && !footer.writer.starts_with(kJavaWriter)) {
    conventions.zone = TimeZone::utc();
  } else if (!zone_id.empty()) {
    const auto zone = TimeZone::find(zone_id);
    if (!zone) fail("The Parquet file's writer had the unknown time zone '{}'", zone_id);
    conventions.zone = *zone;
  }
  return conventions;
}

Type infer_leaf(const Leaf& leaf, bool binary_as_string) {
  if (leaf.annotation == Annotation::Integer || leaf.annotation == Annotation::Unsigned) {
    const int bits = leaf.precision * (leaf.annotation == Annotation::Unsigned ? 2 : 1);
    if (bits <= 8) return TypeKind::TinyInt;
    if (bits <= 16) return TypeKind::SmallInt;
    return bits <= 32 ? TypeKind::Int : TypeKind::BigInt;
  }
  const bool is_text =
      leaf.annotation == Annotation::Text || (binary_as_string && leaf.physical == Physical::Bytes);
  return decoded_type(leaf, is_text ? TypeKind::String : TypeKind::Binary);
}

Type infer_type(const Shape& shape, bool binary_as_string) {
  if (shape.is_wrapper) return infer_type(shape.children[0], binary_as_string);
  if (shape.kind == Shape::Kind::Leaf) return infer_leaf(shape.leaf, binary_as_string);
  std::vector<Field> fields;
  fields.reserve(shape.children.size());
  for (const Shape& child : shape.children) {
    fields.push_back({child.name, infer_type(child, binary_as_string)});
  }
  if (shape.kind == Shape::Kind::Struct) return Type::structure(std::move(fields));
  const Type& element = fields[0].type;
  if (shape.kind == Shape::Kind::List) return Type::array(element);
  return Type::map(element.fields()[0].type, element.fields()[1].type);
}

const Shape* find_field(const Shape& parent, const Field& field, size_t position,
                        bool by_position) {
  if (by_position) return position < parent.children.size() ? &parent.children[position] : nullptr;
  const auto found = std::ranges::find_if(parent.children, [&](const Shape& child) {
    return equals_ignore_case(child.name, field.name);
  });
  return found == parent.children.end() ? nullptr : &*found;
}

// Old files leave open whether a group of one field is the element or wraps it; the table decides.
const Shape& element_of(const Shape& list, const Type& declared) {
  const Shape& element = list.children[0];
  if (element.kind != Shape::Kind::Struct || element.children.size() != 1) return element;
  const Shape& inner = element.children[0];
  if (!declared.is(TypeKind::Struct)) return inner;
  return element.is_wrapper && inner.kind == Shape::Kind::Struct ? inner : element;
}

struct Planner {
  Conventions conventions;
  bool by_position;
  std::string_view column;

  [[noreturn]] void refuse(const Shape& source, const Type& declared) const {
    fail("The Parquet file has {} where column '{}' has {}; declare the file's type",
         infer_type(source, false), column, declared);
  }

  ColumnPlan leaf(const Shape& source, const Type& declared) const {
    const Type decoded = decoded_type(source.leaf, declared);
    // A bare number has no unit.
    if (decoded.is_numeric() && declared.is_datetime()) refuse(source, declared);
    const bool converts =
        columnar::narrows_to_integer(decoded, declared) ||
        (decoded.is(TypeKind::Double) && declared.is(TypeKind::Float)) ||
        ((decoded.is(TypeKind::Decimal) || decoded.is(TypeKind::Boolean)) && declared.is_text());
    // A FLOAT becomes a DECIMAL by way of DOUBLE, so with more digits than CAST gives.
    const bool widens = decoded.is(TypeKind::Float) && declared.is(TypeKind::Decimal);
    return {&source,
            converts ? declared
            : widens ? TypeKind::Double
                     : decoded,
            decoded, make_plain_decoder(source.leaf, decoded, conventions)};
  }

  ColumnPlan plan(const Shape* source, const Type& declared, bool is_entry, bool in_map) const {
    if (!source) return {nullptr, declared};
    // A column of pandas that holds only None, say. Any other type reads its levels as they are.
    if (source->leaf.is_always_null && (declared.is_nested() || declared.is_datetime())) {
      return {nullptr, declared};
    }
    const bool is_list = source->kind >= Shape::Kind::List;
    if (source->kind == Shape::Kind::Leaf && !declared.is_nested()) return leaf(*source, declared);
    if (source->kind == Shape::Kind::Leaf ||
        (is_list ? declared.storage() != Storage::List : !declared.is(TypeKind::Struct))) {
      refuse(*source, declared);
    }

    ColumnPlan result{source};
    const bool is_map = declared.is(TypeKind::Map);
    if (is_list) {
      result.children.push_back(plan(&element_of(*source, declared.element()), declared.element(),
                                     is_map, in_map || is_map));
    } else {
      // Hive reads the structs in a map by position, so there their names may differ.
      const auto fields = declared.fields();
      const bool positional = by_position || is_entry ||
                              (in_map && std::ranges::none_of(fields, [&](const Field& field) {
                                 return find_field(*source, field, 0, false);
                               }));
      for (size_t i = 0; i < fields.size(); ++i) {
        result.children.push_back(
            plan(find_field(*source, fields[i], i, positional), fields[i].type, false, in_map));
      }
    }
    if (std::ranges::none_of(result.children, &ColumnPlan::source)) return {nullptr, declared};

    std::vector<Type> stored;
    for (const ColumnPlan& child : is_map ? result.children[0].children : result.children) {
      stored.push_back(child.stored);
    }
    result.stored = columnar::with_children(declared, stored);
    return result;
  }
};

}  // namespace

std::vector<ColumnPlan> plan_columns(const Footer& footer, const std::vector<Field>& columns,
                                     std::span<const size_t> wanted, const ReadOptions& options) {
  Planner planner{conventions_of(footer, options), options.by_position};
  std::vector<ColumnPlan> plans(columns.size());
  for (const size_t i : wanted) {
    planner.column = columns[i].name;
    plans[i] = planner.plan(find_field(footer.schema.root, columns[i], i, options.by_position),
                            columns[i].type, false, false);
  }
  return plans;
}

Value convert_value(const Value& value, const Type& from, const Type& to) {
  if (to.is(TypeKind::Double)) return value;
  if (to.is(TypeKind::Float)) {
    const double number = value.as_double();
    const double size = std::abs(number);
    const bool is_outside =
        size < std::numeric_limits<float>::min() || size > std::numeric_limits<float>::max();
    return is_outside && number != 0 && std::isfinite(number) ? Value() : value;
  }
  if (to.is_text()) {
    // A boolean is in lower case, unlike that of CAST.
    const std::string text = from.is(TypeKind::Boolean)
                                 ? fmt::to_string(value.as_bool())
                                 : columnar::trimmed_decimal(value.as_int128(), from.scale());
    return Value::of_bytes(std::string(fit_text(text, to)));
  }
  const auto [whole, is_exact] = columnar::whole_part(value, from);
  return is_exact ? columnar::fit_integer(whole, to) : Value();
}

std::vector<Field> infer_columns(const Footer& footer, bool binary_as_string) {
  const Type root = infer_type(footer.schema.root, binary_as_string);
  return {root.fields().begin(), root.fields().end()};
}

}  // namespace skep::formats::parquet_io
