#include "driver/deep_stack.h"

#include <pthread.h>

#include <cstring>
#include <future>

#include "common/error.h"

namespace skep::driver {

void run_on_deep_stack(const std::function<void()>& body) {
  constexpr size_t kStackSize = size_t{256} << 20;  // Address space: only used pages cost memory.
  using Task = std::packaged_task<void()>;
  Task task(body);
  const auto run = [](void* argument) -> void* {
    (*static_cast<Task*>(argument))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackSize);
  pthread_t thread;
  const int error = pthread_create(&thread, &attributes, run, &task);
  pthread_attr_destroy(&attributes);
  if (error != 0) fail("cannot start a thread with a 256 MB stack: {}", std::strerror(error));
  pthread_join(thread, nullptr);
  task.get_future().get();
}

}  // namespace skep::driver
