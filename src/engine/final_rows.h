#pragma once

#include "engine/execution.h"
#include "engine/source.h"

namespace skep::engine {

/// Whether the table function has rows that follow all its input, which one kernel must then see.
bool has_final_rows(const plan::Generate& node);

/// The output of such a Generate. As in Hive, the final rows go with the last row of the input.
SourcePtr make_final_rows(const plan::Plan& plan, Execution& execution);

}  // namespace skep::engine
