#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "server/core.h"
#include "server/web/run.h"

namespace skep::server::web {

/// What one sign-in owns: its sessions and its latest results. Nothing here can be reached from
/// another sign-in, whatever ids it knows. Thread-safe.
class Visitor {
 public:
  Visitor(Core& core, std::string user) : core_(core), user_(std::move(user)) {}
  ~Visitor();

  const std::string& user() const { return user_; }

  /// Runs `body` in a session that runs no statements, and so is never busy for long.
  void browse(const std::function<void(driver::Session&)>& body);
  /// Whether the user has the admin role, on or not.
  bool is_admin();

  std::shared_ptr<Sheet> open_sheet(const std::string& database);
  /// A sheet for one statement whose text is not the user's, and so has no variables.
  std::shared_ptr<Sheet> open_sample_sheet();
  /// Refuses if its session has ended.
  std::shared_ptr<Sheet> sheet(const std::string& id);

  std::shared_ptr<Run> start(std::shared_ptr<Sheet> sheet, std::string text);
  /// Refuses if it has been forgotten.
  std::shared_ptr<Run> run(const std::string& id);

 private:
  std::shared_ptr<Sheet> add_sheet(const std::function<void(driver::Session&)>& prepare);

  Core& core_;
  const std::string user_;

  std::mutex mutex_;
  std::shared_ptr<ClientSession> browser_;
  std::vector<std::shared_ptr<Sheet>> sheets_;
  std::deque<std::shared_ptr<Run>> runs_;  // The newest first.
};

}  // namespace skep::server::web
