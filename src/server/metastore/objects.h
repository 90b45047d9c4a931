#pragma once

// Finding and checking what a call names. What is missing is a Fault::NoSuchObject, and what is
// malformed a Fault::InvalidObject.

#include <span>

#include "server/metastore/connection.h"
#include "warehouse/transaction.h"

namespace skep::server::metastore {

/// Fails unless the name is empty or that of the one catalog.
void check_catalog(std::string_view name);

/// Without the "@catalog#" that clients since Hive 3 put before a database's name or a pattern.
std::string_view without_catalog(std::string_view text);

/// In lower case.
struct TableName {
  TableName(std::string_view database_text, std::string_view table_text);

  std::string database;
  std::string table;
};

std::string database_name(std::string_view text);

/// The table that a request names, in whichever catalog field it has.
template <class Request>
TableName name_in(const Request& request) {
  if constexpr (requires { request.catalog; }) check_catalog(request.catalog);
  return {request.database, request.table};
}

warehouse::Lock write_lock(const TableName& name);

catalog::Database database_named(Connection& connection, std::string_view name);
catalog::TablePtr table_named(Connection& connection, const TableName& name);
catalog::PartitionPtr partition_of(Connection& connection, const catalog::Table& table,
                                   const catalog::PartitionValues& values);

/// From "k1=v1/k2=v2". Nothing unless it has all the table's keys, in order.
std::optional<catalog::PartitionValues> values_in(const catalog::Table& table,
                                                  std::string_view name);
catalog::PartitionValues required_values_in(const catalog::Table& table, std::string_view name);

/// Those that exist, each once, in the order of the names.
std::vector<catalog::PartitionPtr> partitions_named(Connection& connection,
                                                    const catalog::Table& table,
                                                    const Names& names);
/// For leading values, of which an empty one matches all.
catalog::PartitionFilter leading_filter(const catalog::Table& table, const Names& values);

std::vector<idl::Partition> partitions_to_wire(const catalog::Table& table,
                                               std::span<const catalog::PartitionPtr> partitions);

/// The names that match one of `|`-separated regular expressions, in which `*` is any text. Case
/// does not matter, and an empty pattern matches all.
Names names_like(Names names, std::string_view pattern);

void check_new_name(std::string_view name);

/// Puts a location in its full form. An empty one stays.
void qualify(Connection& connection, std::string& location);

bool is_set_in(const idl::EnvironmentContext& context, const std::string& key);

/// A struct whose one field is `value`.
template <class Reply, class Member, class Content>
Reply reply_of(Member Reply::* field, Content&& value) {
  Reply reply;
  reply.*field = std::forward<Content>(value);
  return reply;
}

}  // namespace skep::server::metastore
