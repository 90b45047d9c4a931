#include "driver/prepared.h"

#include "sql/parser.h"

namespace skep::driver {

void prepare(Session& session, const sql::Prepare& statement) {
  if (!session.prepared().emplace(to_lower(statement.name.text), session.statement_text()).second) {
    fail_at(statement.name.offset, "a statement named {} is already prepared", statement.name.text);
  }
}

sql::QueryPtr prepared_query(Session& session, const sql::Execute& statement) {
  const auto found = session.prepared().find(to_lower(statement.name.text));
  if (found == session.prepared().end()) {
    fail_at(statement.name.offset, "no statement named {} is prepared", statement.name.text);
  }
  sql::ParseOptions options = plan::parse_options(session.settings());
  const auto prepared = std::get<sql::Prepare>(sql::parse_statement(found->second, options).node);
  if (prepared.parameter_count != statement.arguments.size()) {
    fail("{} takes {} parameter(s), not {}", statement.name.text, prepared.parameter_count,
         statement.arguments.size());
  }
  options.parameters = statement.arguments;
  return sql::parse_query(prepared.query_text, options);
}

}  // namespace skep::driver
