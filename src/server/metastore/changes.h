#pragma once

// What the calls that change tables, partitions and constraints share.

#include "server/metastore/objects.h"

namespace skep::server::metastore {

/// Checks the constraints against the table, and adds them. Those with no name get one.
void add_constraints(Connection& connection, catalog::Table& table, const idl::Constraints& sent);

/// Records how many files and bytes a folder holds, as Hive does when a client reports a change,
/// unless the client asks it not to.
void count_files(Connection& connection, const idl::EnvironmentContext& context,
                 const std::string& location, Properties& parameters);

}  // namespace skep::server::metastore
