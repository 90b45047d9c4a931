#include "catalog/remote/module/step.h"

#include <algorithm>

#include "catalog/encoding.h"
#include "catalog/hive/conversions.h"
#include "catalog/remote/module/fetch.h"
#include "storage/path.h"

namespace skep::catalog::remote {
namespace {

using Kind = Step::Kind;
using Strings = std::vector<std::string>;

constexpr bool kKeepFiles = false;  // As `delete_data`.
constexpr char kDdlTime[] = "transient_lastDdlTime";

template <class Object>
std::optional<Object> side(const Strings& encoded) {
  return encoded.empty() ? std::nullopt : std::optional(decode<Object>(encoded.front()));
}

/// Whichever side there is; the old one if there are both.
template <class Object>
Object subject(const Step& step) {
  return decode<Object>((step.before.empty() ? step.after : step.before).front());
}

/// Otherwise the service lists the files to count them again.
idl::EnvironmentContext keeping_statistics() {
  idl::EnvironmentContext context;
  context.properties["DO_NOT_UPDATE_STATS"] = "true";
  return context;
}

/// Whether a stored table or partition is the one that a step means, not another of its name. The
/// time of one that the step creates is 0, since the service sets it.
template <class Object>
bool is_same_object(const Object& stored, const Object& meant) {
  return (meant.create_time == 0 || stored.create_time == meant.create_time) &&
         storage::canonical(stored.storage.location) == storage::canonical(meant.storage.location);
}

// ---- Databases and functions

void run_database(Client& client, const Step& step) {
  const auto after = side<Database>(step.after);
  if (!after) {
    client.once(calls::drop_database, subject<Database>(step).name, kKeepFiles, false);
  } else if (step.before.empty()) {
    client.once(calls::create_database, hive::to_wire(*after));
  } else {
    client.once(calls::alter_database, after->name, hive::to_wire(*after));
  }
}

void run_function(Client& client, const Step& step) {
  const auto function = subject<Function>(step);
  if (step.after.empty()) {
    client.once(calls::drop_function, function.database, function.name);
  } else {
    client.once(calls::create_function, hive::to_wire(function));
  }
}

// ---- Tables

idl::Table without_id(const Table& table) {
  idl::Table sent = hive::to_wire(table);
  sent.__isset.id = false;
  return sent;
}

std::string definition_of(Table table) {
  table.id = 0;
  table.create_time = 0;
  table.parameters.clear();
  table.foreign.clear();
  return encode(table);
}

/// `stored`, with what changed from `before` to `after`. Others may have altered it meanwhile.
Table merge(const Table& stored, const Table& before, const Table& after) {
  const std::string theirs = definition_of(stored);
  const std::string base = definition_of(before);
  const std::string ours = definition_of(after);
  if (theirs != ours && (!is_same_object(stored, before) || (theirs != base && ours != base))) {
    idl::fail_with(idl::Fault::InvalidOperation,
                   "Another program changed {} during this statement; try again",
                   before.qualified_name());
  }
  Table merged = ours == base ? stored : after;
  merged.create_time = stored.create_time;
  merged.foreign = stored.foreign;
  merged.parameters = stored.parameters;
  for (const auto& [key, value] : before.parameters) {
    if (!after.parameters.contains(key)) merged.parameters.erase(key);
  }
  for (const auto& [key, value] : after.parameters) {
    const auto old = before.parameters.find(key);
    if (old == before.parameters.end() || old->second != value) merged.parameters[key] = value;
  }
  return merged;
}

void run_table(Client& client, const Step& step) {
  const auto before = side<Table>(step.before);
  const auto after = side<Table>(step.after);
  if (!before) {
    return client.once(calls::create_table_with_environment_context, without_id(after.value()),
                       keeping_statistics());
  }
  if (!after) return client.once(calls::drop_table, before->database, before->name, kKeepFiles);
  const auto stored = fetch_table(client, before->database, before->name);
  if (!stored) {
    idl::fail_with(idl::Fault::NoSuchObject, "Table not found {}: it was dropped",
                   before->qualified_name());
  }
  client.once(calls::alter_table_with_environment_context, before->database, before->name,
              without_id(merge(*stored, *before, *after)), keeping_statistics());
}

bool is_table_done(Client& client, const Step& step) {
  const auto table = subject<Table>(step);
  auto stored = fetch_table(client, table.database, table.name);
  if (step.before.empty()) return stored && is_same_object(*stored, table);
  const auto after = side<Table>(step.after);
  if (!after) return !stored || !is_same_object(*stored, table);
  if (after->qualified_name() != table.qualified_name()) {
    const auto renamed = fetch_table(client, after->database, after->name);
    return renamed && (table.create_time == 0 || renamed->create_time == table.create_time) &&
           (!stored || !is_same_object(*stored, table));
  }
  // An alteration that others have overtaken may have been made, so its files must stay.
  if (!stored || !is_same_object(*stored, table)) return true;
  const std::string theirs = definition_of(*stored);
  if (theirs != definition_of(table) && definition_of(*after) != definition_of(table)) return true;
  Table merged = merge(*stored, table, *after);
  merged.parameters.erase(kDdlTime);
  stored->parameters.erase(kDdlTime);
  return definition_of(merged) == theirs && merged.parameters == stored->parameters;
}

// ---- Constraints

/// The service takes a foreign key only with its columns in the order of the key that it refers to.
void follow_parents_order(Client& client, Constraint& foreign) {
  const Table parent{.database = foreign.parent_database, .name = foreign.parent_table};
  for (const Constraint& key : fetch_constraints(client, parent)) {
    const bool is_key =
        key.kind == ConstraintKind::PrimaryKey || key.kind == ConstraintKind::Unique;
    if (!is_key || !std::ranges::is_permutation(key.columns, foreign.parent_columns)) continue;
    Strings columns;
    for (const std::string& column : key.columns) {
      const auto place = std::ranges::find(foreign.parent_columns, column);
      columns.push_back(foreign.columns.at(place - foreign.parent_columns.begin()));
    }
    foreign.columns = std::move(columns);
    foreign.parent_columns = key.columns;
    return;
  }
}

void run_constraint(Client& client, const Step& step) {
  auto table = subject<Table>(step);
  if (step.after.empty()) {
    idl::DropConstraintRequest request;
    request.database = table.database;
    request.table = table.name;
    request.name = table.constraints.at(0).name;
    return client.once(calls::drop_constraint, request);
  }
  Constraint& added = table.constraints.at(0);
  if (added.parent_columns.size() > 1) follow_parents_order(client, added);
  const idl::Constraints wanted = hive::constraints_to_wire(table);
  const auto add = [&]<class Request>(const idl::Call<void(Request)>& call, const auto& rows) {
    Request request;
    request.rows = rows;
    if (!rows.empty()) client.once(call, request);
  };
  add(calls::add_primary_key, wanted.primary_keys);
  add(calls::add_foreign_key, wanted.foreign_keys);
  add(calls::add_unique_constraint, wanted.uniques);
  add(calls::add_not_null_constraint, wanted.not_nulls);
  add(calls::add_default_constraint, wanted.defaults);
  add(calls::add_check_constraint, wanted.checks);
}

bool has_constraint(Client& client, const Table& table) {
  return fetch_table(client, table.database, table.name) &&
         std::ranges::count(fetch_constraints(client, table), table.constraints.at(0).name,
                            &Constraint::name) > 0;
}

// ---- Partitions

void run_partitions(Client& client, const Step& step) {
  const Table& table = step.table;
  if (step.after.empty()) {
    idl::Names names;
    for (const std::string& encoded : step.before) {
      names.push_back(partition_name(table, decode<Partition>(encoded).values));
    }
    idl::DropPartitionsRequest request;
    request.database = table.database;
    request.table = table.name;
    request.choice.__set_names(names);
    request.__set_delete_data(kKeepFiles);
    request.__set_need_result(false);
    client.once(calls::drop_partitions_req, request);
    return;
  }
  std::vector<idl::Partition> partitions;
  partitions.reserve(step.after.size());
  for (const std::string& encoded : step.after) {
    partitions.push_back(hive::to_wire(table, decode<Partition>(encoded)));
  }
  if (step.before.empty()) {
    client.once(calls::add_partitions, partitions);
  } else {
    client.once(calls::alter_partitions_with_environment_context, table.database, table.name,
                partitions, keeping_statistics());
  }
}

std::optional<Step> rest_of_partitions(Client& client, const Step& step) {
  if (!fetch_table(client, step.table.database, step.table.name)) return {};
  std::vector<Partition> subjects;
  std::vector<PartitionValues> values;
  for (const std::string& encoded : step.before.empty() ? step.after : step.before) {
    values.push_back(subjects.emplace_back(decode<Partition>(encoded)).values);
  }
  const auto stored = fetch_partitions(client, step.table, values);
  Step rest{step.kind, step.table};
  for (size_t i = 0; i < subjects.size(); ++i) {
    const auto found = stored.find(values[i]);
    const bool is_there = found != stored.end() && is_same_object(found->second, subjects[i]);
    if (is_there == step.before.empty()) continue;
    const bool alters = !step.before.empty() && !step.after.empty();
    if (alters && found->second.parameters != subjects[i].parameters) continue;
    if (!step.before.empty()) rest.before.push_back(step.before[i]);
    if (!step.after.empty()) rest.after.push_back(step.after[i]);
  }
  return rest.before.empty() && rest.after.empty() ? std::nullopt : std::optional(rest);
}

// ---- Statistics

void delete_statistics(Client& client, const Table& table, const std::string& partition,
                       const std::string& column) {
  constexpr char kEngine[] = "hive";
  if (partition.empty()) {
    client.find(calls::delete_table_column_statistics, table.database, table.name, column, kEngine);
  } else {
    client.find(calls::delete_partition_column_statistics, table.database, table.name, partition,
                column, kEngine);
  }
}

void store_statistics(Client& client, const Table& table, const std::string& partition,
                      const std::vector<ColumnStatistics>& columns) {
  idl::ColumnStatistics sent;
  sent.subject.of_table = partition.empty();
  sent.subject.database = table.database;
  sent.subject.table = table.name;
  if (!partition.empty()) sent.subject.__set_partition(partition);
  const bool is_before_hive4 = client.lacks(calls::get_all_table_constraints.name);
  for (const ColumnStatistics& column : columns) {
    auto object = hive::to_wire(table, column);
    if (!object || (is_before_hive4 && object->data.__isset.timestamps)) continue;
    sent.columns.push_back(std::move(*object));
  }
  if (sent.columns.empty()) return;
  client.ask(partition.empty() ? calls::update_table_column_statistics
                               : calls::update_partition_column_statistics,
             sent);
}

void run_statistics(Client& client, const Step& step) {
  Strings names;
  for (size_t i = 0; i < step.after.size(); i += 2) names.push_back(step.after[i]);
  auto stored = fetch_statistics(client, step.table, names);
  for (size_t i = 0; i < names.size(); ++i) {
    const auto columns = decode<std::vector<ColumnStatistics>>(step.after.at(2 * i + 1));
    for (const ColumnStatistics& old : stored[names[i]]) {
      if (std::ranges::count(columns, old.column, &ColumnStatistics::column) > 0) continue;
      delete_statistics(client, step.table, names[i], old.column);
    }
    store_statistics(client, step.table, names[i], columns);
  }
}

}  // namespace

std::string encode_steps(const std::vector<Step>& steps) {
  Strings parts;
  for (const Step& step : steps) {
    parts.push_back(encode(Strings{std::string(1, static_cast<char>(step.kind)), encode(step.table),
                                   encode(step.before), encode(step.after)}));
  }
  return encode(parts);
}

std::vector<Step> decode_steps(std::string_view bytes) {
  std::vector<Step> steps;
  for (const std::string& encoded : decode<Strings>(bytes)) {
    const auto parts = decode<Strings>(encoded);
    steps.push_back({static_cast<Kind>(parts.at(0).at(0)), decode<Table>(parts.at(1)),
                     decode<Strings>(parts.at(2)), decode<Strings>(parts.at(3))});
  }
  return steps;
}

std::optional<Step> reverse_of(const Step& step) {
  if (step.kind == Kind::Statistics) return {};
  return Step{step.kind == Kind::PartitionsOfDropped ? Kind::Partitions : step.kind, step.table,
              step.after, step.before};
}

void run(Client& client, const Step& step) {
  switch (step.kind) {
    case Kind::Database:
      return run_database(client, step);
    case Kind::Function:
      return run_function(client, step);
    case Kind::Table:
      return run_table(client, step);
    case Kind::Constraint:
      return run_constraint(client, step);
    case Kind::Partitions:
      return run_partitions(client, step);
    case Kind::Statistics:
      return run_statistics(client, step);
    case Kind::PartitionsOfDropped:
      break;
  }
}

std::optional<Step> rest_of(Client& client, const Step& step) {
  const auto unless = [&](bool is_done) { return is_done ? std::nullopt : std::optional(step); };
  const bool creates = step.before.empty();
  switch (step.kind) {
    case Kind::Database: {
      const auto stored = fetch_database(client, subject<Database>(step).name);
      if (!stored || creates || step.after.empty()) return unless(stored.has_value() == creates);
      return unless(encode(*stored) != step.before.front());
    }
    case Kind::Function: {
      const auto function = subject<Function>(step);
      return unless(fetch_function(client, function.database, function.name).has_value() ==
                    creates);
    }
    case Kind::Table:
      return unless(is_table_done(client, step));
    case Kind::Constraint:
      return unless(has_constraint(client, subject<Table>(step)) == creates);
    case Kind::Partitions:
      return rest_of_partitions(client, step);
    case Kind::Statistics:
      return unless(!fetch_table(client, step.table.database, step.table.name));
    case Kind::PartitionsOfDropped:
      break;
  }
  return {};
}

}  // namespace skep::catalog::remote
