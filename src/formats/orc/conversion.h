#pragma once

// ORC's rules for reading a column whose type has changed, where they are not CAST's.

#include "types/value.h"

namespace skep::formats::orc_io {

/// The type that the reader converts `actual` to; the scan casts from there to `declared`.
Type converted_type(const Type& actual, const Type& declared);

/// A ConversionRule, to a result of converted_type.
Value convert_value(const Value& value, const Type& from, const Type& to);

}  // namespace skep::formats::orc_io
