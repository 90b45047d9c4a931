#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skep::odbc {

/// A statement, cut at its parameters. A `?` in a string, a quoted name, a comment, a `${variable}`
/// or a command such as SET is none. A closing semicolon is dropped.
class StatementText {
 public:
  /// If `scan`, ODBC's escape sequences, such as `{d '2020-01-02'}`, are turned into HiveQL.
  StatementText(std::string_view text, bool scan);

  size_t parameter_count() const { return markers_.size(); }
  /// Whether a parameter stands after LIMIT or OFFSET, where only bare digits may.
  bool is_row_count(size_t parameter) const { return markers_[parameter].is_row_count; }
  /// Whether it is a query, SHOW, DESCRIBE or EXPLAIN.
  bool only_reads() const { return only_reads_; }
  /// Whether it may change a table or the metastore.
  bool may_write() const { return !only_reads_ && !is_command_; }

  /// The statement with a literal in the place of each parameter.
  std::string with(std::span<const std::string> literals) const;

  /// Whether it is `INSERT INTO ... VALUES (...)` with every parameter in that one row.
  bool takes_more_rows() const { return row_start_.has_value(); }
  /// Adds a row to what `with` gave for such a statement.
  void append_row(std::string& statement, std::span<const std::string> literals) const;

 private:
  struct Marker {
    size_t offset;
    bool is_row_count;
  };
  friend class Scanner;

  void append_from(size_t start, std::string& out, std::span<const std::string> literals) const;

  std::string text_;  // Without the markers.
  std::vector<Marker> markers_;
  std::optional<size_t> row_start_;
  bool only_reads_ = false;
  bool is_command_ = false;
};

}  // namespace skep::odbc
