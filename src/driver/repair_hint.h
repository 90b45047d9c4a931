#pragma once

#include "driver/session.h"

namespace skep::driver {

/// Warns of each external table that the plan reads which has partitions' folders but no
/// partitions. It looks only at scans that have nothing to read, but for tables with the property
/// discover.partitions, where any folder of the first key that is not known gets a warning.
void warn_of_unrepaired_tables(Session& session, const plan::Plan& plan);

}  // namespace skep::driver
