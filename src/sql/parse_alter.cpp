// ALTER, ANALYZE and MSCK.

#include "common/error.h"
#include "sql/grammar.h"

namespace skep::sql {

Ddl Parser::alter() {
  if (!accept_any("DATABASE SCHEMA").empty()) return alter_database();
  if (accept("VIEW")) return alter_view();
  if (accept("MATERIALIZED VIEW")) {
    AlterTable view{.kind = ObjectKind::MaterializedView, .name = table_name()};
    view.action_offset = offset();
    if (accept("REBUILD")) {
      view.action = alter::Rebuild{};
    } else {
      view.action = alter::SetRewrite{expect_any("ENABLE DISABLE") == "enable"};
      expect("REWRITE");
    }
    return view;
  }
  expect("TABLE");
  return alter_table();
}

AlterDatabase Parser::alter_database() {
  AlterDatabase database{.name = name()};
  expect("SET");
  if (accept("DBPROPERTIES")) {
    database.properties = properties();
  } else if (accept("OWNER")) {
    database.owner = owner();
  } else if (accept("LOCATION")) {
    database.location = string();
  } else {
    expect("MANAGEDLOCATION");
    database.managed_location = string();
  }
  return database;
}

bool Parser::cascade() { return accept_any("CASCADE RESTRICT") == "cascade"; }

Ddl Parser::alter_view() {
  AlterTable view{.kind = ObjectKind::View, .name = table_name()};
  accept("AS");
  view.action_offset = offset();
  if (std::optional<alter::Action> action = view_action()) {
    view.action = *std::move(action);
    return view;
  }
  CreateView replacement{.name = view.name, .alter = true, .query = query()};
  replacement.query_text = source(replacement.query->offset, replacement.query->end);
  return replacement;
}

Ddl Parser::alter_table() {
  AlterTable table{.name = table_name()};
  if (accept("RECOVER PARTITIONS")) return RepairTable{.table = table.name, .repair = true};
  if (looking_at("PARTITION (")) table.partition = partition_spec();
  table.action_offset = offset();
  std::optional<alter::Action> action;
  if (table.partition.empty()) {
    action = view_action();
    if (!action) action = whole_table_action(table.partition);
  } else if (accept("RENAME TO")) {
    action = alter::RenamePartition{required_partition_spec()};
  }
  if (!action) action = column_action();
  table.action = action ? *std::move(action) : storage_action();
  return table;
}

/// The actions that views and tables share.
std::optional<alter::Action> Parser::view_action() {
  if (accept("RENAME TO")) return alter::Rename{table_name()};
  if (accept("SET TBLPROPERTIES")) return alter::SetProperties{properties()};
  if (accept("UNSET TBLPROPERTIES")) {
    const bool if_exists = accept("IF EXISTS");
    return alter::UnsetProperties{property_keys(), if_exists};
  }
  if (at("ADD PARTITION") || at("ADD IF")) return add_partitions();
  if (at("DROP PARTITION") || at("DROP IF")) return drop_partitions();
  return std::nullopt;
}

alter::AddPartitions Parser::add_partitions() {
  expect("ADD");
  alter::AddPartitions add{.if_not_exists = accept("IF NOT EXISTS")};
  do {
    add.partitions.push_back({required_partition_spec(), string_after("LOCATION")});
  } while (accept(",") || at("PARTITION"));
  return add;
}

alter::DropPartitions Parser::drop_partitions() {
  expect("DROP");
  alter::DropPartitions drop{.if_exists = accept("IF EXISTS")};
  drop.specs = list([&] { return required_partition_spec("= <> < <= > >= LIKE"); });
  drop.purge = accept("PURGE");
  return drop;
}

std::optional<alter::Action> Parser::whole_table_action(PartitionSpec& partition) {
  if (accept("SET OWNER")) return alter::SetOwner{owner()};
  if (at("ADD CONSTRAINT") ||
      (peek().is("ADD") && peek(1).is_any("PRIMARY FOREIGN UNIQUE CHECK"))) {
    next();
    return alter::AddConstraint{constraint(nullptr)};
  }
  if (accept("DROP CONSTRAINT")) return alter::DropConstraint{name()};
  if (accept("PARTITION COLUMN (")) {
    alter::ChangePartitionColumn change{column_definition()};
    expect(")");
    return change;
  }
  if (accept("EXCHANGE")) {
    PartitionSpec spec = required_partition_spec();
    expect("WITH TABLE");
    return alter::ExchangePartition{std::move(spec), table_name()};
  }
  if (const std::string verb = accept_any("TOUCH ARCHIVE UNARCHIVE"); !verb.empty()) {
    partition = partition_spec();
    if (verb == "touch") return alter::Touch{};
    if (verb == "archive") return alter::Archive{};
    return alter::Unarchive{};
  }
  if (accept("SKEWED BY")) return alter::SetSkew{skew()};
  if (accept("NOT SKEWED")) return alter::SetSkew{};
  if (accept("NOT STORED AS DIRECTORIES")) return alter::NotStoredAsDirectories{};
  if (accept("CONVERT TO ACID")) return alter::ConvertToAcid{properties_after("TBLPROPERTIES")};
  if (looking_at("CONVERT TO ICEBERG") || looking_at("SET PARTITION SPEC") ||
      peek().is("EXECUTE") || (peek().is_any("CREATE DROP") && peek(1).is_any("BRANCH TAG"))) {
    refuse("Iceberg");
  }
  return std::nullopt;
}

std::optional<alter::Action> Parser::column_action() {
  if (const bool replace = accept("REPLACE COLUMNS"); replace || accept("ADD COLUMNS")) {
    return alter::AddColumns{parenthesized([&] { return column_definition(); }), replace,
                             cascade()};
  }
  if (accept("CHANGE")) return change_column();
  if (accept("DROP COLUMN")) {
    const bool if_exists = accept("IF EXISTS");
    return alter::DropColumn{name(), if_exists, cascade()};
  }
  if (accept("UPDATE COLUMNS")) return alter::UpdateColumns{cascade()};
  return std::nullopt;
}

alter::ChangeColumn Parser::change_column() {
  accept("COLUMN");
  alter::ChangeColumn change{.old_name = name()};
  change.column = constrained_column(change.constraints, &change.has_comment);
  change.first = accept("FIRST");
  if (!change.first && accept("AFTER")) change.after = name();
  change.cascade = cascade();
  return change;
}

alter::Action Parser::storage_action() {
  if (accept("SET LOCATION")) return alter::SetLocation{string()};
  if (accept("SET FILEFORMAT")) {
    FileFormat format = file_format();
    if (format.name.empty() && format.serde.empty()) unexpected();
    return alter::SetFileFormat{std::move(format)};
  }
  if (accept("SET SERDE"))
    return alter::SetSerde{string(), properties_after("WITH SERDEPROPERTIES")};
  if (accept("SET SERDEPROPERTIES")) return alter::SetSerde{"", properties()};
  if (accept("UNSET SERDEPROPERTIES")) return alter::UnsetSerdeProperties{property_keys()};
  if (accept("SET SKEWED LOCATION")) {
    return alter::SetSkewedLocations{parenthesized([&] {
      skewed_value();
      expect("=");
      return string();
    })};
  }
  if (accept("CLUSTERED BY")) return alter::SetBuckets{buckets()};
  if (accept("NOT CLUSTERED")) return alter::SetBuckets{};
  if (accept("NOT SORTED")) return alter::NotSorted{};
  if (accept("INTO")) {
    const int64_t count = integer();
    expect("BUCKETS");
    return alter::SetBuckets{{.count = count}};
  }
  if (accept("CONCATENATE")) return alter::Concatenate{};
  if (accept("COMPACT")) {
    alter::Compact compact{.type = to_lower(string()), .wait = accept("AND WAIT")};
    string_after("POOL");  // Pools choose a worker; here the statement does the work.
    if (peek().is_any("CLUSTERED ORDER")) refuse("A compaction that rebalances");
    compact.properties = properties_after("WITH OVERWRITE TBLPROPERTIES");
    return compact;
  }
  expect("UPDATE STATISTICS");
  alter::UpdateStatistics update;
  if (accept("FOR")) {
    accept("COLUMN");
    update.column = name();
  }
  expect("SET");
  update.values = properties();
  return update;
}

Analyze Parser::analyze() {
  Analyze analyze{.table = table_name(), .partition = partition_spec()};
  if (looking_at("CACHE METADATA")) refuse("CACHE METADATA");
  expect("COMPUTE STATISTICS");
  analyze.no_scan = accept("NOSCAN");
  analyze.for_columns = !analyze.no_scan && accept("FOR COLUMNS");
  if (analyze.for_columns && at_name()) analyze.columns = names();
  return analyze;
}

RepairTable Parser::repair_table() {
  RepairTable repair{.repair = accept("REPAIR")};
  expect("TABLE");
  repair.table = table_name();
  constexpr std::string_view kComparisons = "= <> < <= > >= LIKE";
  repair.partition = partition_spec(kComparisons);
  if (const std::string mode = accept_any("ADD DROP SYNC"); !mode.empty()) {
    repair.add = mode != "drop";
    repair.drop = mode != "add";
    expect("PARTITIONS");
    if (at("(")) repair.partition = partition_values(kComparisons);
  }
  return repair;
}

}  // namespace skep::sql
