#include "cluster/planner/join_order.h"

#include <map>

#include "cluster/planner/columns.h"

namespace skep::cluster {
namespace {

using namespace plan;

/// The search takes cubic time. More inputs than this are joined in their written order.
constexpr size_t kMostSearchedInputs = 64;

/// Columns that the terms make equal.
struct EqualColumns {
  Exprs members;
  double domain = 0;  // The distinct values that they can share.
};

/// Some inputs, joined.
struct Group {
  PlanPtr plan;
  ColumnSet columns;
  double rows = 0;
};

struct Candidate {
  Exprs terms;
  bool linked = false;  // By an equality.
  double rows = 0;
};

class JoinOrder {
 public:
  JoinOrder(const std::vector<PlanPtr>& inputs, const Exprs& terms, Estimates& estimates)
      : estimates_(estimates) {
    for (const PlanPtr& input : inputs) {
      groups_.push_back({input, output_ids(*input), estimates.rows(input)});
      for (const Column& column : input->output) {
        const double rows = groups_.back().rows;
        domains_[column.id] = estimates.domain(make_reference(column), rows);
      }
    }
    for (const ExprPtr& term : terms) {
      const auto is_column = [](const ExprPtr& value) { return value->as<ColumnRef>() != nullptr; };
      if (term->is(Operator::Equal) && std::ranges::all_of(term->arguments, is_column)) {
        make_equal(term->arguments[0], term->arguments[1]);
      } else {
        others_.push_back(term);
      }
    }
    for (Group& group : groups_) equate_own_columns(group);
  }

  PlanPtr join_all() {
    while (groups_.size() > 1) {
      const size_t searched = groups_.size() > kMostSearchedInputs ? 2 : groups_.size();
      std::pair<size_t, size_t> chosen;
      std::optional<Candidate> best;
      for (size_t b = 1; b < searched; ++b) {
        for (size_t a = 0; a < b; ++a) {
          Candidate next = candidate(groups_[a], groups_[b]);
          if (best && std::pair(!best->linked, best->rows) <= std::pair(!next.linked, next.rows)) {
            continue;
          }
          best = std::move(next);
          chosen = {a, b};
        }
      }
      join(chosen.first, chosen.second, best.value());
    }
    return groups_[0].plan;
  }

 private:
  static ColumnId id_of(const ExprPtr& column) { return column->as<ColumnRef>()->id; }

  void make_equal(const ExprPtr& a, const ExprPtr& b) {
    EqualColumns merged{.domain = std::numeric_limits<double>::max()};
    for (const ExprPtr& column : {a, b}) {
      const auto has_it = [&](const EqualColumns& equal) {
        return std::ranges::count(equal.members, id_of(column), id_of) > 0;
      };
      if (has_it(merged)) continue;
      EqualColumns own{{column}, domains_.at(id_of(column))};
      if (const auto known = std::ranges::find_if(equal_, has_it); known != equal_.end()) {
        own = std::move(*known);
        equal_.erase(known);
      }
      merged.members.insert(merged.members.end(), own.members.begin(), own.members.end());
      merged.domain = std::min(merged.domain, own.domain);
    }
    equal_.push_back(std::move(merged));
  }

  /// Afterwards any one member in a group stands for all of them.
  void equate_own_columns(Group& group) {
    Exprs terms;
    for (const EqualColumns& equal : equal_) {
      const ExprPtr first = member_in(equal, group);
      for (const ExprPtr& member : equal.members) {
        if (member == first || !group.columns.contains(id_of(member))) continue;
        terms.push_back(make_predicate(Operator::Equal, {first, member}));
      }
    }
    group.plan = make_filter(group.plan, all_of(std::move(terms)));
  }

  static ExprPtr member_in(const EqualColumns& equal, const Group& group) {
    const auto found = std::ranges::find_if(equal.members, [&](const ExprPtr& member) {
      return group.columns.contains(id_of(member));
    });
    return found == equal.members.end() ? nullptr : *found;
  }

  Candidate candidate(const Group& a, const Group& b) const {
    Candidate joined;
    double keys = 1;  // The combinations of keys; a table has no more of them than rows.
    double most_a = 1;
    double most_b = 1;
    for (const EqualColumns& equal : equal_) {
      const ExprPtr of_a = member_in(equal, a);
      const ExprPtr of_b = of_a ? member_in(equal, b) : nullptr;
      if (!of_b) continue;
      joined.terms.push_back(make_predicate(Operator::Equal, {of_a, of_b}));
      joined.linked = true;
      most_a = std::max(most_a, domains_.at(id_of(of_a)));
      most_b = std::max(most_b, domains_.at(id_of(of_b)));
      keys = std::min({keys * equal.domain, most_a, most_b});
    }
    double share = 1;
    for (const ExprPtr& term : others_) {
      const bool elsewhere = any_node(term, [&](const ExprPtr& node) {
        return node->as<ColumnRef>() && !a.columns.contains(id_of(node)) &&
               !b.columns.contains(id_of(node));
      });
      if (elsewhere) continue;
      joined.terms.push_back(term);
      if (!term->is(Operator::Equal) && !term->is(Operator::NullSafeEqual)) {
        share *= kUsualSelectivity;
        continue;
      }
      joined.linked = true;
      keys = std::max(keys, std::min(estimates_.domain(term->arguments[0], a.rows),
                                     estimates_.domain(term->arguments[1], b.rows)));
    }
    joined.rows = std::clamp(a.rows * b.rows / keys * share, 1.0, 1e15);
    return joined;
  }

  void join(size_t a, size_t b, const Candidate& joined) {
    Group& group = groups_[a];
    group.plan = make_join(Join::Kind::Inner, group.plan, groups_[b].plan,
                           joined.terms.empty() ? nullptr : all_of(joined.terms));
    group.columns.merge(groups_[b].columns);
    group.rows = joined.rows;
    estimates_.set_rows(group.plan, joined.rows);
    groups_.erase(groups_.begin() + static_cast<std::ptrdiff_t>(b));
    for (const ExprPtr& term : joined.terms) std::erase(others_, term);
  }

  Estimates& estimates_;
  std::vector<Group> groups_;
  std::unordered_map<ColumnId, double> domains_;
  std::vector<EqualColumns> equal_;
  Exprs others_;
};

}  // namespace

PlanPtr order_joins(const std::vector<PlanPtr>& inputs, const Exprs& terms, Estimates& estimates) {
  return JoinOrder(inputs, terms, estimates).join_all();
}

}  // namespace skep::cluster
