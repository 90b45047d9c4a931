#include "cli/table_printer.h"

#include <algorithm>

#include "cli/display.h"
#include "types/text.h"

namespace skep::cli {
namespace {

/// Texts made visible, end to end in one buffer.
class Cells {
 public:
  size_t size() const { return cells_.size(); }
  size_t bytes() const { return text_.size(); }
  size_t width(size_t index) const { return cells_[index].width; }

  void add(std::string_view text) {
    const size_t start = text_.size();
    const size_t width = append_visible(text_, text);
    cells_.push_back({start, text_.size() - start, width});
  }

  void append_padded(std::string& out, size_t index, size_t width, bool right_aligned) const {
    const Cell& cell = cells_[index];
    if (right_aligned) out.append(width - cell.width, ' ');
    out.append(text_, cell.start, cell.size);
    if (!right_aligned) out.append(width - cell.width, ' ');
  }

  void clear() {
    text_.clear();
    cells_.clear();
  }

 private:
  struct Cell {
    size_t start;
    size_t size;
    size_t width;
  };

  std::string text_;
  std::vector<Cell> cells_;
};

Cells column_names(const PrintJob& job) {
  Cells names;
  for (const Field& column : job.columns) names.add(column.name);
  return names;
}

/// Holds one page of rows to measure them. A later page that needs wider columns starts a new
/// frame.
class TablePrinter final : public Printer {
 public:
  explicit TablePrinter(const PrintJob& job)
      : job_(job), out_(job.output.buffer()), names_(column_names(job)) {}

  void print(const Batch& batch) override {
    constexpr size_t kPageRows = 1000;
    constexpr size_t kPageBytes = 4 << 20;
    for (size_t row = 0; row < batch.rows; ++row) {
      for (const ColumnView& column : batch.columns) {
        cell_.clear();
        append_text(cell_, column, row, job_.zone);
        page_.add(cell_);
      }
      if (page_.size() >= kPageRows * names_.size() || page_.bytes() >= kPageBytes) print_page();
    }
  }

  void finish() override {
    print_page();
    print_rule();
  }

 private:
  void print_page() {
    std::vector<size_t> needed = widths_;
    for (size_t i = needed.size(); i < names_.size(); ++i) {
      needed.push_back(job_.header ? names_.width(i) : 0);
    }
    for (size_t i = 0; i < page_.size(); ++i) {
      size_t& width = needed[i % needed.size()];
      width = std::max(width, page_.width(i));
    }
    if (needed != widths_) {
      if (!widths_.empty()) print_rule();
      widths_ = std::move(needed);
      print_rule();
      if (job_.header) {
        print_row(names_, 0);
        print_rule();
      }
    }
    for (size_t first = 0; first < page_.size(); first += widths_.size()) print_row(page_, first);
    page_.clear();
    job_.output.flush();
  }

  void print_row(const Cells& cells, size_t first) {
    for (size_t i = 0; i < widths_.size(); ++i) {
      out_ += i == 0 ? "| " : " | ";
      cells.append_padded(out_, first + i, widths_[i], job_.columns[i].type.is_numeric());
    }
    out_ += " |\n";
    job_.output.flush_if_full();
  }

  void print_rule() {
    for (const size_t width : widths_) out_.append("+").append(width + 2, '-');
    out_ += "+\n";
  }

  PrintJob job_;
  std::string& out_;
  Cells names_;
  Cells page_;
  std::vector<size_t> widths_;  // Of the frame so far; empty before the first page.
  std::string cell_;
};

class VerticalPrinter final : public Printer {
 public:
  explicit VerticalPrinter(const PrintJob& job) : job_(job), names_(column_names(job)) {
    for (size_t i = 0; i < names_.size(); ++i) width_ = std::max(width_, names_.width(i) + 2);
  }

  void print(const Batch& batch) override {
    std::string& out = job_.output.buffer();
    for (size_t row = 0; row < batch.rows; ++row) {
      for (size_t i = 0; i < names_.size(); ++i) {
        names_.append_padded(out, i, width_, false);
        cell_.clear();
        job_.append_cell(cell_, batch, i, row);
        append_visible(out, cell_);
        out += '\n';
      }
      out += '\n';
      job_.output.flush_if_full();
    }
  }

 private:
  PrintJob job_;
  Cells names_;
  size_t width_ = 0;
  std::string cell_;
};

}  // namespace

std::unique_ptr<Printer> make_table_printer(const PrintJob& job) {
  return std::make_unique<TablePrinter>(job);
}

std::unique_ptr<Printer> make_vertical_printer(const PrintJob& job) {
  return std::make_unique<VerticalPrinter>(job);
}

}  // namespace skep::cli
