#include "engine/spool.h"

#include "engine/execution.h"
#include "engine/supplied_rows.h"
#include "engine/vectors.h"

namespace skep::engine {
namespace {

/// Below this, a second thread costs more than it saves.
constexpr uint64_t kRowsPerThread = 100'000;

class SuppliedPass final : public Source::Pass {
 public:
  SuppliedPass(const plan::Plan& plan, const SuppliedRows& rows, SourceRequest request)
      : plan_(plan), rows_(rows), request_(std::move(request)) {}

  size_t max_threads() const override {
    return rows_.ordered() ? 1 : 1 + rows_.rows() / kRowsPerThread;
  }

  std::unique_ptr<Source::Cursor> new_cursor(duck::ClientContext&) override {
    return std::make_unique<Cursor>(*this);
  }

 private:
  class Cursor final : public Source::Cursor {
   public:
    explicit Cursor(SuppliedPass& pass) : pass_(pass) {}

    void next(duck::DataChunk& chunk) override {
      size_t count = reader_ ? reader_->next_batch() : 0;
      while (count == 0) {
        const size_t piece = pass_.next_piece_++;
        if (piece >= pass_.rows_.pieces()) return;
        reader_ = pass_.rows_.open(piece);
        count = reader_->next_batch();
      }
      for (size_t i = 0; i < chunk.ColumnCount(); ++i) {
        const size_t column = pass_.request_.output[i];
        if (column == SourceRequest::kFiller) {
          set_filler(chunk.data[i]);
          continue;
        }
        VectorWriter writer(chunk.data[i], pass_.plan_.output[column].type);
        reader_->read(pass_.plan_.as<plan::Spool>()->columns[column], writer);
      }
      chunk.SetCardinality(count);
    }

   private:
    SuppliedPass& pass_;
    std::unique_ptr<SuppliedRows::Reader> reader_;
  };

  const plan::Plan& plan_;
  const SuppliedRows& rows_;
  const SourceRequest request_;
  std::atomic<size_t> next_piece_ = 0;
};

class SuppliedSource final : public Source {
 public:
  explicit SuppliedSource(const plan::Plan& plan)
      : plan_(plan),
        rows_(dynamic_cast<const SuppliedRows&>(*plan.as<plan::Spool>()->rows)),
        types_(output_types(plan)) {}

  std::span<const Type> types() const override { return types_; }
  std::string name() const override { return rows_.title(); }
  bool takes_filters() const override { return false; }
  uint64_t estimated_rows() override { return rows_.rows(); }

  std::unique_ptr<Pass> start(SourceRequest request) override {
    return std::make_unique<SuppliedPass>(plan_, rows_, std::move(request));
  }

 private:
  const plan::Plan& plan_;
  const SuppliedRows& rows_;
  std::vector<Type> types_;
};

}  // namespace

SourcePtr make_supplied_source(const plan::Plan& plan) {
  return std::make_shared<SuppliedSource>(plan);
}

}  // namespace skep::engine
