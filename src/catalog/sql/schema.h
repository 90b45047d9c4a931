#pragma once

#include "catalog/sql/session.h"

namespace skep::catalog {

/// Creates the metastore's tables or brings them up to date, safely against other processes.
/// `populate` runs in the transaction that finishes a new schema. Fails on a newer schema, and on a
/// database that holds Hive's own.
void prepare_schema(SqlSession& sql, const std::function<void()>& populate);

}  // namespace skep::catalog
