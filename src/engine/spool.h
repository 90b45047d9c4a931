#pragma once

#include "engine/duckdb.h"
#include "engine/source.h"
#include "plan/plan.h"
#include "plan/spooled_rows.h"

namespace skep::engine {

/// What Engine::spool keeps.
struct CollectedRows final : plan::SpooledRows {
  std::unique_ptr<duckdb::ColumnDataCollection> collection;
};

/// For a Spool of SuppliedRows.
SourcePtr make_supplied_source(const plan::Plan& plan);

}  // namespace skep::engine
