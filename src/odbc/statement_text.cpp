#include "odbc/statement_text.h"

#include <algorithm>

#include "common/strings.h"
#include "odbc/handle.h"

namespace skep::odbc {
namespace {

bool is_word_part(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

bool is_one_of(std::string_view word, std::string_view words) {
  return std::ranges::count(split(words, ' '), word) > 0;
}

/// The size of the comment or white space that starts the text.
size_t blank_size(std::string_view text) {
  if (text.starts_with("--")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  return !text.empty() && static_cast<unsigned char>(text[0]) <= ' ';
}

/// The size of the word, string, quoted name, variable or symbol that starts the text.
size_t token_size(std::string_view text) {
  const char first = text[0];
  if (is_word_part(first)) return std::ranges::find_if_not(text, is_word_part) - text.begin();
  if (text.starts_with("${")) return std::min(text.find('}'), text.size() - 1) + 1;
  if (first != '\'' && first != '"' && first != '`') return 1;
  size_t at = 1;
  while (at < text.size() && text[at] != first) at += text[at] == '\\' && first != '`' ? 2 : 1;
  return std::min(at + 1, text.size());
}

}  // namespace

/// Fills a StatementText. HiveQL's own lexer would refuse variables, and other servers' syntax.
class Scanner {
 public:
  Scanner(StatementText& statement, std::string_view text, bool scan)
      : statement_(statement), out_(statement.text_), rest_(text), scan_(scan) {}

  void run() {
    size_t kept = 0;  // Without closing semicolons and comments.
    while (copy_blanks()) {
      const std::string_view token = take(token_size(rest_));
      if (token == ";") {
        out_ += token;
        continue;
      }
      if (first_word_.empty() && is_word_part(token[0])) note_first_word(to_upper(token));
      if (statement_.is_command_) {
        out_ += token;
      } else {
        add(token);
      }
      kept = out_.size();
    }
    out_.resize(kept);
    const auto& markers = statement_.markers_;
    if (row_end_ != kept || markers.empty() || markers[0].offset < statement_.row_start_) {
      statement_.row_start_.reset();
    }
  }

 private:
  std::string_view take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// Returns whether any text is left.
  bool copy_blanks() {
    while (const size_t size = blank_size(rest_)) {
      if (statement_.is_command_ && rest_.starts_with("/*")) break;  // It is common in paths.
      out_ += take(size);
    }
    return !rest_.empty();
  }

  void note_first_word(std::string word) {
    statement_.only_reads_ = is_one_of(word, "SELECT WITH FROM VALUES SHOW DESC DESCRIBE EXPLAIN");
    statement_.is_command_ = is_one_of(word, "SET RESET USE ADD LIST DFS RELOAD");
    first_word_ = std::move(word);
  }

  void add(std::string_view token) {
    if (token == "?") {
      out_ += ' ';  // So that a literal joins nothing around it.
      statement_.markers_.push_back({out_.size(), last_word_ == "LIMIT" || last_word_ == "OFFSET"});
      out_ += ' ';
    } else if (scan_ && token == "{") {
      open_escape();
    } else if (scan_ && token == "}") {
      out_ += ' ';
    } else {
      note_structure(token);
      out_ += token;
    }
  }

  void note_structure(std::string_view token) {
    if (is_word_part(token[0]) && !std::isdigit(static_cast<unsigned char>(token[0]))) {
      last_word_ = to_upper(token);
      if (is_one_of(last_word_, "INSERT MERGE ANALYZE")) statement_.only_reads_ = false;
      if (last_word_ == "SELECT" || last_word_ == "OVERWRITE") is_plain_insert_ = false;
    } else if (token == "(") {
      const bool opens_row = depth_++ == 0 && last_word_ == "VALUES" && first_word_ == "INSERT";
      if (opens_row && is_plain_insert_ && !statement_.row_start_)
        statement_.row_start_ = out_.size();
    } else if (token == ")") {
      if (--depth_ == 0 && statement_.row_start_ && !row_end_) row_end_ = out_.size() + 1;
    }
  }

  void open_escape() {
    copy_blanks();
    const std::string kind = rest_.empty() ? "" : to_lower(take(token_size(rest_)));
    out_ += ' ';
    if (kind == "d") {
      out_ += "DATE";
    } else if (kind == "ts") {
      out_ += "TIMESTAMP";
    } else if (kind == "escape") {
      out_ += "ESCAPE";
    } else if (!is_one_of(kind, "fn oj t")) {
      fail_with("42000", "the escape sequence {{{} ...}} is not supported", kind);
    }
  }

  StatementText& statement_;
  std::string& out_;
  std::string_view rest_;
  bool scan_;
  std::string first_word_;
  std::string last_word_;
  int depth_ = 0;
  bool is_plain_insert_ = true;
  std::optional<size_t> row_end_;
};

StatementText::StatementText(std::string_view text, bool scan) { Scanner(*this, text, scan).run(); }

std::string StatementText::with(std::span<const std::string> literals) const {
  std::string statement;
  append_from(0, statement, literals);
  return statement;
}

void StatementText::append_row(std::string& statement,
                               std::span<const std::string> literals) const {
  statement += ',';
  append_from(*row_start_, statement, literals);
}

void StatementText::append_from(size_t start, std::string& out,
                                std::span<const std::string> literals) const {
  for (size_t i = 0; i < markers_.size(); ++i) {
    out.append(text_, start, markers_[i].offset - start).append(literals[i]);
    start = markers_[i].offset;
  }
  out.append(text_, start);
}

}  // namespace skep::odbc
