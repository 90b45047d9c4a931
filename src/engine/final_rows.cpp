#include "engine/final_rows.h"

#include "engine/vectors.h"
#include "plan/trees.h"

namespace skep::engine {
namespace {

/// The columns that the Generate passes on, then the arguments of its call.
plan::PlanPtr with_arguments(const plan::Plan& plan) {
  const plan::Expr& call = *plan.as<plan::Generate>()->rows;
  plan::Project project;
  std::vector<plan::Column> output(plan.output.begin(),
                                   plan.output.end() - call.type.element().fields().size());
  for (const plan::Column& column : output) {
    project.expressions.push_back(plan::make_reference(column));
  }
  for (const plan::ExprPtr& argument : call.arguments) {
    project.expressions.push_back(argument);
    output.push_back({static_cast<plan::ColumnId>(UINT32_MAX - output.size()), "", argument->type});
  }
  return plan::make_plan({std::move(project), plan.inputs, std::move(output)});
}

class GenerateCursor final : public Source::Cursor {
 public:
  GenerateCursor(const plan::Plan& plan, Execution& outer, const SourceRequest& request)
      : plan_(plan),
        node_(*plan.as<plan::Generate>()),
        wanted_(request.output),
        source_(with_arguments(plan)),
        source_types_(output_types(*source_)),
        passed_(source_types_.size() - node_.rows->arguments.size()),
        kernel_(node_.rows->as<plan::Call>()->function->make_kernel()),
        generated_(node_.rows->type),
        input_(outer.database(), outer.context()) {
    for (size_t i = 0; i < passed_; ++i) {
      last_row_.push_back(std::make_unique<ColumnBuffer>(source_types_[i], 1));
      last_row_.back()->set_null(0);
    }
    input_.start(*source_);
  }

  void next(duck::DataChunk& chunk) override {
    while (emitted_ == pairs_.size()) {
      if (ended_) return;
      generate();
    }
    const auto pairs =
        std::span(pairs_).subspan(emitted_).first(std::min(kBatchRows, pairs_.size() - emitted_));
    const ColumnView rows = generated_.view().children[0];
    for (size_t i = 0; i < chunk.ColumnCount(); ++i) {
      const size_t column = wanted_[i];
      if (column == SourceRequest::kFiller) {
        set_filler(chunk.data[i]);
        continue;
      }
      VectorWriter out(chunk.data[i], plan_.output[column].type);
      for (size_t row = 0; const Pair& pair : pairs) {
        if (column < passed_) {
          out.copy(row, views_[column], pair.input);
        } else if (pair.generated) {
          out.copy(row, rows.children[column - passed_], *pair.generated);
        } else {
          out.set_null(row);
        }
        ++row;
      }
    }
    chunk.SetCardinality(pairs.size());
    emitted_ += pairs.size();
  }

 private:
  /// A row of the output.
  struct Pair {
    size_t input;
    std::optional<size_t> generated;
  };

  void generate() {
    generated_.clear();
    current_ = input_.fetch();
    ended_ = !current_;
    const size_t rows = ended_ ? 1 : current_->size();
    if (ended_) {
      kernel_->final_rows(generated_);
      views_.clear();
      for (const auto& value : last_row_) views_.push_back(value->view());
    } else {
      const Batch batch = batch_of(current_->data.data(), source_types_, rows, views_);
      kernel_->run({batch.columns.subspan(passed_), rows}, generated_);
      for (size_t i = 0; i < passed_; ++i) {
        last_row_[i]->clear();
        last_row_[i]->copy(0, views_[i], rows - 1);
      }
    }
    pairs_.clear();
    emitted_ = 0;
    const ColumnView lists = generated_.view();
    for (size_t row = 0; row < rows; ++row) {
      const ListEntry list = lists.is_null(row) ? ListEntry{} : lists.get<ListEntry>(row);
      for (size_t i = 0; i < list.length; ++i) pairs_.push_back({row, list.offset + i});
      if (list.length == 0 && node_.outer && !ended_) pairs_.push_back({row, {}});
    }
  }

  const plan::Plan& plan_;
  const plan::Generate& node_;
  const std::vector<size_t> wanted_;
  const plan::PlanPtr source_;
  const std::vector<Type> source_types_;
  const size_t passed_;
  const std::unique_ptr<functions::ScalarKernel> kernel_;
  ColumnBuffer generated_;
  std::vector<std::unique_ptr<ColumnBuffer>> last_row_;
  Execution input_;
  duck::unique_ptr<duck::DataChunk> current_;
  std::vector<ColumnView> views_;
  std::vector<Pair> pairs_;
  size_t emitted_ = 0;
  bool ended_ = false;
};

class GenerateSource final : public Source {
 public:
  GenerateSource(const plan::Plan& plan, Execution& execution)
      : plan_(plan), execution_(execution), types_(output_types(plan)) {}

  std::span<const Type> types() const override { return types_; }
  std::string name() const override {
    return plan_.as<plan::Generate>()->rows->as<plan::Call>()->function->name;
  }
  bool takes_filters() const override { return false; }

  std::unique_ptr<Pass> start(SourceRequest request) override {
    return std::make_unique<OnePass>(*this, std::move(request));
  }

 private:
  struct OnePass final : Pass {
    OnePass(const GenerateSource& of, SourceRequest asked)
        : source(of), request(std::move(asked)) {}

    size_t max_threads() const override { return 1; }
    std::unique_ptr<Cursor> new_cursor(duck::ClientContext&) override {
      return std::make_unique<GenerateCursor>(source.plan_, source.execution_, request);
    }

    const GenerateSource& source;
    SourceRequest request;
  };

  const plan::Plan& plan_;
  Execution& execution_;
  std::vector<Type> types_;
};

}  // namespace

bool has_final_rows(const plan::Generate& node) {
  const auto* call = node.rows->as<plan::Call>();
  return call && call->function->has_final_rows;
}

SourcePtr make_final_rows(const plan::Plan& plan, Execution& execution) {
  return std::make_shared<GenerateSource>(plan, execution);
}

}  // namespace skep::engine
