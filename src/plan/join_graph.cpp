#include "plan/join_graph.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace skep::plan {
namespace {

using Set = JoinGraph::Set;

/// Trying every order takes time in 3 to the power of the inputs.
constexpr size_t kMostExhaustive = 8;

/// In rows of output. Key filters let most rows that would not match stop in the scan.
constexpr double kBuildCost = 3;
constexpr double kProbeCost = 0.3;

/// Filters are seldom independent, and too low an estimate costs far more than too high a one.
constexpr double kCaution = 0.9;

Set only(size_t input) { return Set{1} << input; }

template <class Parents>
size_t root_of(Parents& parents, size_t item) {
  while (parents[item] != item) item = parents[item] = parents[parents[item]];
  return item;
}

}  // namespace

void JoinGraph::add_input(double rows, double unfiltered_rows) {
  inputs_.push_back({std::max(rows, 1.0), std::max({unfiltered_rows, rows, 1.0})});
}

void JoinGraph::add_equality(const Key& a, const Key& b) {
  equalities_.emplace_back(a, b);
  add_condition(only(a.input) | only(b.input), 1);
  const size_t from = class_of(a);
  const size_t to = class_of(b);
  parents_[from] = to;
  // Other keys refer to those of the smallest table.
  domains_[to] = std::min(domains_[from], domains_[to]);
}

void JoinGraph::add_condition(Set inputs, double selectivity) {
  if (selectivity < 1) conditions_.emplace_back(inputs, selectivity);
  if (selectivity < 1 && std::popcount(inputs) > 2) return;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (inputs & only(i)) inputs_[i].neighbours |= inputs;
  }
}

void JoinGraph::make_filter(size_t input, Set required, double selectivity) {
  inputs_[input].required = required;
  conditions_.emplace_back(required | only(input), selectivity);
}

size_t JoinGraph::class_of(const Key& key) {
  const auto [entry, added] = numbers_.try_emplace({key.input, key.column}, parents_.size());
  if (added) {
    parents_.push_back(entry->second);
    domains_.push_back(key.domain.is_listed ? HUGE_VAL : std::max(key.domain.size, 1.0));
  }
  return root_of(parents_, entry->second);
}

double JoinGraph::domain_of(const Key& key) {
  return std::min(domains_[class_of(key)], key.domain.size);
}

void JoinGraph::make_edges() {
  for (const auto& [a, b] : equalities_) {
    for (const Key& key : {a, b}) {
      Input& input = inputs_[key.input];
      if (!key.domain.is_unique || input.unfiltered_rows <= domain_of(key)) continue;
      input.rows = std::max(input.rows * domain_of(key) / input.unfiltered_rows, 1.0);
      input.unfiltered_rows = domain_of(key);
    }
  }
  std::map<std::pair<size_t, size_t>, std::map<size_t, double>> pairs;  // Divisors by class.
  for (const auto& [a, b] : equalities_) {
    double divisor = domains_[class_of(a)];
    if (a.domain.is_listed || b.domain.is_listed) {
      // The values that the other side's filter leaves are taken to be among the listed ones.
      const auto left = [&](const Key& key) {
        return key.domain.is_listed ? key.domain.size : std::min(inputs_[key.input].rows, divisor);
      };
      divisor = std::max(left(a), left(b));
    } else {
      const auto share = [&](const Key& key) {
        return inputs_[key.input].rows / inputs_[key.input].unfiltered_rows;
      };
      divisor *= std::pow(share(a.domain.size < b.domain.size ? a : b), 1 - kCaution);
    }
    pairs[std::minmax(a.input, b.input)][class_of(a)] = std::max(divisor, 1.0);
  }
  for (const auto& [pair, divisors] : pairs) {
    double product = 1;
    // Several columns together are at most a key of the smaller table.
    double most =
        std::min(inputs_[pair.first].unfiltered_rows, inputs_[pair.second].unfiltered_rows);
    for (const auto& [root, divisor] : divisors) {
      product *= divisor;
      most = std::max(most, divisor);
    }
    edges_.push_back({pair.first, pair.second, std::min(product, most)});
  }
  std::ranges::stable_sort(edges_, std::greater(), &Edge::divisor);
}

/// An equality between inputs that others already link is taken to follow from those.
double JoinGraph::rows(Set inputs) {
  const auto [known, added] = rows_.try_emplace(inputs);
  if (!added) return known->second;
  if (std::has_single_bit(inputs)) return known->second = inputs_[std::countr_zero(inputs)].rows;
  double logarithm = 0;
  std::array<size_t, kMostInputs> linked{};
  for (size_t i = 0; i < inputs_.size(); ++i) {
    linked[i] = i;
    if ((inputs & only(i)) && !inputs_[i].required) logarithm += std::log(inputs_[i].rows);
  }
  for (const Edge& edge : edges_) {
    if (!(inputs & only(edge.a)) || !(inputs & only(edge.b))) continue;
    const size_t a = root_of(linked, edge.a);
    const size_t b = root_of(linked, edge.b);
    if (a != b) logarithm -= std::log(edge.divisor);
    linked[a] = b;
  }
  for (const auto& [needed, selectivity] : conditions_) {
    if ((needed & ~inputs) == 0) logarithm += std::log(selectivity);
  }
  return known->second = std::clamp(std::exp(logarithm), 1.0, 1e15);
}

bool JoinGraph::is_filter(Set inputs) const {
  return std::has_single_bit(inputs) && inputs_[std::countr_zero(inputs)].required != 0;
}

bool JoinGraph::may_join(Set left, Set right) const {
  if (is_filter(left)) return false;
  return !is_filter(right) || (inputs_[std::countr_zero(right)].required & ~left) == 0;
}

bool JoinGraph::are_linked(Set left, Set right) const {
  for (Set rest = right; rest; rest &= rest - 1) {
    if (inputs_[std::countr_zero(rest)].neighbours & left) return true;
  }
  return is_filter(right);
}

double JoinGraph::cost(Set left, Set right) {
  const double a = rows(left);
  const double b = rows(right);
  const double work = kBuildCost * std::min(a, b) + kProbeCost * std::max(a, b);
  // A product that looks small is a risk, and keeps key filters from the scans.
  return rows(left | right) + work + (are_linked(left, right) ? 0 : 1e9 + a * b);
}

void JoinGraph::order_exhaustively(const std::vector<Set>& parts, std::vector<Step>& steps) {
  const size_t all = (size_t{1} << parts.size()) - 1;
  std::vector<Set> inputs(all + 1);
  std::vector<Best> best(all + 1);
  for (size_t chosen = 1; chosen <= all; ++chosen) {
    inputs[chosen] = inputs[chosen & (chosen - 1)] | parts[std::countr_zero(chosen)];
    if (std::has_single_bit(chosen)) continue;
    best[chosen].cost = HUGE_VAL;
    // Upwards, so that of equal orders the one that was written wins.
    for (size_t left = chosen & -chosen; left != chosen; left = (left - chosen) & chosen) {
      const size_t right = chosen ^ left;
      const double below = best[left].cost + best[right].cost;
      if (below >= best[chosen].cost || !may_join(inputs[left], inputs[right])) continue;
      const double total = below + cost(inputs[left], inputs[right]);
      if (total < best[chosen].cost) best[chosen] = {total, left};
    }
  }
  const auto add_steps = [&](const auto& self, size_t chosen) -> void {
    if (std::has_single_bit(chosen)) return;
    const size_t left = best[chosen].left;
    self(self, left);
    self(self, chosen ^ left);
    steps.push_back({inputs[left], inputs[chosen ^ left], rows(inputs[chosen])});
  };
  add_steps(add_steps, all);
}

std::vector<JoinGraph::Step> JoinGraph::order() {
  make_edges();
  std::vector<Set> parts(inputs_.size());
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = only(i);
  std::vector<Step> steps;
  while (parts.size() > kMostExhaustive) {
    Best cheapest{HUGE_VAL};
    Set partner = 0;
    for (const Set left : parts) {
      for (const Set right : parts) {
        if (left == right || !may_join(left, right) || cost(left, right) >= cheapest.cost) continue;
        cheapest = {cost(left, right), left};
        partner = right;
      }
    }
    steps.push_back({cheapest.left, partner, rows(cheapest.left | partner)});
    std::erase(parts, partner);
    std::ranges::replace(parts, cheapest.left, cheapest.left | partner);
  }
  order_exhaustively(parts, steps);
  return steps;
}

}  // namespace skep::plan
