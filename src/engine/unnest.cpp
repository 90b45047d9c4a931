#include "engine/unnest.h"

#include <duckdb/common/types/sel_cache.hpp>

#include "engine/own_operator.h"
#include "types/column.h"

namespace skep::engine {
namespace {

/// Gives each element of the input's last column, after the other columns of its row.
class Unnest final : public duck::PhysicalOperator {
 public:
  Unnest(duck::PhysicalPlan& plan, const duck::LogicalOperator& logical)
      : PhysicalOperator(plan, duck::PhysicalOperatorType::EXTENSION, logical.types,
                         logical.estimated_cardinality) {}

  duck::InsertionOrderPreservingMap<std::string> ParamsToString() const override {
    return profile_labels(*this, "Generate");
  }
  bool ParallelOperator() const override { return true; }
  duck::unique_ptr<duck::OperatorState> GetOperatorState(duck::ExecutionContext&) const override {
    return duck::make_uniq<Position>();
  }

  duck::OperatorResultType Execute(duck::ExecutionContext&, duck::DataChunk& input,
                                   duck::DataChunk& chunk, duck::GlobalOperatorState&,
                                   duck::OperatorState& state) const override {
    auto& position = state.Cast<Position>();
    duck::UnifiedVectorFormat format;
    input.data.back().ToUnifiedFormat(input.size(), format);
    const auto* lists = duck::UnifiedVectorFormat::GetData<duck::list_entry_t>(format);

    // Short lists are written in one piece of fixed size, which may reach past their end.
    constexpr size_t kPiece = 8;
    duck::SelectionVector rows(kBatchRows + kPiece);
    duck::SelectionVector elements(kBatchRows + kPiece);
    duck::sel_t* __restrict row_of = rows.data();
    duck::sel_t* __restrict element_of = elements.data();
    size_t count = 0;
    size_t row = position.row;
    size_t done = position.element;
    while (row < input.size() && count < kBatchRows) {
      const size_t at = format.sel->get_index(row);
      const auto list = format.validity.RowIsValid(at) ? lists[at] : duck::list_entry_t(0, 0);
      const size_t taken = std::min<size_t>(list.length - done, kBatchRows - count);
      const auto first = static_cast<duck::sel_t>(list.offset + done);
      for (size_t piece = 0; piece < taken; piece += kPiece) {
        for (size_t i = 0; i < kPiece; ++i) {
          row_of[count + piece + i] = row;
          element_of[count + piece + i] = first + piece + i;
        }
      }
      count += taken;
      done += taken;
      if (done < list.length) break;
      ++row;
      done = 0;
    }

    if (count > 0) {
      duck::SelCache merged;
      for (size_t i = 0; i + 1 < input.ColumnCount(); ++i) {
        chunk.data[i].Reference(input.data[i]);
        chunk.data[i].Slice(rows, count, merged);
      }
      chunk.data.back().Slice(duck::ListVector::GetEntry(input.data.back()), elements, count);
    }
    chunk.SetCardinality(count);
    const bool has_more = row < input.size();
    position.row = has_more ? row : 0;
    position.element = done;
    return has_more ? duck::OperatorResultType::HAVE_MORE_OUTPUT
                    : duck::OperatorResultType::NEED_MORE_INPUT;
  }

 private:
  struct Position final : duck::OperatorState {
    size_t row = 0;
    size_t element = 0;
  };
};

duck::PhysicalOperator& plan_unnest(duck::PhysicalPlanGenerator& planner,
                                    duck::LogicalOperator& logical) {
  duck::PhysicalOperator& input = planner.CreatePlan(*logical.children[0]);
  duck::vector<duck::unique_ptr<duck::Expression>> values;
  for (const duck::LogicalType& type : input.types) {
    values.push_back(duck::make_uniq<duck::BoundReferenceExpression>(type, values.size()));
  }
  values.push_back(std::move(logical.expressions[0]->Cast<duck::BoundUnnestExpression>().child));
  auto& unnest = planner.Make<Unnest>(logical);
  unnest.children.push_back(project(planner, input, std::move(values)));
  return unnest;
}

}  // namespace

void choose_unnest(duck::unique_ptr<duck::LogicalOperator>& op) {
  if (op->type != duck::LogicalOperatorType::LOGICAL_UNNEST || op->expressions.size() != 1) return;
  const duck::Expression& list = *op->expressions[0]->Cast<duck::BoundUnnestExpression>().child;
  if (list.return_type.id() == duck::LogicalTypeId::LIST) plan_with(plan_unnest, op);
}

}  // namespace skep::engine
