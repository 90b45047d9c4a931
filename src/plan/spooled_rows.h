#pragma once

#include <string>

namespace skep::plan {

/// What a Spool reads. Whoever runs the plan knows the kinds.
class SpooledRows {
 public:
  virtual ~SpooledRows() = default;
  /// For EXPLAIN.
  virtual std::string title() const { return "Spool"; }
};

}  // namespace skep::plan
