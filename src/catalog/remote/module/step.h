#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/remote/module/client.h"

namespace skep::catalog::remote {

/// A change that the service makes in one call. It says what was there and what is to be, so that
/// it can be checked, repeated and reversed.
struct Step {
  enum class Kind {
    Database,
    Function,
    Table,       // Without its constraints.
    Constraint,  // Each side is the table with that one constraint.
    Partitions,
    PartitionsOfDropped,  // No call: the table's drop follows. Its reverse adds them.
    Statistics,           // `after` has a partition's name, then its statistics, and so on.
  };

  Kind kind = Kind::Table;
  Table table;  // Of partitions and statistics.
  // Encoded objects. One side is empty for a creation or a drop.
  std::vector<std::string> before;
  std::vector<std::string> after;
};

std::string encode_steps(const std::vector<Step>& steps);
std::vector<Step> decode_steps(std::string_view bytes);

/// Statistics are not brought back.
std::optional<Step> reverse_of(const Step& step);

/// Fails with an idl::Failure if the change is refused.
void run(Client& client, const Step& step);

/// What is still to do of a step that may have been run. It leaves alone what others have changed
/// since.
std::optional<Step> rest_of(Client& client, const Step& step);

}  // namespace skep::catalog::remote
