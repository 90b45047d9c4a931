#include "cluster/planner/join_keys.h"

namespace skep::cluster {

using namespace plan;

JoinKeys join_keys(const Exprs& terms, const ColumnSet& first, const ColumnSet& second) {
  const auto is_of = [](const ExprPtr& value, const ColumnSet& columns) {
    return refers_only_to(value, columns) && !refers_only_to(value, {});
  };
  JoinKeys keys;
  for (const ExprPtr& term : terms) {
    if ((!term->is(Operator::Equal) && !term->is(Operator::NullSafeEqual)) || !is_pure(term)) {
      continue;
    }
    for (size_t side = 0; side < 2; ++side) {
      const ExprPtr& a = term->arguments[side];
      const ExprPtr& b = term->arguments[1 - side];
      if (!is_of(a, first) || !is_of(b, second)) continue;
      keys.of[0].push_back(a);
      keys.of[1].push_back(b);
      keys.matches_nulls |= term->is(Operator::NullSafeEqual);
      break;
    }
  }
  return keys;
}

}  // namespace skep::cluster
