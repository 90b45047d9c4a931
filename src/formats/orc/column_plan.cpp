#include "formats/orc/column_plan.h"

#include <algorithm>

#include "common/error.h"
#include "formats/columnar/leaves.h"
#include "formats/orc/conversion.h"
#include "formats/orc/footer.h"

namespace skep::formats::orc_io {
namespace {

// Before Hive 2.0, writers named every column _col0, _col1 and so on.
bool lacks_names(const Node& row) {
  for (uint64_t i = 0; i < row.children.size(); ++i) {
    const std::string& name = row.children[i].name;
    if (!name.starts_with("_col") || name.size() == 4 ||
        name.find_first_not_of("0123456789", 4) != std::string::npos) {
      return false;
    }
  }
  return true;
}

// The struct that a transactional file wraps its rows in; null for any other file.
const Node* wrapped_row(const Node& root) {
  const bool is_event = root.children.size() == 6 && root.children[0].name == "operation" &&
                        root.children[5].name == "row" && root.children[5].kind == NodeKind::Struct;
  return is_event ? &root.children[5] : nullptr;
}

const Node* find_field(const Node& row, const Field& field, size_t position, bool by_position) {
  if (by_position) return position < row.children.size() ? &row.children[position] : nullptr;
  for (uint64_t i = 0; i < row.children.size(); ++i) {
    if (equals_ignore_case(row.children[i].name, field.name)) return &row.children[i];
  }
  return nullptr;
}

ColumnPlan plan_leaf(const Node& source, const Type& declared) {
  const Type actual = to_hive_type(source);
  const bool decodes_directly = (actual.is_text() && declared.storage() == Storage::Bytes) ||
                                (actual.is(TypeKind::Decimal) && declared.is(TypeKind::Decimal));
  if (decodes_directly) return {&source, declared, declared};
  return {&source, converted_type(actual, declared), actual};
}

bool has_shape(const Node& source, const Type& declared) {
  switch (source.kind) {
    case NodeKind::List:
      return declared.is(TypeKind::Array);
    case NodeKind::Map:
      return declared.is(TypeKind::Map);
    case NodeKind::Struct:
      return declared.is(TypeKind::Struct);
    case NodeKind::Union:
      return declared.is(TypeKind::Union) && source.children.size() <= declared.fields().size();
    default:
      return !declared.is_nested();
  }
}

ColumnPlan plan_column(const Node* source, const Type& declared, std::string_view column,
                       int positional_levels) {
  if (!source) return {nullptr, declared, declared};
  if (!has_shape(*source, declared)) {
    fail("The ORC file has {} where column '{}' has {}; declare the file's type",
         to_hive_type(*source), column, declared);
  }
  if (!declared.is_nested()) return plan_leaf(*source, declared);

  const auto fields = declared.is(TypeKind::Array) ? declared.children()
                      : declared.is(TypeKind::Map) ? declared.element().fields()
                                                   : declared.fields();
  const bool is_struct = declared.is(TypeKind::Struct);
  ColumnPlan plan{source};
  std::vector<Type> stored;
  for (size_t i = 0; i < fields.size(); ++i) {
    const Node* child = find_field(*source, fields[i], i, !is_struct || positional_levels > 0);
    plan.children.push_back(plan_column(child, fields[i].type, column, positional_levels - 1));
    stored.push_back(plan.children.back().stored);
  }
  plan.stored = plan.decoded = columnar::with_children(declared, stored);
  return plan;
}

}  // namespace

std::vector<ColumnPlan> plan_columns(const Node& root, const std::vector<Field>& columns,
                                     std::span<const size_t> wanted, const ReadOptions& options) {
  const Node* row = wrapped_row(root);
  if (row && !options.events && (columns.empty() || columns.back().name != "row")) {
    fail("The ORC file belongs to a transactional table, but this table is not one");
  }
  int levels = 0;
  if (options.force_positional || lacks_names(row ? *row : root)) {
    levels = options.positional_levels + (row && !options.events ? 1 : 0);
  }
  std::vector<ColumnPlan> plans(columns.size());
  // An insert event's row is never NULL, so its fields read like columns of their own.
  const Node& fields = row && options.events ? *row : root;
  const size_t declared = columns.size() - (options.events ? kOrcEventColumns : 0);
  for (const size_t i : wanted) {
    const Node* source = nullptr;
    if (i < declared) {
      source = find_field(fields, columns[i], i, levels > 0);
    } else if (row) {
      source = &root.children[i - declared + 1];
    }
    plans[i] = plan_column(source, columns[i].type, columns[i].name, levels - 1);
    if (i >= declared && plans[i].stored != columns[i].type) {
      fail("The ORC file's {} has another type than in a transactional table", columns[i].name);
    }
  }
  return plans;
}

}  // namespace skep::formats::orc_io
