#include "server/hiveserver2/calls.h"

#include "common/current_error.h"
#include "driver/session.h"
#include "driver/set_command.h"
#include "driver/words.h"
#include "server/hiveserver2/errors.h"
#include "server/hiveserver2/metadata.h"
#include "server/hiveserver2/row_set.h"
#include "server/hiveserver2/type_facts.h"
#include "server/settings.h"
#include "sql/lexer.h"
#include "sql/script.h"
#include "types/text.h"
#include "wire/rpc.h"

namespace skep::server::hiveserver2 {
namespace {

using namespace std::chrono_literals;

/// JDBC cannot send a cancellation while its status call waits, so this is short.
constexpr auto kLongPoll = 500ms;
/// An asynchronous statement that fails this soon fails in the call, as Hive's compile errors do.
constexpr auto kSubmitWait = 100ms;
constexpr std::string_view kProxyUser = "hive.server2.proxy.user";
constexpr int16_t kFetchLog = 1;

struct Call {
  Core& core;
  Handles& handles;
  Peer& peer;
  wire::IncomingCall& incoming;
};

/// Ends a call with this status.
struct Refusal {
  hs2::Status status;
};

hs2::Status failure_of(const Operation& operation, const Status& status) {
  return status_of(*status.failure, status.state, operation.record().text);
}

/// Throws its failure.
void wait_until_ready(const Call& call, Operation& operation) {
  Status status = operation.wait(kLongPoll);
  for (; !status.ready && !status.ended(); status = operation.wait(kLongPoll)) {
    call.peer.check_present();
  }
  if (status.failure) throw Refusal{failure_of(operation, status)};
}

// Sessions

void sign_in(const Call& call, const hs2::OpenSessionRequest& request) {
  if (call.peer.may_call()) return;
  if (request.password.empty()) {
    fail(
        "This server needs a user and a password. Connect with SASL PLAIN: leave auth=noSasl out "
        "of a JDBC URL, give PyHive auth='CUSTOM', or give impyla auth_mechanism='PLAIN'");
  }
  call.peer.sign_in({request.user, request.password});
}

/// Takes the name of a user to act for out of the settings.
std::string session_user(const Call& call, const hs2::OpenSessionRequest& request,
                         Properties& settings) {
  std::string user = call.peer.user().empty() ? request.user : call.peer.user();
  if (user.empty()) user = "anonymous";
  const auto proxy = settings.extract(std::string(kProxyUser));
  if (!proxy || proxy.mapped().empty() || proxy.mapped() == user) return user;
  if (call.core.options().authenticate && user != driver::kAdminUser) {
    fail("only {} may act for another user ({})", driver::kAdminUser, kProxyUser);
  }
  return proxy.mapped();
}

void open_session(const Call& call, const hs2::OpenSessionRequest& request,
                  hs2::OpenSessionResponse& response) {
  response.version = static_cast<hs2::Version::type>(
      std::clamp<int>(request.version, hs2::Version::V1, hs2::Version::V10));
  response.__isset.configuration = true;
  sign_in(call, request);

  Properties settings;
  std::string database;
  for (const auto& [key, value] : request.configuration) {
    std::string_view name = key;
    if (driver::take_prefix(name, "use:")) {
      database = value;
    } else {
      driver::take_prefix(name, "set:");
      driver::take_prefix(name, "hiveconf:");
      settings.emplace(name, value);
    }
  }
  const auto session = call.core.open_session(session_user(call, request, settings), "HiveServer2");
  try {
    session->call([&](driver::Session& state) {
      for (const auto& [name, value] : settings) driver::set_for_client(state, name, value);
      if (!database.empty() && database != state.database()) {
        state.execute("USE " + sql::quote_identifier(database));
      }
      response.configuration[std::string(kDefaultFetchSize.name)] =
          std::to_string(state.settings().integer(kDefaultFetchSize));
    });
  } catch (const Error& error) {
    session->close();
    throw Error(error.kind(), fmt::format("Failed to open new session: {}", error.what()));
  }
  call.peer.opened(session);
  const RowLayout layout =
      response.version < hs2::Version::V6 ? RowLayout::Rows : RowLayout::Columns;
  response.__set_session(call.handles.add(call.peer, session, layout));
}

void close_session(const Call& call, const hs2::SessionRequest& request, hs2::StatusResponse&) {
  call.handles.find(call.peer, request.session)->close();
}

/// Hive only logs what the client says of itself.
void set_client_info(const Call& call, const hs2::SessionRequest& request, hs2::StatusResponse&) {
  call.handles.find(call.peer, request.session)->touch();
}

void refuse_token(const Call&, const hs2::SessionRequest&, hs2::StatusResponse&) {
  unsupported("Delegation tokens need Kerberos, which Skep does not support");
}

void get_info(const Call& call, const hs2::GetInfoRequest& request,
              hs2::GetInfoResponse& response) {
  constexpr int64_t kLongestName = 128;
  hs2::InfoValue& value = response.value;
  value.__set_text("");  // Java cannot read a union with no field, even beside an error.
  const auto session = call.handles.find(call.peer, request.session);
  session->touch();
  switch (request.type) {
    case hs2::InfoType::ServerName:
      value.text = "Hive";
      break;
    case hs2::InfoType::DbmsName:
      value.text = "Apache Hive";
      break;
    case hs2::InfoType::DbmsVersion:
      value.text = "4.0.0";  // Of the language; clients choose their SQL by it.
      break;
    case hs2::InfoType::SearchPatternEscape:
      value.text = "\\";
      break;
    case hs2::InfoType::IdentifierQuote:
      value.text = "`";
      break;
    case hs2::InfoType::UserName:
      value.text = session->user();
      break;
    case hs2::InfoType::Keywords:
      value.text = fmt::to_string(fmt::join(sql::keywords(), ","));
      break;
    case hs2::InfoType::MaxColumnNameLength:
    case hs2::InfoType::MaxSchemaNameLength:
    case hs2::InfoType::MaxTableNameLength:
      value.__isset.text = false;
      value.__set_length(kLongestName);
      break;
    default:
      unsupported("Unrecognized GetInfoType value: {}", static_cast<int>(request.type));
  }
}

// Operations

/// Python's clients trust the handle on this, and get it before a slow statement has shown.
bool will_give_rows(const std::string& statement) {
  const std::vector<sql::ScriptStatement> pieces = sql::split_script(statement);
  if (pieces.empty()) return false;
  std::string_view text = pieces[0].text;
  const auto starts = [&](std::initializer_list<const char*> words) {
    return std::ranges::any_of(words, [&](auto word) { return driver::take_word(text, word); });
  };
  if (starts({"set"})) return text.find('=') == text.npos;
  if (starts({"with", "from"})) {
    try {
      return std::ranges::none_of(sql::tokenize(text, sql::Quoting::Column),
                                  [](const sql::Token& token) { return token.is("INSERT"); });
    } catch (const Error&) {
      return true;  // It has variables.
    }
  }
  return !starts({"abort",    "add",    "alter",    "analyze", "commit", "create", "delete",
                  "drop",     "export", "grant",    "import",  "insert", "kill",   "load",
                  "lock",     "merge",  "msck",     "prepare", "reload", "reset",  "revoke",
                  "rollback", "start",  "truncate", "undrop",  "unlock", "update", "use"});
}

void start(const Call& call, const hs2::SessionHandle& handle, hs2::OperationType::type type,
           const Request& request, bool async, hs2::OperationResponse& response) {
  const auto session = call.handles.find(call.peer, handle);
  const auto operation = session->submit(request);
  const Status status = operation->wait(kSubmitWait);
  // JDBC knows a time-out or a cancellation only by the operation's state.
  const bool settled = !async || status.ready || status.state == State::Failed;
  try {
    if (settled) wait_until_ready(call, *operation);
  } catch (...) {
    session->close(*operation);  // The client gets no handle by which to close it.
    throw;
  }
  response.__isset.operation = true;
  response.operation.id = Handles::id_of(*operation, handle);
  response.operation.type = type;
  response.operation.has_result_set =
      settled ? operation->shape() != nullptr : will_give_rows(request.statement);
}

void execute_statement(const Call& call, const hs2::ExecuteStatementRequest& request,
                       hs2::OperationResponse& response) {
  start(
      call, request.session, hs2::OperationType::ExecuteStatement,
      {.statement = request.statement,
       .settings = {request.settings.begin(), request.settings.end()},
       .timeout = std::chrono::seconds(std::clamp<int64_t>(request.timeout_seconds, 0, INT32_MAX))},
      request.run_async, response);
}

hs2::OperationState::type state_of(const Status& status) {
  using Wire = hs2::OperationState;
  constexpr Wire::type kStates[] = {Wire::Pending, Wire::Running,   Wire::Finished,
                                    Wire::Error,   Wire::Cancelled, Wire::TimedOut};
  return status.ready && !status.ended() ? Wire::Finished
                                         : kStates[static_cast<size_t>(status.state)];
}

int64_t milliseconds_of(std::chrono::system_clock::time_point time) {
  return std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch()).count();
}

hs2::ProgressUpdate progress_of(const Status& status) {
  const bool done = status.ready || status.ended();
  hs2::ProgressUpdate update;
  update.fraction = done ? 1 : status.progress;
  update.start_time = milliseconds_of(status.start);
  update.status = done ? hs2::JobStatus::Complete : hs2::JobStatus::InProgress;
  if (done && status.elapsed < kLongPoll) update.status = hs2::JobStatus::NotAvailable;
  // Beeline's table has nine columns.
  update.headers = {"", "", "STATUS", "MB", "MB READ", "", "", "", ""};
  update.rows = {{"Query", "", to_upper(name_of(status.state)),
                  std::to_string(status.bytes_to_read / 1'000'000),
                  std::to_string(status.bytes_read / 1'000'000), "", "", "", ""}};
  update.footer = "Skep";
  return update;
}

void get_status(const Call& call, const hs2::GetOperationStatusRequest& request,
                hs2::GetOperationStatusResponse& response) {
  const auto operation = call.handles.find(call.peer, request.operation).operation;
  const Status status = operation->wait(kLongPoll);
  response.__set_state(state_of(status));
  response.__set_start_time(milliseconds_of(status.start));
  if (status.ready || status.ended()) {
    response.__set_end_time(milliseconds_of(status.start + status.elapsed));
  }
  response.__set_has_result_set(status.ready ? operation->shape() != nullptr
                                             : request.operation.has_result_set);
  response.__set_modified_rows(response.has_result_set ? -1
                                                       : static_cast<int64_t>(status.changed_rows));
  if (request.want_progress) response.__set_progress(progress_of(status));
  if (!status.failure) return;
  const hs2::Status failure = failure_of(*operation, status);
  response.__set_sql_state(failure.sql_state);
  response.__set_error_code(failure.error_code);
  response.__set_message(failure.message);
}

void cancel(const Call& call, const hs2::OperationRequest& request, hs2::StatusResponse&) {
  call.handles.find(call.peer, request.operation).operation->cancel();
}

void close_operation(const Call& call, const hs2::OperationRequest& request, hs2::StatusResponse&) {
  const Handles::Found found = call.handles.find(call.peer, request.operation);
  found.session->close(*found.operation);
}

void get_schema(const Call& call, const hs2::OperationRequest& request,
                hs2::GetResultSetMetadataResponse& response) {
  const auto operation = call.handles.find(call.peer, request.operation).operation;
  wait_until_ready(call, *operation);
  const auto shape = operation->shape();
  response.__set_schema(shape ? schema_of(shape->columns) : hs2::Schema());
}

void get_query_id(const Call& call) {
  hs2::OperationRequest request;
  call.incoming.read_request(request);
  hs2::GetQueryIdResponse response;  // It has no status; the id of an unknown handle is empty.
  try {
    response.query_id = call.handles.find(call.peer, request.operation).operation->id();
  } catch (const Error&) {
    response.query_id.clear();
  }
  call.incoming.reply(response);
}

struct Fetched {
  std::shared_ptr<const Shape> shape;
  Page page;
  RowLayout layout = RowLayout::Columns;
};

Fetched fetch(const Call& call, const hs2::FetchResultsRequest& request) {
  const auto [session, operation, layout] = call.handles.find(call.peer, request.operation);
  const bool from_start = request.orientation == hs2::FetchOrientation::First;
  if (!from_start && request.orientation != hs2::FetchOrientation::Next) {
    unsupported("Rows can be fetched only with FETCH_NEXT and FETCH_FIRST");
  }
  const auto max_rows = static_cast<size_t>(
      request.max_rows > 0 ? request.max_rows : call.core.settings().integer(kDefaultFetchSize));
  Fetched fetched{.layout = layout};
  Page& page = fetched.page;

  if (request.fetch_type == kFetchLog) {
    driver::Result log =
        driver::lines_result("operation_log", operation->unread_log(max_rows, from_start));
    fetched.shape = std::make_shared<const Shape>(std::move(log.columns));
    while (const std::optional<Batch> batch = log.rows->next()) {
      page.ranges.push_back({std::make_shared<const RowBlock>(*batch, TimeZone()), 0, batch->rows});
      page.rows += batch->rows;
    }
    page.last = true;
    return fetched;
  }

  wait_until_ready(call, *operation);
  fetched.shape = operation->shape();
  if (!fetched.shape) fetched.shape = std::make_shared<const Shape>();
  if (from_start) operation->rewind();
  try {
    while (!operation->fetch(page, max_rows, kLongPoll)) call.peer.check_present();
  } catch (const Error&) {
    wait_until_ready(call, *operation);  // Gives a failure its SQL state.
    throw;
  }
  return fetched;
}

/// Runs `body`, and gives the status with which it ends.
template <class Body>
hs2::Status outcome_of(Body body) {
  try {
    body();
    return {};
  } catch (const Refusal& refusal) {
    return refusal.status;
  } catch (const std::exception&) {
    return status_of(current_error());
  }
}

void fetch_results(const Call& call) {
  hs2::FetchResultsRequest request;
  call.incoming.read_request(request);
  Fetched fetched;
  hs2::FetchResultsResponse failed;
  failed.status = outcome_of([&] { fetched = fetch(call, request); });
  if (failed.status.code != hs2::StatusCode::Success) {
    call.incoming.reply(failed);
    return;
  }
  call.incoming.reply([&](wire::Protocol& protocol) {
    write_fetched(protocol, fetched.shape->columns, fetched.page, fetched.layout);
  });
}

using Method = std::function<void(const Call&)>;

template <class In, class Out>
Method method(std::function<void(const Call&, const In&, Out&)> body) {
  return [body = std::move(body)](const Call& call) {
    In request;
    call.incoming.read_request(request);
    Out response;
    response.status = outcome_of([&] { body(call, request, response); });
    call.incoming.reply(response);
  };
}

template <class In, class Out>
Method method(void (*body)(const Call&, const In&, Out&)) {
  return method(std::function(body));
}

template <class In>
Method listing(hs2::OperationType::type type, driver::Result (*list)(driver::Session&, const In&)) {
  return method(std::function([=](const Call& call, const In& request,
                                  hs2::OperationResponse& response) {
    const auto body = [list, request](driver::Session& session) { return list(session, request); };
    start(call, request.session, type, {.recorded = false, .body = body}, false, response);
  }));
}

const std::map<std::string_view, Method>& methods() {
  using Type = hs2::OperationType;
  static const std::map<std::string_view, Method> all = {
      {"OpenSession", method(open_session)},
      {"CloseSession", method(close_session)},
      {"SetClientInfo", method(set_client_info)},
      {"GetInfo", method(get_info)},
      {"ExecuteStatement", method(execute_statement)},
      {"GetOperationStatus", method(get_status)},
      {"CancelOperation", method(cancel)},
      {"CloseOperation", method(close_operation)},
      {"GetResultSetMetadata", method(get_schema)},
      {"FetchResults", fetch_results},
      {"GetQueryId", get_query_id},
      {"GetTypeInfo", listing(Type::GetTypeInfo, metadata::type_info)},
      {"GetCatalogs", listing(Type::GetCatalogs, metadata::catalogs)},
      {"GetSchemas", listing(Type::GetSchemas, metadata::schemas)},
      {"GetTables", listing(Type::GetTables, metadata::tables)},
      {"GetTableTypes", listing(Type::GetTableTypes, metadata::table_types)},
      {"GetColumns", listing(Type::GetColumns, metadata::columns)},
      {"GetFunctions", listing(Type::GetFunctions, metadata::functions)},
      // These two have no type of their own, and Hive gives them this one.
      {"GetPrimaryKeys", listing(Type::GetFunctions, metadata::primary_keys)},
      {"GetCrossReference", listing(Type::GetFunctions, metadata::cross_reference)},
      {"GetDelegationToken", method(refuse_token)},
      {"CancelDelegationToken", method(refuse_token)},
      {"RenewDelegationToken", method(refuse_token)},
  };
  return all;
}

}  // namespace

void answer(Core& core, Handles& handles, Peer& peer, wire::Protocol& protocol) {
  wire::IncomingCall incoming(protocol);
  const auto found = methods().find(incoming.method());
  if (found == methods().end()) {
    incoming.refuse_unknown();
  } else {
    found->second({core, handles, peer, incoming});
  }
}

}  // namespace skep::server::hiveserver2
