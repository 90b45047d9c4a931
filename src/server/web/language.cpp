#include "server/web/language.h"

#include "common/utf8.h"
#include "functions/function.h"
#include "sql/parser.h"
#include "sql/script.h"

namespace skep::server::web {

Json describe_language() {
  Json functions = Json::array();
  for (const std::string& name : functions::function_names()) {
    if (!std::isalpha(static_cast<unsigned char>(name.front()))) continue;
    const functions::FunctionInfo& info = *functions::find_function(name);
    functions.push_back({{"name", name}, {"signature", info.signature}, {"summary", info.summary}});
  }
  return {{"keywords", sql::keywords()}, {"functions", std::move(functions)}};
}

Json split_statements(std::string_view script) {
  Json statements = Json::array();
  size_t offset = 0;
  size_t position = 0;
  for (const sql::ScriptStatement& statement : sql::split_script(script)) {
    position += utf16_length(script.substr(offset, statement.offset - offset));
    offset = statement.offset;
    statements.push_back({{"text", statement.text}, {"from", position}});
  }
  return statements;
}

size_t utf16_length(std::string_view text) {
  const auto starts_pair = [](char byte) { return static_cast<unsigned char>(byte) >= 0xF0; };
  return utf8::length(text) + std::ranges::count_if(text, starts_pair);
}

}  // namespace skep::server::web
