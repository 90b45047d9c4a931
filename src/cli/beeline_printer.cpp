#include "cli/beeline_printer.h"

#include <algorithm>

#include "common/utf8.h"
#include "formats/io/base64.h"

namespace skep::cli {
namespace {

/// Java's measure: UTF-16 units.
size_t java_length(std::string_view text) {
  return utf8::length(text) + std::ranges::count_if(text, [](uint8_t c) { return c >= 0xF0; });
}

/// Each page of rows is measured alone, but the frame and the header keep the first page's widths.
class BeelineTablePrinter final : public Printer {
 public:
  explicit BeelineTablePrinter(const PrintJob& job)
      : job_(job), style_(*job.beeline), out_(job.output.buffer()) {}

  void print(const Batch& batch) override {
    for (size_t row = 0; row < batch.rows; ++row) {
      for (size_t i = 0; i < batch.columns.size(); ++i) {
        job_.append_cell(page_.emplace_back(), batch, i, row);
      }
      if (style_.incremental && page_.size() >= style_.page_rows * job_.columns.size()) {
        print_page();
      }
    }
  }

  void finish() override {
    print_page();
    out_ += rule_;
  }

 private:
  void print_page() {
    const size_t count = job_.columns.size();
    std::vector<size_t> widths(count);
    const auto fit = [&](size_t column, std::string_view text) {
      widths[column] =
          std::min(std::max(widths[column], java_length(text) + 1), style_.max_column_width);
    };
    for (size_t i = 0; i < count; ++i) fit(i, job_.columns[i].name);
    for (size_t i = 0; i < page_.size(); ++i) fit(i % count, page_[i]);
    if (rule_.empty()) start(widths);
    for (size_t first = 0; first < page_.size(); first += count) {
      if (rows_ > 0 && rows_ % style_.header_interval == 0 && style_.header) out_ += header_;
      ++rows_;
      for (size_t i = 0; i < count; ++i) append_padded(out_, page_[first + i], widths[i], false);
      out_ += "|\n";
      job_.output.flush_if_full();
    }
    page_.clear();
  }

  void start(const std::vector<size_t>& widths) {
    std::string names;
    for (size_t i = 0; i < widths.size(); ++i) {
      rule_.append("+").append(widths[i] + 2, '-');
      append_padded(names, job_.columns[i].name, widths[i], true);
    }
    rule_ += "+\n";
    header_ = rule_ + names + "|\n" + rule_;
    out_ += style_.header ? header_ : rule_;
  }

  static void append_padded(std::string& out, std::string_view text, size_t width, bool centred) {
    const size_t room = width - std::min(width, java_length(text));
    const size_t left = centred ? room / 2 : 0;
    out.append("| ").append(left, ' ').append(text).append(room - left + 1, ' ');
  }

  PrintJob job_;
  const BeelineStyle& style_;
  std::string& out_;
  std::vector<std::string> page_;
  std::string rule_;
  std::string header_;
  size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<Printer> make_beeline_table_printer(const PrintJob& job) {
  return std::make_unique<BeelineTablePrinter>(job);
}

void append_beeline_text(std::string& out, const ColumnView& column, size_t row, const Type& type,
                         const PrintJob& job) {
  const BeelineStyle& style = *job.beeline;
  if (column.is_null(row)) {
    if (!style.null_as_empty) out += "NULL";
    return;
  }
  if (column.type->is(TypeKind::Binary) && !style.binary_as_text) {
    formats::ByteBuffer text;
    formats::put_base64(text, column.get<std::string_view>(row), formats::Base64Padding::Without);
    out += text.view();
    return;
  }
  const size_t start = out.size();
  append_text(out, column, row, job.zone);
  if (type.is(TypeKind::Timestamp) && out.find('.', start) == out.npos) out += ".0";
  if (style.escape_line_ends) escape_line_ends(out, start);
}

}  // namespace skep::cli
