#include "cli/watcher.h"

#include <algorithm>
#include <condition_variable>

#include "cli/interrupt.h"
#include "cli/output.h"
#include "common/error.h"

namespace skep::cli {
namespace {

using namespace std::chrono_literals;

std::string progress_line(Backend& backend, std::chrono::duration<double> elapsed) {
  constexpr size_t kBarWidth = 30;
  const engine::Progress& progress = backend.progress();
  if (progress.cancelled) return "Cancelling (Ctrl-C again quits)";
  if (progress.stage > 0) {
    return fmt::format("Stage {}: {} of {} tasks  {:.1f} s", progress.stage.load(),
                       progress.finished_tasks.load(), progress.tasks.load(), elapsed.count());
  }
  const auto total = static_cast<double>(progress.bytes_to_read);
  const double read = std::min(static_cast<double>(progress.bytes_read), total);
  const double done = total > 0 ? read / total : std::min(backend.reported_progress(), 1.0);
  if (total == 0 && !(done > 0)) return fmt::format("Running  {:.1f} s", elapsed.count());
  const std::string bar(static_cast<size_t>(done * kBarWidth), '=');
  const std::string bytes =
      total > 0 ? fmt::format("{:.0f} of {:.0f} MB read  ", read / 1e6, total / 1e6) : "";
  return fmt::format("[{:{}}] {:3.0f}%  {}{:.1f} s", bar, kBarWidth, std::floor(done * 100), bytes,
                     elapsed.count());
}

}  // namespace

Watcher::Watcher(Backend& backend, bool draw)
    : backend_(backend), draw_(draw), limit_(backend.settings()) {
  if (draw_ || limit_.is_set() || backend.is_remote()) {
    thread_ = std::jthread(std::bind_front(&Watcher::watch, this));
  }
}

void Watcher::watch(const std::stop_token& stop) {
  const auto start = std::chrono::steady_clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  while (!never.wait_for(lock, stop, 100ms, [&] { return stop.stop_requested(); })) {
    const auto elapsed = std::chrono::steady_clock::now() - start;
    if (limit_.passed(elapsed)) {
      timed_out_ = true;
      backend_.progress().cancelled = true;
    }
    // A statement clears the flag as it starts, which may be just after the signal.
    if (InterruptScope::signal() != 0) backend_.progress().cancelled = true;
    if (backend_.progress().cancelled) backend_.send_cancel();
    if (draw_ && elapsed >= 500ms) {
      show_status(progress_line(backend_, elapsed).substr(0, terminal_width() - 1));
    }
  }
  clear_status();
}

void Watcher::check_timeout() const {
  if (timed_out_) throw limit_.error();
}

}  // namespace skep::cli
