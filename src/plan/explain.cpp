#include "plan/explain.h"

#include <fmt/ranges.h>

#include <array>

#include "catalog/catalog.h"
#include "common/overloaded.h"
#include "plan/analyzer.h"
#include "plan/spooled_rows.h"
#include "plan/trees.h"
#include "sql/parser.h"
#include "types/text.h"

namespace skep::plan {
namespace {

using Texts = std::vector<std::string>;

/// Each is in the order of its enum.
constexpr std::array kOperators{"=",       "<>",          "<",   "<=",   ">",
                                ">=",      "<=>",         "AND", "OR",   "NOT",
                                "IS NULL", "IS NOT NULL", "IN",  "CASE", "coalesce"};
constexpr std::array kJoins{"Inner", "Left", "Right", "Full", "Semi", "Anti"};
constexpr std::array kSetOperations{"Union", "Intersect", "Except"};
constexpr std::array kSampleUnits{"percent", "bytes", "rows"};
constexpr std::array kBounds{"UNBOUNDED PRECEDING", "PRECEDING", "CURRENT ROW", "FOLLOWING",
                             "UNBOUNDED FOLLOWING"};
constexpr std::array kWindowFunctions{
    "",      "row_number", "rank", "dense_rank",  "percent_rank", "cume_dist",
    "ntile", "lead",       "lag",  "first_value", "last_value"};

constexpr size_t kPartitionsShown = 100;

template <class Names, class Enum>
const char* name_of(const Names& names, Enum value) {
  return names[static_cast<size_t>(value)];
}

std::string joined(std::span<const std::string> texts, std::string_view separator = ", ") {
  return fmt::to_string(fmt::join(texts, separator));
}

class Explainer {
 public:
  explicit Explainer(bool exact) : exact_(exact) {}

  void name_columns(const Plan& plan) {
    for (const PlanPtr& input : plan.inputs) name_columns(*input);
    for (const Column& column : plan.output) {
      if (names_.contains(column.id)) continue;
      const size_t uses = ++name_uses_[column.name];
      names_[column.id] = uses == 1 ? column.name : fmt::format("{}#{}", column.name, uses);
    }
  }

  void add_lines(const Plan& plan, size_t depth, Texts& lines) {
    const std::string indent(depth * 2, ' ');
    lines.push_back(indent +
                    std::visit([&](const auto& node) { return title(node, plan); }, plan.node));
    if (const auto* scan = plan.as<Scan>()) add_scan_details(*scan, indent + "  ", lines);
    for (const auto& [number, subquery] : std::exchange(subqueries_, {})) {
      lines.push_back(fmt::format("{}  Subquery {}", indent, number));
      name_columns(*subquery);
      add_lines(*subquery, depth + 2, lines);
    }
    for (const PlanPtr& input : plan.inputs) add_lines(*input, depth + 1, lines);
  }

  std::string text(const ExprPtr& expression) {
    Texts parts = texts(expression->arguments);
    const Type& type = expression->type;
    return std::visit(Overloaded{
                          [&](const ColumnRef& column) { return name(column.id); },
                          [&](const Constant& constant) { return literal(constant.value, type); },
                          [&](const Call& call) {
                            const std::string& function = call.function->name;
                            if (function == "cast")
                              return fmt::format("CAST({} AS {})", parts[0], type);
                            if (parts.size() == 2 && function.size() == 1) {
                              return fmt::format("({} {} {})", parts[0], function, parts[1]);
                            }
                            return fmt::format("{}({})", function, joined(parts));
                          },
                          [&](Operator op) { return operation(op, parts); },
                          [&](const Subquery& subquery) {
                            subqueries_.emplace_back(++subquery_count_, subquery.plan);
                            const std::string label = fmt::format("(subquery {})", subquery_count_);
                            if (subquery.kind == SubqueryKind::Scalar) return std::string(label);
                            if (subquery.kind == SubqueryKind::Exists) return "EXISTS " + label;
                            return fmt::format("({} {} ANY {})", joined(parts),
                                               name_of(kOperators, subquery.comparison), label);
                          },
                      },
                      expression->node);
  }

 private:
  std::string name(ColumnId id) const {
    const auto found = names_.find(id);
    return found == names_.end() ? fmt::format("#{}", id) : found->second;
  }

  std::string names(const Plan& plan, size_t first = 0) const {
    Texts all;
    for (size_t i = first; i < plan.output.size(); ++i) all.push_back(name(plan.output[i].id));
    return joined(all);
  }

  Texts texts(const Exprs& expressions) {
    Texts all;
    for (const ExprPtr& expression : expressions) all.push_back(text(expression));
    return all;
  }

  std::string literal(const Value& value, const Type& type) const {
    std::string plain = value_to_text(value, type);
    if (!value.is_null() && !type.is_numeric() && !type.is(TypeKind::Boolean)) {
      plain = sql::quote_string(plain);
    }
    return exact_ ? fmt::format("{} {}", type, plain) : plain;
  }

  static std::string operation(Operator op, const Texts& parts) {
    const char* symbol = name_of(kOperators, op);
    switch (op) {
      case Operator::Not:
        return "NOT " + parts[0];
      case Operator::IsNull:
      case Operator::IsNotNull:
        return fmt::format("({} {})", parts[0], symbol);
      case Operator::In:
        return fmt::format("({} IN ({}))", parts[0], joined(std::span(parts).subspan(1)));
      case Operator::Coalesce:
        return fmt::format("{}({})", symbol, joined(parts));
      case Operator::Case: {
        std::string choice = symbol;
        for (size_t i = 0; i + 1 < parts.size(); i += 2) {
          choice += fmt::format(" WHEN {} THEN {}", parts[i], parts[i + 1]);
        }
        return fmt::format("{} ELSE {} END", choice, parts.back());
      }
      default:
        return fmt::format("({})", joined(parts, fmt::format(" {} ", symbol)));
    }
  }

  std::string text(const AggregateCall& call, std::string_view function) {
    return fmt::format("{}({}{})", function, call.distinct ? "DISTINCT " : "",
                       joined(texts(call.arguments)));
  }

  std::string text(const std::vector<SortKey>& keys) {
    Texts all;
    for (const SortKey& key : keys) {
      all.push_back(text(key.expression) + (key.descending ? " DESC" : ""));
      if (key.nulls_first != key.descending) {
        all.back() += key.nulls_first ? " NULLS FIRST" : " NULLS LAST";
      }
    }
    return joined(all);
  }

  std::string text(const FrameBound& bound) {
    return (bound.offset ? text(bound.offset) + " " : "") + name_of(kBounds, bound.kind);
  }

  std::string text(const WindowCall& call) {
    Texts clauses;
    if (!call.partition_by.empty()) {
      clauses.push_back("PARTITION BY " + joined(texts(call.partition_by)));
    }
    if (!call.order_by.empty()) clauses.push_back("ORDER BY " + text(call.order_by));
    if (call.call.function || call.kind >= WindowCall::Kind::FirstValue) {
      clauses.push_back(fmt::format("{} BETWEEN {} AND {}", call.range ? "RANGE" : "ROWS",
                                    text(call.start), text(call.end)));
    }
    const std::string function =
        call.call.function ? call.call.function->name : name_of(kWindowFunctions, call.kind);
    return fmt::format("{} OVER ({})", text(call.call, function), joined(clauses, " "));
  }

  static void add_scan_details(const Scan& scan, const std::string& indent, Texts& lines) {
    if (scan.table->is_partitioned()) {
      const size_t count = scan.partitions.size();
      lines.push_back(fmt::format("{}partitions: {}", indent, count));
      for (size_t i = 0; i < std::min(count, kPartitionsShown); ++i) {
        const auto& values = scan.partitions[i].partition->values;
        lines.push_back(
            fmt::format("{}  {}", indent, catalog::partition_name(*scan.table, values)));
      }
      if (count > kPartitionsShown) {
        lines.push_back(fmt::format("{}  and {} more", indent, count - kPartitionsShown));
      }
    }
    if (scan.buckets) {
      lines.push_back(fmt::format("{}buckets: {} of {}", indent, fmt::join(*scan.buckets, ", "),
                                  scan.table->storage.bucket_count));
    }
    if (scan.sample) {
      lines.push_back(fmt::format("{}sample: {} {}", indent, scan.sample->amount,
                                  name_of(kSampleUnits, scan.sample->unit)));
    }
    if (scan.one_row_per_partition) lines.push_back(indent + "one row for each partition");
  }

  std::string title(const Scan& scan, const Plan& plan) const {
    return fmt::format("Scan {} [{}]", scan.table->qualified_name(), names(plan));
  }
  std::string title(const Values& values, const Plan& plan) const {
    const size_t rows = values.rows.size();
    return fmt::format("Values [{}], {} row{}", names(plan), rows, rows == 1 ? "" : "s");
  }
  std::string title(const Spool& spool, const Plan& plan) const {
    return fmt::format("{} [{}]", spool.rows ? spool.rows->title() : "Spool", names(plan));
  }
  std::string title(const Filter& filter, const Plan&) {
    return "Filter " + text(filter.condition);
  }
  std::string title(const Project& project, const Plan& plan) {
    Texts items = texts(project.expressions);
    for (size_t i = 0; i < items.size(); ++i) {
      const std::string column = name(plan.output[i].id);
      if (items[i] != column) items[i] += " AS " + column;
    }
    return "Project " + joined(items);
  }
  std::string title(const Aggregate& aggregate, const Plan& plan) {
    Texts items;
    for (const ColumnId key : aggregate.keys) items.push_back(name(key));
    for (const AggregateCall& call : aggregate.calls) {
      items.push_back(text(call, call.function->name));
    }
    for (size_t i = 0; i < items.size(); ++i) items[i] += " AS " + name(plan.output[i].id);
    const auto keys = std::span(items).first(aggregate.keys.size());
    std::string line = "Aggregate";
    if (!aggregate.calls.empty()) line += " " + joined(std::span(items).subspan(keys.size()));
    if (!keys.empty()) line += " by " + joined(keys);
    if (!aggregate.grouping_sets.empty()) {
      line += fmt::format(", in {} grouping sets", aggregate.grouping_sets.size());
    }
    return line;
  }
  std::string title(const Window& window, const Plan& plan) {
    Texts items;
    size_t column = plan.inputs[0]->output.size();
    for (const WindowCall& call : window.calls) {
      items.push_back(text(call) + " AS " + name(plan.output[column++].id));
    }
    return "Window " + joined(items);
  }
  std::string title(const Join& join, const Plan&) {
    if (!join.condition) return "Cross join";
    return fmt::format("{} join on {}", name_of(kJoins, join.kind), text(join.condition));
  }
  std::string title(const SetOperation& operation, const Plan& plan) const {
    return fmt::format("{}{} [{}]", name_of(kSetOperations, operation.kind),
                       operation.all ? " all" : "", names(plan));
  }
  std::string title(const Sort& sort, const Plan&) {
    return (sort.total ? "Order by " : "Sort by ") + text(sort.keys);
  }
  std::string title(const Distribute& distribute, const Plan&) {
    return "Distribute by " + joined(texts(distribute.keys));
  }
  static std::string title(const Limit& limit, const Plan&) {
    if (limit.offset == 0) return fmt::format("Limit {}", limit.count);
    return fmt::format("Limit {} offset {}", limit.count, limit.offset);
  }
  std::string title(const Generate& generate, const Plan& plan) {
    return fmt::format("Generate {}{} [{}]", generate.outer ? "outer " : "", text(generate.rows),
                       names(plan, plan.inputs[0]->output.size()));
  }
  std::string title(const Transform& transform, const Plan& plan) const {
    return fmt::format("Transform {} [{}]", sql::quote_string(transform.command), names(plan));
  }

  bool exact_;
  std::unordered_map<ColumnId, std::string> names_;
  std::unordered_map<std::string, size_t> name_uses_;
  std::vector<std::pair<size_t, PlanPtr>> subqueries_;  // Of the node being described.
  size_t subquery_count_ = 0;
};

}  // namespace

std::string signature(const ExprPtr& expression) { return Explainer(true).text(expression); }

std::vector<std::string> explain(const Plan& plan) {
  Explainer explainer(false);
  explainer.name_columns(plan);
  Texts lines;
  explainer.add_lines(plan, 0, lines);
  return lines;
}

}  // namespace skep::plan
