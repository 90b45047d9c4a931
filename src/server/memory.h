#pragma once

#include <mimalloc.h>

namespace skep::server {

/// For a session's thread that has to wait. The allocator keeps freed pages for each thread, some
/// megabytes after a query, so otherwise memory would grow with the sessions that have run one.
inline void release_spare_memory() { mi_collect(true); }

}  // namespace skep::server
