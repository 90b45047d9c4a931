// Choosing among arguments, and failing on a condition.

#include "functions/collection/cells.h"
#include "functions/library.h"
#include "types/coercion.h"

namespace skep::functions {
namespace {

void require_several_primitives(const Binder& call) {
  call.require_count(2, Binder::kAnyCount);
  for (size_t i = 0; i < call.size(); ++i) call.require(!call.type(i).is_nested());
}

/// Finds the greatest or the least argument. Hive passes over the texts before any other value if
/// they do not convert, so those come as they are, to be told from NULLs.
struct Extreme {
  void operator()(const Batch& batch, ColumnWriter& out) {
    std::vector<std::unique_ptr<ColumnBuffer>> buffers;
    std::vector<ColumnView> values(batch.columns.begin(), batch.columns.end());
    for (size_t i = 0; i < leading_texts; ++i) {
      ColumnBuffer& buffer = *buffers.emplace_back(new ColumnBuffer(out.type(), batch.rows));
      conversion.make_kernel()->run({batch.columns.subspan(i, 1), batch.rows}, buffer);
      values[i] = buffer.view();
    }
    cells.resize(batch.rows);
    for (size_t row = 0; row < batch.rows; ++row) cells[row] = choose(batch, values, row);
    copy_cells(out, 0, cells);
  }

  CellRef choose(const Batch& batch, std::span<const ColumnView> values, size_t row) const {
    CellRef best;
    for (size_t i = 0; i < values.size(); ++i) {
      const CellRef cell{&values[i], row};
      if (cell.is_null()) {
        if (best.column || batch.columns[i].is_null(row)) return cell;
      } else if (!best.column || sign * compare_cells(cell, best) > 0) {
        best = cell;
      }
    }
    return best;
  }

  int sign;  // 1 for the greatest and -1 for the least.
  size_t leading_texts = 0;
  BoundScalar conversion;
  std::vector<CellRef> cells;
};

BoundScalar bind_extreme(Binder& call, int sign) {
  require_several_primitives(call);
  Type type = call.type(0);
  for (size_t i = 1; i < call.size(); ++i) {
    const bool as_text = is_implicitly_convertible(type, TypeKind::String) &&
                         is_implicitly_convertible(call.type(i), TypeKind::String);
    type = common_type_for_comparison(type, call.type(i))
               .value_or(as_text ? TypeKind::String : TypeKind::Double);
  }
  call.cast_all(type).returns(type);
  Extreme extreme{sign};
  if (type.storage() != Storage::Bytes && call.type(0).is_text()) {
    while (call.type(extreme.leading_texts).is_text()) {
      call.cast(extreme.leading_texts++, TypeKind::String);
    }
    extreme.conversion = bind_cast(TypeKind::String, type, call.context());
  }
  return call.batches(std::move(extreme));
}

BoundScalar bind_elt(Binder& call) {
  require_several_primitives(call);
  call.cast(0, TypeKind::Int).cast_all(TypeKind::String, 1).returns(TypeKind::String);
  return call.batches([cells = std::vector<CellRef>()](const Batch& batch,
                                                       ColumnWriter& out) mutable {
    cells.assign(batch.rows, {});
    for (size_t row = 0; row < batch.rows; ++row) {
      const size_t index = batch.columns[0].is_null(row) ? 0 : batch.columns[0].get<int32_t>(row);
      if (index > 0 && index < batch.columns.size()) cells[row] = {&batch.columns[index], row};
    }
    copy_cells(out, 0, cells);
  });
}

BoundScalar bind_field_position(Binder& call) {
  require_several_primitives(call);
  // Hive converts nothing here: a value of another type never matches.
  std::vector<int32_t> candidates;
  Type common = call.type(0);
  for (size_t i = 1; i < call.size(); ++i) {
    if (call.type(i).kind() != call.type(0).kind()) continue;
    candidates.push_back(static_cast<int32_t>(i));
    common = common_type_for_comparison(common, call.type(i)).value_or(common);
  }
  call.cast(0, common).returns(TypeKind::Int);
  for (const int32_t i : candidates) call.cast(i, common);
  return call.batches([candidates](const Batch& batch, ColumnWriter& out) {
    for (size_t row = 0; row < batch.rows; ++row) {
      const CellRef wanted{batch.columns.data(), row};
      const auto found = std::ranges::find_if(candidates, [&](int32_t i) {
        return !wanted.is_null() && compare_cells(wanted, {&batch.columns[i], row}) == 0;
      });
      out.set(row, found == candidates.end() ? 0 : *found);
    }
  });
}

BoundScalar bind_assert_true(Binder& call) {
  call.require_count(1, 1);
  call.cast(0, TypeKind::Boolean).returns(TypeKind::Void).not_deterministic().can_fail();
  return call.batches([](const Batch& batch, ColumnWriter& out) {
    const ColumnView& conditions = batch.columns[0];
    for (size_t row = 0; row < batch.rows; ++row) {
      if (conditions.is_null(row) || !conditions.get<bool>(row)) {
        fail("assert_true: the condition is {}", conditions.is_null(row) ? "NULL" : "false");
      }
      out.set_null(row);
    }
  });
}

}  // namespace

void add_choice_functions(Registry& registry) {
  registry.scalar({"greatest", "greatest(a, b, ...)", "The largest argument. NULL if any is NULL.",
                   "SELECT greatest(3, 7, 5)", "7"},
                  [](Binder& call) { return bind_extreme(call, 1); });
  registry.scalar({"least", "least(a, b, ...)", "The smallest argument. NULL if any is NULL.",
                   "SELECT least(3, 7, 5)", "3"},
                  [](Binder& call) { return bind_extreme(call, -1); });
  registry.scalar({"elt", "elt(index, text, ...)", "The string at an index, counted from 1.",
                   "SELECT elt(2, 'a', 'b')", "b"},
                  bind_elt);
  registry.scalar({"field", "field(value, candidate, ...)",
                   "The place of the first candidate of the same type and value, from 1, or 0.",
                   "SELECT field('b', 'a', 'b')", "2"},
                  bind_field_position);
  registry.scalar({"assert_true", "assert_true(condition)",
                   "Fails the statement unless the condition is true. Gives NULL.",
                   "SELECT assert_true(1 < 2)", "NULL"},
                  bind_assert_true);
  registry.scalar({"enforce_constraint", "enforce_constraint(condition)",
                   "Fails the statement if a NOT NULL or CHECK condition is false.",
                   "SELECT enforce_constraint(1 < 2)", "true"},
                  [](Binder& call) {
                    return call.can_fail().rows([](bool holds) {
                      if (!holds) fail("A row violates a NOT NULL or CHECK constraint");
                      return true;
                    });
                  });
  registry.scalar({"sq_count_check", "sq_count_check(count)",
                   "Fails the statement if a scalar subquery's count of rows is more than 1.",
                   "SELECT sq_count_check(1)", "true"},
                  [](Binder& call) {
                    return call.not_deterministic().can_fail().rows([](int64_t rows) {
                      if (rows > 1) fail("A scalar subquery gave {} rows; it may give one", rows);
                      return true;
                    });
                  });
}

}  // namespace skep::functions
