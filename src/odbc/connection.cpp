#include "odbc/connection.h"

#include <odbcinst.h>

#include "client/thrift/open.h"

namespace skep::odbc {
namespace {

using Attributes = std::vector<std::pair<std::string, std::string>>;

/// Takes `{...}`, in which `}}` is one brace, from the front of the text.
std::string take_braced(std::string_view& text) {
  std::string value;
  for (size_t at = 1; at < text.size(); ++at) {
    if (text.substr(at).starts_with("}}")) {
      ++at;
    } else if (text[at] == '}') {
      text = trim(text.substr(at + 1));
      return value;
    }
    value += text[at];
  }
  fail_with("08001", "the connection string has a {{ that is never closed");
}

Attributes parse_connection_string(std::string_view text) {
  Attributes attributes;
  while (text = trim(text), !text.empty()) {
    const size_t equals = text.find_first_of("=;");
    if (equals == 0 && text[0] == ';') {
      text.remove_prefix(1);
      continue;
    }
    if (equals == text.npos || text[equals] != '=') {
      fail_with("08001",
                "the connection string has a part that is not NAME=value; put a value that "
                "holds a semicolon in braces");
    }
    std::string& value = attributes.emplace_back(trim(text.substr(0, equals)), "").second;
    text = trim(text.substr(equals + 1));
    if (text.starts_with('{')) {
      value = take_braced(text);
    } else {
      const size_t end = std::min(text.find(';'), text.size());
      value = trim(text.substr(0, end));
      text.remove_prefix(end);
    }
  }
  return attributes;
}

void add_data_source(Attributes& attributes, const std::string& name) {
  const auto read = [&](const char* key) {
    std::string text(16 << 10, '\0');
    const int size = SQLGetPrivateProfileString(name.c_str(), key, "", text.data(),
                                                std::ssize(text), "odbc.ini");
    return text.substr(0, std::max(size, 0));
  };
  const std::string keys = read(nullptr);
  for (const std::string_view key : split(keys, '\0')) {
    if (!key.empty()) attributes.emplace_back(key, read(std::string(key).c_str()).c_str());
  }
}

const std::string* find_attribute(const Attributes& attributes, std::string_view name) {
  for (const auto& [key, value] : attributes) {
    if (equals_ignore_case(key, name)) return &value;
  }
  return nullptr;
}

/// The name under which `apply` knows an attribute.
std::string canonical_name(const std::string& name) {
  constexpr std::pair<std::string_view, const char*> kAliases[] = {
      {"uid", "user"}, {"pwd", "password"}, {"server", "host"}, {"schema", "database"}};
  const std::string key = to_lower(name);
  for (const auto& [alias, canonical] : kAliases) {
    if (key == alias) return canonical;
  }
  return key.find_first_of(":.") == key.npos ? key : name;  // Others' names keep their case.
}

int positive_number(std::string_view name, std::string_view text, int most) {
  int value = 0;
  if (!parse_integer(text, value) || value < 1 || value > most) {
    fail("{} must be a number from 1 to {}", name, most);
  }
  return value;
}

}  // namespace

void Connection::connect(std::string_view connection_string) {
  open(parse_connection_string(connection_string));
}

void Connection::connect(const std::string& data_source, const std::string& user,
                         const std::string& password) {
  Attributes attributes{{"DSN", data_source}};
  if (!user.empty()) attributes.emplace_back("UID", user);
  if (!password.empty()) attributes.emplace_back("PWD", password);
  open(std::move(attributes));
}

void Connection::open(Attributes attributes) {
  if (session_) fail_with("08002", "the connection is already open");
  if (const std::string* name = find_attribute(attributes, "dsn")) {
    data_source_ = *name;
    add_data_source(attributes, data_source_);
  }
  const std::string* url = find_attribute(attributes, "url");
  address_ = url ? client::parse_url(*url) : client::Address();
  std::set<std::string> seen{"dsn",         "url",   "driver",   "driver64",
                             "description", "trace", "tracefile"};
  for (const auto& [name, value] : attributes) {
    if (const std::string key = canonical_name(name); seen.insert(key).second) apply(key, value);
  }
  if (address_.host.empty()) fail_with("08001", "name the server with Host or URL");
  if (!address_.init_file.empty()) unsupported("initFile is not supported through ODBC");
  if (login_timeout_) address_.login_timeout = *login_timeout_;
  if (reply_timeout_.count() > 0) address_.reply_timeout = reply_timeout_;
  // Else the columns of `SELECT *` would be named table.column.
  address_.settings.emplace("hive.resultset.use.unique.column.names", "false");
  session_ = client::open_connection(address_);
}

void Connection::apply(const std::string& name, const std::string& value) {
  constexpr std::string_view kSetting = "hiveconf:";
  constexpr std::string_view kVariable = "hivevar:";
  if (name == "host") {
    client::set_host(address_, value);
  } else if (name == "port") {
    address_.port = positive_number("Port", value, 65535);
  } else if (name == "database") {
    if (!value.empty()) address_.database = value;
  } else if (name == "stringcolumnlength") {
    unbounded_length_ = positive_number("StringColumnLength", value, 1 << 28);
  } else if (name == "ssl" && (value == "0" || value == "1")) {
    address_.tls = value == "1";
  } else if (name.starts_with(kSetting)) {
    address_.settings[name.substr(kSetting.size())] = value;
  } else if (name.starts_with(kVariable)) {
    address_.variables[name.substr(kVariable.size())] = value;
  } else if (!client::set_parameter(address_, name, value)) {
    // After a password, it may be the rest of one that needed braces.
    warn("01S00", fmt::format("an unknown connection attribute was ignored: {}",
                              address_.password ? "one after the password" : name));
  }
}

void Connection::disconnect() {
  statements_.clear();
  session_.reset();
}

Statement& Connection::add_statement() {
  const std::lock_guard lock(statements_mutex_);
  return statements_.emplace_back(*this);
}

void Connection::remove_statement(const Statement& statement) {
  const std::lock_guard lock(statements_mutex_);
  statements_.remove_if([&](const Statement& other) { return &other == &statement; });
}

client::Connection& Connection::session() const {
  if (!session_) fail_with("08003", "the connection is not open");
  return *session_;
}

void Connection::set_attribute(SQLINTEGER attribute, SQLULEN value) {
  switch (attribute) {
    case SQL_ATTR_AUTOCOMMIT:
      auto_commit_ = value != SQL_AUTOCOMMIT_OFF;
      has_written_ = false;
      if (!auto_commit_) warn("01S02", "each statement commits by itself all the same");
      return;
    case SQL_ATTR_ACCESS_MODE:
      read_only_ = value == SQL_MODE_READ_ONLY;
      return;
    case SQL_ATTR_LOGIN_TIMEOUT:
      login_timeout_ = std::chrono::seconds(static_cast<SQLUINTEGER>(value));
      return;
    case SQL_ATTR_CONNECTION_TIMEOUT:
      if (session_) return warn("01S02", "the connection's time-out is fixed once it is open");
      reply_timeout_ = std::chrono::seconds(static_cast<SQLUINTEGER>(value));
      return;
    case SQL_ATTR_TXN_ISOLATION:
    case SQL_ATTR_PACKET_SIZE:
    case SQL_ATTR_CURRENT_CATALOG:
      return warn("01S02", "the attribute has no effect");
    case SQL_ATTR_QUIET_MODE:
      return;
    case SQL_ATTR_METADATA_ID:
    case SQL_ATTR_ASYNC_ENABLE:
      if (value == 0) return;
      [[fallthrough]];
    default:
      // For SQL_ATTR_ANSI_APP, this error says that all applications are treated alike.
      fail_with("HYC00", "the connection attribute {} is not supported", attribute);
  }
}

void Connection::get_attribute(SQLINTEGER attribute, SQLPOINTER out, const TextOut& text) {
  switch (attribute) {
    case SQL_ATTR_AUTOCOMMIT:
      return put<SQLUINTEGER>(out, auto_commit_);
    case SQL_ATTR_ACCESS_MODE:
      return put<SQLUINTEGER>(out, read_only_);
    case SQL_ATTR_LOGIN_TIMEOUT:
      return put<SQLUINTEGER>(
          out, login_timeout_ ? login_timeout_->count() : address_.login_timeout.count() / 1000);
    case SQL_ATTR_CONNECTION_TIMEOUT:
      return put<SQLUINTEGER>(out, reply_timeout_.count());
    case SQL_ATTR_CONNECTION_DEAD:
      return put<SQLUINTEGER>(out, !session_ || session_->is_broken());
    case SQL_ATTR_CURRENT_CATALOG:
      return text.write("", *this);
    case SQL_ATTR_TXN_ISOLATION:
    case SQL_ATTR_AUTO_IPD:
    case SQL_ATTR_METADATA_ID:
      return put<SQLUINTEGER>(out, 0);
    default:
      fail_with("HYC00", "the connection attribute {} is not supported", attribute);
  }
}

void Connection::end_transaction(SQLSMALLINT completion) {
  if (has_written_.exchange(false) && completion == SQL_ROLLBACK) {
    fail_with("HYC00", "a rollback is not supported: each statement has already committed");
  }
}

}  // namespace skep::odbc
