#pragma once

#include <array>

#include "plan/trees.h"

namespace skep::cluster {

struct JoinKeys {
  std::array<plan::Exprs, 2> of;  // Each side's, in pairs.
  bool matches_nulls = false;
};

/// From the terms that say that a value of the `first` columns equals one of the `second`.
JoinKeys join_keys(const plan::Exprs& terms, const plan::ColumnSet& first,
                   const plan::ColumnSet& second);

}  // namespace skep::cluster
