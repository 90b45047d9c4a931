// DuckDB orders its tasks with atomics, which TSan cannot see in a library that was built without
// it. These stand in front of DuckDB's functions and tell TSan of that order. The tasks of one
// pipeline stay unordered, so a race between them in Skep's code still shows.

#if __has_feature(thread_sanitizer)
#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

namespace skep::test {
namespace {

char ready;  // What came before a task was queued, or a pipeline ended.
char done;   // What the tasks that ended did.

void publish_ready() { __tsan_release(&ready); }
void publish_done() { __tsan_release(&done); }
void see_ready() { __tsan_acquire(&ready); }
void see_all() {
  see_ready();
  __tsan_acquire(&done);
}

}  // namespace

// None takes more than three words, or returns more than one.
#define SKEP_AROUND(name, symbol, before, after)                                          \
  void* name(void*, void*, void*) __asm__(symbol);                                        \
  void* name(void* self, void* first, void* second) {                                     \
    static const auto real = reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, symbol)); \
    before;                                                                               \
    void* result = real(self, first, second);                                             \
    after;                                                                                \
    return result;                                                                        \
  }

SKEP_AROUND(
    schedule_task,
    "_ZN6duckdb13TaskScheduler12ScheduleTaskERNS_13ProducerTokenENS_10shared_ptrINS_4TaskELb1EEE",
    publish_ready(), )
SKEP_AROUND(schedule_tasks,
            "_ZN6duckdb13TaskScheduler13ScheduleTasksERNS_13ProducerTokenERNS_6vectorINS_10shared_"
            "ptrINS_4TaskELb1EEELb1ESaIS6_EEE",
            publish_ready(), )
SKEP_AROUND(schedule_pipeline, "_ZN6duckdb8Pipeline8ScheduleERNS_10shared_ptrINS_5EventELb1EEE",
            see_ready(), )
SKEP_AROUND(execute_task, "_ZN6duckdb12ExecutorTask7ExecuteENS_17TaskExecutionModeE", see_ready(), )
SKEP_AROUND(finish_task, "_ZN6duckdb5Event10FinishTaskEv", publish_done(), )
SKEP_AROUND(destroy_task, "_ZN6duckdb12ExecutorTaskD2Ev", publish_done(), )
SKEP_AROUND(finish_event, "_ZN6duckdb5Event6FinishEv", (see_all(), publish_ready()), )
SKEP_AROUND(end_tasks, "_ZN6duckdb8Executor11CancelTasksEv", (see_all(), publish_ready()),
            see_all())

}  // namespace skep::test
#endif
