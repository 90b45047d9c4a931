// Reading and rearranging arrays and maps.

#include <algorithm>
#include <numeric>

#include "common/strings.h"
#include "functions/collection/cells.h"
#include "functions/library.h"
#include "types/coercion.h"
#include "types/text.h"

namespace skep::functions {
namespace {

using Cells = std::vector<CellRef>;

/// The type of an array argument's elements.
const Type& element_type(const Binder& call, size_t index = 0) {
  call.require(call.type(index).is(TypeKind::Array));
  return call.type(index).element();
}

/// Numbers may widen and text may be of any kind, but an INT is not looked for among STRINGs.
bool are_comparable(const Type& a, const Type& b) {
  if (a.is(TypeKind::Void) || b.is(TypeKind::Void)) return true;
  if ((a.is_numeric() && b.is_numeric()) || (a.is_text() && b.is_text())) return true;
  return a.kind() == b.kind() &&
         std::ranges::equal(a.children(), b.children(), are_comparable, &Field::type, &Field::type);
}

/// Casts the array in argument 0 so that its elements compare with `other`; returns their type.
Type compare_elements_with(Binder& call, const Type& other) {
  call.require_count(2, 2);
  const Type& element = element_type(call);
  const std::optional<Type> common = common_type_for_comparison(element, other);
  if (!common || !are_comparable(element, other)) {
    call.reject(fmt::format("{} cannot be compared with {}", element, other));
  }
  call.cast(0, Type::array(*common));
  return *common;
}

/// Finishes a function whose result is some cells of its arguments: `pick(batch, row, cells)`
/// appends them, or returns false for NULL.
template <class Pick>
BoundScalar pick_elements(Binder& call, const Type& element, Pick pick) {
  call.returns(Type::array(element));
  return call.batches([pick, lists = ListFiller()](const Batch& batch, ColumnWriter& out) mutable {
    lists.fill(out, batch.rows, 0,
               [&](size_t row, Cells& cells) { return pick(batch, row, cells); });
  });
}

bool any_null(const Batch& batch, size_t row) {
  return std::ranges::any_of(batch.columns, [&](const ColumnView& in) { return in.is_null(row); });
}

BoundScalar bind_size(Binder& call) {
  const Type& type = call.type(0);
  call.require(type.storage() == Storage::List || type.is(TypeKind::Void));
  return call.rows([](std::optional<Cell> list) {
    return list ? static_cast<int32_t>(list->column.get<ListEntry>(list->row).length) : -1;
  });
}

BoundScalar bind_map_part(Binder& call, size_t part) {
  call.require_count(1, 1);
  call.require(call.type(0).is(TypeKind::Map));
  return pick_elements(call, call.type(0).element().fields()[part].type,
                       [part](const Batch& batch, size_t row, Cells& cells) {
                         const Elements entries(batch.columns[0], row);
                         for (size_t i = 0; i < entries.size(); ++i) {
                           cells.push_back(entries[i].child(part));
                         }
                         return true;
                       });
}

bool has_text(const Elements& elements, std::string_view text) {
  for (size_t i = 0; i < elements.size(); ++i) {
    const CellRef cell = elements[i];
    if (!cell.is_null() && cell.column->get<std::string_view>(cell.row) == text) return true;
  }
  return false;
}

BoundScalar bind_contains(Binder& call) {
  const Type element = compare_elements_with(call, call.type(1));
  call.cast(1, element);
  return call.rows([is_text = element.storage() == Storage::Bytes](std::optional<Cell> array,
                                                                   std::optional<Cell> value) {
    if (!array || !value) return false;
    const Elements elements(array->column, array->row);
    if (is_text) return has_text(elements, value->column.get<std::string_view>(value->row));
    for (size_t i = 0; i < elements.size(); ++i) {
      if (compare_cells(elements[i], {&value->column, value->row}) == 0) return true;
    }
    return false;
  });
}

BoundScalar bind_remove(Binder& call) {
  const Type element = compare_elements_with(call, call.type(1));
  return pick_elements(call.cast(1, element), element,
                       [](const Batch& batch, size_t row, Cells& cells) {
                         const Elements elements(batch.columns[0], row);
                         const CellRef value{&batch.columns[1], row};
                         if (batch.columns[0].is_null(row)) return false;
                         if (value.is_null()) return elements.size() == 0;
                         for (size_t i = 0; i < elements.size(); ++i) {
                           if (compare_cells(elements[i], value) != 0) cells.push_back(elements[i]);
                         }
                         return true;
                       });
}

/// `sign` is 1 for the largest element and -1 for the smallest.
BoundScalar bind_extreme(Binder& call, int sign) {
  return call.returns(element_type(call)).rows([sign](Cell array, Target out) {
    const Elements elements(array.column, array.row);
    CellRef best;
    for (size_t i = 0; i < elements.size(); ++i) {
      if (elements[i].is_null()) continue;
      if (!best.column || sign * compare_cells(elements[i], best) > 0) best = elements[i];
    }
    if (best.column) out.column.copy(out.row, *best.column, best.row);
    return best.column != nullptr;
  });
}

BoundScalar bind_slice(Binder& call) {
  call.require_count(3, 3);
  call.convert(1, TypeKind::BigInt).convert(2, TypeKind::BigInt).can_fail();
  return pick_elements(call, element_type(call), [](const Batch& batch, size_t row, Cells& cells) {
    const Elements elements(batch.columns[0], row);
    if (elements.size() == 0) return !batch.columns[0].is_null(row);
    if (any_null(batch, row)) return false;
    const auto start = batch.columns[1].get<int64_t>(row);
    const auto length = batch.columns[2].get<int64_t>(row);
    if (Int128{start} + length > elements.size()) return true;
    if (start < 0 || length < 0) fail("array_slice: the start and length cannot be negative");
    for (int64_t i = 0; i < length; ++i) cells.push_back(elements[start + i]);
    return true;
  });
}

/// As Java prints an object: [1, null] for an array or struct, {a=1} for a map.
void append_object(std::string& out, CellRef cell, const TimeZone& zone) {
  const Type& type = *cell.column->type;
  if (cell.is_null() || type.is(TypeKind::Decimal)) {
    return append_json_text(out, *cell.column, cell.row, zone);
  }
  if (!type.is_nested()) return append_text(out, *cell.column, cell.row, zone);
  Cells items;
  if (type.storage() == Storage::List) {
    Elements(*cell.column, cell.row).append_to(items);
  } else {
    for (const ColumnView& field : cell.column->children) items.push_back({&field, cell.row});
  }
  const bool map = type.is(TypeKind::Map);
  out += map ? '{' : '[';
  for (size_t i = 0; i < items.size(); ++i) {
    if (i > 0) out += ", ";
    append_object(out, map ? items[i].child(0) : items[i], zone);
    if (map) append_object(out += '=', items[i].child(1), zone);
  }
  out += map ? '}' : ']';
}

BoundScalar bind_join(Binder& call) {
  call.require(call.type(0).is(TypeKind::Array));
  take_any_as_text(call, 1);
  take_any_as_text(call, 2);
  return call.defaults({Value()}).rows([zone = TimeZone::of_session(call.context().settings)](
                                           Cell array, std::string_view separator,
                                           std::optional<std::string_view> for_null,
                                           std::string& out) {
    const Elements elements(array.column, array.row);
    bool first = true;
    for (size_t i = 0; i < elements.size(); ++i) {
      const CellRef cell = elements[i];
      if (cell.is_null() && !for_null) continue;
      if (!std::exchange(first, false)) out += separator;
      if (cell.is_null()) {
        out += *for_null;
      } else {
        append_object(out, cell, zone);
      }
    }
    return elements.size() > 0;
  });
}

/// Appends the distinct elements of one or two arrays, in the order of their first appearance.
class SetOperation {
 public:
  /// Whether a value is kept, by the arrays that it is in.
  using Keeps = bool (*)(bool in_first, bool in_second);

  explicit SetOperation(Keeps keeps) : keeps_(keeps) {}

  bool operator()(const Batch& batch, size_t row, Cells& cells) {
    if (any_null(batch, row)) return false;
    all_.clear();
    for (const ColumnView& column : batch.columns) Elements(column, row).append_to(all_);
    const size_t first_size = Elements(batch.columns[0], row).size();
    order_.resize(all_.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, [&](size_t a, size_t b) {
      const int order = compare_cells(all_[a], all_[b]);
      return order != 0 ? order < 0 : a < b;
    });
    kept_.assign(all_.size(), false);
    for (size_t begin = 0, end = 0; begin < order_.size(); begin = end) {
      const size_t earliest = order_[begin];
      end = begin + 1;
      while (end < order_.size() && compare_cells(all_[earliest], all_[order_[end]]) == 0) ++end;
      kept_[earliest] = keeps_(earliest < first_size, order_[end - 1] >= first_size);
    }
    for (size_t i = 0; i < all_.size(); ++i) {
      if (kept_[i]) cells.push_back(all_[i]);
    }
    return true;
  }

 private:
  Keeps keeps_;
  Cells all_;
  std::vector<size_t> order_;
  std::vector<bool> kept_;
};

BoundScalar bind_set_operation(Binder& call, SetOperation::Keeps keeps) {
  const Type element = compare_elements_with(call, element_type(call, 1));
  return pick_elements(call.cast(1, Type::array(element)), element, SetOperation(keeps));
}

/// A stable sort, by some fields of the elements or by the whole if there are none.
BoundScalar sort_elements(Binder& call, const std::vector<size_t>& fields, int sign) {
  const auto precedes = [fields, sign](CellRef a, CellRef b) {
    int order = fields.empty() ? compare_cells(a, b) : 0;
    for (size_t i = 0; i < fields.size() && order == 0; ++i) {
      order = compare_cells(a.child(fields[i]), b.child(fields[i]));
    }
    return order != 0 ? sign * order < 0 : a.row < b.row;
  };
  return pick_elements(call, element_type(call),
                       [precedes](const Batch& batch, size_t row, Cells& cells) {
                         const size_t first = cells.size();
                         Elements(batch.columns[0], row).append_to(cells);
                         std::sort(cells.begin() + first, cells.end(), std::cref(precedes));
                         return !batch.columns[0].is_null(row);
                       });
}

BoundScalar bind_sort(Binder& call) {
  call.require_count(1, 1);
  call.require(!element_type(call).is(TypeKind::Union), "unions have no order");
  return sort_elements(call, {}, 1);
}

BoundScalar bind_sort_by(Binder& call) {
  call.require_count(2, Binder::kAnyCount);
  call.require(element_type(call).is(TypeKind::Struct), "the elements must be structs");
  const std::span<const Field> fields = element_type(call).fields();
  std::vector<size_t> keys;
  int sign = 1;
  for (size_t i = 1; i < call.size(); ++i) {
    take_text(call, i);
    const std::optional<std::string> name = constant_text(call, i);
    call.require(name.has_value(), "each field name must be a constant");
    const std::string word = to_lower(trim(*name));
    if (i > 1 && i + 1 == call.size() && (word == "asc" || word == "desc")) {
      sign = word == "asc" ? 1 : -1;
      break;
    }
    const auto field = std::ranges::find_if(
        fields, [&](const Field& candidate) { return equals_ignore_case(candidate.name, *name); });
    call.require(field != fields.end(), fmt::format("there is no field '{}'", *name));
    keys.push_back(field - fields.begin());
  }
  return sort_elements(call, keys, sign);
}

}  // namespace

void add_collection_functions(Registry& registry) {
  registry.scalar({"size", "size(array_or_map)", "The number of elements; -1 for NULL.",
                   "SELECT size(array(5, 6))", "2"},
                  bind_size);
  registry.scalar({"map_keys", "map_keys(map)", "The keys as an array; empty for NULL.",
                   "SELECT map_keys(map('a', 1, 'b', 2))", R"(["a","b"])"},
                  [](Binder& call) { return bind_map_part(call, 0); });
  registry.scalar({"map_values", "map_values(map)", "The values as an array; empty for NULL.",
                   "SELECT map_values(map('a', 1, 'b', 2))", "[1,2]"},
                  [](Binder& call) { return bind_map_part(call, 1); });
  registry.scalar({"array_contains", "array_contains(array, value)",
                   "Whether the array has the value; false if either is NULL.",
                   "SELECT array_contains(array(1, 2), 2)", "true"},
                  bind_contains);
  registry.scalar({"array_remove", "array_remove(array, value)",
                   "The array without the elements that equal the value.",
                   "SELECT array_remove(array(1, 2, 1), 1)", "[2]"},
                  bind_remove);
  registry.scalar({"array_min", "array_min(array)", "The smallest element that is not NULL.",
                   "SELECT array_min(array(3, NULL, 1))", "1"},
                  [](Binder& call) { return bind_extreme(call, -1); });
  registry.scalar({"array_max", "array_max(array)", "The largest element that is not NULL.",
                   "SELECT array_max(array(3, NULL, 1))", "3"},
                  [](Binder& call) { return bind_extreme(call, 1); });
  registry.scalar({"array_slice", "array_slice(array, start, length)",
                   "Elements from `start`, counted from 0. Empty if they run past the end.",
                   "SELECT array_slice(array(1, 2, 3, 4), 1, 2)", "[2,3]"},
                  bind_slice);
  registry.scalar(
      {"array_join", "array_join(array, separator[, for_null])",
       "Joins the elements as text, skipping or replacing NULLs. NULL for an empty array.",
       "SELECT array_join(array(1, NULL, 3), '-', '?')", "1-?-3"},
      bind_join);
  registry.scalar({"array_distinct", "array_distinct(array)", "The array without repeats.",
                   "SELECT array_distinct(array(2, 1, 2))", "[2,1]"},
                  [](Binder& call) {
                    call.require_count(1, 1);
                    return pick_elements(call, element_type(call),
                                         SetOperation([](bool, bool) { return true; }));
                  });
  registry.scalar(
      {"array_union", "array_union(a, b)", "The distinct elements of both arrays.",
       "SELECT array_union(array(1, 2), array(2, 3))", "[1,2,3]"},
      [](Binder& call) { return bind_set_operation(call, [](bool, bool) { return true; }); });
  registry.scalar(
      {"array_intersect", "array_intersect(a, b)", "The distinct elements of `a` that are in `b`.",
       "SELECT array_intersect(array(1, 2), array(2, 3))", "[2]"},
      [](Binder& call) { return bind_set_operation(call, [](bool a, bool b) { return a && b; }); });
  registry.scalar(
      {"array_except", "array_except(a, b)", "The distinct elements of `a` that are not in `b`.",
       "SELECT array_except(array(1, 2), array(2, 3))", "[1]"},
      [](Binder& call) { return bind_set_operation(call, [](bool, bool b) { return !b; }); });
  registry.scalar({"sort_array", "sort_array(array)", "In ascending order, NULLs first.",
                   "SELECT sort_array(array(3, NULL, 1))", "[null,1,3]"},
                  bind_sort);
  registry.scalar({"sort_array_by", "sort_array_by(array, field, ...[, 'ASC' | 'DESC'])",
                   "An array of structs, in the order of some of their fields.",
                   "SELECT sort_array_by(array(struct(1), struct(2)), 'col1', 'DESC')",
                   R"([{"col1":2},{"col1":1}])"},
                  bind_sort_by);
}

}  // namespace skep::functions
