#include <fmt/ranges.h>

#include "common/error.h"
#include "driver/access/guard.h"
#include "driver/ddl/objects.h"
#include "driver/ddl/statements.h"
#include "driver/ddl/table_definition.h"
#include "driver/materialized/rebuild.h"
#include "driver/materialized/view_state.h"
#include "driver/write/write.h"
#include "sql/parser.h"
#include "warehouse/operations.h"

namespace skep::driver::ddl {
namespace {

const Setting kMaterializedViewFormat{"hive.materializedview.fileformat", SettingType::Text, "ORC",
                                      "The format of a materialized view that has no STORED AS."};

// Each holds a list of quoted column names.
constexpr const char* kDistributeColumns = "materializedview.distribute.by";
constexpr const char* kSortColumns = "materializedview.sort.by";

void check_sources(const plan::ViewDefinition& definition, const catalog::Table& view) {
  for (const catalog::TablePtr& source : definition.reads) {
    if (source->temporary)
      fail("A view cannot read the temporary table {}", source->qualified_name());
    if (source->qualified_name() == view.qualified_name()) {
      fail("The view {} would be recursive: its query reads it", view.qualified_name());
    }
  }
}

void take_partition_keys(catalog::Table& view, const std::vector<sql::Name>& names) {
  std::vector<Field>& columns = view.storage.columns;
  if (names.empty()) return;
  if (names.size() >= columns.size()) {
    fail_at(names[0].offset, "A view needs at least one column that is not in PARTITIONED ON");
  }
  const auto first = columns.end() - std::ssize(names);
  if (!std::ranges::equal(std::span(first, columns.end()), names, {}, &Field::name,
                          &sql::Name::text)) {
    fail_at(names[0].offset, "PARTITIONED ON must name the view's last columns, in their order");
  }
  view.partition_keys.assign(first, columns.end());
  columns.erase(first, columns.end());
}

/// The new definition keeps the old view's identity and properties.
void replace_view(Session& session, warehouse::Transaction& transaction, const catalog::Table& old,
                  catalog::Table view) {
  if (!std::ranges::equal(old.partition_keys, view.partition_keys, {}, &Field::name,
                          &Field::name) &&
      old.is_partitioned() && !session.catalog().partition_values(old, {}).empty()) {
    fail("{} has partitions, so its partition columns cannot change; drop them first",
         old.qualified_name());
  }
  view.id = old.id;
  view.owner = old.owner;
  view.owner_type = old.owner_type;
  view.create_time = old.create_time;
  view.parameters.insert(old.parameters.begin(), old.parameters.end());
  session.guard().sign(view);
  warehouse::alter_table(transaction, old, std::move(view));
}

void record_columns(catalog::Table& view, const char* key, const std::vector<sql::Name>& names) {
  if (names.empty()) return;
  std::vector<std::string> quoted = column_names(view.storage.columns, names);
  std::ranges::transform(quoted, quoted.begin(), sql::quote_identifier);
  view.parameters[key] = fmt::to_string(fmt::join(quoted, ", "));
}

/// Calls `write` with the query that gives a materialized view's rows, in the order of its files.
void with_view_rows(const catalog::Table& view, size_t offset,
                    const std::function<void(const sql::Query&)>& write) {
  std::string text = fmt::format("SELECT * FROM ({}) `view`", view.view_expanded_text);
  if (view.parameters.contains(kSortColumns)) {
    text += fmt::format(" DISTRIBUTE BY {} SORT BY {}",
                        property_or(view.parameters, kDistributeColumns),
                        property_or(view.parameters, kSortColumns));
  }
  try {
    write(*sql::parse_query(text));
  } catch (Error& error) {
    error.set_offset(offset);  // It was a place in the text above.
    throw;
  }
}

void check_can_rewrite(Session& session, std::span<const catalog::TablePtr> sources) {
  // A view's owner can change its rows, and so the answers that others get from it.
  access::Guard& guard = session.guard();
  if (!guard.is_admin() && !std::ranges::all_of(sources, [&](const catalog::TablePtr& source) {
        return (guard.authority().on(*source) & access::kOwn) != 0;
      })) {
    fail("Permission denied: a materialized view of another user's table needs DISABLE REWRITE");
  }
  for (const catalog::TablePtr& source : sources) {
    if (source->type == catalog::TableType::View || catalog::is_transactional(*source)) continue;
    fail("{} is not transactional, so a materialized view of it needs DISABLE REWRITE",
         source->qualified_name());
  }
}

}  // namespace

void run(Session& session, const sql::CreateView& statement) {
  const sql::TableName& name = statement.name;
  if (statement.or_replace && statement.if_not_exists) {
    fail_at(name.offset, "OR REPLACE and IF NOT EXISTS cannot go together");
  }
  warehouse::Transaction transaction(session.warehouse(), {write_lock(session, name)});
  const catalog::TablePtr old = statement.alter        ? table_named(session, name)
                                : statement.or_replace ? find_table(session, name)
                                                       : nullptr;
  if (old) locate_errors(name.offset, [&] { session.guard().require(*old, access::kOwn); });
  if (old) check_kind(*old, sql::ObjectKind::View, statement.alter ? "ALTER" : "DROP", name.offset);
  if (!old && table_exists_already(session, name, statement.if_not_exists)) return;

  std::vector<sql::Name> names;
  names.reserve(statement.columns.size());
  for (const sql::ViewColumn& column : statement.columns) names.push_back(column.name);
  const plan::ViewDefinition definition =
      session.analyzer().view(*statement.query, statement.query_text, names);
  catalog::Table view =
      new_table(session, name, catalog::TableType::View, statement.properties, statement.comment);
  check_sources(definition, view);
  view.view_original_text = statement.query_text;
  view.view_expanded_text = definition.expanded_text;
  view.storage.columns = definition.columns;
  for (size_t i = 0; i < names.size(); ++i) {
    view.storage.columns[i].comment = statement.columns[i].comment;
  }
  take_partition_keys(view, statement.partition_names);

  if (old) {
    replace_view(session, transaction, *old, std::move(view));
  } else {
    session.guard().sign(view);
    warehouse::create_table(transaction, std::move(view));
  }
  transaction.commit();
}

catalog::Table define_materialized_view(Session& session,
                                        const sql::CreateMaterializedView& statement) {
  const plan::ViewDefinition definition =
      session.analyzer().view(*statement.query, statement.query_text);
  if (definition.reads.empty()) fail("A materialized view must read a table");

  sql::CreateTable as_table{.name = statement.name,
                            .comment = statement.comment,
                            .partition_names = statement.partition_names,
                            .storage = statement.storage,
                            .query = statement.query};
  if (!as_table.storage.file_format) {
    as_table.storage.file_format = {std::string(session.settings().text(kMaterializedViewFormat))};
  }
  catalog::Table view = define_table(session, as_table, definition.columns);
  view.type = catalog::TableType::MaterializedView;
  view.view_original_text = statement.query_text;
  view.view_expanded_text = definition.expanded_text;
  view.rewrite_enabled = statement.rewrite_enabled;
  check_sources(definition, view);
  if (view.rewrite_enabled) check_can_rewrite(session, definition.reads);
  set_view_sources(view, definition.reads);
  const bool clustered = !statement.clustered_on.empty();
  record_columns(view, kDistributeColumns,
                 clustered ? statement.clustered_on : statement.distributed_on);
  record_columns(view, kSortColumns, clustered ? statement.clustered_on : statement.sorted_on);
  return view;
}

void run(Session& session, const sql::CreateMaterializedView& statement) {
  if (table_exists_already(session, statement.name, statement.if_not_exists)) return;
  catalog::Table view = define_materialized_view(session, statement);
  with_view_rows(view, statement.query->offset, [&](const sql::Query& rows) {
    create_table_as(session, statement.name, rows, [&](const auto&) {
      const ViewState state(session, view);
      if (!state.text.empty()) view.parameters[kViewState] = state.text;
      return view;
    });
  });
}

void rebuild(Session& session, const sql::TableName& name) {
  const catalog::TablePtr view = table_named(session, name);
  check_kind(*view, sql::ObjectKind::MaterializedView, "ALTER", name.offset);
  with_view_rows(*view, name.offset, [&](const sql::Query& rows) {
    rebuild_view(session, name, rows, view->parameters.contains(kSortColumns));
  });
}

void set_rewrite(Session& session, catalog::Table& view, bool enabled) {
  if (enabled) {
    check_can_rewrite(session,
                      session.analyzer().tables_read(*sql::parse_query(view.view_expanded_text)));
  }
  view.rewrite_enabled = enabled;
}

}  // namespace skep::driver::ddl
