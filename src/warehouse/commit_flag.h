#pragma once

// A Hive metastore has no room for journals, so only the home that wrote one can settle it. A flag
// beside the table's folder keeps other homes off the table until then.

#include <string>

namespace skep::warehouse {

class Journal;
class Warehouse;

/// The journal takes it down once the files are whole again.
void raise_commit_flag(Warehouse& warehouse, Journal& journal, const std::string& table_location);

/// Call it under a lock that keeps commits out, after `recover`.
void require_no_commit_flag(Warehouse& warehouse, const std::string& table_location);

}  // namespace skep::warehouse
