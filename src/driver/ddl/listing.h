#pragma once

// What the SHOW and DESCRIBE statements share.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "driver/session.h"

namespace skep::driver::ddl {

std::function<bool(std::string)> like_matcher(Session& session, std::string pattern);

/// The names that match a LIKE pattern, in any case; all of them if there is no pattern.
std::vector<std::string> names_like(Session& session, std::vector<std::string> names,
                                    const std::optional<std::string>& pattern);

extern const Setting kShellListings;

/// Hive pads cells and puts headings among the rows for its shell, but not for a server's clients.
bool is_for_shell(Session& session);

/// For the shell, with the headings as its first row.
Result headed_result(Session& session, const std::vector<std::string>& columns, TextRow headings,
                     std::vector<TextRow> rows);

/// As `padded` for the shell, and else unchanged.
std::string cell(Session& session, std::string_view text);

/// Filled with spaces to the width of Hive's listings.
std::string padded(std::string_view text);

/// One row for each line of `text`.
Result text_lines(const std::string& column, std::string_view text);

/// "{a=1, b=2}"
std::string map_text(const Properties& properties);

/// With Java's escapes for backslashes, double quotes and control characters.
std::string escaped(std::string_view text);

}  // namespace skep::driver::ddl
