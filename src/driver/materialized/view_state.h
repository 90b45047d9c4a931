#pragma once

// What a materialized view's rows were computed from: its query as it was bound, and the files of
// its tables. Whoever changed those, and however, the view is then known to be stale.

#include "driver/session.h"

namespace skep::driver {

/// The view's property that holds it.
inline constexpr const char* kViewState = "materializedview.sources.state";

struct ViewState {
  /// As the view's tables are in the open snapshot, or else now.
  ViewState(Session& session, const catalog::Table& view);

  std::string text;    // Empty if the query can give other rows from the same files.
  bool fresh = false;  // Whether the view has this state.
  /// If all that has happened since the view's state is inserts into one table: which, and where.
  std::string grown_table;
  std::vector<std::string> new_files;
};

/// See plan::AnalyzerContext::can_answer_from.
bool can_answer_from(Session& session, const catalog::Table& view);

}  // namespace skep::driver
