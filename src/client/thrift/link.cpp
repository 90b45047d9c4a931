#include "client/thrift/link.h"

#include "client/thrift/streams.h"
#include "wire/sasl.h"

namespace skep::client {
namespace {

constexpr wire::Limits kReplyLimits{.message_bytes = size_t{1} << 30, .elements = size_t{1} << 28};

constexpr const char* kMismatchAdvice =
    "; check that the URL's ssl, transportMode and auth=noSasl are as the server has them";

}  // namespace

Link::Link(Address address) : address_(std::move(address)) {
  const bool sasl = address_.sasl && !address_.http;
  if (address_.http) {
    stream_ = open_http_stream(address_);
  } else {
    auto socket = open_socket(address_);
    socket_ = socket.get();
    stream_ = std::move(socket);
  }
  protocol_.emplace(*stream_, sasl ? wire::Framing::Sasl : wire::Framing::None, kReplyLimits);
  if (!sasl) return;
  try {
    wire::sasl_log_in(*stream_,
                      {address_.user.value_or(kAnonymous), address_.password.value_or(kAnonymous)});
  } catch (const Error& error) {
    const std::string reason = error.what();
    if (reason.starts_with("the server refused")) throw SqlError(SqlError::kLoginRefused, reason);
    fail("cannot log in to {}: {}{}", address_.endpoint(), reason, kMismatchAdvice);
  }
}

void Link::exchange(const char* method, const wire::Message& request, wire::Message& response) {
  const std::lock_guard lock(mutex_);
  if (broken_) {
    throw SqlError(
        SqlError::kLinkFailed,
        fmt::format("the connection to {} was lost; connect again", address_.endpoint()));
  }
  try {
    wire::call(*protocol_, method, request, response);
  } catch (const apache::thrift::TApplicationException& error) {
    throw SqlError("HY000",
                   fmt::format("the server could not answer {}: {}", method, error.what()));
  } catch (const SqlError&) {
    throw;
  } catch (const std::exception& error) {
    broken_ = true;  // Part of a message may be left on the wire.
    throw SqlError(SqlError::kLinkFailed, fmt::format("the connection to {} failed: {}",
                                                      address_.endpoint(), error.what()));
  }
}

void Link::check(const hs2::Status& status) {
  if (status.code < hs2::StatusCode::Error) return;
  throw SqlError(status.sql_state,
                 status.message.empty() ? "the server no longer knows the session or the statement"
                                        : status.message,
                 status.error_code);
}

hs2::SessionHandle Link::open_session(const Properties& configuration) {
  hs2::OpenSessionRequest request;
  request.version = hs2::Version::V10;
  request.__set_configuration({configuration.begin(), configuration.end()});
  if (!address_.sasl && address_.user) request.__set_user(*address_.user);
  if (!address_.sasl && address_.password) request.__set_password(*address_.password);
  hs2::OpenSessionResponse response;
  try {
    exchange("OpenSession", request, response);
  } catch (const SqlError& error) {
    if (!broken_ || (address_.sasl && !address_.http)) throw;
    throw SqlError(error.state, error.what() + std::string(kMismatchAdvice));
  }
  if (response.status.message.find("Error validating the login") != std::string::npos) {
    response.status.sql_state = SqlError::kLoginRefused;
  }
  check(response.status);
  if (response.version < hs2::Version::V6) {
    unsupported("the server's protocol is older than Hive 0.13's, which is not supported");
  }
  if (socket_) socket_->set_timeout(address_.reply_timeout);
  return response.session;
}

void Link::cancel(const hs2::OperationHandle& operation) const {
  Link second(address_);
  // Without SASL, opening a session is the only way to say who is asking. It ends with the socket.
  if (!address_.sasl && !address_.http) second.open_session({});
  hs2::OperationRequest request;
  request.operation = operation;
  second.call<hs2::StatusResponse>("CancelOperation", request);
}

void try_quietly(const std::function<void()>& clean_up) noexcept {
  try {
    clean_up();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace skep::client
