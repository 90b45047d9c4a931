// DESCRIBE, in Hive's layout, which tools parse: its headings and labels must stay as they are.

#include <fmt/ranges.h>

#include "common/error.h"
#include "driver/ddl/listing.h"
#include "driver/ddl/objects.h"
#include "driver/ddl/partition_spec.h"
#include "driver/ddl/statements.h"
#include "driver/ddl/statistics.h"
#include "formats/storage_formats.h"
#include "types/date_pattern.h"
#include "types/text.h"

namespace skep::driver::ddl {
namespace {

using Style = sql::DescribeTable::Style;

const Setting kSeparatePartitionColumns{"hive.display.partition.cols.separately",
                                        SettingType::Boolean, "true",
                                        "List partition columns again in DESCRIBE."};
const Setting kSkipPartitionTotals{"hive.describe.partitionedtable.ignore.stats",
                                   SettingType::Boolean, "false",
                                   "Leave partitions' totals out of DESCRIBE FORMATTED."};

/// Rows of three cells. Those that a row lacks are one space, as Hive's CLI prints them, or for
/// a server's clients NULL.
class Listing {
 public:
  explicit Listing(Session& session) : for_shell_(is_for_shell(session)) {}

  void raw(std::vector<std::string> cells) {
    if (for_shell_) cells.resize(3, " ");
    rows_.emplace_back(cells.begin(), cells.end());
  }

  /// Pads the cells. Further lines of the last one get rows of their own.
  void add(std::vector<std::string> cells, bool indented = false) {
    const std::string last = cells.back();
    for (const std::string_view line : split(last, '\n')) {
      cells.back() = line;
      std::vector<std::string> row;
      if (indented) row.emplace_back();
      std::ranges::transform(cells, std::back_inserter(row), padded);
      raw(std::move(row));
      // Under a label, a further line is indented, so that it is not taken for another label.
      indented = indented || cells.size() == 2;
      std::ranges::fill(cells, "");
    }
  }

  void heading(const std::string& title) {
    raw({""});
    raw({"# " + title});
  }

  void columns(std::span<const Field> fields, bool with_header) {
    if (with_header && !for_shell_) raw({"# col_name", "data_type", "comment"});
    if (with_header && for_shell_) {
      raw({"# " + padded("col_name"), padded("data_type"), padded("comment")});
    }
    for (const Field& field : fields) column(field, field.comment);
  }

  void column(const Field& field, const std::string& comment) {
    if (for_shell_) {
      add({field.name, field.type.name(), comment});
    } else {
      raw({field.name, field.type.name(), comment});
    }
  }

  void properties(const std::string& title, const Properties& entries) {
    if (!entries.empty()) raw({title});
    for (const auto& [key, value] : entries) add({key, escaped(value)}, true);
  }

  Result result() { return text_result({"col_name", "data_type", "comment"}, std::move(rows_)); }

 private:
  bool for_shell_;
  std::vector<TextRow> rows_;
};

constexpr const char* kFromSerde = "from deserializer";

/// Hive asks these SerDes for the columns, and says so in place of a comment.
bool reports_own_columns(std::string_view serde) {
  return serde.ends_with("JsonSerDe") || serde.ends_with("RegexSerDe") ||
         serde.ends_with("MultiDelimitSerDe");
}

std::string time_text(int64_t seconds) {
  if (seconds == 0) return "UNKNOWN";
  const DatePattern pattern("EEE MMM dd HH:mm:ss zzz yyyy");
  std::string text(pattern.max_printed_size(), '\0');
  text.resize(pattern.print(text.data(), Int128{seconds} * 1'000'000'000, TimeZone()) -
              text.data());
  return text;
}

template <class Items>
std::string list_text(const Items& items) {
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string or_null(const std::string& text) { return text.empty() ? "null" : text; }

std::string sort_text(const catalog::StorageDescriptor& storage) {
  std::vector<std::string> items;
  items.reserve(storage.sort_columns.size());
  for (const catalog::SortColumn& column : storage.sort_columns) {
    items.push_back(fmt::format("Order(col:{}, order:{:d})", column.name, column.ascending));
  }
  return list_text(items);
}

/// For a partitioned table, with its partitions' statistics added up.
Properties shown_parameters(Session& session, const catalog::Table& table) {
  Properties parameters = table.parameters;
  if (!table.is_partitioned() || session.settings().boolean(kSkipPartitionTotals))
    return parameters;
  const std::vector<catalog::PartitionPtr> partitions = session.catalog().partitions(table);
  parameters["numPartitions"] = std::to_string(partitions.size());
  for (const char* key : {"numFiles", "numRows", "rawDataSize", "totalSize"}) {
    uint64_t total = 0;
    for (const catalog::PartitionPtr& partition : partitions) {
      int64_t count = 0;
      if (parse_integer(property_or(partition->parameters, key), count)) total += count;
    }
    parameters[key] = std::to_string(total);
  }
  return parameters;
}

void list_storage(Listing& listing, const catalog::StorageDescriptor& storage) {
  listing.heading("Storage Information");
  listing.add({"SerDe Library:", or_null(storage.serde)});
  listing.add({"InputFormat:", or_null(storage.input_format)});
  listing.add({"OutputFormat:", or_null(storage.output_format)});
  listing.add({"Compressed:", "No"});
  listing.add({"Num Buckets:", std::to_string(storage.bucket_count)});
  listing.add({"Bucket Columns:", list_text(storage.bucket_columns)});
  listing.add({"Sort Columns:", sort_text(storage)});
  if (storage.skew.stored_as_directories) listing.add({"Stored As SubDirectories:", "Yes"});
  if (!storage.skew.columns.empty()) {
    std::set<std::string> values;
    for (const std::vector<std::string>& value : storage.skew.values)
      values.insert(list_text(value));
    listing.add({"Skewed Columns:", list_text(storage.skew.columns)});
    listing.add({"Skewed Values:", list_text(values)});
  }
  listing.properties("Storage Desc Params:", storage.serde_parameters);
}

void list_table(Session& session, Listing& listing, const catalog::Table& table) {
  listing.heading("Detailed Table Information");
  listing.add({"Database:", table.database});
  listing.add({"OwnerType:", table.owner_type});
  listing.add({"Owner:", table.owner});
  listing.add({"CreateTime:", time_text(table.create_time)});
  listing.add({"LastAccessTime:", time_text(0)});
  listing.add({"Retention:", "0"});
  if (table.type != catalog::TableType::View) listing.add({"Location:", table.storage.location});
  listing.add({"Table Type:", std::string(table_type_name(table.type))});
  listing.properties("Table Parameters:", shown_parameters(session, table));
  list_storage(listing, table.storage);
  if (kind_of(table) == sql::ObjectKind::Table) return;
  const bool materialized = table.type == catalog::TableType::MaterializedView;
  listing.heading(materialized ? "Materialized View Information" : "View Information");
  listing.add({"Original Query:", table.view_original_text});
  listing.add({"Expanded Query:", table.view_expanded_text});
  if (!materialized) return;
  listing.add({"Rewrite Enabled:", table.rewrite_enabled ? "Yes" : "No"});
  listing.add({"Outdated for Rewriting:", "Unknown"});
}

void list_partition(Listing& listing, const catalog::Table& table,
                    const catalog::Partition& partition) {
  listing.heading("Detailed Partition Information");
  listing.add({"Partition Value:", list_text(partition.values)});
  listing.add({"Database:", table.database});
  listing.add({"Table:", table.name});
  listing.add({"CreateTime:", time_text(partition.create_time)});
  listing.add({"LastAccessTime:", time_text(0)});
  listing.add({"Location:", or_null(partition.storage.location)});
  listing.properties("Partition Parameters:", partition.parameters);
  if (table.type != catalog::TableType::View) list_storage(listing, partition.storage);
}

void list_constraint(Listing& listing, const catalog::Constraint& constraint) {
  using Kind = catalog::ConstraintKind;
  listing.add({"Constraint Name:", constraint.name});
  if (!constraint.expression.empty()) {
    listing.add({"Column Name:" + (constraint.columns.empty() ? "null" : constraint.columns[0]),
                 (constraint.kind == Kind::Check ? "Check Value:" : "Default Value:") +
                     constraint.expression});
  }
  for (size_t i = 0; constraint.expression.empty() && i < constraint.columns.size(); ++i) {
    const std::string& column = constraint.columns[i];
    const std::string sequence = fmt::format("Key Sequence:{}", i + 1);
    if (constraint.kind == Kind::ForeignKey) {
      listing.add({fmt::format("Parent Column Name:{}.{}.{}", constraint.parent_database,
                               constraint.parent_table, constraint.parent_columns[i]),
                   "Column Name:" + column, sequence});
    } else if (constraint.kind == Kind::Unique) {
      listing.add({"Column Name:" + column, sequence});
    } else {
      listing.add({"Column Name:", column});
    }
  }
  if (constraint.kind != Kind::PrimaryKey) listing.raw({""});
}

void list_constraints(Listing& listing, const catalog::Table& table) {
  constexpr const char* kHeadings[] = {"Primary Key",         "Foreign Keys",
                                       "Unique Constraints",  "Not Null Constraints",
                                       "Default Constraints", "Check Constraints"};
  std::vector<catalog::Constraint> constraints = table.constraints;
  std::ranges::stable_sort(constraints, {}, &catalog::Constraint::kind);
  for (size_t i = 0; i < constraints.size(); ++i) {
    if (i == 0) listing.heading("Constraints");
    if (i == 0 || constraints[i].kind != constraints[i - 1].kind) {
      listing.heading(kHeadings[static_cast<size_t>(constraints[i].kind)]);
      listing.add({"Table:", table.qualified_name()});
    }
    list_constraint(listing, constraints[i]);
  }
}

// DESCRIBE EXTENDED prints the metastore's Thrift structures.

std::string fields_dump(std::span<const Field> fields) {
  std::vector<std::string> items;
  for (const Field& field : fields) {
    items.push_back(fmt::format("FieldSchema(name:{}, type:{}, comment:{})", field.name, field.type,
                                or_null(field.comment)));
  }
  return list_text(items);
}

std::string storage_dump(const catalog::StorageDescriptor& storage) {
  return fmt::format(
      "StorageDescriptor(cols:{}, location:{}, inputFormat:{}, outputFormat:{}, compressed:false, "
      "numBuckets:{}, serdeInfo:SerDeInfo(name:null, serializationLib:{}, parameters:{}), "
      "bucketCols:{}, sortCols:{}, parameters:{{}}, storedAsSubDirectories:{})",
      fields_dump(storage.columns), or_null(storage.location), or_null(storage.input_format),
      or_null(storage.output_format), storage.bucket_count, or_null(storage.serde),
      map_text(storage.serde_parameters), list_text(storage.bucket_columns), sort_text(storage),
      storage.skew.stored_as_directories);
}

std::string table_dump(Session& session, const catalog::Table& table) {
  return fmt::format(
      "Table(tableName:{}, dbName:{}, owner:{}, createTime:{}, lastAccessTime:0, retention:0, "
      "sd:{}, "
      "partitionKeys:{}, parameters:{}, viewOriginalText:{}, viewExpandedText:{}, tableType:{}, "
      "temporary:{}, rewriteEnabled:{}, catName:hive, ownerType:{}, id:{})",
      table.name, table.database, table.owner, table.create_time, storage_dump(table.storage),
      fields_dump(table.partition_keys), map_text(shown_parameters(session, table)),
      or_null(table.view_original_text), or_null(table.view_expanded_text),
      table_type_name(table.type), table.temporary, table.rewrite_enabled, table.owner_type,
      table.id);
}

std::string partition_dump(const catalog::Table& table, const catalog::Partition& partition) {
  return fmt::format(
      "Partition(values:{}, dbName:{}, tableName:{}, createTime:{}, lastAccessTime:0, sd:{}, "
      "parameters:{}, catName:hive)",
      list_text(partition.values), table.database, table.name, partition.create_time,
      storage_dump(partition.storage), map_text(partition.parameters));
}

/// The part of a nested column that a path such as `a.$elem$.b` leads to.
Field follow_path(std::span<const Field> columns, std::span<const sql::Name> path) {
  Field field = columns[column_index(columns, path[0])];
  for (const sql::Name& step : path.subspan(1)) {
    const Type type = field.type;
    if (type.is(TypeKind::Array) && step.text == "$elem$") {
      field = {step.text, type.element()};
    } else if (type.is(TypeKind::Map) && (step.text == "$key$" || step.text == "$value$")) {
      field = {step.text, step.text == "$key$" ? type.key() : type.value()};
    } else if (type.is(TypeKind::Struct)) {
      field = type.fields()[column_index(type.fields(), step, "field")];
    } else {
      fail_at(step.offset, "{} is of type {}, which has no part {}", field.name, type, step.text);
    }
  }
  return field;
}

Result describe_statistics(Session& session, const Field& column,
                           const catalog::ColumnStatistics& known) {
  const auto count = [](std::optional<int64_t> value) {
    return value ? std::to_string(*value) : "";
  };
  const std::pair<std::string_view, std::string> entries[] = {
      {"col_name", column.name},
      {"data_type", column.type.name()},
      {"min", known.min.value_or("")},
      {"max", known.max.value_or("")},
      {"num_nulls", count(known.nulls)},
      {"distinct_count", count(known.distinct)},
      {"avg_col_len", known.average_length
                          ? value_to_text(Value::of_double(*known.average_length), TypeKind::Double)
                          : ""},
      {"max_col_len", count(known.max_length)},
      {"num_trues", count(known.trues)},
      {"num_falses", count(known.falses)},
      {"bit_vector", ""},
      {"comment", column.comment.empty() ? kFromSerde : column.comment}};
  std::vector<TextRow> rows;
  for (const auto& [label, value] : entries) {
    rows.push_back({cell(session, label), cell(session, value)});
  }
  return text_result({"column_property", "value"}, std::move(rows));
}

Result describe_column(Session& session, const sql::DescribeTable& statement,
                       const catalog::Table& table, const catalog::PartitionPtr& partition) {
  const Field column = follow_path(all_columns(table), statement.column);
  if (statement.style == Style::Formatted) {
    return describe_statistics(session, column,
                               known_statistics(session, table, partition.get(), column));
  }
  Listing listing(session);
  for (const Field& field :
       column.type.is(TypeKind::Struct) ? column.type.fields() : std::span(&column, 1)) {
    listing.column(field, kFromSerde);
  }
  return listing.result();
}

}  // namespace

Result run(Session& session, const sql::DescribeTable& statement) {
  const catalog::TablePtr table = discreet(session, table_named(session, statement.table));
  const catalog::PartitionPtr partition =
      statement.partition.empty()
          ? nullptr
          : discreet(session, existing_partition(session, *table, statement.partition));
  if (!statement.column.empty()) return describe_column(session, statement, *table, partition);

  // An Avro partition is read with the table's schema.
  const bool own_columns = partition && table->type != catalog::TableType::View &&
                           partition->storage.serde != formats::kAvroSerDe;
  const catalog::StorageDescriptor& storage = own_columns ? partition->storage : table->storage;
  std::vector<Field> columns = storage.columns;
  for (Field& column : columns) {
    if (column.comment.empty() && reports_own_columns(storage.serde)) column.comment = kFromSerde;
  }
  const bool formatted = statement.style == Style::Formatted;
  Listing listing(session);
  listing.columns(columns, formatted && is_for_shell(session));
  if (!formatted) listing.columns(table->partition_keys, false);
  if (table->is_partitioned() && session.settings().boolean(kSeparatePartitionColumns)) {
    listing.heading("Partition Information");
    listing.columns(table->partition_keys, true);
  }
  if (formatted) {
    if (partition) {
      list_partition(listing, *table, *partition);
    } else {
      list_table(session, listing, *table);
    }
    list_constraints(listing, *table);
  } else if (statement.style == Style::Extended) {
    listing.raw({""});
    listing.raw(
        {partition ? "Detailed Partition Information" : "Detailed Table Information",
         escaped(partition ? partition_dump(*table, *partition) : table_dump(session, *table)),
         ""});
  }
  return listing.result();
}

}  // namespace skep::driver::ddl
