#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/current_error.h"
#include "sql/script.h"

namespace skep::cli {

/// A statement's error, with its place in the script worked out.
struct Failure {
  ErrorKind kind = ErrorKind::User;
  std::string message;
  std::string place;    // "job.hql, line 3, column 8"
  std::string excerpt;  // The line, and a caret under the column.
  size_t line = 0;
  size_t column = 0;

  /// What the user is shown, from "FAILED:" on.
  std::string report() const;
};

/// `source` names the script, and is empty for -e and typed input. `offset` is into the
/// statement's text.
Failure locate_failure(const Error& error, std::string_view source,
                       const sql::ScriptStatement& statement, std::optional<size_t> offset);

}  // namespace skep::cli
