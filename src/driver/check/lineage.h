#pragma once

#include <span>
#include <vector>

#include "driver/access/flows.h"
#include "driver/access/footprint.h"
#include "driver/check/findings.h"

namespace skep::driver::check {

/// One for each flow of rows or, if the statement moves files as they are, for each of its outputs.
std::vector<Lineage> lineage_of(const access::Footprint& footprint,
                                std::span<const access::Flow> flows);

}  // namespace skep::driver::check
