#include "driver/materialized/view_state.h"

#include "catalog/catalog.h"
#include "driver/access/guard.h"
#include "formats/effective_storage.h"
#include "plan/materialized/views.h"
#include "plan/trees.h"
#include "storage/acid_layout.h"
#include "storage/path.h"
#include "types/time_zone.h"

namespace skep::driver {
namespace {

/// Settings that functions and readers look at, and that a plan does not show.
constexpr std::string_view kHiddenSettings[] = {
    "hive.avro.",       "hive.compat",          "hive.datetime.",  "hive.int.timestamp.",
    "hive.lazysimple.", "hive.local.time.zone", "hive.masking.",   "hive.parquet.",
    "orc.force.",       "orc.proleptic.",       "parquet.column.", "textinputformat."};

size_t hash_of(const std::string& text) { return std::hash<std::string>()(text); }

/// Empty if the same files could give other rows.
std::string meaning_of(const plan::Plan& definition, const Settings& settings) {
  bool repeatable = true;
  size_t values = 0;  // Such as that of current_date.
  plan::for_each_node(definition, [&](const plan::Plan& node) {
    const auto* scan = node.as<plan::Scan>();
    repeatable &= !node.as<plan::Transform>() && (!scan || catalog::is_transactional(*scan->table));
    plan::Plan expressions{node.node};
    plan::for_each_expression(expressions, [&](const plan::ExprPtr& value) {
      repeatable &= plan::is_pure(value);
      plan::any_node(value, [&](const plan::ExprPtr& part) {
        values = values * 31 + plan::ExprHash()(part);
        return false;
      });
    });
  });
  if (!repeatable) return {};
  std::string meaning = fmt::format("{} {} {}", plan::explain(definition), values,
                                    TimeZone::of_session(settings).id());
  for (const auto& [name, value] : settings.values()) {
    const auto starts = [&](std::string_view prefix) { return name.starts_with(prefix); };
    if (std::ranges::any_of(kHiddenSettings, starts)) meaning += fmt::format(" {}={}", name, value);
  }
  return fmt::format("{:x}", hash_of(meaning));
}

std::string describe(std::span<const Field> columns) {
  std::string text;
  for (const Field& column : columns) text += fmt::format("{} {},", column.name, column.type);
  return text;
}

/// What decides how a file is read.
std::string describe(const catalog::StorageDescriptor& storage) {
  return fmt::format("{} {} {} {}", describe(storage.columns), storage.input_format, storage.serde,
                     storage.serde_parameters);
}

/// One table's files, each with the last write that it holds.
class Files {
 public:
  Files(Session& session, warehouse::Snapshot& snapshot, const catalog::Table& table)
      : schema_(fmt::format("{} {} {}", describe(table.storage), describe(table.partition_keys),
                            formats::without_bookkeeping(table.parameters))) {
    const auto partitions = table.is_partitioned() ? session.catalog().partitions(table)
                                                   : std::vector<catalog::PartitionPtr>(1);
    for (const catalog::PartitionPtr& partition : partitions) {
      const catalog::StorageDescriptor& storage = partition ? partition->storage : table.storage;
      const std::string name = partition ? catalog::partition_name(table, partition->values) : "";
      const std::string reading = describe(storage);
      for (const storage::FileInfo& file : snapshot.files(table, partition.get())) {
        const auto folder = storage::is_within(file.path, storage.location)
                                ? storage::AcidFolder::holding(file.path, storage.location)
                                : std::nullopt;  // The location is a pattern.
        files_.push_back({file.path, folder ? folder->last : 0,
                          folder && folder->kind == storage::AcidFolder::Kind::Delta,
                          hash_of(fmt::format("{} {} {} {} {}", name, reading, file.path, file.size,
                                              file.modified))});
        last_write_ = std::max(last_write_, files_.back().write);
      }
    }
  }

  std::string state() const { return state_up_to(last_write_); }

  /// The files that were added since `old`, if nothing else has changed.
  std::vector<std::string> added_since(std::string_view old) const {
    const int64_t known = std::strtoll(std::string(old).c_str(), nullptr, 10);
    if (state_up_to(known) != old) return {};
    std::vector<std::string> added;
    for (const File& file : files_) {
      if (file.write > known && !file.only_inserts) return {};
      if (file.write > known) added.push_back(file.path);
    }
    return added;
  }

 private:
  struct File {
    std::string path;
    int64_t write = 0;
    bool only_inserts = false;
    size_t hash = 0;
  };

  std::string state_up_to(int64_t write) const {
    size_t sum = hash_of(schema_);
    for (const File& file : files_) sum += file.write <= write ? file.hash : 0;
    return fmt::format("{}:{:x}", write, sum);
  }

  std::string schema_;
  std::vector<File> files_;
  int64_t last_write_ = 0;
};

std::map<std::string, catalog::TablePtr> sources_of(const plan::Plan& definition) {
  std::map<std::string, catalog::TablePtr> tables;
  plan::for_each_node(definition, [&](const plan::Plan& node) {
    if (const auto* scan = node.as<plan::Scan>())
      tables[scan->table->qualified_name()] = scan->table;
  });
  return tables;
}

}  // namespace

ViewState::ViewState(Session& session, const catalog::Table& view) {
  std::optional<warehouse::Snapshot> own;
  if (!session.warehouse().open_snapshot()) own.emplace(session.warehouse());
  const plan::PlanPtr definition = plan::bind_definition(view, session.analyzer().context());
  text = meaning_of(*definition, session.settings());
  if (text.empty()) return;

  const std::string_view recorded = property_or(view.parameters, kViewState);
  const std::vector<std::string_view> old = split(recorded, ',');
  const auto sources = sources_of(*definition);
  const bool comparable = old.size() == sources.size() + 1 && old[0] == text;
  size_t position = 0;
  size_t changed = 0;
  for (const auto& [name, table] : sources) {
    const Files files(session, *session.warehouse().open_snapshot(), *table);
    text += "," + files.state();
    if (!comparable || files.state() == old[++position]) continue;
    new_files = ++changed == 1 ? files.added_since(old[position]) : std::vector<std::string>();
    grown_table = new_files.empty() ? "" : name;
  }
  fresh = text == recorded;
}

bool can_answer_from(Session& session, const catalog::Table& view) {
  if (session.access() != Access::Local && view.owner != session.user()) {
    // Its owner can put any rows into it.
    const auto sources = sources_of(*plan::bind_definition(view, session.analyzer().context()));
    const auto is_theirs = [&](const auto& source) { return source.second->owner == view.owner; };
    if (!std::ranges::all_of(sources, is_theirs)) return false;
  }
  return ViewState(session, view).fresh && session.guard().may_read_unnamed(view);
}

}  // namespace skep::driver
