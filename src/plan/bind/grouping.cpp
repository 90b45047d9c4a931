#include "plan/bind/grouping.h"

#include <algorithm>
#include <numeric>

#include "common/error.h"

namespace skep::plan {
namespace {

constexpr size_t kMaxKeysInSets = 64;  // The bits of GROUPING__ID.
constexpr size_t kMaxCubeKeys = 15;

bool is_name(const sql::Expr& syntax) {
  return syntax.kind == sql::ExprKind::Column ||
         (syntax.kind == sql::ExprKind::Field && syntax.args[0].kind == sql::ExprKind::Column);
}

/// `c` and `t.c` count as the same.
bool is_same_syntax(const sql::Expr& a, const sql::Expr& b) {
  if (a.text != b.text) return false;
  if (a.kind != b.kind) return is_name(a) && is_name(b);
  return a.negated == b.negated && a.type == b.type &&
         std::ranges::equal(a.args, b.args, is_same_syntax);
}

bool is_concat(const ExprPtr& node) {
  return node->as<Call>() && node->as<Call>()->function->name == "concat";
}

}  // namespace

Grouping::Grouping(Analysis& analysis, PlanPtr input)
    : analysis_(analysis), input_(std::move(input)), input_columns_(output_ids(*input_)) {}

size_t Grouping::add_key(const ExprPtr& key, bool keep_repeats) {
  const auto [entry, added] = key_positions_.emplace(key, keys_.size());
  if (added || keep_repeats) {
    add_references(key, key_references_);
    key_columns_.push_back(analysis_.new_column("key", key->type));
    keys_.push_back(key);
  }
  return entry->second;
}

void Grouping::add_set(std::vector<size_t> set) {
  std::ranges::sort(set);
  set.erase(std::ranges::unique(set).begin(), set.end());
  sets_.push_back(std::move(set));
}

void Grouping::set_keys(const sql::GroupBy& group_by,
                        const std::function<ExprPtr(const sql::Expr&)>& bind_key) {
  using Kind = sql::GroupBy::Kind;
  required_ = true;
  for (const sql::Expr& key : group_by.keys) add_key(bind_key(key), group_by.kind != Kind::Plain);
  if (group_by.kind == Kind::Plain) return;

  for (const std::vector<sql::Expr>& members : group_by.sets) {
    std::vector<size_t> set;
    for (const sql::Expr& member : members) {
      const ExprPtr key = bind_key(member);
      if (!group_by.keys.empty() && !key_positions_.contains(key)) {
        fail_at(member.offset, "This member of a grouping set is not listed after GROUP BY");
      }
      set.push_back(add_key(key, false));
    }
    add_set(std::move(set));
  }
  const size_t count = keys_.size();
  const size_t limit = group_by.kind == Kind::Cube ? kMaxCubeKeys : kMaxKeysInSets;
  if (count > limit) {
    fail_at(group_by.offset, "{} can have at most {} keys, not {}",
            group_by.kind == Kind::Cube ? "CUBE" : "Grouping sets", limit, count);
  }
  if (group_by.kind == Kind::Rollup) {
    for (size_t size = 0; size <= count; ++size) {
      std::vector<size_t> set(size);
      std::iota(set.begin(), set.end(), 0);
      add_set(std::move(set));
    }
  } else if (group_by.kind == Kind::Cube) {
    for (size_t bits = 0; bits < size_t{1} << count; ++bits) {
      std::vector<size_t> set;
      for (size_t key = 0; key < count; ++key) {
        if ((bits >> key & 1) != 0) set.push_back(key);
      }
      add_set(std::move(set));
    }
  }
  std::ranges::sort(sets_, std::greater{});
  sets_.erase(std::ranges::unique(sets_).begin(), sets_.end());
  if (sets_.empty() || sets_[0].empty()) {
    fail_at(group_by.offset, "At least one grouping set must have a key");
  }
  id_column_ = analysis_.new_column("grouping__id", TypeKind::BigInt);
}

void Grouping::note_key_syntax(const sql::Expr& syntax) {
  if (!syntax.args.empty() && !is_name(syntax)) computed_key_syntax_.push_back(&syntax);
}

bool Grouping::is_written_as_key(const sql::Expr& syntax) const {
  return !syntax.args.empty() &&
         std::ranges::any_of(computed_key_syntax_,
                             [&](const sql::Expr* key) { return is_same_syntax(*key, syntax); });
}

ExprPtr Grouping::add(AggregateCall call) {
  const functions::BoundAggregate& function = *call.function;
  const auto [entry, added] = call_positions_.emplace(
      make_identity(fmt::format("{} {}", function.name, call.distinct), call.arguments),
      calls_.size());
  if (added) {
    call_columns_.push_back(analysis_.new_column(function.name, function.result));
    calls_.push_back(std::move(call));
  }
  return make_reference(call_columns_[entry->second]);
}

ExprPtr Grouping::grouping_id() const {
  if (!id_column_) fail("GROUPING__ID needs GROUPING SETS, ROLLUP or CUBE");
  return make_reference(*id_column_);
}

ExprPtr Grouping::grouping_bits(const Exprs& keys) const {
  if (keys.size() > kMaxKeysInSets) fail("grouping takes at most {} keys", kMaxKeysInSets);
  ExprBuilder& build = analysis_.build;
  const auto bit = [](size_t position) {
    return make_bigint(static_cast<int64_t>(uint64_t{1} << position));
  };
  ExprPtr bits;
  for (size_t i = 0; i < keys.size(); ++i) {
    const auto key = key_positions_.find(keys[i]);
    if (key == key_positions_.end()) fail("The arguments of grouping must be keys of GROUP BY");
    if (!id_column_) continue;
    const ExprPtr flag = build.call("&", {grouping_id(), bit(keys_.size() - 1 - key->second)});
    const ExprPtr term = build.choose({make_predicate(Operator::Equal, {flag, make_bigint(0)}),
                                       make_bigint(0), bit(keys.size() - 1 - i)});
    bits = bits ? build.call("|", {bits, term}) : term;
  }
  return bits ? bits : make_bigint(0);
}

ExprPtr Grouping::note_use(const Named& column, size_t offset) {
  // A copy, so that its address tells this use from the others.
  uses_.push_back({std::make_shared<const Expr>(*column.value), column.name, offset});
  return uses_.back().value;
}

bool Grouping::hides(const ExprPtr& column) const {
  return is_active() && !refers_only_to(column, key_references_);
}

bool Grouping::keeps(const ExprPtr& column) const {
  return !is_active() || key_positions_.contains(column);
}

ExprPtr Grouping::lift_chain(const ExprPtr& chain) const {
  const Exprs& terms = chain->arguments;
  const bool junction = chain->is(Operator::And) || chain->is(Operator::Or);
  if (terms.size() < 3 || !(junction || is_concat(chain)) || !sets_.empty()) return nullptr;
  for (size_t i = 0; i < keys_.size(); ++i) {
    const ExprPtr& key = keys_[i];
    if (junction ? !key->is(*chain->as<Operator>()) : !is_concat(key)) continue;
    const auto [unmatched, rest] = std::ranges::mismatch(key->arguments, terms, ExprEqual{});
    if (unmatched != key->arguments.end()) continue;
    Exprs lifted{make_reference(key_columns_[i])};
    for (const ExprPtr& term : std::span(rest, terms.end())) lifted.push_back(lift(term));
    return junction ? make_predicate(*chain->as<Operator>(), std::move(lifted))
                    : analysis_.build.cast(analysis_.build.call("concat", lifted), chain->type);
  }
  return nullptr;
}

ExprPtr Grouping::lift(const ExprPtr& expression) const {
  if (!is_active()) return expression;
  return replace(expression, [&](const ExprPtr& node) -> ExprPtr {
    // A constant key stands only for a whole item, which some grouping sets make NULL.
    if (constant_of(node) && (node != expression || sets_.empty())) return node;
    const auto key = key_positions_.find(node);
    if (key != key_positions_.end()) return make_reference(key_columns_[key->second]);
    const auto* column = node->as<ColumnRef>();
    if (!column) return lift_chain(node);
    if (!input_columns_.contains(column->id)) return nullptr;
    const auto use = std::ranges::find(uses_, node, &Use::value);
    if (use == uses_.end()) fail("Expression not in GROUP BY key");
    fail_at(use->offset,
            "Expression not in GROUP BY key {}: add it to GROUP BY, or use it in an aggregate",
            use->name);
  });
}

PlanPtr Grouping::plan() const {
  if (!is_active()) return input_;
  std::unordered_map<ColumnId, const std::string*> unused_inputs;
  for (const Column& column : input_->output) unused_inputs[column.id] = &column.name;

  Aggregate aggregate{.calls = calls_, .grouping_sets = sets_};
  std::vector<Column> output = key_columns_;
  Exprs computed;
  std::vector<Column> computed_columns;
  for (size_t i = 0; i < keys_.size(); ++i) {
    const auto* column = keys_[i]->as<ColumnRef>();
    const auto input = column ? unused_inputs.find(column->id) : unused_inputs.end();
    if (input != unused_inputs.end()) {
      aggregate.keys.push_back(column->id);
      output[i].name = *input->second;
      unused_inputs.erase(input);
    } else {
      computed.push_back(keys_[i]);
      computed_columns.push_back(analysis_.new_column("key", keys_[i]->type));
      aggregate.keys.push_back(computed_columns.back().id);
    }
  }
  output.insert(output.end(), call_columns_.begin(), call_columns_.end());
  if (id_column_) output.push_back(*id_column_);
  if (output.empty()) return make_single_row();
  return make_plan({std::move(aggregate),
                    {make_extension(input_, computed, computed_columns)},
                    std::move(output)});
}

}  // namespace skep::plan
