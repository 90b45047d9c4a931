#pragma once

#include <stdexcept>
#include <string>

namespace skep::server::web {

enum class HttpStatus {
  BadRequest = 400,
  Unauthorized = 401,
  Forbidden = 403,
  NotFound = 404,
  Conflict = 409,
  Gone = 410,
  ContentTooLarge = 413,
  UnsupportedMediaType = 415,
  InternalError = 500,
  Unavailable = 503,
};

/// Ends a request with this status. The message is for the user.
class Refusal : public std::runtime_error {
 public:
  Refusal(HttpStatus status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  HttpStatus status() const { return status_; }

 private:
  HttpStatus status_;
};

}  // namespace skep::server::web
