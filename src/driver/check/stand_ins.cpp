#include "driver/check/stand_ins.h"

#include "common/error.h"
#include "driver/ddl/objects.h"
#include "sql/lexer.h"

namespace skep::driver::check {
namespace {

using functions::FunctionKind;

/// Sets the name of a stand-in apart from that of any built-in.
constexpr std::string_view kTemporary = "temporary ";

bool calls_java(std::string_view name) {
  return name == "reflect" || name == "reflect2" || name == "java_method";
}

/// If the text calls `name` as a table function, how many of its columns it names.
std::optional<size_t> named_columns(const std::vector<sql::Token>& tokens, std::string_view name) {
  for (size_t i = 1; i + 1 < tokens.size(); ++i) {
    size_t at = tokens[i + 1].after_close;
    if (at == 0 || !equals_ignore_case(tokens[i].text, name)) continue;
    const auto is = [&](size_t index, std::string_view word) {
      return index < tokens.size() && tokens[index].is(word);
    };
    const size_t first = i >= 3 && is(i - 1, ".") ? i - 2 : i;
    if (is(first - 1, "VIEW") || is(first - 1, "OUTER")) {
      if (!is(++at, "AS")) return 0;
      ++at;
    } else if (is(at, "AS") && is(at + 1, "(")) {
      at += 2;
    } else {
      continue;
    }
    size_t count = 1;
    for (; is(at + 1, ","); at += 2) ++count;
    return count;
  }
  return std::nullopt;
}

std::vector<Type> types_of(std::span<const functions::Argument> arguments) {
  std::vector<Type> types;
  for (const functions::Argument& argument : arguments) types.push_back(argument.type);
  return types;
}

/// The real one reads its file when it is bound, and an earlier command may be the one to make it.
class InFile final : public functions::UserFunction {
 public:
  explicit InFile(std::function<void(const std::string&)> on_file)
      : UserFunction({fmt::format("{}in_file", kTemporary), FunctionKind::Scalar}),
        on_file_(std::move(on_file)) {}

  functions::BoundScalar bind_scalar(std::span<const functions::Argument> arguments,
                                     const functions::Context& context) const override {
    std::vector<functions::Argument> harmless(arguments.begin(), arguments.end());
    std::optional<Value>* path = harmless.size() == 2 ? &harmless[1].constant : nullptr;
    if (path && *path && !(*path)->is_null() && harmless[1].type.is_text()) {
      on_file_((*path)->as_bytes());
      *path = Value::of_bytes("/dev/null");
    }
    return functions::bind_scalar("in_file", harmless, context);
  }

  functions::BoundAggregate bind_aggregate(std::span<const functions::Argument> arguments,
                                           const functions::Context& context, bool) const override {
    return functions::bind_aggregate("in_file", arguments, context);
  }

 private:
  std::function<void(const std::string&)> on_file_;
};

}  // namespace

class StandIns::StandIn final : public functions::UserFunction {
 public:
  StandIn(std::string name, FunctionKind kind, Type result)
      : UserFunction({std::move(name), kind}), result_(std::move(result)) {}

  // Planning computes no call that is not deterministic, so these need no kernel.
  functions::BoundScalar bind_scalar(std::span<const functions::Argument> arguments,
                                     const functions::Context&) const override {
    return {documentation().name, types_of(arguments), result_, false};
  }
  functions::BoundAggregate bind_aggregate(std::span<const functions::Argument> arguments,
                                           const functions::Context&, bool) const override {
    return {documentation().name, types_of(arguments), result_};
  }

 private:
  Type result_;
};

StandIns::StandIns(Session& session, std::function<void(const std::string&)> on_file)
    : session_(session), in_file_(std::make_unique<InFile>(std::move(on_file))) {}
StandIns::~StandIns() = default;

std::span<const StandIns::Guess> StandIns::guesses() {
  static const std::vector<Guess> all = [] {
    std::vector<Guess> list;
    const Type text = TypeKind::String;
    for (const Type& type : {text, Type(TypeKind::BigInt), Type(TypeKind::Boolean),
                             Type::array(text), Type::map(text, text)}) {
      list.insert(list.end(), {{type, false}, {type, true}});
    }
    return list;
  }();
  return all;
}

void StandIns::assume(const Guess& guess) {
  guess_ = guess;
  in_use_.clear();
  needs_.clear();
  columns_unknown_ = false;
}

const StandIns::StandIn* StandIns::stand_in(const std::string& full_name,
                                            std::string_view written) {
  std::unique_ptr<StandIn>& function = in_use_[full_name];
  if (function) return function.get();
  const auto columns = named_columns(
      sql::tokenize(session_.statement_text(), plan::parse_options(session_.settings()).quoting),
      written);
  FunctionKind kind = guess_.aggregate ? FunctionKind::Aggregate : FunctionKind::Scalar;
  Type result = guess_.result;
  if (columns) {
    columns_unknown_ |= *columns == 0;
    std::vector<Field> fields;
    do {
      fields.push_back({fmt::format("col{}", fields.size()), guess_.result});
    } while (fields.size() < *columns);
    kind = FunctionKind::Table;
    result = Type::array(Type::structure(std::move(fields)));
  } else if (calls_java(written)) {
    kind = FunctionKind::Scalar;
    if (written != "reflect2") result = TypeKind::String;
  }
  function = std::make_unique<StandIn>(full_name, kind, std::move(result));
  return function.get();
}

const functions::UserFunction* StandIns::find(std::string_view name,
                                              const functions::Context& context) {
  if (const auto known = in_use_.find(name); known != in_use_.end()) return known->second.get();
  if (temporary_.contains(name) || calls_java(name)) {
    return stand_in(fmt::format("{}{}", kTemporary, name), name);
  }
  if (name == "in_file" || name == in_file_->info().name) return in_file_.get();
  if (functions::find_function(name)) return nullptr;
  const size_t dot = name.find('.');
  const std::string database(dot == name.npos ? context.database : name.substr(0, dot));
  const std::string bare(name.substr(dot + 1));
  const std::optional<catalog::Function> stored = session_.catalog().find_function(database, bare);
  if (!stored) return nullptr;
  needs_.push_back({Need::Kind::Class, stored->class_name});
  for (const catalog::FunctionResource& resource : stored->resources) {
    const bool is_jar = resource.kind == catalog::FunctionResource::Kind::Jar;
    needs_.push_back({is_jar ? Need::Kind::Jar : Need::Kind::File, resource.uri});
  }
  return stand_in(fmt::format("{}.{}", database, bare), bare);
}

void StandIns::create(const sql::CreateFunction& statement) {
  const sql::TableName& name = statement.name;
  if (statement.temporary) {
    if (!name.database.empty()) fail_at(name.offset, "A temporary function has no database");
    temporary_.insert(name.name);
    return;
  }
  catalog::Function function{
      .database = database_named(session_, {name.database, name.offset}).name,
      .name = name.name,
      .class_name = statement.class_name};
  for (const sql::CreateFunction::Resource& resource : statement.resources) {
    using Kind = catalog::FunctionResource::Kind;
    function.resources.push_back({resource.kind == "jar" ? Kind::Jar : Kind::File, resource.uri});
  }
  locate_errors(name.offset, [&] { session_.catalog().create_function(function); });
}

void StandIns::drop(const sql::DropFunction& statement) {
  const sql::TableName& name = statement.name;
  const std::string& database = database_of(session_, name);
  if (statement.temporary && temporary_.erase(name.name) > 0) return;
  if (!statement.temporary && session_.catalog().find_function(database, name.name)) {
    return session_.catalog().drop_function(database, name.name);
  }
  if (name.database.empty() && functions::find_function(name.name)) {
    fail_at(name.offset, "{} is built in, and cannot be dropped", name.name);
  }
  if (statement.if_exists || session_.settings().boolean(kDropIgnoresMissing)) return;
  fail_at(name.offset, "There is no function named {}", name.name);
}

}  // namespace skep::driver::check
