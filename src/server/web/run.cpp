#include "server/web/run.h"

#include "driver/session.h"
#include "server/web/history.h"
#include "server/web/language.h"
#include "server/web/refusal.h"
#include "server/web/row_text.h"

namespace skep::server::web {
namespace {

constexpr std::chrono::milliseconds kMoment{250};
constexpr size_t kPageRows = 4096;
constexpr size_t kGridRows = 10'000;
constexpr size_t kGridBytes = 16 << 20;

/// Frees an operation's rows, and stops it, however its reader leaves.
struct OpenOperation {
  ~OpenOperation() { session.close(*operation); }

  ClientSession& session;
  std::shared_ptr<Operation> operation;
};

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    return equals_ignore_case(trim(text).substr(0, word.size()), word);
  });
}

Json describe_columns(const Shape& shape) {
  Json columns = Json::array();
  for (const Field& column : shape.columns) {
    columns.push_back({{"name", column.name},
                       {"type", column.type.name()},
                       {"numeric", column.type.is_numeric()}});
  }
  return columns;
}

}  // namespace

Run::Run(std::shared_ptr<Sheet> sheet, std::string text, uint64_t max_bytes)
    : sheet_(std::move(sheet)),
      text_(std::move(text)),
      max_bytes_(max_bytes),
      operation_(sheet_->session->submit({.statement = text_})),
      grid_(sheet_->scratch_folder),
      csv_(sheet_->scratch_folder) {}

Run::~Run() { sheet_->session->close(*operation_); }

Json Run::advance() {
  const std::lock_guard lock(mutex_);
  if (ended_) return *outcome_;
  const Clock::time_point deadline = Clock::now() + kMoment;
  sheet_->used = Clock::now();
  sheet_->session->touch();
  Status status = operation_->wait(kMoment);
  if (!shape_) {
    shape_ = operation_->shape();
    if (shape_) append_csv_header(csv_.buffer(), *shape_);
  }
  if (shape_) {
    try {
      const bool done = take_rows(deadline);
      status = operation_->status();
      status.state = done ? State::Finished : State::Running;
    } catch (const Error& error) {
      status = operation_->status();
      if (!status.failure) {
        status.state = State::Failed;
        status.failure = Failure{error.kind(), error.what()};
      }
    }
  }
  if (!status.ended()) return describe(status);
  end(status);
  return *outcome_;
}

bool Run::take_rows(Clock::time_point deadline) {
  do {
    Page page;
    operation_->fetch(page, kPageRows, kMoment);
    for (const Page::Range& rows : page.ranges) keep(rows);
    complete_ = page.last;
    if (complete_ || csv_.size() > max_bytes_) return true;
  } while (Clock::now() < deadline);
  return false;
}

void Run::keep(const Page::Range& rows) {
  for (size_t row = rows.begin; row < rows.end; ++row) {
    if (rows_ + (row - rows.begin) >= kGridRows || grid_.size() > kGridBytes) break;
    if (grid_.size() > 0) grid_.buffer() += ',';
    append_json_row(grid_.buffer(), *shape_, *rows.block, row);
    grid_.spill_if_full();
  }
  append_csv_rows(csv_.buffer(), *shape_, rows);
  csv_.spill_if_full();
  rows_ += rows.end - rows.begin;
}

Json Run::describe(const Status& status) const {
  Json json = describe_status(status);
  json["rowCount"] = rows_;
  json["warnings"] = Json::array();
  for (const std::string& line : operation_->log()) {
    if (line.starts_with("WARNING: ")) json["warnings"].push_back(line);
  }
  if (status.failure && json["state"] == "failed") {
    json["error"]["message"] = status.failure->message;
    if (const std::optional<size_t> offset = status.failure->offset) {
      json["error"]["position"] = utf16_length(std::string_view(text_).substr(0, *offset));
    }
  }
  return json;
}

void Run::end(const Status& status) {
  Json outcome = describe(status);
  const auto profile = operation_->record().profile;
  outcome["plan"] = describe_plan(profile.get());
  if (shape_ && status.state == State::Finished) {
    outcome["columns"] = describe_columns(*shape_);
    outcome["complete"] = complete_;
    // What goes between the cells of a result that is shown as plain text.
    if (shape_->layout != driver::Layout::Table) {
      outcome["separator"] = shape_->layout == driver::Layout::Lines ? "\n" : "";
    }
  }
  ClientSession& session = *sheet_->session;
  session.close(*operation_);
  if (sheet_->single_use) {
    session.close();
  } else if (status.state == State::Finished && !is_query()) {
    ++sheet_->changes;
    if (starts_with_any(text_, {"use", "${"})) {
      session.call([&](driver::Session& state) { outcome["database"] = state.database(); });
    }
  }
  grid_.buffer().shrink_to_fit();
  csv_.buffer().shrink_to_fit();
  changes_ = sheet_->changes;
  outcome_ = std::make_shared<const Json>(std::move(outcome));
  ended_ = true;
}

bool Run::is_query() const {
  // An INSERT may start with WITH or FROM too, but has no result set.
  return shape_ && starts_with_any(text_, {"select", "with", "from", "values", "("});
}

void Run::require_rows() const {
  if (!ended_ || !outcome_->contains("columns")) {
    throw Refusal(HttpStatus::Conflict, "The statement has not finished with rows.");
  }
}

bool Run::write_grid(const HttpResponse::Write& write) const {
  return write(R"({"rows":[)") && grid_.copy_to(write) && write("]}");
}

void Run::require_csv() const {
  require_rows();
  if (complete_) return;
  if (!is_query()) {
    throw Refusal(HttpStatus::Conflict,
                  "The result is larger than skep.web.max.result.size, and only a query is run "
                  "again for a download.");
  }
  if (sheet_->session->closed() || sheet_->changes != changes_) {
    throw Refusal(HttpStatus::Conflict,
                  "The result was too large to keep, and its session has changed since. Run the "
                  "query again, then download it.");
  }
}

bool Run::write_csv(const HttpResponse::Write& write) const {
  if (complete_) return csv_.copy_to(write);
  ClientSession& session = *sheet_->session;
  const OpenOperation again{session, session.submit({.statement = text_})};
  std::shared_ptr<const Shape> shape;
  std::string lines;
  for (bool last = false; !last; lines.clear()) {
    Page page;
    session.touch();
    const bool answered = again.operation->fetch(page, kPageRows, kMoment);
    if (!answered && page.rows == 0) continue;
    if (!shape) {
      shape = again.operation->shape();
      append_csv_header(lines, *shape);
    }
    for (const Page::Range& rows : page.ranges) append_csv_rows(lines, *shape, rows);
    if (!lines.empty() && !write(lines)) return false;
    last = page.last;
  }
  return true;
}

}  // namespace skep::server::web
