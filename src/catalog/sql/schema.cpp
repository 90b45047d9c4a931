#include "catalog/sql/schema.h"

#include "catalog/own_properties.h"
#include "catalog/sql/partition_store.h"
#include "common/error.h"

namespace skep::catalog {
namespace {

// What is searched for has a column; the rest of an object is a document. `place` is the canonical
// form of a location. Partitions that differ only in location share a descriptor.
constexpr std::array kVersion1{
    "CREATE TABLE skep_metastore (schema_version BIGINT NOT NULL, last_id BIGINT NOT NULL,"
    " PRIMARY KEY (schema_version)) {table}",
    "CREATE TABLE skep_databases (name {name} NOT NULL PRIMARY KEY, place {key} NOT NULL,"
    " document {document} NOT NULL) {table}",
    "CREATE TABLE skep_tables (id BIGINT NOT NULL PRIMARY KEY, database_name {name} NOT NULL,"
    " name {name} NOT NULL, kind BIGINT NOT NULL, place {key} NOT NULL,"
    " document {document} NOT NULL, UNIQUE (database_name, name)) {table}",
    "CREATE INDEX skep_tables_by_place ON skep_tables (place)",
    "CREATE TABLE skep_descriptors (table_id BIGINT NOT NULL, id BIGINT NOT NULL,"
    " document {document} NOT NULL, PRIMARY KEY (table_id, id)) {table}",
    "CREATE TABLE skep_partitions (table_id BIGINT NOT NULL, name {key} NOT NULL,"
    " place {key} NOT NULL, location {document} NOT NULL, descriptor_id BIGINT NOT NULL,"
    " create_time BIGINT NOT NULL, parameters {document} NOT NULL, PRIMARY KEY (table_id, name))"
    " {table}",
    "CREATE INDEX skep_partitions_by_place ON skep_partitions (place)",
    "CREATE TABLE skep_statistics (table_id BIGINT NOT NULL, partition_name {key} NOT NULL,"
    " document {document} NOT NULL, PRIMARY KEY (table_id, partition_name)) {table}",
    "CREATE TABLE skep_commits (id {name} NOT NULL PRIMARY KEY) {table}",
};

constexpr std::array kVersion2{
    "ALTER TABLE skep_partitions ADD COLUMN foreign_fields {document}",
    "CREATE TABLE skep_partition_keys (table_id BIGINT NOT NULL, key_index BIGINT NOT NULL,"
    " text_value {name} NOT NULL, name {key} NOT NULL, number_value BIGINT NOT NULL,"
    " PRIMARY KEY (table_id, key_index, text_value, name)) {index}",
    "CREATE INDEX skep_partition_keys_by_number"
    " ON skep_partition_keys (table_id, key_index, number_value)",
    "CREATE TABLE skep_functions (database_name {name} NOT NULL, name {name} NOT NULL,"
    " document {document} NOT NULL, PRIMARY KEY (database_name, name)) {table}",
    "CREATE TABLE skep_roles (name {name} NOT NULL PRIMARY KEY, owner_name {document} NOT NULL,"
    " create_time BIGINT NOT NULL) {table}",
    "CREATE TABLE skep_role_grants (role_name {name} NOT NULL, member_type {word} NOT NULL,"
    " member_name {name} NOT NULL, admin_option BIGINT NOT NULL, grantor_type {word} NOT NULL,"
    " grantor_name {document} NOT NULL, grant_time BIGINT NOT NULL,"
    " PRIMARY KEY (role_name, member_type, member_name)) {index}",
    "CREATE TABLE skep_grants (database_name {name} NOT NULL, table_name {name} NOT NULL,"
    " principal_type {word} NOT NULL, principal_name {name} NOT NULL, privilege {word} NOT NULL,"
    " grant_option BIGINT NOT NULL, grantor_type {word} NOT NULL, grantor_name {document} NOT NULL,"
    " grant_time BIGINT NOT NULL,"
    " PRIMARY KEY (database_name, table_name, principal_type, principal_name, privilege)) {index}",
    "CREATE INDEX skep_grants_by_principal ON skep_grants (principal_type, principal_name)",
};

// On servers only: the rows that writers lock, the proofs of recent commits, and what homes share.
constexpr std::array kVersion2OnServers{
    "CREATE TABLE skep_writers (kind BIGINT NOT NULL PRIMARY KEY) {table}",
    "CREATE TABLE skep_receipts (id {word} NOT NULL PRIMARY KEY, written BIGINT NOT NULL) {table}",
    "CREATE TABLE skep_holders (id {word} NOT NULL PRIMARY KEY,"
    " expires BIGINT NOT NULL, state {document} NOT NULL) {table}",
    "CREATE TABLE skep_journals (id {word} NOT NULL, first_byte BIGINT NOT NULL,"
    " records {document} NOT NULL, PRIMARY KEY (id, first_byte)) {table}",
    "CREATE TABLE skep_write_ids (table_id BIGINT NOT NULL PRIMARY KEY, last_id BIGINT NOT NULL)"
    " {table}",
};

constexpr int64_t kSchemaVersion = 2;
constexpr size_t kWordBytes = 64;

void run(SqlSession& sql, std::span<const char* const> statements) {
  const SqlConnection::Dialect& dialect = sql.dialect();
  const auto bytes = [&](size_t length) {
    return fmt::format(fmt::runtime(dialect.bytes_type), length);
  };
  for (const char* statement : statements) {
    sql.execute(fmt::format(
        fmt::runtime(statement), fmt::arg("word", bytes(kWordBytes)),
        fmt::arg("name", bytes(kMaxNameBytes)), fmt::arg("key", bytes(kMaxKeyBytes)),
        fmt::arg("document", dialect.document_type), fmt::arg("table", dialect.table_options),
        fmt::arg("index", dialect.index_options)));
  }
}

bool has_table(SqlSession& sql, std::string_view name) {
  return sql.has_row(sql.dialect().has_table, {name});
}

/// 0 if there is no schema, or only the start of one.
int64_t stored_version(SqlSession& sql) {
  if (!has_table(sql, "skep_metastore")) return 0;
  const int64_t version = sql.integer("SELECT schema_version FROM skep_metastore", {}).value_or(0);
  if (version > kSchemaVersion) {
    fail("The metastore has schema version {}, but this Skep knows only up to {}; use a newer Skep",
         version, kSchemaVersion);
  }
  return version;
}

/// Version 1 read a partition with its own SerDe properties alone, and its files are still so.
void mark_own_properties(SqlSession& sql) {
  std::vector<std::pair<int64_t, std::string>> marked;
  sql.execute(
      "SELECT d.id, d.document, t.document FROM skep_descriptors d"
      " JOIN skep_tables t ON t.id = d.table_id",
      {}, [&](const SqlConnection::Row& row) {
        auto storage = decode<StorageDescriptor>(row.bytes(1));
        if (storage.serde_parameters == decode<Table>(row.bytes(2)).storage.serde_parameters)
          return;
        storage.serde_parameters[kOwnSerDeProperties] = "true";
        marked.emplace_back(row.integer(0), encode(storage));
      });
  for (const auto& [id, document] : marked) {
    sql.execute("UPDATE skep_descriptors SET document = ? WHERE id = ?", {document, id});
  }
}

void migrate(SqlSession& sql, int64_t version, const std::function<void()>& populate) {
  if (version == 0 && has_table(sql, "dbs") && has_table(sql, "tbls")) {
    fail(
        "The database that javax.jdo.option.ConnectionURL names holds Hive's own metastore schema, "
        "which Skep does not read or change. To work on its tables, set hive.metastore.uris to a "
        "Hive metastore service that uses it. For a metastore of Skep's own, name an empty "
        "database");
  }
  if (version < 1) run(sql, kVersion1);
  run(sql, kVersion2);
  if (sql.dialect().is_server) run(sql, kVersion2OnServers);

  // Where changes of the schema commit by themselves, the rest must still be one transaction.
  if (!sql.dialect().unlock_schema.empty()) sql.execute(sql.dialect().begin_write);

  if (version > 0) {
    PartitionStore(sql).index_all();
    mark_own_properties(sql);
    return sql.execute("UPDATE skep_metastore SET schema_version = ?", {kSchemaVersion});
  }
  if (sql.dialect().is_server) sql.execute("INSERT INTO skep_writers VALUES (0), (1)");
  sql.execute("INSERT INTO skep_metastore VALUES (?, 0)", {kSchemaVersion});
  populate();
}

}  // namespace

void prepare_schema(SqlSession& sql, const std::function<void()>& populate) {
  if (sql.pool().has_schema) return;
  if (stored_version(sql) < kSchemaVersion) {
    sql.change_schema([&] {
      const int64_t version = stored_version(sql);
      if (version < kSchemaVersion) migrate(sql, version, populate);
    });
  }
  sql.pool().has_schema = true;
}

}  // namespace skep::catalog
