// Linked into every program of a build with a sanitizer.

#include <cstdlib>

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

// A report aborts, since the usual exit status of 1 would pass for a failed statement.
const char* __asan_default_options() { return "abort_on_error=1:allow_addr2line=1"; }
const char* __ubsan_default_options() { return "abort_on_error=1:print_stacktrace=1"; }
const char* __tsan_default_options() { return "allow_addr2line=1"; }

const char* __tsan_default_suppressions() {
  // DuckDB counts an object's owners with atomics that TSan cannot see, so the last owner seems to
  // race with the others. See also duckdb_order.cpp.
  return "race:^duckdb::*State::~\n"
         "race:^duckdb::TupleDataSegment::~\n"
         "race:^std::_Sp_counted_ptr_inplace<duckdb::\n"
         // libstdc++ fills a table of its locale on first use, with the same bytes from any thread.
         "race:std::ctype<char>::narrow\n";
}

// DuckDB's vectors and strings come from its own copy of jemalloc, and its blocks from mimalloc.
// A sanitizer sees only what comes from malloc.
void* duckdb_je_malloc(size_t size) { return std::malloc(size); }
void* duckdb_je_realloc(void* memory, size_t size) { return std::realloc(memory, size); }
void duckdb_je_free(void* memory) { std::free(memory); }
void* mi_malloc(size_t size) { return std::malloc(size); }
void* mi_realloc(void* memory, size_t size) { return std::realloc(memory, size); }
void mi_free(void* memory) { std::free(memory); }
}
// NOLINTEND(bugprone-reserved-identifier)
