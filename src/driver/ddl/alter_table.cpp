// Runs ALTER TABLE, VIEW and MATERIALIZED VIEW. An action is one of three sorts: `change` alters
// the table as a whole, `edit` the storage of the table or of partitions, `apply` anything else.

#include "common/error.h"
#include "driver/ddl/alter.h"
#include "driver/ddl/constraints.h"
#include "driver/ddl/objects.h"
#include "driver/ddl/partition_spec.h"
#include "driver/ddl/statements.h"
#include "driver/ddl/table_definition.h"
#include "driver/materialized/view_state.h"
#include "formats/storage_formats.h"
#include "storage/layout.h"
#include "types/text.h"
#include "warehouse/operations.h"

namespace skep::driver::ddl {
namespace {

namespace alter = sql::alter;

template <class Action, class... Others>
constexpr bool kIsOneOf = (std::is_same_v<Action, Others> || ...);

bool has_files(Session& session, const std::string& location) {
  return !storage::list_data_files(*session.warehouse().file_system(location), location).empty();
}

/// The names of files that were written under other buckets no longer tell which rows they hold.
void distrust_bucket_files(Session& session, const catalog::StorageDescriptor& before,
                           const catalog::StorageDescriptor& after, Properties& parameters) {
  const auto key_types = [](const catalog::StorageDescriptor& descriptor) {
    std::vector<std::pair<size_t, Type>> keys;
    for (const std::string& name : descriptor.bucket_columns) {
      const Field* column = find_column(descriptor.columns, name);
      if (column != nullptr) keys.emplace_back(column - descriptor.columns.data(), column->type);
    }
    return keys;
  };
  if (after.bucket_columns.empty() ||
      (before.bucket_count == after.bucket_count && key_types(before) == key_types(after)))
    return;
  if (has_files(session, after.location)) parameters[catalog::kBucketsUnverified] = "true";
}

void change(Session& session, catalog::Table& table, const alter::Rename& action) {
  const catalog::TablePtr old = std::make_shared<const catalog::Table>(table);
  table_exists_already(session, action.to, false, table.temporary);
  check_no_view_materializes(session, {&old, 1});
  table.database = database_of(session, action.to);
  table.name = action.to.name;
}

/// Hive's replication follows a managed table's writes, and would miss the files of a new location.
void check_can_move(const Alteration& alteration) {
  const catalog::Table& table = *alteration.table;
  const catalog::Database database = alteration.session.catalog().database(table.database);
  if (table.type == catalog::TableType::Managed &&
      !property_or(database.parameters, "repl.source.for").empty()) {
    fail("{} is managed, and its database has the property repl.source.for, so it cannot move",
         table.qualified_name());
  }
}

/// Brings the rest of the table in line with its changed properties.
void follow_properties(Session& session, const catalog::Table& before, catalog::Table& table) {
  if (table.type == catalog::TableType::View) return;
  if (table.type != catalog::TableType::MaterializedView) {
    const bool external = catalog::is_true(table.parameters, "EXTERNAL");
    table.type = external ? catalog::TableType::External : catalog::TableType::Managed;
    if (external || catalog::is_true(table.parameters, "external")) check_can_be_external(table);
  }
  settle_transactional(table, session.settings());
  if (catalog::is_transactional(before)) {
    constexpr std::string_view kKind = "transactional_properties";
    if (!catalog::is_transactional(table)) fail("A transactional table cannot be made a plain one");
    if (property_or(before.parameters, kKind) != "insert_only" &&
        property_or(table.parameters, kKind) == "insert_only") {
      fail("A fully transactional table cannot be made insert-only");
    }
  }
  if (catalog::is_fully_transactional(table) && !catalog::is_fully_transactional(before)) {
    for (const catalog::PartitionPtr& partition : session.catalog().partitions(table)) {
      catalog::require_unarchived(table, *partition);
      if (partition->storage.input_format == formats::kOrcInputFormat) continue;
      fail("Partition {} is not STORED AS ORC; overwrite it first",
           catalog::partition_name(table, partition->values));
    }
  }
  if (!table.storage.bucket_columns.empty() &&
      property_or(before.parameters, "bucketing_version") !=
          property_or(table.parameters, "bucketing_version") &&
      (table.is_partitioned() ? !session.catalog().partition_values(table, {}).empty()
                              : has_files(session, table.storage.location))) {
    table.parameters[catalog::kBucketsUnverified] = "true";
  }
  if (table.storage.serde == formats::kAvroSerDe) settle_columns(table, session.settings());
}

void change(Session& session, catalog::Table& table, const alter::SetProperties& action) {
  const catalog::Table before = table;
  for (const auto& [key, value] : action.properties) {
    if (int64_t count = 0;
        (key == "numRows" || key == "rawDataSize") && !parse_integer(value, count)) {
      fail("{} must be a whole number, not {:?}", key, value);
    }
    table.parameters[key] = value;
  }
  warn_of_retention(session, action.properties);
  follow_properties(session, before, table);
}

void change(Session& session, catalog::Table& table, const alter::UnsetProperties& action) {
  const catalog::Table before = table;
  for (const std::string& key : action.keys) {
    if (table.parameters.erase(key) > 0 || action.if_exists) continue;
    fail("{} has no property {:?}; add IF EXISTS to pass over it", table.qualified_name(), key);
  }
  follow_properties(session, before, table);
}

void change(Session& session, catalog::Table& table, const alter::ConvertToAcid& action) {
  if (catalog::is_transactional(table)) fail("{} is transactional already", table.qualified_name());
  alter::SetProperties set{action.properties};
  set.properties["transactional"] = "true";
  change(session, table, set);
}

void change(Session&, catalog::Table& table, const alter::SetOwner& action) {
  table.owner = action.owner.name;
  table.owner_type = action.owner.type;
}

void change(Session& session, catalog::Table& table, const alter::SetRewrite& action) {
  set_rewrite(session, table, action.enabled);
}

void change(Session& session, catalog::Table& table, const alter::AddConstraint& action) {
  add_constraints(session, table, {&action.constraint, 1});
}

void change(Session&, catalog::Table& table, const alter::DropConstraint& action) {
  std::vector<std::string> names;
  names.reserve(table.constraints.size());
  for (const catalog::Constraint& constraint : table.constraints) names.push_back(constraint.name);
  const auto found = std::ranges::find(names, action.name.text);
  if (found == names.end()) {
    fail_at(action.name.offset, "{} has no constraint named {}{}", table.qualified_name(),
            action.name.text, suggest(action.name.text, names));
  }
  table.constraints.erase(table.constraints.begin() + (found - names.begin()));
}

void change(Session& session, catalog::Table& table, const alter::ChangePartitionColumn& action) {
  const sql::ColumnDefinition& column = action.column;
  const size_t key = column_index(table.partition_keys, column.name, "partition column");
  table.partition_keys[key] = {column.name.text, column.type, column.comment};
  settle_columns(table, session.settings());
  for (const catalog::PartitionValues& values : session.catalog().partition_values(table, {})) {
    if (values[key] == catalog::kDefaultPartition) continue;
    if (!value_from_text(values[key], column.type).is_null()) continue;
    fail("The partition {} has a value that is not of type {}",
         catalog::partition_name(table, values), column.type);
  }
}

void store(const Alteration& alteration, catalog::Table changed) {
  mark_modified(alteration.session, changed.parameters);
  warehouse::alter_table(alteration.transaction, *alteration.table, changed);
  update_foreign_keys(alteration.transaction, alteration.table, &changed);
}

/// Removes the statistics of columns that are gone or have another type.
void forget_statistics(catalog::Catalog& catalog, const catalog::Table& table,
                       const catalog::PartitionValues& values, std::span<const Field> before,
                       std::span<const Field> after) {
  std::vector<catalog::ColumnStatistics> statistics = catalog.column_statistics(table, values);
  const size_t removed = std::erase_if(statistics, [&](const catalog::ColumnStatistics& entry) {
    const Field* old_column = find_column(before, entry.column);
    const Field* column = find_column(after, entry.column);
    return !old_column || !column || old_column->type != column->type;
  });
  if (removed > 0) catalog.set_column_statistics(table, values, statistics);
}

void edit_partitions(const Alteration& alteration,
                     const std::vector<catalog::PartitionPtr>& partitions,
                     const std::function<void(catalog::StorageDescriptor&)>& edit_one) {
  for (const catalog::PartitionPtr& old : partitions) {
    catalog::Partition partition = *old;
    edit_one(partition.storage);
    distrust_bucket_files(alteration.session, old->storage, partition.storage,
                          partition.parameters);
    mark_modified(alteration.session, partition.parameters);
    alteration.transaction.update(
        [table = alteration.table, old, partition](catalog::Catalog& catalog) {
          catalog.alter_partition(*table, partition.values, partition);
          forget_statistics(catalog, *table, partition.values, old->storage.columns,
                            partition.storage.columns);
        });
  }
}

/// The partitions that the clause before the action names.
std::vector<catalog::PartitionPtr> named_partitions(const Alteration& alteration,
                                                    bool may_be_partial) {
  Session& session = alteration.session;
  if (!may_be_partial || is_full_spec(*alteration.table, alteration.partition)) {
    return {existing_partition(session, *alteration.table, alteration.partition)};
  }
  if (equals_ignore_case(session.settings().find("hive.exec.dynamic.partition").value_or(""),
                         "false")) {
    fail("Altering several partitions at once needs hive.exec.dynamic.partition=true");
  }
  return existing_partitions(session, *alteration.table, alteration.partition);
}

void finish_column_change(const Alteration& alteration, catalog::Table& table, bool cascade) {
  const catalog::TablePtr& old = alteration.table;
  check_column_changes(alteration.session.settings(), old->storage, table.storage);
  fit_constraints(alteration.session, table);
  alteration.transaction.update([old, columns = table.storage.columns](catalog::Catalog& catalog) {
    forget_statistics(catalog, *old, {}, old->storage.columns, columns);
  });
  if (!cascade) return;
  if (!table.is_partitioned())
    fail("CASCADE is for partitioned tables, and {} is not one", table.name);
  edit_partitions(
      alteration, alteration.session.catalog().partitions(*old),
      [&](catalog::StorageDescriptor& storage) { storage.columns = table.storage.columns; });
}

template <class Action>
void run_edit(const Alteration& alteration, const Action& action) {
  constexpr bool kOfColumns = requires { action.cascade; };
  constexpr bool kOfFormat =
      kIsOneOf<Action, alter::SetFileFormat, alter::SetSerde, alter::UnsetSerdeProperties>;
  const Settings& settings = alteration.session.settings();
  const auto edit_one = [&](catalog::StorageDescriptor& storage) {
    edit({settings, *alteration.table, storage}, action);
  };
  if constexpr (std::is_same_v<Action, alter::SetLocation>) check_can_move(alteration);
  if (!alteration.partition.empty()) {
    if constexpr (kOfColumns) {
      if (action.cascade) fail("CASCADE changes all partitions, so it cannot go with PARTITION");
    }
    return edit_partitions(alteration, named_partitions(alteration, kOfColumns || kOfFormat),
                           edit_one);
  }
  catalog::Table table = *alteration.table;
  edit_one(table.storage);
  if (kOfColumns || kOfFormat) settle_columns(table, settings);
  if (catalog::is_transactional(table)) settle_transactional(table, settings);
  if (!table.is_partitioned() || kOfColumns)
    distrust_bucket_files(alteration.session, alteration.table->storage, table.storage,
                          table.parameters);
  if constexpr (std::is_same_v<Action, alter::ChangeColumn>) {
    for (catalog::Constraint& constraint : table.constraints) {
      std::ranges::replace(constraint.columns, action.old_name.text, action.column.name.text);
    }
    add_constraints(alteration.session, table, action.constraints);
  }
  if constexpr (std::is_same_v<Action, alter::SetSkew>) {
    warn_of_skew_directories(alteration.session, action.skew);
  }
  if constexpr (kOfColumns) finish_column_change(alteration, table, action.cascade);
  store(alteration, std::move(table));
}

template <class Action>
constexpr bool kKeepsRows =
    kIsOneOf<Action, alter::Rename, alter::SetProperties, alter::UnsetProperties, alter::SetOwner,
             alter::SetRewrite, alter::UpdateStatistics>;

/// A materialized view whose partitions or storage are changed answers no query until its REBUILD.
catalog::TablePtr make_stale(warehouse::Transaction& transaction, const catalog::TablePtr& view) {
  if (!view->parameters.contains(kViewState)) return view;
  auto stale = std::make_shared<catalog::Table>(*view);
  stale->parameters.erase(kViewState);
  warehouse::alter_table(transaction, *view, *stale);
  return stale;
}

template <class Action>
void run_action(const Alteration& alteration, const Action& action) {
  if constexpr (requires(catalog::Table table) { change(alteration.session, table, action); }) {
    catalog::Table table = *alteration.table;
    change(alteration.session, table, action);
    store(alteration, std::move(table));
  } else if constexpr (requires(StorageEdit target) { edit(target, action); }) {
    run_edit(alteration, action);
  } else if constexpr (requires { ddl::apply(alteration, action); }) {
    ddl::apply(alteration, action);
  } else {
    unsupported("This form of ALTER TABLE is not supported");
  }
}

}  // namespace

void run(Session& session, const sql::AlterTable& statement) {
  const alter::Action& action = statement.action;
  if (std::holds_alternative<alter::Rebuild>(action)) return rebuild(session, statement.name);
  std::vector<warehouse::Lock> locks = {write_lock(session, statement.name)};
  if (const auto* rename = std::get_if<alter::Rename>(&action)) {
    locks.push_back(write_lock(session, rename->to));
  } else if (const auto* exchange = std::get_if<alter::ExchangePartition>(&action)) {
    locks.push_back(write_lock(session, exchange->source));
  }
  warehouse::Transaction transaction(session.warehouse(), std::move(locks));
  Alteration alteration{session, transaction, table_named(session, statement.name),
                        statement.partition};
  // Hive has no other way to set a materialized view's properties and statistics.
  if (statement.kind != sql::ObjectKind::Table ||
      alteration.table->type != catalog::TableType::MaterializedView) {
    check_kind(*alteration.table, statement.kind, "ALTER", statement.name.offset);
  }
  locate_errors(statement.action_offset, [&] {
    const auto run_one = [&]<class Action>(const Action& node) {
      if (!kKeepsRows<Action>) alteration.table = make_stale(transaction, alteration.table);
      run_action(alteration, node);
    };
    std::visit(run_one, action);
  });
  transaction.commit();
}

}  // namespace skep::driver::ddl
