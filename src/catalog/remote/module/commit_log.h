#pragma once

#include "catalog/remote/module/step.h"

namespace skep::catalog::remote {

/// Makes several steps one commit. In a local folder, MARK.redo holds steps that are to be carried
/// through, MARK.undo the reverse of those before a refused one, and MARK says that all were made.
class CommitLog {
 public:
  CommitLog(Client& client, const std::string& folder);

  /// After a refusal nothing has changed. After NoAnswer, `finish` must follow.
  void commit(const std::string& mark, const std::vector<Step>& steps);
  /// Does nothing unless the commit was cut short.
  void finish(const std::string& mark);

  /// Sorted.
  std::vector<std::string> marks() const;
  void remove_mark(const std::string& mark) const;

 private:
  void carry_through(const std::string& mark, const std::vector<Step>& steps, bool may_have_run);
  void take_back(const std::string& mark, const std::vector<Step>& reversed);
  void make(const Step& step, bool may_have_run);
  void store(const std::string& name, const std::vector<Step>& steps) const;
  std::optional<std::vector<Step>> load(const std::string& name) const;
  std::string path(std::string_view name) const;

  Client& client_;
  std::string folder_;
};

}  // namespace skep::catalog::remote
