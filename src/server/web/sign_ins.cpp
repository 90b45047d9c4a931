#include "server/web/sign_ins.h"

#include "server/web/refusal.h"

namespace skep::server::web {
namespace {

constexpr std::chrono::hours kIdleLimit{12};
/// Past this, a user's least recently used one ends.
constexpr size_t kMaxSignInsOfUser = 8;

std::string cookie_name(const Core& core) {
  const int port = core.options().web_port;
  return fmt::format("{}skep-{}", core.has_tls() ? "__Host-" : "",
                     port != 0 ? std::to_string(port) : random_id().substr(0, 8));
}

}  // namespace

SignIns::SignIns(Core& core)
    : core_(core),
      cookie_name_(cookie_name(core)),
      everyone_(core.options().authenticate
                    ? nullptr
                    : std::make_shared<Visitor>(core, driver::default_user())) {}

std::shared_ptr<Visitor> SignIns::find(const HttpRequest& request) {
  if (everyone_) return everyone_;
  const Clock::time_point now = Clock::now();
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [&](const auto& entry) { return now - entry.second.used > kIdleLimit; });
  const auto found = entries_.find(token_of(request));
  if (found == entries_.end()) return nullptr;
  Entry& entry = found->second;
  if (core_.users().credential_version(entry.visitor->user()) != entry.credential_version) {
    entries_.erase(found);
    return nullptr;
  }
  entry.used = now;
  return entry.visitor;
}

std::shared_ptr<Visitor> SignIns::sign_in(const std::string& user, const std::string& password,
                                          HttpResponse& response) {
  if (everyone_) return everyone_;
  // Read first, so that a password that changes during the check does not count.
  std::string version = core_.users().credential_version(user);
  if (!core_.authenticate(user, password)) {
    throw Refusal(HttpStatus::Unauthorized, "The user or the password is wrong.");
  }
  auto visitor = std::make_shared<Visitor>(core_, user);
  const std::string token = random_id();
  set_cookie(response, token);

  const std::lock_guard lock(mutex_);
  std::multimap<Clock::time_point, std::string> own;
  for (const auto& [other, entry] : entries_) {
    if (entry.visitor->user() == user) own.emplace(entry.used, other);
  }
  if (own.size() >= kMaxSignInsOfUser) entries_.erase(own.begin()->second);
  entries_[token] = {visitor, std::move(version), Clock::now()};
  return visitor;
}

void SignIns::sign_out(const HttpRequest& request, HttpResponse& response) {
  set_cookie(response, "");
  const std::lock_guard lock(mutex_);
  entries_.erase(token_of(request));
}

std::string SignIns::token_of(const HttpRequest& request) const {
  const std::string start = cookie_name_ + "=";
  for (std::string_view cookie : split(request.header("cookie"), ';')) {
    cookie = trim(cookie);
    if (cookie.starts_with(start)) return std::string(cookie.substr(start.size()));
  }
  return "";
}

void SignIns::set_cookie(HttpResponse& response, const std::string& token) const {
  response.headers.emplace_back(
      "Set-Cookie",
      fmt::format("{}={}; Path=/; HttpOnly; SameSite=Strict{}{}", cookie_name_, token,
                  core_.has_tls() ? "; Secure" : "", token.empty() ? "; Max-Age=0" : ""));
}

}  // namespace skep::server::web
