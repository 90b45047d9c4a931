#pragma once

// Blocks at rest, and the engine's way to read them.

#include "common/settings.h"
#include "engine/supplied_rows.h"
#include "plan/plan.h"

namespace skep::cluster {

/// Blocks end to end: in `blocks` or, if that is null, in a part of a file.
struct Piece {
  std::shared_ptr<const std::string> blocks;
  std::string path;
  uint64_t offset = 0;
  uint64_t size = 0;
  uint64_t rows = 0;
};

/// A Spool with this output, which the pieces hold. `settings` must outlive it.
plan::PlanPtr read_pieces(std::vector<Piece> pieces, std::vector<plan::Column> output, bool ordered,
                          const Settings& settings);

/// A Spool of all the columns of `rows`.
plan::PlanPtr make_spool(std::shared_ptr<plan::SpooledRows> rows, std::vector<plan::Column> output);

/// Replaces each Spool, in subqueries too.
plan::PlanPtr replace_spools(const plan::PlanPtr& plan,
                             const std::function<plan::PlanPtr(const plan::PlanPtr&)>& rule);

std::vector<Type> types_of(std::span<const plan::Column> columns);

}  // namespace skep::cluster
