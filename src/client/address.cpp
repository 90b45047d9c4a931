#include "client/address.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include "common/error.h"

namespace skep::client {
namespace {

using std::chrono::milliseconds;

int whole_number(std::string_view name, std::string_view text, int least,
                 int most = std::numeric_limits<int>::max()) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || value < least || value > most) {
    fail("the {} must be a whole number from {} to {}", name, least, most);
  }
  return value;
}

bool choose(std::string_view name, std::string_view value, std::string_view yes,
            std::string_view no) {
  if (equals_ignore_case(value, yes)) return true;
  if (!equals_ignore_case(value, no)) fail("{} must be {} or {}", name, yes, no);
  return false;
}

/// Text that goes into an HTTP request's head as it is.
std::string header_text(std::string_view parameter, std::string_view text,
                        std::string_view also_forbidden = "") {
  const auto is_forbidden = [&](unsigned char c) {
    return c < ' ' || also_forbidden.find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (std::ranges::any_of(text, is_forbidden)) {
    fail("{} holds a character that HTTP does not allow there", parameter);
  }
  return std::string(text);
}

void set_authentication(Address& address, std::string_view value) {
  const std::string kind = to_lower(value);
  for (const char* refused : {"kerberos", "delegationtoken", "jwt", "browser", "token"}) {
    if (kind == refused) unsupported("auth={} is not supported; use a user and a password", value);
  }
  constexpr std::string_view kWithPassword[] = {"none", "plain", "ldap", "custom", "pam"};
  if (kind != "nosasl" && std::ranges::count(kWithPassword, kind) == 0) {
    fail("auth must be noSasl, or be left out for a user and a password");
  }
  address.sasl = kind != "nosasl";
}

/// Fails on a parameter of Hive's driver that the client cannot honour.
void refuse(std::string_view name, std::string_view value) {
  struct Refusal {
    std::string_view prefix;
    std::string_view harmless;  // A value that asks for nothing.
    std::string_view feature;
    std::string_view advice;
  };
  constexpr std::string_view kUsePassword = "use a user and a password";
  constexpr Refusal kRefusals[] = {
      {"principal", "", "Kerberos", kUsePassword},
      {"kerberos", "", "Kerberos", kUsePassword},
      {"saslqop", "auth", "SASL encryption", "use ssl=true"},
      {"sasl.qop", "auth", "SASL encryption", "use ssl=true"},
      {"jwt", "", "a JSON web token", kUsePassword},
      {"browser", "", "single sign-on", kUsePassword},
      {"servicediscoverymode", "none", "ZooKeeper discovery", "name one server's host and port"},
      {"zookeeper", "", "ZooKeeper discovery", "name one server's host and port"},
      {"twoway", "false", "a client certificate", kUsePassword},
      {"sslkeystore", "", "a client certificate", kUsePassword},
      {"keystore", "", "a client certificate", kUsePassword},
      {"storepasswordpath", "", "a credential store", "give sslTrustStore a PEM file"},
      {"truststoretype", "pem", "a JKS or PKCS12 trust store", "give sslTrustStore a PEM file"},
  };
  for (const Refusal& refusal : kRefusals) {
    if (to_lower(name).starts_with(refusal.prefix) && to_lower(value) != refusal.harmless) {
      unsupported("{} ({}) is not supported; {}", refusal.feature, name, refusal.advice);
    }
  }
}

std::string percent_decoded(std::string_view text) {
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<uint8_t>(text[i]);
    if (byte == '%') {
      const std::string_view digits = text.substr(i + 1, 2);
      if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2) {
        fail("the URL has a % that starts no escape; write it as %25");
      }
      i += 2;
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

/// Removes and returns what follows the first `mark`.
std::string_view cut(std::string_view& text, char mark) {
  const size_t at = std::min(text.find(mark), text.size());
  const std::string_view tail = text.substr(std::min(at + 1, text.size()));
  text = text.substr(0, at);
  return tail;
}

std::vector<std::pair<std::string, std::string>> pairs_of(std::string_view list) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (std::string_view name : split(list, ';')) {
    if (name.empty()) continue;
    if (name.find('=') == name.npos) {
      fail("the URL has a part that is not name=value; in a value, write ; ? # as %3B %3F %23");
    }
    const std::string_view value = cut(name, '=');
    pairs.emplace_back(percent_decoded(name), percent_decoded(value));
  }
  return pairs;
}

void read_authority(Address& address, std::string_view authority) {
  if (authority.find(',') != authority.npos) {
    unsupported("a list of hosts (ZooKeeper discovery) is not supported; name one server");
  }
  const size_t colon = authority.rfind(':');
  if (colon != authority.npos && !authority.ends_with(']')) {
    address.port = whole_number("URL's port", authority.substr(colon + 1), 1, 65535);
    authority = authority.substr(0, colon);
    if (authority.empty()) fail("the URL has a port but no host");
  }
  set_host(address, authority);
}

void read_parameters(Address& address, std::string_view list) {
  std::set<std::string> seen;
  for (const auto& [name, value] : pairs_of(list)) {
    const bool after_secret = std::ranges::any_of(
        seen, [](const std::string& earlier) { return earlier.ends_with("password"); });
    if (!set_parameter(address, name, value)) {
      if (after_secret) {
        fail("the URL has an unknown parameter after a password; in a password, write ; as %3B");
      }
      fail("the URL has an unknown parameter, {}; settings go after a ?, variables after a #",
           name);
    }
    if (!seen.insert(to_lower(name)).second) fail("the URL gives {} twice", name);
  }
}

}  // namespace

std::string Address::endpoint() const {
  return host.find(':') == host.npos ? fmt::format("{}:{}", host, port)
                                     : fmt::format("[{}]:{}", host, port);
}

void set_host(Address& address, std::string_view host) {
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  address.host = header_text("the host", host, " ");
}

bool set_parameter(Address& address, std::string_view name, std::string_view value) {
  constexpr std::string_view kHeader = "http.header.";
  constexpr std::string_view kCookie = "http.cookie.";
  // These change nothing that the client does.
  constexpr std::string_view kAccepted[] = {"applicationname",
                                            "cookiename",
                                            "requesttrack",
                                            "saslqop",
                                            "sasl.qop",
                                            "servicediscoverymode",
                                            "twoway",
                                            "truststoretype",
                                            "truststorepassword",
                                            "trustmanagerfactoryalgorithm",
                                            "thrift.client.max.message.size"};
  refuse(name, value);
  const std::string key = to_lower(name);
  if (key == "user") {
    address.user = value;
  } else if (key == "password") {
    address.password = value;
  } else if (key == "auth") {
    set_authentication(address, value);
  } else if (key == "ssl") {
    address.tls = choose(name, value, "true", "false");
  } else if (key == "ssltruststore") {
    address.trust_store = value;
  } else if (key == "transportmode" || key == "hive.server2.transport.mode") {
    address.http = choose(name, value, "http", "binary");
  } else if (key == "httppath" || key == "hive.server2.thrift.http.path") {
    address.http_path = (value.starts_with('/') ? "" : "/") + header_text(name, value, " ");
  } else if (key.starts_with(kHeader) || key.starts_with(kCookie)) {
    Properties& list = key.starts_with(kHeader) ? address.http_headers : address.http_cookies;
    list[header_text("a header's name", name.substr(kHeader.size()), " :")] =
        header_text(name, value);
  } else if (key == "cookieauth") {
    address.keep_cookies = choose(name, value, "true", "false");
  } else if (key == "retries") {
    address.attempts = std::max(1, whole_number(name, value, 0));
  } else if (key == "retryinterval") {
    address.retry_interval = milliseconds(whole_number(name, value, 0));
  } else if (key == "sockettimeout") {
    address.reply_timeout = milliseconds(whole_number(name, value, 0));
  } else if (key == "fetchsize") {
    if (const int rows = whole_number(name, value, 0, 1'000'000)) address.fetch_rows = rows;
  } else if (key == "initfile") {
    address.init_file = value;
  } else if (key == "hive.server2.proxy.user") {
    address.settings[key] = value;
  } else if (key == "wmpool") {
    address.variables["wmpool"] = value;
  } else if (key == "hivecreateasexternallegacy") {
    address.settings["hive.create.as.external.legacy"] = value;
  } else {
    return std::ranges::count(kAccepted, key) > 0;
  }
  return true;
}

Address parse_url(std::string_view url) {
  if (!url.starts_with(kUrlPrefix)) fail("the URL must start with {}", kUrlPrefix);
  url.remove_prefix(kUrlPrefix.size());
  const std::string_view variables = cut(url, '#');
  const std::string_view settings = cut(url, '?');
  const std::string_view parameters = cut(url, ';');
  if (url.find('@') != url.npos) {
    fail("the URL cannot have a user before its host; add ;user=NAME after the database");
  }
  const std::string_view database = cut(url, '/');

  Address address;
  read_parameters(address, parameters);
  read_authority(address, url);
  if (!database.empty()) address.database = percent_decoded(database);
  for (const auto& [name, value] : pairs_of(settings)) {
    if (name == "hive.server2.transport.mode" || name == "hive.server2.thrift.http.path") {
      set_parameter(address, name, value);
    } else {
      address.settings[name] = value;
    }
  }
  for (const auto& [name, value] : pairs_of(variables)) address.variables[name] = value;
  return address;
}

}  // namespace skep::client
