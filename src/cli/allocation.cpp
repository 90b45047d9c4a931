// Replaces operator new and delete for the whole program, DuckDB included. Planning and collecting
// aggregates make many small allocations on several threads, where mimalloc beats the C library.

#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
#include <mimalloc-new-delete.h>
#endif
