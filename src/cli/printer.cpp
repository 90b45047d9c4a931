#include "cli/printer.h"

#include <unistd.h>

#include <algorithm>

#include "cli/beeline_printer.h"
#include "cli/display.h"
#include "cli/table_printer.h"
#include "formats/io/base64.h"
#include "types/text.h"

namespace skep::cli {

const Setting kOutputFormat{
    "skep.cli.output.format",
    SettingType::Choice,
    "auto",
    "How to print rows. `auto` is `table` on a terminal and `hive` elsewhere.",
    {"auto", "hive", "table", "vertical", "csv2", "tsv2", "json", "jsonfile"}};
const Setting kPrintHeader{
    "hive.cli.print.header", SettingType::Boolean, "false",
    "Print column names above the rows. Until it is set, `table`, `csv2` and `tsv2` print them."};

namespace {

const Setting kEscapeLineEnds{"hive.cli.print.escape.crlf", SettingType::Boolean, "false",
                              "Print line ends inside values as `\\r` and `\\n`."};

/// Cells between separators: Hive's own output, csv2 and tsv2.
class SeparatedPrinter final : public Printer {
 public:
  enum class Protection { None, EscapeLineEnds, Quote, AlwaysSingleQuote };

  SeparatedPrinter(const PrintJob& job, char separator, Protection protection)
      : job_(job), out_(job.output.buffer()), separator_(separator), protection_(protection) {
    if (!job.header) return;
    for (const Field& column : job.columns) {
      const size_t start = out_.size();
      out_ += column.name;
      end_cell(start);
    }
    out_.back() = '\n';
  }

  void print(const Batch& batch) override {
    for (size_t row = 0; row < batch.rows; ++row) {
      for (size_t i = 0; i < batch.columns.size(); ++i) {
        const size_t start = out_.size();
        job_.append_cell(out_, batch, i, row);
        end_cell(start);
      }
      out_.back() = '\n';
      job_.output.flush_if_full();
    }
  }

 private:
  void end_cell(size_t start) {
    if (protection_ == Protection::Quote) {
      quote(start);
    } else if (protection_ == Protection::EscapeLineEnds) {
      escape_line_ends(out_, start);
    } else if (protection_ == Protection::AlwaysSingleQuote) {
      out_.insert(start, 1, '\'').push_back('\'');
    }
    out_ += separator_;
  }

  void quote(size_t start) {
    const auto is_special = [&](char c) {
      return c == '\n' || c == '\r' || c == '"' || c == separator_;
    };
    if (std::none_of(out_.begin() + start, out_.end(), is_special)) return;
    cell_.assign(out_, start);
    out_.resize(start);
    out_ += '"';
    for (const char c : cell_) out_.append(c == '"' ? 2 : 1, c);
    out_ += '"';
  }

  PrintJob job_;
  std::string& out_;
  char separator_;
  Protection protection_;
  std::string cell_;
};

/// One document, as Beeline's `json`, or one object a line, as its `jsonfile`.
class JsonPrinter final : public Printer {
 public:
  JsonPrinter(const PrintJob& job, bool one_document)
      : job_(job), out_(job.output.buffer()), one_document_(one_document) {
    for (const Field& column : job.columns) {
      keys_.emplace_back(keys_.empty() ? "{" : ",");
      append_json_string(keys_.back(), column.name);
      keys_.back() += ':';
    }
    if (one_document_) out_ += R"({"resultset":[)";
  }

  void print(const Batch& batch) override {
    for (size_t row = 0; row < batch.rows; ++row) {
      if (one_document_ && !std::exchange(first_, false)) out_ += ',';
      for (size_t i = 0; i < keys_.size(); ++i) {
        out_ += keys_[i];
        append_value(batch, i, row);
      }
      out_ += one_document_ ? "}" : "}\n";
      job_.output.flush_if_full();
    }
  }

  void finish() override {
    if (one_document_) out_ += "]}\n";
  }

 private:
  void append_value(const Batch& batch, size_t index, size_t row) {
    const ColumnView& column = batch.columns[index];
    if (column.is_null(row)) {
      out_ += "null";
      return;
    }
    const Type& type = job_.columns[index].type;  // A server sends some types as text.
    if (column.type->is(TypeKind::Binary)) {
      base64_.clear();
      formats::put_base64(base64_, column.get<std::string_view>(row), formats::Base64Padding::With);
      append_json_string(out_, base64_.view());
      return;
    }
    cell_.clear();
    job_.append_cell(cell_, batch, index, row);
    // JSON has no number for NaN or Infinity.
    if (column.type->is(TypeKind::Boolean) ||
        (type.is_numeric() && !cell_.empty() && std::isdigit(cell_.back()))) {
      out_ += cell_;
    } else {
      append_json_string(out_, cell_);
    }
  }

  PrintJob job_;
  std::string& out_;
  bool one_document_;
  bool first_ = true;
  std::vector<std::string> keys_;
  formats::ByteBuffer base64_;
  std::string cell_;
};

class BytePrinter final : public Printer {
 public:
  explicit BytePrinter(Output& output) : output_(output) {}

  void print(const Batch& batch) override {
    for (size_t row = 0; row < batch.rows; ++row) {
      output_.buffer() += batch.columns[0].get<std::string_view>(row);
      output_.flush_if_full();
    }
  }

 private:
  Output& output_;
};

std::unique_ptr<Printer> make_beeline_printer(const PrintJob& job) {
  using enum SeparatedPrinter::Protection;
  const BeelineStyle& style = *job.beeline;
  const std::string& format = style.format;
  if (format == "table") return make_beeline_table_printer(job);
  if (format == "vertical") return make_vertical_printer(job);
  if (format.starts_with("json")) return std::make_unique<JsonPrinter>(job, format == "json");
  const char separator = format == "dsv" ? style.dsv_separator : format[0] == 'c' ? ',' : '\t';
  const bool is_old = format == "csv" || format == "tsv";
  return std::make_unique<SeparatedPrinter>(job, separator,
                                            is_old        ? AlwaysSingleQuote
                                            : style.quote ? Quote
                                                          : None);
}

std::unique_ptr<Printer> make_printer(const driver::Result& result, const Settings& settings,
                                      Output& output, const std::optional<BeelineStyle>& beeline) {
  using enum SeparatedPrinter::Protection;
  if (result.layout == driver::Layout::Bytes) return std::make_unique<BytePrinter>(output);
  if (beeline) {
    return make_beeline_printer(
        {output, result.columns, TimeZone::of_session(settings), beeline->header, &*beeline});
  }
  if (result.layout == driver::Layout::Lines) {
    return std::make_unique<SeparatedPrinter>(PrintJob{output, result.columns, {}, false}, '\t',
                                              None);
  }
  std::string format = settings.choice(kOutputFormat);
  if (format == "auto") format = isatty(STDOUT_FILENO) ? "table" : "hive";
  const bool header =
      settings.is_set(kPrintHeader) ? settings.boolean(kPrintHeader) : format != "hive";
  const PrintJob job{output, result.columns, TimeZone::of_session(settings), header};
  if (format == "table") return make_table_printer(job);
  if (format == "vertical") return make_vertical_printer(job);
  if (format == "csv2") return std::make_unique<SeparatedPrinter>(job, ',', Quote);
  if (format == "tsv2") return std::make_unique<SeparatedPrinter>(job, '\t', Quote);
  if (format.starts_with("json")) return std::make_unique<JsonPrinter>(job, format == "json");
  return std::make_unique<SeparatedPrinter>(
      job, '\t', settings.boolean(kEscapeLineEnds) ? EscapeLineEnds : None);
}

}  // namespace

void PrintJob::append_cell(std::string& out, const Batch& batch, size_t column, size_t row) const {
  if (beeline) {
    append_beeline_text(out, batch.columns[column], row, columns[column].type, *this);
  } else {
    append_text(out, batch.columns[column], row, zone);
  }
}

void escape_line_ends(std::string& text, size_t start) {
  start = text.find_first_of("\r\n", start);
  if (start == text.npos) return;
  const std::string rest = text.substr(start);
  text.resize(start);
  for (const char& c : rest)
    text += c == '\n' ? "\\n" : c == '\r' ? "\\r" : std::string_view(&c, 1);
}

uint64_t print_result(driver::Result& result, const Settings& settings, Output& output,
                      const std::optional<BeelineStyle>& beeline) {
  // Most failures come before the first row, and should leave no header behind.
  std::optional<Batch> batch = result.rows->next();
  const std::unique_ptr<Printer> printer = make_printer(result, settings, output, beeline);
  uint64_t rows = 0;
  for (; batch; batch = result.rows->next()) {
    printer->print(*batch);
    rows += batch->rows;
  }
  printer->finish();
  output.flush();
  return rows;
}

}  // namespace skep::cli
