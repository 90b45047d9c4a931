#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/failure.h"
#include "driver/check/findings.h"

namespace skep::cli {

struct CheckedStatement {
  std::string file;
  size_t line = 0;
  driver::check::Findings findings;
  std::optional<Failure> failure;
};

struct CheckReport {
  std::vector<std::string> files;
  std::vector<CheckedStatement> statements;

  size_t failure_count() const;
  std::string text(bool with_lineage) const;
  std::string json(bool with_lineage) const;
};

}  // namespace skep::cli
