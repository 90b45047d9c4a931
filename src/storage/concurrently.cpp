#include "storage/concurrently.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "storage/path.h"

namespace skep::storage {
namespace {

constexpr size_t kRemoteRequests = 16;

}  // namespace

void for_each_on_threads(size_t threads, size_t count, const std::function<void(size_t)>& body) {
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    try {
      for (size_t index = next++; index < count; index = next++) body(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> helpers;  // Each waits for its thread when it is destroyed.
  for (size_t i = 1; i < std::min(count, threads); ++i) {
    // If the system has no thread to give, the others do the work.
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, work));
  }
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

void for_each_concurrently(std::string_view path, size_t count,
                           const std::function<void(size_t)>& body) {
  for_each_on_threads(is_local(path) ? 1 : kRemoteRequests, count, body);
}

}  // namespace skep::storage
