#include "server/web/api.h"

#include <charconv>

#include "driver/access/visibility.h"
#include "server/web/browse.h"
#include "server/web/history.h"
#include "server/web/language.h"
#include "server/web/refusal.h"

namespace skep::server::web {
namespace {

constexpr char kJsonType[] = "application/json";
constexpr size_t kMaxSignInBytes = 8 << 10;
constexpr size_t kMaxPartitionsListed = 1000;
constexpr size_t kMaxJsonValues = 1000;

/// A GET's query, or the members of a POST's object.
class Arguments {
 public:
  explicit Arguments(const HttpRequest& request) : values_(request.query) {
    if (request.method != "POST") return;
    // A tree takes many times the memory of its text.
    const auto count = [values = size_t{0}](int, Json::parse_event_t, Json&) mutable {
      if (++values > kMaxJsonValues) fail("the body has too many values");
      return true;
    };
    values_ = Json::parse(request.body, count, false);
    if (!values_.is_object()) fail("the body must be a JSON object");
  }

  std::string text(const char* name) const { return as_text(values_.value(name, Json()), name); }
  std::string optional_text(const char* name) const {
    return values_.contains(name) ? text(name) : "";
  }

  std::vector<std::string> texts(const char* name) const {
    std::vector<std::string> all;
    for (const Json& item : values_.value(name, Json::array())) all.push_back(as_text(item, name));
    return all;
  }

  size_t number(const char* name) const {
    const std::string digits = text(name);
    const char* const end = digits.data() + digits.size();
    size_t value = 0;
    if (std::from_chars(digits.data(), end, value) != std::from_chars_result{end, {}}) {
      fail("'{}' must be a whole number", name);
    }
    return value;
  }

  TableName table() const { return {text("database"), text("table")}; }

 private:
  static std::string as_text(const Json& value, const char* name) {
    if (!value.is_string()) fail("'{}' must be a string", name);
    return value.get<std::string>();
  }

  Json values_;
};

struct Call {
  Core& core;
  Visitor& visitor;
  Arguments arguments;

  template <class Body>
  auto browse(Body body) const {
    std::invoke_result_t<Body, driver::Session&> answer;
    visitor.browse([&](driver::Session& session) { answer = body(session); });
    return answer;
  }

  std::shared_ptr<Run> run() const { return visitor.run(arguments.text("id")); }

  /// Another user's query is as good as missing, but to an admin.
  std::shared_ptr<Operation> query() const {
    auto operation = core.find_in_history(arguments.text("id"));
    if (operation && (operation->user() == visitor.user() || visitor.is_admin())) return operation;
    throw Refusal(HttpStatus::NotFound, "This query is not in the history.");
  }
};

HttpResponse reply(const Json& json = Json::object()) {
  return {.content_type = kJsonType, .body = to_text(json)};
}

Json describe_visitor(const Core& core, Visitor& visitor) {
  return {{"user", visitor.user()},
          {"admin", visitor.is_admin()},
          {"signedIn", core.options().authenticate}};
}

HttpResponse get_language(const Call&) { return reply(describe_language()); }

HttpResponse get_databases(const Call& call) {
  return reply(call.browse(driver::access::visible_databases));
}

HttpResponse get_tables(const Call& call) {
  const std::string database = call.arguments.text("database");
  return reply(call.browse([&](auto& session) { return list_tables(session, database); }));
}

HttpResponse get_table(const Call& call) {
  const TableName name = call.arguments.table();
  return reply(call.browse([&](auto& session) { return describe_table(session, name); }));
}

HttpResponse get_partitions(const Call& call) {
  const Arguments& arguments = call.arguments;
  return reply(call.browse([&](auto& session) {
    return list_partitions(session, arguments.table(), arguments.optional_text("filter"),
                           arguments.number("offset"),
                           std::min(arguments.number("limit"), kMaxPartitionsListed));
  }));
}

HttpResponse post_sample(const Call& call) {
  std::string text = call.browse([&](auto& session) {
    return sample_query(session, call.arguments.table(), call.arguments.texts("partition"));
  });
  return reply(
      {{"id", call.visitor.start(call.visitor.open_sample_sheet(), std::move(text))->id()}});
}

HttpResponse post_split(const Call& call) {
  return reply(split_statements(call.arguments.text("script")));
}

HttpResponse post_session(const Call& call) {
  return reply({{"id", call.visitor.open_sheet(call.arguments.text("database"))->session->id()}});
}

HttpResponse post_close_session(const Call& call) {
  call.visitor.sheet(call.arguments.text("session"))->session->close();
  return reply();
}

HttpResponse post_run(const Call& call) {
  auto sheet = call.visitor.sheet(call.arguments.text("session"));
  return reply({{"id", call.visitor.start(std::move(sheet), call.arguments.text("text"))->id()}});
}

HttpResponse get_result(const Call& call) { return reply(call.run()->advance()); }

HttpResponse post_cancel_result(const Call& call) {
  call.run()->cancel();
  return reply();
}

HttpResponse get_rows(const Call& call) {
  const auto run = call.run();
  run->require_rows();
  return {.content_type = kJsonType, .stream = std::bind_front(&Run::write_grid, run)};
}

HttpResponse get_csv_check(const Call& call) {
  call.run()->require_csv();
  return reply();
}

HttpResponse get_csv(const Call& call) {
  const auto run = call.run();
  run->require_csv();
  return {.content_type = "text/csv; charset=utf-8",
          .headers = {{"Content-Disposition", R"(attachment; filename="result.csv")"}},
          .stream = std::bind_front(&Run::write_csv, run)};
}

HttpResponse get_queries(const Call& call) {
  std::vector<QueryRecord> queries = call.core.history();
  if (!call.visitor.is_admin()) {
    std::erase_if(queries, [&](const auto& query) { return query.user != call.visitor.user(); });
  }
  return reply(list_queries(std::move(queries), call.arguments.optional_text("filter"),
                            call.arguments.optional_text("state")));
}

HttpResponse get_query(const Call& call) { return reply(describe_query(call.query()->record())); }

HttpResponse post_cancel_query(const Call& call) {
  call.query()->cancel();
  return reply();
}

/// Those that need a sign-in.
constexpr std::pair<std::string_view, HttpResponse (*)(const Call&)> kRoutes[] = {
    {"GET /api/language", get_language},
    {"GET /api/databases", get_databases},
    {"GET /api/tables", get_tables},
    {"GET /api/table", get_table},
    {"GET /api/partitions", get_partitions},
    {"POST /api/sample", post_sample},
    {"POST /api/split", post_split},
    {"POST /api/sessions", post_session},
    {"POST /api/sessions/close", post_close_session},
    {"POST /api/run", post_run},
    {"GET /api/result", get_result},
    {"POST /api/result/cancel", post_cancel_result},
    {"GET /api/result/rows", get_rows},
    {"GET /api/result/csv/check", get_csv_check},
    {"GET /api/result/csv", get_csv},
    {"GET /api/queries", get_queries},
    {"GET /api/query", get_query},
    {"POST /api/query/cancel", post_cancel_query},
};

}  // namespace

HttpResponse Api::answer(const HttpRequest& request) {
  const std::string route = request.method + " " + request.path;
  HttpResponse response = reply();
  if (route == "POST /api/sign-in") {
    if (request.body.size() > kMaxSignInBytes) {
      throw Refusal(HttpStatus::ContentTooLarge, "The user or the password is too long.");
    }
    const Arguments arguments(request);
    const auto visitor =
        sign_ins_.sign_in(arguments.text("user"), arguments.text("password"), response);
    response.body = to_text(describe_visitor(core_, *visitor));
    return response;
  }
  if (route == "POST /api/sign-out") {
    sign_ins_.sign_out(request, response);
    return response;
  }
  const std::shared_ptr<Visitor> visitor = sign_ins_.find(request);
  if (route == "GET /api/me") return reply(visitor ? describe_visitor(core_, *visitor) : Json());
  if (!visitor) throw Refusal(HttpStatus::Unauthorized, "Sign in first.");
  for (const auto& [name, handler] : kRoutes) {
    if (name == route) return handler({core_, *visitor, Arguments(request)});
  }
  throw Refusal(HttpStatus::NotFound, "There is no such call.");
}

}  // namespace skep::server::web
