#include "catalog/hive/filter.h"
#include "server/metastore/objects.h"
#include "storage/layout.h"

namespace skep::server::metastore {
namespace {

/// Some of a table's partitions, in the order of their names.
class Selection {
 public:
  /// By leading values. A negative limit is none.
  Selection(Connection& connection, const TableName& name, const Names& leading, int32_t limit)
      : catalog_(connection.catalog()),
        table_(table_named(connection, name)),
        values_(catalog_.partition_values(*table_, leading_filter(*table_, leading))) {
    keep_first(limit);
  }

  static Selection by_filter(Connection& connection, const TableName& name, std::string_view text,
                             int32_t limit) {
    Selection selection(connection.catalog(), table_named(connection, name));
    const hive::Filter filter(text, selection.table_->partition_keys);
    selection.values_ = selection.catalog_.partition_values(*selection.table_, filter.narrowing());
    std::erase_if(selection.values_, [&](const auto& values) { return !filter.matches(values); });
    selection.keep_first(limit);
    return selection;
  }

  size_t size() const { return values_.size(); }

  Names names() const {
    Names result;
    result.reserve(values_.size());
    for (const auto& values : values_) result.push_back(catalog::partition_name(*table_, values));
    return result;
  }

  std::vector<idl::Partition> partitions() const {
    return partitions_to_wire(*table_, catalog_.find_partitions(*table_, values_));
  }

  std::vector<idl::PartitionSpec> specs() const {
    std::vector<idl::PartitionSpec> result(1);
    result[0].database = table_->database;
    result[0].table = table_->name;
    result[0].__set_catalog(hive::kCatalog);
    result[0].__set_root(table_->storage.location);
    result[0].__isset.whole = true;
    result[0].whole.partitions = partitions();
    return result;
  }

 private:
  Selection(catalog::Catalog& catalog, catalog::TablePtr table)
      : catalog_(catalog), table_(std::move(table)) {}

  void keep_first(int32_t limit) {
    if (limit >= 0 && std::cmp_less(limit, values_.size())) values_.resize(limit);
  }

  catalog::Catalog& catalog_;
  catalog::TablePtr table_;
  std::vector<catalog::PartitionValues> values_;
};

idl::Partition get_partition(Connection& connection, const TableName& name, const Names& values) {
  const catalog::TablePtr table = table_named(connection, name);
  return hive::to_wire(*table, *partition_of(connection, *table, values));
}

std::vector<idl::Partition> get_by_names(Connection& connection, const TableName& name,
                                         const Names& names) {
  const catalog::TablePtr table = table_named(connection, name);
  return partitions_to_wire(*table, partitions_named(connection, *table, names));
}

idl::PartitionList list_of(std::vector<idl::Partition> partitions) {
  return reply_of(&idl::PartitionList::partitions, std::move(partitions));
}

std::vector<std::pair<std::string, std::string>> parts_of(const std::string& name) {
  if (name.empty()) return {};
  if (auto parts = storage::parse_partition_name(name)) return std::move(*parts);
  fail("{:?} is not a partition's name, such as k1=v1/k2=v2", name);
}

void add_single_partition_calls(Routes& routes) {
  for (const auto* call : {&calls::get_partition, &calls::get_partition_with_auth}) {
    routes.add(*call, [](Connection& connection, auto& database, auto& table, auto& values) {
      return get_partition(connection, {database, table}, values);
    });
  }
  routes.add(calls::get_partition_by_name,
             [](Connection& connection, auto& database, auto& table, auto& name) {
               const TableName owner(database, table);
               return get_partition(connection, owner,
                                    required_values_in(*table_named(connection, owner), name));
             });
  routes.add(calls::get_partition_req, [](Connection& connection, const auto& request) {
    return reply_of(&idl::GetPartitionResponse::partition,
                    get_partition(connection, name_in(request), request.values));
  });
}

void add_name_calls(Routes& routes) {
  routes.add(calls::get_partition_names,
             [](Connection& connection, auto& database, auto& table, int16_t limit) {
               return Selection(connection, {database, table}, {}, limit).names();
             });
  routes.add(calls::fetch_partition_names_req, [](Connection& connection, const auto& request) {
    return Selection(connection, name_in(request), {}, request.limit).names();
  });
  routes.add(calls::get_partition_names_ps,
             [](Connection& connection, auto& database, auto& table, auto& values, int16_t limit) {
               return Selection(connection, {database, table}, values, limit).names();
             });
  routes.add(calls::get_partition_names_ps_req, [](Connection& connection, const auto& request) {
    return reply_of(&idl::NameList::names,
                    Selection(connection, name_in(request), request.values, request.limit).names());
  });
  // Any character can be escaped in a folder's name.
  routes.add(calls::partition_name_has_valid_characters, [](Connection&, auto&) { return true; });
  routes.add(calls::partition_name_to_vals, [](Connection&, const std::string& name) {
    Names values;
    for (auto& part : parts_of(name)) values.push_back(std::move(part.second));
    return values;
  });
  routes.add(calls::partition_name_to_spec, [](Connection&, const std::string& name) {
    const auto parts = parts_of(name);
    return idl::Parameters(parts.begin(), parts.end());
  });
}

void add_filter_calls(Routes& routes) {
  routes.add(calls::get_partitions_by_filter, [](Connection& connection, auto& database,
                                                 auto& table, auto& filter, int16_t limit) {
    return Selection::by_filter(connection, {database, table}, filter, limit).partitions();
  });
  routes.add(calls::get_partitions_by_filter_req, [](Connection& connection, const auto& request) {
    return Selection::by_filter(connection, name_in(request), request.filter, request.limit)
        .partitions();
  });
  routes.add(calls::get_part_specs_by_filter,
             [](Connection& connection, auto& database, auto& table, auto& filter, int32_t limit) {
               return Selection::by_filter(connection, {database, table}, filter, limit).specs();
             });
  routes.add(calls::get_num_partitions_by_filter,
             [](Connection& connection, auto& database, auto& table, auto& filter) {
               return static_cast<int32_t>(
                   Selection::by_filter(connection, {database, table}, filter, -1).size());
             });
}

}  // namespace

void add_partition_reading_calls(Routes& routes) {
  add_single_partition_calls(routes);
  add_name_calls(routes);
  add_filter_calls(routes);
  for (const auto* call : {&calls::get_partitions, &calls::get_partitions_with_auth}) {
    routes.add(*call, [](Connection& connection, auto& database, auto& table, int16_t limit) {
      return Selection(connection, {database, table}, {}, limit).partitions();
    });
  }
  routes.add(calls::get_partitions_req, [](Connection& connection, const auto& request) {
    return list_of(Selection(connection, name_in(request), {}, request.limit).partitions());
  });
  routes.add(calls::get_partitions_pspec,
             [](Connection& connection, auto& database, auto& table, int32_t limit) {
               return Selection(connection, {database, table}, {}, limit).specs();
             });
  for (const auto* call : {&calls::get_partitions_ps, &calls::get_partitions_ps_with_auth}) {
    routes.add(*call,
               [](Connection& connection, auto& database, auto& table, auto& values, auto limit) {
                 return Selection(connection, {database, table}, values, limit).partitions();
               });
  }
  routes.add(calls::get_partitions_ps_with_auth_req, [](Connection& connection, auto& request) {
    const TableName name = name_in(request);
    return list_of(request.__isset.names
                       ? get_by_names(connection, name, request.names)
                       : Selection(connection, name, request.values, request.limit).partitions());
  });
  routes.add(calls::get_partitions_by_names,
             [](Connection& connection, auto& database, auto& table, auto& names) {
               return get_by_names(connection, {database, table}, names);
             });
  routes.add(calls::get_partitions_by_names_req, [](Connection& connection, const auto& request) {
    return list_of(get_by_names(connection, name_in(request), request.names));
  });
}

}  // namespace skep::server::metastore
