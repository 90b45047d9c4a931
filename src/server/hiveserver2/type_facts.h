#pragma once

#include <wire/hiveserver2_types.h>

#include <optional>
#include <span>
#include <string_view>

#include "types/type.h"

namespace skep::server::hiveserver2 {

/// What HiveServer2 says of a kind of type.
struct TypeFacts {
  TypeKind kind;
  wire::hs2::TypeId::type id;
  std::string_view name;
  int jdbc_type;                 // From java.sql.Types.
  std::optional<int> size = {};  // Digits or characters, where the kind settles them.
  std::optional<int> scale = {};
};

std::span<const TypeFacts> all_type_facts();
const TypeFacts& facts_of(const Type& type);

wire::hs2::Schema schema_of(std::span<const Field> columns);

}  // namespace skep::server::hiveserver2
