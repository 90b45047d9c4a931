#pragma once

// A metastore in a relational database. An empty database gets the schema and `default_database`;
// an older schema is migrated, and a newer one refused.

#include <memory>

#include "catalog/catalog.h"

namespace skep::catalog {

class SqlPool;

std::unique_ptr<Catalog> open_sql_catalog(std::shared_ptr<SqlPool> pool,
                                          const Database& default_database);

/// In a local file.
std::unique_ptr<Catalog> open_sqlite_catalog(const std::string& path,
                                             const Database& default_database);

/// A private one, which holds the database `default`, with no location.
std::unique_ptr<Catalog> open_memory_catalog();

}  // namespace skep::catalog
