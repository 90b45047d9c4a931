#include "driver/access/flows.h"

#include "common/overloaded.h"
#include "driver/access/guard.h"
#include "driver/ddl/objects.h"
#include "driver/ddl/partition_spec.h"
#include "driver/ddl/table_definition.h"
#include "driver/prepared.h"
#include "plan/trees.h"
#include "sql/parser.h"

namespace skep::driver::access {
namespace {

using Flows = std::vector<Flow>;

Flow flow_to(std::string target, plan::PlanPtr plan) {
  std::vector<std::string> columns;
  for (const plan::Column& column : plan->output) columns.push_back(column.name);
  return {std::move(target), std::move(columns), std::move(plan)};
}

Flow flow_of(const plan::Write& write) {
  Flow flow{write.table->qualified_name(), {}, write.plan};
  for (const Field& column : write.table->storage.columns) flow.columns.push_back(column.name);
  flow.columns.insert(flow.columns.end(), write.dynamic_keys.begin(), write.dynamic_keys.end());
  return flow;
}

Flows flows_of(const plan::Modification& modification) {
  Flows flows;
  if (modification.deletes) {
    flows.push_back({modification.table->qualified_name(), {}, modification.deletes});
  }
  if (modification.inserts) flows.push_back(flow_of(*modification.inserts));
  return flows;
}

Flows flows_of(Session& session, const sql::Insert& insert) {
  const std::vector<plan::Write> writes = session.analyzer().insert(insert, {});
  Flows flows;
  for (size_t i = 0; i < writes.size(); ++i) {
    const auto* directory = std::get_if<sql::DirectoryTarget>(&insert.branches[i].target);
    flows.push_back(directory ? flow_to(directory->path, writes[i].plan) : flow_of(writes[i]));
  }
  return flows;
}

Flows flows_of(Session& session, const sql::Ddl& definition) {
  const auto fills = [&](const sql::TableName& name, const sql::Query& query) -> Flows {
    return {flow_to(full_name(session, name), session.analyzer().table_source(query))};
  };
  return std::visit(
      Overloaded{[&](const sql::CreateTable& create) -> Flows {
                   if (!create.query ||
                       table_exists_already(session, create.name, create.if_not_exists,
                                            create.temporary)) {
                     return {};
                   }
                   return fills(create.name, *create.query);
                 },
                 [&](const sql::CreateMaterializedView& create) -> Flows {
                   if (table_exists_already(session, create.name, create.if_not_exists)) return {};
                   return fills(create.name, *create.query);
                 },
                 [&](const sql::CreateView& create) -> Flows {
                   if (create.if_not_exists && find_table(session, create.name)) return {};
                   std::vector<sql::Name> names;
                   names.reserve(create.columns.size());
                   for (const sql::ViewColumn& column : create.columns)
                     names.push_back(column.name);
                   plan::ViewDefinition view =
                       session.analyzer().view(*create.query, create.query_text, names);
                   Flow flow{full_name(session, create.name), {}, std::move(view.plan)};
                   for (const Field& column : view.columns) flow.columns.push_back(column.name);
                   return {flow};
                 },
                 [&](const sql::AlterTable& alter) -> Flows {
                   if (!std::holds_alternative<sql::alter::Rebuild>(alter.action)) return {};
                   const catalog::TablePtr view = table_named(session, alter.name);
                   check_kind(*view, sql::ObjectKind::MaterializedView, "ALTER", alter.name.offset);
                   try {
                     return fills(alter.name, *sql::parse_query(view->view_expanded_text));
                   } catch (Error& error) {
                     error.set_offset(alter.name.offset);  // It was a place in the view's text.
                     throw;
                   }
                 },
                 [](const auto&) -> Flows { return {}; }},
      definition);
}

Flows flows_of(Session& session, const sql::Statement& statement) {
  plan::Analyzer& analyzer = session.analyzer();
  if (auto rows = with_query(session, statement,
                             [&](const sql::Query& query) { return analyzer.query(query); })) {
    return {flow_to("", *rows)};
  }
  return std::visit(
      Overloaded{[&](const sql::Explain& explain) { return flows_of(session, *explain.statement); },
                 [&](const sql::Insert& insert) { return flows_of(session, insert); },
                 [&](const sql::Update& update) { return flows_of(analyzer.update(update, {})); },
                 [&](const sql::Delete& deletion) { return flows_of(analyzer.remove(deletion)); },
                 [&](const sql::Merge& merge) { return flows_of(analyzer.merge(merge, {})); },
                 [&](const sql::Ddl& definition) { return flows_of(session, definition); },
                 [](const auto&) { return Flows{}; }},
      statement.node);
}

void add_scanned_partitions(Footprint& footprint, const plan::Plan& plan) {
  plan::for_each_node(plan, [&](const plan::Plan& node) {
    const auto* scan = node.as<plan::Scan>();
    if (!scan) return;
    Entity* entity = find_entity(footprint.inputs, scan->table->database, scan->table->name);
    for (const plan::ScanPartition& part : scan->partitions) {
      if (!entity || !part.partition) continue;
      entity->partitions.insert(catalog::partition_name(*scan->table, part.partition->values));
    }
  });
}

/// With `dynamic`, a clause that leaves keys open stands for partitions that rows will choose.
void add_named_partitions(Session& session, Entity& entity, bool dynamic) {
  if (entity.specs.empty()) return;
  const catalog::TablePtr table = session.catalog().find_table(entity.database, entity.table);
  if (!table) return;
  for (const sql::PartitionSpec& spec : entity.specs) {
    if (is_full_spec(*table, spec)) {
      entity.partitions.insert(
          catalog::partition_name(*table, full_partition_values(session, *table, spec)));
    } else if (!dynamic) {
      for (const catalog::PartitionValues& values : matching_values(session, *table, spec)) {
        entity.partitions.insert(catalog::partition_name(*table, values));
      }
    }
  }
}

}  // namespace

std::vector<Flow> complete_footprint(Session& session, const sql::Statement& statement) {
  Flows flows = flows_of(session, statement);
  Footprint& footprint = *session.guard().footprint();
  for (const Flow& flow : flows) add_scanned_partitions(footprint, *flow.plan);
  const bool dynamic = !flows.empty() || std::holds_alternative<sql::Load>(statement.node);
  for (Entity& entity : footprint.inputs) add_named_partitions(session, entity, false);
  for (Entity& entity : footprint.outputs) add_named_partitions(session, entity, dynamic);
  return flows;
}

}  // namespace skep::driver::access
