#include "cluster/exchange/pieces.h"

#include <numeric>

#include "cluster/exchange/block.h"
#include "common/error.h"
#include "plan/trees.h"
#include "storage/file_system.h"

namespace skep::cluster {
namespace {

class PieceReader final : public engine::SuppliedRows::Reader {
 public:
  PieceReader(const Piece& piece, std::span<const Type> types, const Settings& settings)
      : piece_(piece), types_(types) {
    if (piece.blocks) return;
    file_ = storage::file_system_for(piece.path, settings)
                ->open({.path = piece.path, .size = piece.offset + piece.size});
  }

  size_t next_batch() override {
    first_ += std::exchange(count_, 0);
    while (!block_ || first_ == block_->rows()) {
      if (position_ == piece_.size) return 0;
      const uint64_t size = BlockHeader::of(bytes(sizeof(BlockHeader))).size;
      block_.reset();
      block_.emplace(bytes(size), types_);
      position_ += size;
      first_ = 0;
    }
    return count_ = std::min(kBatchRows, block_->rows() - first_);
  }

  void read(size_t column, ColumnWriter& out) override {
    block_->read(column, first_, count_, out);
  }

 private:
  std::string_view bytes(uint64_t size) {
    if (size > piece_.size - position_) internal_error("A block of rows is cut short");
    if (!file_) return std::string_view(*piece_.blocks).substr(position_, size);
    buffer_.resize(size);
    if (file_->read(piece_.offset + position_, buffer_) < size) {
      fail("Cannot read {}: it is shorter than when a task wrote it", piece_.path);
    }
    return buffer_;
  }

  const Piece& piece_;
  std::span<const Type> types_;
  std::unique_ptr<storage::InputFile> file_;
  uint64_t position_ = 0;
  std::string buffer_;
  std::optional<DecodedBlock> block_;
  size_t first_ = 0;
  size_t count_ = 0;
};

class PieceRows final : public engine::SuppliedRows {
 public:
  PieceRows(std::vector<Piece> pieces, std::vector<Type> types, bool ordered,
            const Settings& settings)
      : pieces_(std::move(pieces)),
        types_(std::move(types)),
        ordered_(ordered),
        settings_(settings) {
    for (const Piece& piece : pieces_) rows_ += piece.rows;
  }

  std::string title() const override { return "rows of an earlier stage"; }
  uint64_t rows() const override { return rows_; }
  size_t pieces() const override { return pieces_.size(); }
  bool ordered() const override { return ordered_; }
  std::unique_ptr<Reader> open(size_t piece) const override {
    return std::make_unique<PieceReader>(pieces_[piece], types_, settings_);
  }

 private:
  std::vector<Piece> pieces_;
  std::vector<Type> types_;
  bool ordered_;
  const Settings& settings_;
  uint64_t rows_ = 0;
};

}  // namespace

plan::PlanPtr read_pieces(std::vector<Piece> pieces, std::vector<plan::Column> output, bool ordered,
                          const Settings& settings) {
  auto rows = std::make_shared<PieceRows>(std::move(pieces), types_of(output), ordered, settings);
  return make_spool(std::move(rows), std::move(output));
}

plan::PlanPtr make_spool(std::shared_ptr<plan::SpooledRows> rows,
                         std::vector<plan::Column> output) {
  plan::Spool spool{std::move(rows), std::vector<size_t>(output.size())};
  std::iota(spool.columns.begin(), spool.columns.end(), 0);
  return plan::make_plan({std::move(spool), {}, std::move(output)});
}

plan::PlanPtr replace_spools(const plan::PlanPtr& plan,
                             const std::function<plan::PlanPtr(const plan::PlanPtr&)>& rule) {
  if (plan->as<plan::Spool>()) return rule(plan);
  if (plan->inputs.empty()) return plan;
  plan::Plan copy = *plan;
  for (plan::PlanPtr& input : copy.inputs) input = replace_spools(input, rule);
  plan::for_each_expression(copy, [&](plan::ExprPtr& expression) {
    expression = plan::replace_subqueries(expression, [&](const plan::Subquery& subquery) {
      return replace_spools(subquery.plan, rule);
    });
  });
  return plan::make_plan(std::move(copy));
}

std::vector<Type> types_of(std::span<const plan::Column> columns) {
  std::vector<Type> types;
  types.reserve(columns.size());
  for (const plan::Column& column : columns) types.push_back(column.type);
  return types;
}

}  // namespace skep::cluster
