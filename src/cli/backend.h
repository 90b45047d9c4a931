#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.h"
#include "driver/session.h"

namespace skep::cli {

/// Where the shell's statements run: a session in this process, or one on a server.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual driver::Result execute(std::string_view text) = 0;
  /// An error of the last statement or of its rows, with its offset in the text that was given.
  virtual Error locate(const Error& error) = 0;

  /// What the shell reads for its output, its prompt, and the variables in its own commands.
  virtual Settings& settings() = 0;
  virtual driver::Variables& variables() = 0;
  virtual std::string database() = 0;

  /// Setting its `cancelled` stops the running statement: by itself if local, else once another
  /// thread has called `send_cancel`.
  virtual engine::Progress& progress() = 0;
  virtual bool is_remote() const { return false; }
  virtual void send_cancel() {}
  /// What a server has reported, from 0 to 1. Thread-safe.
  virtual double reported_progress() const { return 0; }

  /// For completion. What does not exist has no names.
  virtual std::vector<std::string> database_names() = 0;
  virtual std::vector<std::string> table_names(const std::string& database) = 0;
  virtual std::vector<std::string> column_names(const std::string& database,
                                                const std::string& table) = 0;

  std::string substitute(std::string_view text) {
    return variables().substitute(text, settings()).text();
  }
};

std::unique_ptr<Backend> local_backend(driver::Session& session);

}  // namespace skep::cli
