// Reaching into nested values: `a[i]`, `m[key]` and `s.field`.

#include "functions/core/families.h"
#include "functions/core/kernels.h"
#include "types/coercion.h"

namespace skep::functions {
namespace {

/// A string stays where it is, in the argument.
void give_cell(const ColumnView& column, size_t row, bool is_text, Target out) {
  if (!is_text || column.is_null(row)) return out.column.copy(out.row, column, row);
  out.column.slots<Bytes>()[out.row] = static_cast<const Bytes*>(column.data)[column.slot(row)];
}

BoundScalar bind_element(Binder& call) {
  call.require(call.type(1).is_integer() || call.type(1).is(TypeKind::Void),
               "an array's index is an integer");
  call.cast(1, TypeKind::BigInt).returns(call.type(0).element());
  const bool is_text = call.type(0).element().storage() == Storage::Bytes;
  return call.rows([is_text](Cell array, int64_t index, Target out) {
    const auto list = array.column.get<ListEntry>(array.row);
    if (static_cast<uint64_t>(index) >= list.length) return false;
    give_cell(array.column.children[0], list.offset + index, is_text, out);
    return true;
  });
}

template <class Key>
BoundScalar bind_lookup(Binder& call) {
  const bool is_text = call.type(0).value().storage() == Storage::Bytes;
  return call.rows([is_text](Cell map, Key key, Target out) {
    const auto list = map.column.get<ListEntry>(map.row);
    const ColumnView& keys = map.column.children[0].children[0];
    for (size_t at = list.offset; at < list.offset + list.length; ++at) {
      if (keys.is_null(at) || keys.get<Key>(at) != key) continue;
      give_cell(map.column.children[0].children[1], at, is_text, out);
      return true;
    }
    return false;
  });
}

Type field_type(const Type& source, size_t field) {
  if (source.is(TypeKind::Array)) return Type::array(field_type(source.element(), field));
  return source.fields()[field].type;
}

void copy_field(Cell source, size_t field, Target out) {
  if (source.column.is_null(source.row)) return out.column.set_null(out.row);
  if (!source.column.type->is(TypeKind::Array)) {
    return out.column.copy(out.row, source.column.children[field], source.row);
  }
  const auto list = source.column.get<ListEntry>(source.row);
  const size_t first = out.column.set_list(out.row, list.length);
  for (size_t i = 0; i < list.length; ++i) {
    copy_field({source.column.children[0], list.offset + i}, field,
               {out.column.child(0), first + i});
  }
}

}  // namespace

BoundScalar bind_index(Binder& call) {
  call.require_count(2, 2);
  const Type& source = call.type(0);
  if (source.is(TypeKind::Array)) return bind_element(call);
  call.require(source.is(TypeKind::Map), "only an ARRAY or a MAP has elements");
  const Type& key = source.key();
  call.returns(source.value());
  if (key.is(TypeKind::Void)) return call.always(Value());
  call.require(!key.is_nested() && is_implicitly_convertible(call.type(1), key),
               "the key is not of the map's key type");
  // A longer text must not be cut to match.
  call.cast(1, key.is(TypeKind::Varchar) ? Type(TypeKind::String) : key);
  return with_storage(key.storage(),
                      [&]<class Key>(std::type_identity<Key>) { return bind_lookup<Key>(call); });
}

BoundScalar bind_field(const Type& source, size_t field) {
  return {.name = fmt::format("field:{}", field),
          .parameters = {source},
          .result = field_type(source, field),
          .make_kernel =
              row_kernel([field](Cell value, Target out) { copy_field(value, field, out); })};
}

}  // namespace skep::functions
