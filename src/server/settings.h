#pragma once

// They are read from the server's own settings, never from a session's. They are apart from their
// readers because those are in a module (see common/module.h).

#include "common/settings.h"

namespace skep::server {

extern const Setting kMaxSessions;
extern const Setting kMaxRunning;
extern const Setting kMaxMessageSize;
extern const Setting kMaxSpilledResults;
extern const Setting kIdleSessionTimeout;
extern const Setting kIdleOperationTimeout;
extern const Setting kDrainTimeout;
extern const Setting kHistorySize;
extern const Setting kMaxWebResultSize;
extern const Setting kHttpPath;
extern const Setting kDefaultFetchSize;
extern const Setting kLeaseTimeout;

}  // namespace skep::server
