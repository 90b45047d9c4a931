#pragma once

#include <span>

#include "driver/session.h"
#include "sql/ast_ddl.h"
#include "warehouse/transaction.h"

namespace skep::driver::ddl {

/// Checks the constraints against the table, and adds them. Those with no name get one.
void add_constraints(Session& session, catalog::Table& table,
                     std::span<const sql::ConstraintDefinition> definitions);

std::string unused_constraint_name(const catalog::Table& table, catalog::ConstraintKind kind);

/// After a change of columns: removes the constraints on those that are gone, and fails if a CHECK
/// no longer fits.
void fit_constraints(Session& session, catalog::Table& table);

/// Makes the foreign keys that reference `parent` follow it to what it has `become`. Null means
/// that it is dropped, and they with it. Call it after the change itself is in the transaction.
void update_foreign_keys(warehouse::Transaction& transaction, const catalog::TablePtr& parent,
                         const catalog::Table* become);

/// Fails if the table has a constraint that Skep would have to enforce on files it does not
/// control.
void check_can_be_external(const catalog::Table& table);

}  // namespace skep::driver::ddl
