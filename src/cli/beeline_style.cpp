#include "cli/beeline_style.h"

#include <algorithm>

#include "common/error.h"
#include "common/strings.h"
#include "driver/variables.h"
#include "types/text.h"

namespace skep::cli {
namespace {

using Style = BeelineStyle;
using Option = BeelineOption;

bool boolean(const Option& option, std::string_view value) {
  const std::string word = to_lower(value);
  if (word == "true" || word == "on" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "off" || word == "no" || word == "0") return false;
  fail("{} must be true or false", option.name);
}

template <bool Style::* Member>
void set_boolean(Style& style, const Option& option, std::string_view value) {
  style.*Member = boolean(option, value);
}

template <size_t Style::* Member>
void set_count(Style& style, const Option& option, std::string_view value) {
  int32_t count = 0;
  if (!parse_integer(value, count) || count < 1) fail("{} must be 1 or more", option.name);
  style.*Member = count;
}

void set_format(Style& style, const Option& option, std::string_view value) {
  const std::string format = to_lower(value);
  if (format.starts_with("xml")) unsupported("{}={} is not supported", option.name, value);
  if (std::ranges::count(split(option.value_name, '|'), format) == 0) {
    fail("{} must be one of {}", option.name, option.value_name);
  }
  style.format = format;
}

void set_separator(Style& style, const Option& option, std::string_view value) {
  if (value.size() != 1) fail("{} must be one ASCII character", option.name);
  style.dsv_separator = value[0];
}

/// For an option that is honoured only at its default, which is its `value_name`.
void keep_default(Style&, const Option& option, std::string_view value) {
  if (!equals_ignore_case(value, option.value_name)) {
    unsupported("{} is not supported, but as {}", option.name, option.value_name);
  }
}

void keep_false(Style&, const Option& option, std::string_view value) {
  if (boolean(option, value)) unsupported("{}=true is not supported", option.name);
}

void ignore(Style&, const Option&, std::string_view) {}

constexpr std::string_view kNoEffect = "Accepted; it changes no result";

constexpr Option kOptions[] = {
    {"outputformat", "table|vertical|csv2|tsv2|dsv|csv|tsv|json|jsonfile", "How to print rows",
     set_format},
    {"showHeader", "", "Print column names", set_boolean<&Style::header>},
    {"headerInterval", "ROWS", "Rows between a table's headers",
     set_count<&Style::header_interval>},
    {"maxColumnWidth", "WIDTH", "The most that a table pads a column to",
     set_count<&Style::max_column_width>},
    {"incremental", "", "Measure a table a page at a time", set_boolean<&Style::incremental>},
    {"incrementalBufferRows", "ROWS", "The rows of that page", set_count<&Style::page_rows>},
    {"delimiterForDSV", "CHARACTER", "What separates values in dsv", set_separator},
    {"nullemptystring", "", "Print nothing for NULL", set_boolean<&Style::null_as_empty>},
    {"escapeCRLF", "", "Print line ends as \\r and \\n", set_boolean<&Style::escape_line_ends>},
    {"convertBinaryArrayToString", "", "Print BINARY as text, not Base64",
     set_boolean<&Style::binary_as_text>},
    {"force", "", "Go on after a statement fails", set_boolean<&Style::force>},
    {"silent", "", "Print only rows, warnings and errors", set_boolean<&Style::silent>},
    {"showElapsedTime", "", "Print each statement's time", set_boolean<&Style::show_time>},
    {"showDbInPrompt", "", "Show the database in the prompt", set_boolean<&Style::show_database>},
    {"delimiter", ";", "What ends a statement", keep_default},
    {"numberFormat", "default", "How to print numbers", keep_default},
    {"truncateTable", "", "Only false", keep_false},
    {"autosave", "", "Only false", keep_false},
    {"autoCommit", "", kNoEffect, ignore},
    {"color", "", kNoEffect, ignore},
    {"fastConnect", "", kNoEffect, ignore},
    {"isolation", "LEVEL", kNoEffect, ignore},
    {"maxHistoryRows", "ROWS", kNoEffect, ignore},
    {"maxWidth", "WIDTH", kNoEffect, ignore},
    {"showNestedErrs", "", kNoEffect, ignore},
    {"showWarnings", "", kNoEffect, ignore},
    {"verbose", "", kNoEffect, ignore},
};

}  // namespace

std::span<const BeelineOption> beeline_options() { return kOptions; }

void set_beeline_option(BeelineStyle& style, std::string_view name, std::string_view value) {
  for (const Option& option : kOptions) {
    if (equals_ignore_case(option.name, name)) return option.apply(style, option, value);
  }
  unsupported("the option {} is not supported; beeline --help lists those that are", name);
}

BeelineStyle default_beeline_style() {
  const std::string java = driver::environment_variable("HADOOP_CLIENT_OPTS").value_or("");
  return {.quote = java.find("-Ddisable.quoting.for.sv=false") != java.npos};
}

}  // namespace skep::cli
