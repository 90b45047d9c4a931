#include "server/core.h"

#include <fmt/chrono.h>
#include <openssl/rand.h>
#include <unistd.h>

#include <boost/algorithm/hex.hpp>
#include <fstream>

#include "driver/ddl/listing.h"
#include "driver/site_settings.h"
#include "engine/resources.h"
#include "server/settings.h"

namespace skep::server {
namespace {

using namespace std::chrono_literals;

/// What a query should be able to count on, of the memory that all share.
constexpr uint64_t kMemoryPerQuery = uint64_t{256} << 20;
/// A client may use several connections for one session, as browsers do.
constexpr size_t kConnectionsPerSession = 4;

size_t at_least(const Settings& settings, const Setting& setting, int64_t least) {
  const int64_t value =
      setting.type == SettingType::Size ? settings.bytes(setting) : settings.integer(setting);
  if (value < least) fail("{} must be at least {}", setting.name, least);
  return value;
}

Settings server_settings(const Options& options) {
  Properties given = options.settings;
  given.emplace(driver::ddl::kShellListings.name, "false");
  return driver::load_settings(given);
}

size_t query_slots(const Settings& settings) {
  if (const size_t given = at_least(settings, kMaxRunning, 0)) return given;
  const engine::Resources resources = engine::resources_of(settings);
  return std::clamp<uint64_t>(resources.memory / kMemoryPerQuery, 1,
                              std::max<uint64_t>(4, 2 * resources.threads));
}

std::optional<wire::TlsContext> checked_tls(const Options& options) {
  if (options.tls_certificate.empty() != options.tls_key.empty()) {
    fail("--tls-cert and --tls-key go together");
  }
  if (options.takes_passwords() && !wire::is_loopback(options.host)) {
    if (!options.authenticate) {
      fail("--auth none is allowed only on a loopback address, and {} is not one", options.host);
    }
    if (options.tls_key.empty()) {
      fail("{} is not a loopback address, so passwords need TLS: give --tls-cert and --tls-key",
           options.host);
    }
  }
  if (options.tls_key.empty()) return {};
  return wire::TlsContext::server(options.tls_certificate, options.tls_key);
}

double resident_bytes() {
  double size = 0;
  double resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * getpagesize();
}

}  // namespace

void log_line(std::string_view line) {
  std::string text =
      fmt::format("{:%FT%TZ} ",
                  std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now()));
  for (const char c : line) {
    if (static_cast<unsigned char>(c) >= ' ' && c != '\x7F') {
      text += c;
    } else {
      text += c == '\n' ? "\\n" : fmt::format("\\x{:02X}", static_cast<int>(c));
    }
  }
  text += '\n';
  std::fwrite(text.data(), 1, text.size(), stderr);
}

std::string random_bytes(size_t count) {
  std::string bytes(count, '\0');
  if (RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(count)) != 1) {
    internal_error("the system gave no random bytes");
  }
  return bytes;
}

std::string random_id() { return boost::algorithm::hex_lower(random_bytes(16)); }

Core::Core(Options options, const std::string& home)
    : options_(std::move(options)),
      settings_(server_settings(options_)),
      tls_(checked_tls(options_)),
      warehouse_(home, settings_, never_cancelled_),
      instance_(home),
      users_(home),
      admission_(query_slots(settings_)),
      results_{.disk_limit = at_least(settings_, kMaxSpilledResults, 0)},
      idle_session_(settings_.milliseconds(kIdleSessionTimeout)),
      idle_operation_(settings_.milliseconds(kIdleOperationTimeout)),
      history_size_(at_least(settings_, kHistorySize, 0)) {
  at_least(settings_, kMaxSessions, 1);
  at_least(settings_, kMaxMessageSize, 1024);
  at_least(settings_, kDefaultFetchSize, 1);
  warehouse_.catalog().database_names();  // A metastore that cannot be had stops the start.
  engine::fix_resources(settings_, warehouse_.scratch_folder(),
                        std::bind_front(&Admission::enter, &admission_));
  ticker_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(50ms);
      tick();
    }
  });
}

Core::~Core() { close_sessions(); }

wire::ListenerOptions Core::listener_options(int port) const {
  const auto sessions = static_cast<size_t>(settings_.integer(kMaxSessions));
  return {.host = options_.host,
          .port = port,
          .tls = tls_,
          .max_connections = std::max<size_t>(64, kConnectionsPerSession * sessions),
          .log = log_line};
}

wire::Limits Core::message_limits() const {
  return {.message_bytes = static_cast<size_t>(settings_.bytes(kMaxMessageSize))};
}

bool Core::authenticate(const std::string& user, const std::string& password) {
  if (!options_.authenticate || users_.check(user, password)) return true;
  ++failed_logins_;
  return false;
}

std::shared_ptr<ClientSession> Core::open_session(const std::string& user,
                                                  const std::string& client) {
  const std::scoped_lock lock(sessions_mutex_);
  if (draining_) fail("the server is stopping, and takes no more sessions");
  const auto open = std::ranges::count_if(sessions_, [](auto& other) { return !other->closed(); });
  if (open >= settings_.integer(kMaxSessions)) {
    fail("the server has {} open sessions, which is its limit ({})", open, kMaxSessions.name);
  }
  ++sessions_opened_;
  return sessions_.emplace_back(std::make_shared<ClientSession>(*this, user, client));
}

void Core::remember(std::shared_ptr<Operation> operation) {
  const std::scoped_lock lock(history_mutex_);
  history_.push_back(std::move(operation));
  // Unfinished statements stay, however old.
  for (auto at = history_.begin(); at != history_.end() && history_.size() > history_size_;) {
    at = (*at)->status().ended() ? history_.erase(at) : std::next(at);
  }
}

void Core::count(const Status& ended) {
  ++ended_[static_cast<size_t>(ended.state)];
  rows_ += ended.rows;
  microseconds_ += ended.elapsed.count();
}

std::vector<QueryRecord> Core::history() const {
  const std::scoped_lock lock(history_mutex_);
  std::vector<QueryRecord> records;
  records.reserve(history_.size());
  for (auto at = history_.rbegin(); at != history_.rend(); ++at) records.push_back((*at)->record());
  return records;
}

std::shared_ptr<Operation> Core::find_in_history(const std::string& id) const {
  const std::scoped_lock lock(history_mutex_);
  const auto found = std::ranges::find(history_, id, &Operation::id);
  return found == history_.end() ? nullptr : *found;
}

std::vector<Metric> Core::metrics() const {
  std::vector<Metric> all;
  const auto add = [&](std::string_view name, std::string_view help, auto value) {
    all.push_back({std::string(name), std::string(help), name.ends_with("_total"),
                   static_cast<double>(value)});
  };
  const auto ended = [&](State state) { return ended_[static_cast<size_t>(state)].load(); };
  {
    const std::scoped_lock lock(sessions_mutex_);
    add("skep_sessions", "Sessions that are open or closing.", sessions_.size());
  }
  add("skep_sessions_opened_total", "Sessions opened.", sessions_opened_.load());
  add("skep_failed_logins_total", "Wrong users or passwords.", failed_logins_.load());
  add("skep_operations", "Statements that clients have not closed.", open_operations_.load());
  add("skep_query_slots", "Queries that may run at once.", admission_.slots());
  add("skep_queries_running", "Queries that hold a slot.", admission_.running());
  add("skep_queries_queued", "Queries that wait for a slot.", admission_.waiting());
  add("skep_queries_finished_total", "Statements that succeeded.", ended(State::Finished));
  add("skep_queries_failed_total", "Statements that failed.", ended(State::Failed));
  add("skep_queries_cancelled_total", "Statements cancelled.", ended(State::Cancelled));
  add("skep_queries_timed_out_total", "Statements that ran out of time.", ended(State::TimedOut));
  add("skep_query_seconds_total", "Time from submission to end, of statements that have ended.",
      static_cast<double>(microseconds_) / 1e6);
  add("skep_result_rows_total", "Rows computed for clients.", rows_.load());
  add("skep_result_memory_bytes", "Results held in memory.", results_.in_memory.load());
  add("skep_result_disk_bytes", "Results held on disk.", results_.on_disk.load());
  add("process_resident_memory_bytes", "Resident memory.", resident_bytes());
  return all;
}

bool Core::tick() {
  std::unique_lock lock(sessions_mutex_);
  const std::vector<std::shared_ptr<ClientSession>> sessions = sessions_;
  lock.unlock();
  const Clock::time_point now = Clock::now();
  bool busy = false;
  size_t operations = 0;
  for (const auto& session : sessions) {
    const ClientSession::Activity activity = session->tick(now);
    busy |= activity.busy;
    operations += activity.operations;
    if (!activity.ended) continue;
    const std::scoped_lock forgetting(sessions_mutex_);
    std::erase(sessions_, session);
  }
  open_operations_ = operations;
  return busy;
}

void Core::close_sessions() {
  start_draining();
  for (;; std::this_thread::sleep_for(5ms)) {
    tick();
    const std::scoped_lock lock(sessions_mutex_);
    if (sessions_.empty()) return;
    for (const auto& session : sessions_) session->close();
  }
}

}  // namespace skep::server
