#include "cli/backend.h"

namespace skep::cli {
namespace {

class LocalBackend final : public Backend {
 public:
  explicit LocalBackend(driver::Session& session) : session_(session) {}

  driver::Result execute(std::string_view text) override { return session_.execute(text); }

  Error locate(const Error& error) override {
    if (!error.offset()) return error;
    const std::string_view text = session_.statement_text();
    const size_t at = *error.offset();
    std::string message = error.what();
    const auto reference = at < text.size() ? driver::find_reference(text, at) : std::nullopt;
    if (reference && reference->data() == &text[at] &&
        !variables().find(driver::referenced_name(*reference), settings())) {
      message =
          fmt::format("{} has no value; give it one with SET, --hivevar or --hiveconf", *reference);
    }
    return {error.kind(), message, session_.original_offset(at)};
  }

  Settings& settings() override { return session_.settings(); }
  driver::Variables& variables() override { return session_.variables(); }
  std::string database() override { return session_.database(); }
  engine::Progress& progress() override { return session_.progress(); }

  std::vector<std::string> database_names() override { return session_.catalog().database_names(); }

  std::vector<std::string> table_names(const std::string& database) override {
    std::vector<std::string> names;
    if (!session_.catalog().find_database(database)) return names;
    for (const auto& table : session_.catalog().tables(database)) names.push_back(table.name);
    return names;
  }

  std::vector<std::string> column_names(const std::string& database,
                                        const std::string& name) override {
    std::vector<std::string> names;
    if (const catalog::TablePtr table = session_.catalog().find_table(database, name)) {
      for (const Field& column : table->storage.columns) names.push_back(column.name);
      for (const Field& key : table->partition_keys) names.push_back(key.name);
    }
    return names;
  }

 private:
  driver::Session& session_;
};

}  // namespace

std::unique_ptr<Backend> local_backend(driver::Session& session) {
  return std::make_unique<LocalBackend>(session);
}

}  // namespace skep::cli
