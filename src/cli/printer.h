#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/beeline_style.h"
#include "cli/output.h"
#include "common/settings.h"
#include "driver/result.h"
#include "types/text.h"

namespace skep::cli {

extern const Setting kOutputFormat;
extern const Setting kPrintHeader;

/// Prints one result's rows in one format, in memory that does not grow with their number.
class Printer {
 public:
  virtual ~Printer() = default;
  virtual void print(const Batch& batch) = 0;
  virtual void finish() {}
};

/// What every format is given.
struct PrintJob {
  Output& output;
  const std::vector<Field>& columns;
  TimeZone zone;
  bool header = true;
  const BeelineStyle* beeline = nullptr;

  void append_cell(std::string& out, const Batch& batch, size_t column, size_t row) const;
};

/// Rewrites the line ends in `text` from `start` on as `\r` and `\n`.
void escape_line_ends(std::string& text, size_t start);

/// Prints a result as Beeline would, or else in the format that the settings name. Returns the
/// count of its rows.
uint64_t print_result(driver::Result& result, const Settings& settings, Output& output,
                      const std::optional<BeelineStyle>& beeline = {});

}  // namespace skep::cli
