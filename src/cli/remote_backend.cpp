#include "cli/remote_backend.h"

#include <algorithm>

#include "cli/login.h"
#include "cli/output.h"
#include "client/connection.h"
#include "client/error_place.h"
#include "driver/instance.h"
#include "driver/set_command.h"
#include "driver/words.h"

namespace skep::cli {
namespace {

using client::Listing;

void print_warnings(client::Operation& operation) {
  for (const std::string& line : operation.warnings()) print_message("WARNING: " + line);
}

class RemoteRows final : public engine::RowStream {
 public:
  explicit RemoteRows(std::unique_ptr<client::Operation> operation)
      : operation_(std::move(operation)) {}

  std::optional<Batch> next() override {
    rows_ = operation_->fetch();
    if (rows_) return Batch{rows_->columns, rows_->size};
    print_warnings(*operation_);
    return std::nullopt;
  }

 private:
  std::unique_ptr<client::Operation> operation_;
  std::optional<client::RowSet> rows_;
};

/// As much of the type as printers need.
Type printed_type(const client::Column& column) {
  if (column.kind == TypeKind::Decimal) return Type::decimal(Type::kMaxPrecision, 0);
  const Type type(column.kind);
  return type.is_text() || type.is_nested() ? Type(TypeKind::String) : type;
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](auto word) { return driver::take_word(text, word); });
}

class RemoteBackend final : public Backend {
 public:
  RemoteBackend(const Properties& settings, const Properties& variables, std::string database)
      : database_(std::move(database)) {
    variables_.hive = variables;
    for (const auto& [name, value] : settings) remember(name, value);
    initial_settings_ = settings_;
  }

  void open(client::Address address) {
    std::erase_if(address.settings, [](const auto& pair) { return is_shell_setting(pair.first); });
    try {
      connection_ = client::connect(address);
    } catch (const client::SqlError& error) {
      if (error.state != client::SqlError::kLoginRefused || address.password) throw;
      if (!can_prompt()) fail("{}. No password was given: use -n with -w or -p", error.what());
      prompt_for_login(address);
      connection_ = client::connect(address);
    }
  }

  driver::Result execute(std::string_view text) override {
    text_ = text;
    {
      const std::lock_guard lock(stop_source_mutex_);
      stop_source_ = {};
    }
    progress_.cancelled = false;
    reported_ = 0;

    std::string_view arguments = text;
    if (driver::take_word(arguments, "set")) return set(arguments);
    driver::Result result = run();
    if (driver::take_word(arguments, "reset")) reset(arguments);
    if (driver::take_word(arguments, "use")) {
      database_ = to_lower(substitute(arguments));
      std::erase(database_, '`');
    }
    return result;
  }

  Error locate(const Error& error) override { return client::with_place(error, text_); }

  Settings& settings() override { return settings_; }
  driver::Variables& variables() override { return variables_; }
  std::string database() override { return database_; }
  engine::Progress& progress() override { return progress_; }
  bool is_remote() const override { return true; }
  double reported_progress() const override { return reported_; }

  void send_cancel() override {
    const std::lock_guard lock(stop_source_mutex_);
    stop_source_.request_stop();
  }

  std::vector<std::string> database_names() override { return names({Listing::Kind::Schemas}, 0); }
  std::vector<std::string> table_names(const std::string& database) override {
    return names({Listing::Kind::Tables, database, "%"}, 2);
  }
  std::vector<std::string> column_names(const std::string& database,
                                        const std::string& table) override {
    if (database.empty() || table.empty()) return {};
    return names({Listing::Kind::Columns, database, table}, 3);
  }

 private:
  client::Connection& connection() {
    if (!connection_) fail("there is no connection; open one with !connect jdbc:hive2://HOST:PORT");
    return *connection_;
  }

  driver::Result run() {
    auto operation = connection().execute(
        text_,
        {.stop = stop_source_.get_token(), .on_progress = [this](double to) { reported_ = to; }});
    driver::Result result;
    for (const client::Column& column : operation->columns()) {
      result.columns.push_back({column.name, printed_type(column)});
    }
    if (result.columns.empty()) {
      print_warnings(*operation);
      return result;
    }
    if (starts_with_any(text_, {"set", "explain", "dfs", "list", "msck"})) {
      result.layout = driver::Layout::Lines;
    }
    result.rows = std::make_unique<RemoteRows>(std::move(operation));
    return result;
  }

  driver::Result set(std::string_view arguments) {
    const size_t equals = arguments.find('=');
    std::string_view name = trim(arguments.substr(0, equals));
    driver::take_prefix(name, "hiveconf:");
    const bool is_own = is_shell_setting(name);
    if (equals == arguments.npos) {
      const auto value = is_own ? settings_.find(name) : std::nullopt;
      return value ? driver::listing_result("set", {fmt::format("{}={}", name, *value)}) : run();
    }
    driver::Result result = is_own ? driver::Result() : run();
    remember(name, substitute(trim(arguments.substr(equals + 1))));
    return result;
  }

  /// Keeps a copy of what the server was told, for the variables in SOURCE, `!` and the prompt.
  void remember(std::string_view name, const std::string& value) {
    if (driver::take_prefix(name, "hivevar:")) {
      variables_.hive[std::string(name)] = value;
    } else if (driver::take_prefix(name, "system:")) {
      variables_.system[std::string(name)] = value;
    } else {
      try {
        driver::set_checked(settings_, name, value);
      } catch (const Error&) {
        if (is_shell_setting(name)) throw;  // Of the others, the server is the judge.
      }
    }
  }

  void reset(std::string_view names) {
    if (names.empty()) settings_ = initial_settings_;
    for (const std::string& name : driver::split_words(names)) {
      settings_.reset(name);
      const Properties& initial = initial_settings_.values();
      if (initial.contains(name)) settings_.set(name, initial.at(name));
    }
  }

  /// One column of a listing. The names in it were patterns, so rows of other objects are dropped.
  std::vector<std::string> names(const Listing& listing, size_t column) {
    std::vector<std::string> found;
    const auto operation = connection().list(listing);
    while (const auto rows = operation->fetch()) {
      const auto text = [&](size_t index, size_t row) -> std::string_view {
        if (index >= rows->columns.size()) return "";
        const ColumnView& cells = rows->columns[index];
        return !cells.type->is_text() || cells.is_null(row) ? "" : cells.get<std::string_view>(row);
      };
      for (size_t row = 0; row < rows->size; ++row) {
        if (column > 1 && text(1, row) != listing.schema) continue;
        if (column > 2 && text(2, row) != listing.table) continue;
        found.emplace_back(text(column, row));
      }
    }
    return found;
  }

  std::unique_ptr<client::Connection> connection_;
  Settings settings_;
  Settings initial_settings_;
  driver::Variables variables_{driver::default_user()};
  std::string database_;
  std::string text_;  // Of the running or last statement.

  engine::Progress progress_;
  std::atomic<double> reported_{0};
  std::mutex stop_source_mutex_;
  std::stop_source stop_source_;
};

}  // namespace

bool is_shell_setting(std::string_view name) {
  return name.starts_with("hive.cli.") || name.starts_with("skep.cli.") ||
         name == driver::kSilent.name;
}

std::unique_ptr<Backend> remote_backend(client::Address address) {
  auto backend =
      std::make_unique<RemoteBackend>(address.settings, address.variables, address.database);
  backend->open(std::move(address));
  return backend;
}

std::unique_ptr<Backend> closed_backend(const Settings& settings) {
  return std::make_unique<RemoteBackend>(settings.values(), Properties(), "");
}

}  // namespace skep::cli
