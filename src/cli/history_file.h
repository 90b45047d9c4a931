#pragma once

// ~/.hivehistory, in Hive's form: the lines as they were typed.

#include <string>
#include <string_view>
#include <vector>

namespace skep::cli {

/// The latest statements, oldest first, each with all of its lines.
std::vector<std::string> read_history();

/// Whether an entry has a JDBC URL, in which or after which there may be a password.
bool holds_login(std::string_view entry);

/// Leaves out a login, and a SET of a password or key, and hides other secrets. Returns false if
/// the file cannot be written.
bool append_history(std::string_view entry);

}  // namespace skep::cli
