// Functions that turn one row into many. Each gives its rows as an array of structs.

#include "functions/collection/cells.h"
#include "functions/library.h"

namespace skep::functions {
namespace {

using Cells = std::vector<CellRef>;

/// For the functions that take a count of rows, all of which are held at once.
void check_room(const Cells& cells, UInt128 more) {
  constexpr size_t kMostCells = 50'000'000;
  if (cells.size() + more > kMostCells) {
    fail("A table function would give more than {} values at once; ask for fewer rows", kMostCells);
  }
}

/// `generate(batch, row, cells)` appends the columns of each row that an input row gives.
template <class Generate>
BoundScalar generate_rows(Binder& call, const Type& result, Generate generate) {
  call.returns(result);
  return call.batches([generate, width = result.element().fields().size(), lists = ListFiller()](
                          const Batch& batch, ColumnWriter& out) mutable {
    lists.fill(out, batch.rows, width, [&](size_t row, Cells& cells) {
      generate(batch, row, cells);
      return true;
    });
  });
}

/// For a list of structs, which a map is too.
BoundScalar spread_fields(Binder& call) {
  const Type& entry = call.type(0).element();
  return generate_rows(
      call, Type::array(entry),
      [width = entry.fields().size()](const Batch& batch, size_t row, Cells& cells) {
        const Elements entries(batch.columns[0], row);
        for (size_t i = 0; i < entries.size(); ++i) {
          for (size_t field = 0; field < width; ++field) {
            cells.push_back(entries[i].child(field));
          }
        }
      });
}

BoundScalar bind_explode(Binder& call) {
  call.require_count(1, 1);
  if (call.type(0).is(TypeKind::Map)) return spread_fields(call);
  call.require(call.type(0).is(TypeKind::Array));
  return generate_rows(call, Type::array(Type::structure({{"col", call.type(0).element()}})),
                       [](const Batch& batch, size_t row, Cells& cells) {
                         Elements(batch.columns[0], row).append_to(cells);
                       });
}

BoundScalar bind_posexplode(Binder& call) {
  call.require_count(1, 1);
  call.require(call.type(0).is(TypeKind::Array));
  call.returns(
      Type::array(Type::structure({{"pos", TypeKind::Int}, {"val", call.type(0).element()}})));
  return call.batches([cells = Cells()](const Batch& batch, ColumnWriter& out) mutable {
    const size_t first = out.add_elements(0);
    cells.clear();
    for (size_t row = 0; row < batch.rows; ++row) {
      const Elements elements(batch.columns[0], row);
      const size_t start = out.set_list(row, elements.size());
      ColumnWriter& positions = out.child(0).child(0);
      for (size_t i = 0; i < elements.size(); ++i)
        positions.set(start + i, static_cast<int32_t>(i));
      elements.append_to(cells);
    }
    copy_cells(out.child(0).child(1), first, cells);
  });
}

BoundScalar bind_inline(Binder& call) {
  call.require_count(1, 1);
  call.require(call.type(0).is(TypeKind::Array) && call.type(0).element().is(TypeKind::Struct));
  return spread_fields(call);
}

BoundScalar bind_stack(Binder& call) {
  call.require_count(2, Binder::kAnyCount);
  call.require(call.type(0).is(TypeKind::Int), "the number of rows must be an INT");
  const Value count = call.required_constant(0, TypeKind::Int);
  call.require(!count.is_null() && count.as_int64() > 0, "the number of rows must be 1 or more");
  const size_t rows = count.as_int64();
  std::vector<Type> columns((call.size() - 2) / rows + 1);
  for (size_t i = 1; i < call.size(); ++i) {
    Type& column = columns[(i - 1) % columns.size()];
    const Type& type = call.type(i);
    if (column.is(TypeKind::Void)) column = type;
    if (type != column && !type.is(TypeKind::Void)) {
      call.reject(fmt::format("one column has both {} and {}; cast one of them", column, type));
    }
  }
  for (size_t i = 1; i < call.size(); ++i) call.cast(i, columns[(i - 1) % columns.size()]);
  return generate_rows(
      call.can_fail(), numbered_columns("col", columns),
      [size = rows * columns.size()](const Batch& batch, size_t row, Cells& cells) {
        check_room(cells, size);
        for (size_t i = 1; i <= size; ++i) {
          cells.push_back({i < batch.columns.size() ? &batch.columns[i] : nullptr, row});
        }
      });
}

BoundScalar bind_replicate_rows(Binder& call) {
  call.require_count(2, Binder::kAnyCount);
  call.require(call.type(0).is(TypeKind::BigInt), "the count must be a BIGINT");
  std::vector<Type> columns(call.size());
  for (size_t i = 0; i < call.size(); ++i) columns[i] = call.type(i);
  return generate_rows(call.can_fail(), numbered_columns("col", columns),
                       [](const Batch& batch, size_t row, Cells& cells) {
                         if (batch.columns[0].is_null(row)) return;
                         const auto count =
                             std::max<int64_t>(batch.columns[0].get<int64_t>(row), 0);
                         check_room(cells, static_cast<UInt128>(count) * batch.columns.size());
                         for (int64_t i = 0; i < count; ++i) {
                           for (const ColumnView& in : batch.columns) cells.push_back({&in, row});
                         }
                       });
}

}  // namespace

void add_table_functions(Registry& registry) {
  registry.table({"explode", "explode(array_or_map)",
                  "A row for each element (col), or for each entry (key, value).",
                  "SELECT explode(array(1, 2))", "1\n2"},
                 bind_explode);
  registry.table({"posexplode", "posexplode(array)",
                  "A row for each element, with its position from 0 (pos, val).",
                  "SELECT posexplode(array('a', 'b'))", "0\ta\n1\tb"},
                 bind_posexplode);
  registry.table(
      {"inline", "inline(array_of_structs)", "A row for each struct, with a column for each field.",
       "SELECT inline(array(struct(1, 'a'), struct(2, 'b')))", "1\ta\n2\tb"},
      bind_inline);
  registry.table({"stack", "stack(rows, value, ...)",
                  "Lays the values out in a number of rows, filling the last with NULLs.",
                  "SELECT stack(2, 1, 'a', 2)", "1\ta\n2\tNULL"},
                 bind_stack);
  registry.table(
      {"replicate_rows", "replicate_rows(count, value, ...)",
       "Its arguments as a row, `count` times.", "SELECT replicate_rows(2L, 'a')", "2\ta\n2\ta"},
      bind_replicate_rows);
}

}  // namespace skep::functions
