#include "driver/check/checker.h"

#include "catalog/hive_metastore.h"
#include "common/error.h"
#include "common/scoped_value.h"
#include "driver/access/flows.h"
#include "driver/access/guard.h"
#include "driver/check/lineage.h"
#include "driver/check/needs.h"
#include "driver/ddl/objects.h"
#include "driver/ddl/partition_spec.h"
#include "driver/dispatch.h"
#include "driver/set_command.h"
#include "driver/words.h"
#include "formats/storage_formats.h"
#include "plan/trees.h"
#include "storage/path.h"

namespace skep::driver::check {
namespace {

/// `${x}` is `${hivevar:x}`.
std::string with_prefix(std::string_view name) {
  return fmt::format("{}{}", name.find(':') == name.npos ? "hivevar:" : "", name);
}

/// The tables that a statement, which has not run yet, will make, change or drop.
std::vector<access::Entity> changed_tables(Session& session, const sql::Statement& statement) {
  if (std::holds_alternative<sql::Explain>(statement.node) ||
      std::holds_alternative<sql::AccessStatement>(statement.node)) {
    return {};
  }
  std::vector<access::Entity> tables = session.guard().footprint()->outputs;
  std::erase_if(tables, [&](const access::Entity& entity) {
    return entity.table.empty() || (entity.presence == access::Entity::Presence::New &&
                                    session.catalog().find_table(entity.database, entity.table));
  });
  return tables;
}

}  // namespace

Session& Checker::begin_script() {
  stand_ins_.reset();
  session_.reset();
  assigned_.clear();
  jars_.clear();
  added_files_.clear();
  session_ = scratch_.open_session(
      [this](const std::string& line) { findings_.warnings.push_back(line); });
  session_->variables().check_read = std::bind_front(&Checker::note_variable, this);
  stand_ins_ = std::make_shared<StandIns>(*session_, [this](const std::string& path) {
    // An added file is found by its name alone.
    if (!added_files_.contains(storage::file_name(path))) {
      require_file("read", storage::qualify_local(path));
    }
  });
  return *session_;
}

void Checker::note_variable(std::string_view name) {
  const std::string full = with_prefix(name);
  if (assigned_.contains(full) || std::ranges::count(findings_.needs, full, &Need::name) > 0)
    return;
  Variables& variables = session_->variables();
  const ScopedValue<decltype(variables.check_read)> unnoted(variables.check_read, {});
  const bool found = variables.find(name, session_->settings()).has_value();
  std::string_view setting = name;
  if (found && take_prefix(setting, "hiveconf:") && Setting::find(setting)) return;
  findings_.needs.push_back({Need::Kind::Variable, full, found});
}

void Checker::begin(std::string_view text) {
  session_->settings().attach(stand_ins_);  // RESET brings back the session's real functions.
  stand_ins_->assume(StandIns::guesses().front());
  scratch_.looked_up.clear();
  session_->begin(text);
}

std::string Checker::substitute(std::string_view text) {
  begin(text);
  return session_->statement_text();
}

void Checker::check(std::string_view text, const std::string& place) {
  begin(text);
  const std::string_view statement = session_->statement_text();
  try {
    if (run_setting_command(*session_, statement)) {
      check_setting(trim(statement));
    } else if (access::footprint_of_command(trim(statement))) {
      check_command(trim(statement));
    } else {
      check_statement(parse(*session_, statement), place);
    }
  } catch (const Error& error) {
    throw Error(error.kind(), without_secrets(*session_, error.what()), error.offset());
  }
  for (const Need& need : findings_.needs) {
    if (need.kind != Need::Kind::Variable || need.found != false) continue;
    findings_.warnings.push_back(
        fmt::format("${{{}}} has no value, so it stays in the text as it is", need.name));
  }
}

void Checker::check_setting(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == text.npos) return;
  text = text.substr(0, equals);
  if (!take_word(text, "set")) return;
  assigned_.insert(fmt::format("{}{}", text.find(':') == text.npos ? "hiveconf:" : "", text));
  take_prefix(text, "hiveconf:");
  if (!chooses_metastore(text) || text.find(':') != text.npos) return;
  session_->settings().reset(text);
  findings_.unchecked = fmt::format("the check keeps its metastore; give {} with --hiveconf", text);
}

void Checker::require_file(std::string_view verb, const std::string& path) {
  if (exists(path) != false) return;
  const std::string start = path.substr(0, path.find_first_of("*?[{"));
  const auto holds_it = [&](const std::string& folder) {
    return storage::is_within(path, folder) || folder.starts_with(start);
  };
  if (!files_may_appear_ && std::ranges::none_of(written_folders_, holds_it)) {
    fail("Cannot {} {}: there is no such file", verb, path);
  }
  findings_.unchecked =
      fmt::format("{} does not exist, but an earlier statement may make it", path);
}

void Checker::note_resource(Need::Kind kind, const std::string& text) {
  const std::string path = storage::qualify_local(text);
  findings_.needs.push_back({kind, text, exists(path)});
  if (kind == Need::Kind::File) added_files_.emplace(storage::file_name(path));
  if (kind != Need::Kind::Jar || std::ranges::count(jars_, path) > 0) return;
  jars_.push_back(path);
  if (findings_.needs.back().found == false) {
    findings_.warnings.push_back(
        fmt::format("{} would not be loaded: there is no such file", text));
  }
}

void Checker::note_class(const std::string& name) {
  const auto is_this = [&](const Need& need) {
    return need.kind == Need::Kind::Class && need.name == name;
  };
  // A plug-in's function has a plain name.
  if (name.find('.') == name.npos || std::ranges::any_of(findings_.needs, is_this)) return;
  const std::optional<bool> found = has_class(jars_, name);
  findings_.needs.push_back({Need::Kind::Class, name, found});
  if (found || name.starts_with("org.apache.") || !std::ranges::all_of(jars_, storage::is_local)) {
    return;
  }
  findings_.warnings.push_back(
      fmt::format("no jar of the script's holds {}, so it must be in HIVE_AUX_JARS_PATH", name));
}

void Checker::check_command(std::string_view text) {
  if (take_word(text, "dfs")) {
    findings_.unchecked = "dfs is not run";
    return expect_new_files();
  }
  if (!take_word(text, "add")) return;
  const bool jar = take_word(text, "jar") || take_word(text, "jars");
  if (take_word(text, "archive") || take_word(text, "archives")) {
    unsupported("ADD ARCHIVE is not supported; unpack it and give the folder to ADD FILE");
  }
  if (!jar && !take_word(text, "file") && !take_word(text, "files")) {
    fail("expected FILE or JAR after ADD");
  }
  const std::vector<std::string> paths = split_words(text);
  if (paths.empty()) fail("ADD needs at least one path");
  for (const std::string& path : paths)
    note_resource(jar ? Need::Kind::Jar : Need::Kind::File, path);
  if (jar) return;
  for (const std::string& path : paths) require_file("add", storage::qualify_local(path));
}

/// Takes out of a definition what only a user's class, or a file that is not at hand, could tell.
void Checker::replace_unknowns(sql::Statement& statement) {
  std::vector<std::string>& classes = scratch_.classes;
  const auto in_serde = [&](std::string& name) {
    replace_class(name, formats::kLazySimpleSerDe, classes);
  };
  const auto in_format = [&](sql::FileFormat& format) {
    replace_class(format.input_format, formats::kTextInputFormat, classes);
    replace_class(format.output_format, formats::kTextOutputFormat, classes);
    in_serde(format.serde);
  };
  const auto in_clauses = [&](sql::StorageClauses& clauses) {
    if (clauses.row_format) in_serde(clauses.row_format->serde);
    if (clauses.file_format) in_format(*clauses.file_format);
  };
  auto* definition = std::get_if<sql::Ddl>(&statement.node);
  if (auto* view = std::get_if<sql::CreateMaterializedView>(definition)) in_clauses(view->storage);
  if (auto* alter = std::get_if<sql::AlterTable>(definition)) {
    if (auto* set = std::get_if<sql::alter::SetSerde>(&alter->action)) in_serde(set->serde);
    if (auto* set = std::get_if<sql::alter::SetFileFormat>(&alter->action)) in_format(set->format);
  }
  auto* create = std::get_if<sql::CreateTable>(definition);
  if (!create) return;
  in_clauses(create->storage);
  std::string reason;
  if (create->like_file) {
    const std::string path = storage::qualify(create->like_file->path, session_->settings());
    if (exists(path) == true) return;
    require_file("read", path);
    create->like_file.reset();
    reason = fmt::format("its columns are those of {}", path);
  } else if (!classes.empty() && create->columns.empty() && !create->query && !create->like) {
    reason = fmt::format("only {} knows its columns", classes.front());
  } else {
    return;
  }
  create->columns.push_back({{"unknown"}, TypeKind::String});
  doubted_[full_name(*session_, create->name)] = {reason};
}

void Checker::check_statement(sql::Statement statement, const std::string& place) {
  const auto* explain = std::get_if<sql::Explain>(&statement.node);
  const bool lists_denials = explains_authorization(statement);
  if (lists_denials) session_->guard().collect_denials();
  const access::Footprint footprint =
      access::footprint_of(*session_, lists_denials ? *explain->statement : statement);
  replace_unknowns(statement);
  const auto note_classes = [&] {
    for (const std::string& name : std::exchange(scratch_.classes, {})) note_class(name);
    for (const Need& need : stand_ins_->needs()) {
      if (need.kind != Need::Kind::Class) note_resource(need.kind, need.name);
    }
    for (const Need& need : stand_ins_->needs()) {
      if (need.kind == Need::Kind::Class) note_class(need.name);
    }
  };
  std::vector<std::string> made;
  for (const access::Entity& entity : footprint.outputs) {
    const bool is_new = entity.presence == access::Entity::Presence::New;
    if (is_new && !entity.table.empty() && !explain) made.push_back(entity.name());
    if (!entity.path.empty()) written_folders_.insert(entity.path);
  }

  std::optional<Error> failure;
  try {
    try_guesses(statement, footprint);
  } catch (const Error& error) {
    failure = error;
  }
  note_classes();
  const auto doubted = std::ranges::find_if(scratch_.looked_up, [&](const std::string& table) {
    return doubted_.contains(table) && std::ranges::count(made, table) == 0;
  });
  if (doubted != scratch_.looked_up.end() && !(failure && is_sure(*failure, *doubted))) {
    const Doubt doubt = doubted_[*doubted];
    for (const std::string& table : made) {
      doubted_[table] = {"that comes from " + *doubted, doubt.of_names || failure};
    }
    if (failure) {
      findings_.unchecked = fmt::format("it uses {}, and {}. As far as is known: {}", *doubted,
                                        doubt.reason, failure->what());
    }
    if (footprint.operation == "DROPTABLE" || footprint.operation == "DROPVIEW") {
      doubted_.erase(footprint.outputs.front().name());
    }
    return;
  }
  if (!failure) {
    for (const std::string& table : made) {
      if (!stand_ins_->were_used()) break;
      doubted_[table] = {"only a user's function knows its types", !findings_.unchecked.empty()};
    }
    for (const std::string& table : made) unmade_.erase(table);
    return;
  }
  std::string message = failure->what();
  for (const std::string& table : scratch_.looked_up) {
    if (open_ended_.contains(table) && message.starts_with("Partition not found")) {
      findings_.unchecked = fmt::format("rows or files decide the partitions of {}", table);
      return;
    }
    if (!unmade_.contains(table) || !message.starts_with("Table not found")) continue;
    message += fmt::format(" (the statement that makes {} fails, at {})", table, unmade_[table]);
  }
  for (const std::string& table : made) unmade_[table] = place;
  throw Error(failure->kind(), message, failure->offset());
}

/// Whether what is not known of the table cannot be the failure's cause.
bool Checker::is_sure(const Error& failure, const std::string& doubted_table) {
  const std::string_view message = failure.what();
  if (message.starts_with("Invalid function")) return true;
  if (message.starts_with("Invalid column reference") ||
      message.starts_with("Invalid table alias")) {
    return std::ranges::none_of(scratch_.looked_up, [&](const std::string& table) {
      return doubted_.contains(table) && doubted_[table].of_names;
    });
  }
  const size_t dot = doubted_table.find('.');
  return message.starts_with("Table not found") &&
         session_->catalog().find_table(doubted_table.substr(0, dot),
                                        doubted_table.substr(dot + 1));
}

/// A statement fails only if it fails in the same way whatever its users' functions give.
void Checker::try_guesses(const sql::Statement& statement, const access::Footprint& footprint) {
  std::optional<Error> first;
  bool depends_on_guess = false;
  for (const StandIns::Guess& guess : StandIns::guesses()) {
    stand_ins_->assume(guess);
    try {
      return attempt(statement, footprint);
    } catch (const Error& error) {
      if (!stand_ins_->were_used() || error.kind() == ErrorKind::Internal) throw;
      if (!first) first = error;
      // An aggregate's place is checked before its arguments, so its errors differ in any case.
      const bool differs = std::string_view(error.what()) != first->what();
      depends_on_guess |= stand_ins_->columns_are_unknown() ||
                          (differs && (!guess.aggregate || error.offset() > first->offset()));
    }
  }
  if (first && !depends_on_guess) throw Error(*first);
  findings_.unchecked = fmt::format("it depends on what a user's function gives. With STRING: {}",
                                    first ? first->what() : "");
}

void Checker::attempt(const sql::Statement& statement, const access::Footprint& footprint) {
  access::Guard& guard = session_->guard();
  guard.admit(footprint);
  prepare_partitions(statement);
  const std::vector<access::Flow> flows = access::complete_footprint(*session_, statement);
  std::vector<Lineage> lineage = lineage_of(*guard.footprint(), flows);
  std::vector<access::Entity> changed;
  if (scratch_.copies_hive_metastore()) changed = changed_tables(*session_, statement);
  apply(statement);
  for (const access::Entity& entity : changed) {
    const auto table = session_->catalog().find_table(entity.database, entity.table);
    if (table) catalog::require_no_hive_transactions(*table);
  }
  if (!std::holds_alternative<sql::Explain>(statement.node)) findings_.lineage = std::move(lineage);
  for (const access::Flow& flow : flows) {
    plan::for_each_node(*flow.plan, [&](const plan::Plan& node) {
      if (const auto* script = node.as<plan::Transform>()) {
        findings_.needs.push_back({Need::Kind::Script, script->command});
      }
    });
  }
}

/// Makes the catalog's copy hold what the statement would find.
void Checker::prepare_partitions(const sql::Statement& statement) {
  const access::Footprint& footprint = *session_->guard().footprint();
  const std::string_view operation = footprint.operation;
  const bool only_adds = !std::holds_alternative<sql::Ddl>(statement.node) &&
                         (operation == "QUERY" || operation == "LOAD");
  for (const auto* entities : {&footprint.inputs, &footprint.outputs}) {
    for (const access::Entity& entity : *entities) {
      if (entity.is_database()) scratch_.copy_names(*session_, entity.database);
      if (entity.table.empty()) continue;
      const catalog::TablePtr table = session_->catalog().find_table(entity.database, entity.table);
      if (!table || entity.specs.empty() || only_adds) continue;
      scratch_.copy_partitions(*session_, *table);
      const bool receives =
          operation.ends_with("ADDPARTS") ||
          (operation.ends_with("EXCHANGEPARTITION") && entities == &footprint.outputs);
      if (receives || !open_ended_.contains(entity.name())) continue;
      for (const sql::PartitionSpec& spec : entity.specs) {
        if (is_full_spec(*table, spec))
          add_partition(*table, full_partition_values(*session_, *table, spec));
        if (operation.ends_with("RENAMEPART")) break;  // The second is its new name.
      }
    }
  }
}

}  // namespace skep::driver::check
