#pragma once

// Beeline's options, which it takes as `--name=value` and as `!set name value`.

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace skep::cli {

struct BeelineStyle {
  std::string format = "table";
  bool header = true;
  size_t header_interval = 100;
  size_t max_column_width = 50;  // Longer values are printed whole, but are not made room for.
  size_t page_rows = 1000;       // How many rows a table measures at a time, if incremental.
  bool incremental = true;
  char dsv_separator = '|';
  bool quote = false;  // In csv2, tsv2 and dsv.
  bool null_as_empty = false;
  bool escape_line_ends = false;
  bool binary_as_text = false;

  bool force = false;
  bool silent = false;
  bool show_time = true;
  bool show_database = false;
};

struct BeelineOption {
  std::string_view name;
  std::string_view value_name;  // Empty if it is true or false.
  std::string_view help;
  /// Fails on a value that is wrong, or that cannot be honoured.
  void (*apply)(BeelineStyle& style, const BeelineOption& option, std::string_view value);
};

std::span<const BeelineOption> beeline_options();

/// `name` may be in any case.
void set_beeline_option(BeelineStyle& style, std::string_view name, std::string_view value);

/// The defaults, and what $HADOOP_CLIENT_OPTS says of quoting.
BeelineStyle default_beeline_style();

}  // namespace skep::cli
