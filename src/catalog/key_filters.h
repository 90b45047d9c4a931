#pragma once

// Builds the KeyFilter for a condition from those of its parts. Each result lets through all that
// the condition can hold for, and maybe more.

#include <span>

#include "catalog/catalog.h"
#include "types/value.h"

namespace skep::catalog {

/// From `min` to `max`, inclusive; a NULL bound is none. Only STRING, integer and DATE keys are
/// narrowed: other types have several texts for one value.
KeyFilter key_between(size_t key, const Type& type, const Value& min, const Value& max);

KeyFilter all_of(size_t key, std::span<const KeyFilter> filters);
/// Of none, it lets nothing through.
KeyFilter any_of(size_t key, std::span<const KeyFilter> filters);

bool lets_all_through(const KeyFilter& filter);

}  // namespace skep::catalog
