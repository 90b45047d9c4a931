#pragma once

#include <mimalloc.h>

namespace skep::server {

/// By default the allocator returns only whole huge pages to the system. With many sessions ever
/// fewer of those are wholly free, and memory creeps up.
inline void release_memory_in_small_pieces() {
  constexpr long kPieceKiB = 64;
  mi_option_set(mi_option_minimal_purge_size, kPieceKiB);
}

/// For a session's thread that has to wait. The allocator keeps freed pages for each thread, some
/// megabytes after a query, so otherwise memory would grow with the sessions that have run one.
inline void release_spare_memory() { mi_collect(true); }

}  // namespace skep::server
