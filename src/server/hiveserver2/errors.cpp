#include "server/hiveserver2/errors.h"

namespace skep::server::hiveserver2 {
namespace {

namespace hs2 = wire::hs2;

constexpr int kGenericError = 40000;
constexpr std::string_view kNoTable = "Table not found ";

struct KnownError {
  std::string_view start;  // Of Skep's message, in any case.
  int number;
  std::string_view sql_state = "42000";
};

constexpr KnownError kKnownErrors[] = {
    {kNoTable, 10001, "42S02"},     {"Invalid column reference", 10002},
    {"Partition not found", 10006}, {"Ambiguous column reference", 10007},
    {"Invalid function", 10011},    {"Database does not exist", 10072},
};

hs2::Status error_status(std::string_view sql_state, int number, const std::string& message) {
  hs2::Status status;
  status.code = hs2::StatusCode::Error;
  status.__set_sql_state(std::string(sql_state));
  status.__set_error_code(number);
  status.__set_message(message);
  return status;
}

/// SQLAlchemy looks for the name as the statement spelt it, with or without its database.
std::string with_name_as_written(const std::string& message, std::string_view statement) {
  constexpr std::string_view kIn = " in database ";
  const size_t in = message.find(kIn);
  if (!message.starts_with(kNoTable) || in == message.npos) return message;
  const size_t end = std::min(message.find(';', in), message.size());
  const std::string name =
      fmt::format("{}.{}", message.substr(in + kIn.size(), end - in - kIn.size()),
                  message.substr(kNoTable.size(), in - kNoTable.size()));
  const size_t written = to_lower(statement).find(name);
  if (written == std::string::npos) return message;
  return fmt::format("{}{}{}", kNoTable, statement.substr(written, name.size()),
                     message.substr(end));
}

}  // namespace

hs2::Status status_of(const Error& error) {
  const char* state = error.kind() == ErrorKind::Unsupported ? "0A000"
                      : error.kind() == ErrorKind::Internal  ? "XX000"
                                                             : "HY000";
  return error_status(state, 0, error.what());
}

hs2::Status status_of(const Failure& failure, State state, std::string_view statement) {
  if (state == State::TimedOut)
    return error_status("HYT00", 0, "Query timed out: " + failure.message);
  if (state == State::Cancelled) return error_status("HY008", 0, failure.message);

  const std::string message = with_name_as_written(failure.message, statement);
  const std::string place =
      failure.offset ? fmt::format("line {}:{} ", failure.line, failure.column) : "";
  const auto compiling = [&](std::string_view sql_state, int number, std::string_view exception) {
    return error_status(
        sql_state, number,
        fmt::format("Error while compiling statement: FAILED: {} {}{}", exception, place, message));
  };
  const auto running = [&](std::string_view sql_state, int number) {
    return error_status(
        sql_state, number,
        fmt::format("Error while processing statement: FAILED: {}{}", place, message));
  };
  if (failure.kind == ErrorKind::Internal) return running("XX000", kGenericError);
  if (failure.kind == ErrorKind::Unsupported) {
    return compiling("0A000", kGenericError, "SemanticException");
  }
  for (const KnownError& known : kKnownErrors) {
    if (!equals_ignore_case(message.substr(0, known.start.size()), known.start)) continue;
    return compiling(known.sql_state, known.number,
                     fmt::format("SemanticException [Error {}]:", known.number));
  }
  if (message.starts_with("Permission denied")) {
    return compiling("42000", kGenericError, "HiveAccessControlException");
  }
  if (!failure.offset) return running("08S01", 1);
  return compiling("42000", kGenericError,
                   message.starts_with("Syntax error") ? "ParseException" : "SemanticException");
}

}  // namespace skep::server::hiveserver2
