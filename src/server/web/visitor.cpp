#include "server/web/visitor.h"

#include "driver/access/authority.h"
#include "driver/access/visibility.h"
#include "server/settings.h"
#include "server/web/refusal.h"
#include "sql/parser.h"

namespace skep::server::web {
namespace {

constexpr char kClient[] = "web";
/// Closed browser tabs leave their sessions behind, so past this the least recently used one ends.
constexpr size_t kMaxSheets = 24;
constexpr size_t kKeptResults = 50;
/// Their bytes in all, in units of skep.web.max.result.size.
constexpr uint64_t kKeptLargestResults = 4;

}  // namespace

Visitor::~Visitor() {
  if (browser_) browser_->close();
  for (const auto& sheet : sheets_) sheet->session->close();
}

void Visitor::browse(const std::function<void(driver::Session&)>& body) {
  std::unique_lock lock(mutex_);
  if (!browser_ || browser_->closed()) browser_ = core_.open_session(user_, kClient);
  const std::shared_ptr<ClientSession> session = browser_;
  lock.unlock();
  session->call(body);
}

bool Visitor::is_admin() {
  bool admin = false;
  browse([&](driver::Session& session) {
    const auto roles = [&] {
      return driver::access::Memberships(session.catalog(), session.settings())
          .roles_of({.name = user_}, true);
    };
    admin = driver::access::is_admin(session) ||
            roles().contains(std::string(driver::access::kAdminRole));
  });
  return admin;
}

std::shared_ptr<Sheet> Visitor::open_sheet(const std::string& database) {
  return add_sheet([&](driver::Session& session) {
    if (database != session.database()) session.execute("USE " + sql::quote_identifier(database));
  });
}

std::shared_ptr<Sheet> Visitor::open_sample_sheet() {
  auto sheet = add_sheet([](driver::Session& session) {
    session.settings().set("hive.variable.substitute", "false");
  });
  sheet->single_use = true;
  return sheet;
}

std::shared_ptr<Sheet> Visitor::add_sheet(const std::function<void(driver::Session&)>& prepare) {
  auto sheet = std::make_shared<Sheet>();
  sheet->session = core_.open_session(user_, kClient);
  try {
    sheet->session->call([&](driver::Session& session) {
      sheet->scratch_folder = session.warehouse().scratch_folder();
      prepare(session);
    });
  } catch (...) {
    sheet->session->close();
    throw;
  }
  const std::lock_guard lock(mutex_);
  std::erase_if(sheets_, [](const auto& other) { return other->session->closed(); });
  if (sheets_.size() >= kMaxSheets) {
    const auto last_use = [](const auto& other) { return other->used.load(); };
    (*std::ranges::min_element(sheets_, {}, last_use))->session->close();
  }
  sheets_.push_back(sheet);
  return sheet;
}

std::shared_ptr<Sheet> Visitor::sheet(const std::string& id) {
  const std::lock_guard lock(mutex_);
  for (const auto& sheet : sheets_) {
    if (sheet->session->id() == id && !sheet->session->closed()) return sheet;
  }
  throw Refusal(HttpStatus::Gone,
                "This tab's session has ended, and with it any settings and temporary tables. Run "
                "again to start a new one.");
}

std::shared_ptr<Run> Visitor::start(std::shared_ptr<Sheet> sheet, std::string text) {
  const auto max_bytes = static_cast<uint64_t>(core_.settings().bytes(kMaxWebResultSize));
  auto run = std::make_shared<Run>(std::move(sheet), std::move(text), max_bytes);
  const std::lock_guard lock(mutex_);
  size_t count = 0;
  uint64_t bytes = 0;
  std::erase_if(runs_, [&](const auto& old) {
    if (!old->ended()) return old->abandoned();
    const bool is_surplus = ++count >= kKeptResults || bytes > kKeptLargestResults * max_bytes;
    bytes += old->bytes();
    return is_surplus;
  });
  runs_.push_front(run);
  return run;
}

std::shared_ptr<Run> Visitor::run(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(runs_, id, [](const auto& run) { return run->id(); });
  if (found == runs_.end()) {
    throw Refusal(HttpStatus::NotFound, "This result is no longer kept. Run the statement again.");
  }
  return *found;
}

}  // namespace skep::server::web
