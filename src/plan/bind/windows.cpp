#include "plan/bind/windows.h"

#include "common/error.h"
#include "plan/bind/grouping.h"
#include "types/decimal.h"

namespace skep::plan {
namespace {

using Kind = WindowCall::Kind;
using Bound = FrameBound::Kind;

constexpr std::pair<std::string_view, Kind> kWindowFunctions[] = {
    {"row_number", Kind::RowNumber},
    {"rank", Kind::Rank},
    {"dense_rank", Kind::DenseRank},
    {"percent_rank", Kind::PercentRank},
    {"cume_dist", Kind::CumeDist},
    {"ntile", Kind::Ntile},
    {"lead", Kind::Lead},
    {"lag", Kind::Lag},
    {"first_value", Kind::FirstValue},
    {"last_value", Kind::LastValue},
};

Kind kind_of(const sql::Expr& syntax) {
  if (!syntax.within_group.empty()) return Kind::Aggregate;
  for (const auto& [name, kind] : kWindowFunctions) {
    if (name == syntax.text) return kind;
  }
  return Kind::Aggregate;
}

ExprPtr constant_count(const ExprPtr& count, int64_t least, std::string_view what) {
  const Value* value = constant_of(count);
  if (!value || value->is_null() || !count->type.is_integer() || value->as_int64() < least) {
    fail("The {} must be a constant integer of at least {}", what, least);
  }
  return make_bigint(value->as_int64());
}

/// Sets the function and its arguments, and gives the type of its result.
Type bind_function(WindowCall& window, const sql::Expr& syntax, ExprBinder& binder) {
  const bool aggregate = binder.environment().calls(syntax, functions::FunctionKind::Aggregate);
  window.kind = aggregate ? Kind::Aggregate : kind_of(syntax);
  if (window.kind == Kind::Aggregate) {
    window.call = bind_aggregate_call(syntax, binder);
    return window.call.function->result;
  }
  if (syntax.distinct || syntax.star) fail("{} takes neither DISTINCT nor *", syntax.text);
  window.ignore_nulls = syntax.nulls == sql::NullTreatment::Ignore;
  Exprs& arguments = window.call.arguments = binder.bind_all(syntax.args);
  const auto expect = [&](size_t least, size_t most) {
    if (arguments.size() < least || arguments.size() > most) {
      fail("Wrong number of arguments; the form is {}",
           functions::find_function(syntax.text)->signature);
    }
  };
  switch (window.kind) {
    case Kind::Ntile:
      expect(1, 1);
      arguments[0] = constant_count(arguments[0], 1, "argument of ntile");
      return TypeKind::Int;
    case Kind::Lead:
    case Kind::Lag:
      expect(1, 3);
      if (arguments.size() < 2) arguments.push_back(make_bigint(1));
      if (arguments.size() < 3) arguments.push_back(make_constant({}));
      arguments[1] = constant_count(arguments[1], 0, "offset of " + syntax.text);
      arguments[2] = binder.environment().analysis.build.cast(arguments[2], arguments[0]->type);
      return arguments[0]->type;
    case Kind::FirstValue:
    case Kind::LastValue:
      expect(1, 2);
      if (arguments.size() == 2) {
        if (!constant_of(arguments[1]) || !arguments[1]->type.is(TypeKind::Boolean)) {
          fail("The second argument of {} must be TRUE or FALSE", syntax.text);
        }
        window.ignore_nulls |= is_true(arguments[1]);
        arguments.pop_back();
      }
      return arguments[0]->type;
    case Kind::PercentRank:
    case Kind::CumeDist:
      expect(0, 0);
      return TypeKind::Double;
    default:
      expect(0, 0);
      return TypeKind::Int;
  }
}

/// A type for a RANGE frame's key in which adding an offset cannot overflow.
Type range_key_type(const Type& key) {
  if (key.is(TypeKind::BigInt) || key.is(TypeKind::Decimal)) {
    return Type::decimal(Type::kMaxPrecision, key.scale());
  }
  if (key.is_integer()) return TypeKind::BigInt;
  if (key.is_floating()) return TypeKind::Double;
  return key.is(TypeKind::Date) ? TypeKind::Timestamp : key;
}

/// Hive counts days for a DATE and seconds for a TIMESTAMP.
ExprPtr range_offset(int64_t amount, const Type& key, ExprBuilder& build) {
  constexpr Int128 kSecond = 1'000'000'000;
  const Type type = range_key_type(key);
  if (key.is_datetime()) {
    return make_constant(
        type, Value::of_integer(amount * kSecond * (key.is(TypeKind::Date) ? 86'400 : 1)));
  }
  ExprPtr offset = build.cast(make_bigint(amount), type);
  if (amount > INT32_MAX || constant_of(offset)->is_null()) {
    fail("The offset {} is too large for a RANGE frame over {}", amount, key);
  }
  return offset;
}

void bind_frame(WindowCall& window, const sql::Frame& frame, ExprBuilder& build) {
  window.range = !frame.rows;
  window.start.kind = static_cast<Bound>(frame.start.kind);
  window.end.kind = static_cast<Bound>(frame.end.kind);
  if (window.start.kind == Bound::UnboundedFollowing) {
    fail("A window frame cannot start at UNBOUNDED FOLLOWING");
  }
  if (window.end.kind == Bound::UnboundedPreceding) {
    fail("A window frame cannot end at UNBOUNDED PRECEDING");
  }
  bool measures_key = false;
  const auto set_offset = [&](FrameBound& bound, int64_t amount) {
    if (bound.kind != Bound::Preceding && bound.kind != Bound::Following) return;
    if (frame.rows) {
      bound.offset = make_bigint(std::min<int64_t>(amount, INT64_MAX / 2));
      return;
    }
    if (window.order_by.size() != 1) {
      fail("A RANGE frame with an offset needs exactly one ORDER BY key");
    }
    const Type& key = window.order_by[0].expression->type;
    if (key.is_text() || key.is(TypeKind::Boolean)) {
      bound.kind = Bound::CurrentRow;  // To Hive, different values are infinitely far apart.
    } else if (key.is_numeric() || key.is_datetime()) {
      bound.offset = range_offset(amount, key, build);
      measures_key = true;
    } else {
      fail("A RANGE frame cannot measure an offset in {}", key);
    }
  };
  set_offset(window.start, frame.start.amount);
  set_offset(window.end, frame.end.amount);
  if (measures_key) {
    ExprPtr& key = window.order_by[0].expression;
    key = build.cast(key, range_key_type(key->type));
  }
}

/// An expression that is equal for two calls exactly when they give the same values.
ExprPtr identity(const WindowCall& window, const std::string& name) {
  Exprs parts = window.call.arguments;
  std::string shape =
      fmt::format("{} {} {} {} {} {} {} {}", name, window.call.distinct, window.ignore_nulls,
                  window.range, fmt::underlying(window.start.kind),
                  fmt::underlying(window.end.kind), parts.size(), window.partition_by.size());
  parts.insert(parts.end(), window.partition_by.begin(), window.partition_by.end());
  for (const SortKey& key : window.order_by) {
    parts.push_back(key.expression);
    shape += fmt::format(" {} {}", key.descending, key.nulls_first);
  }
  for (const ExprPtr& offset : {window.start.offset, window.end.offset}) {
    if (offset) parts.push_back(offset);
  }
  return make_identity(std::move(shape), std::move(parts));
}

/// In Hive, a RANGE frame that starts after a NULL key, where those come last, is empty.
ExprPtr without_frames_past_nulls(const WindowCall& window, const ExprPtr& result,
                                  ExprBuilder& build) {
  const bool uses_frame = window.kind == Kind::Aggregate || window.kind >= Kind::FirstValue;
  if (!uses_frame || !window.range || window.start.kind != Bound::Following ||
      window.order_by[0].nulls_first) {
    return result;
  }
  const bool counts = window.call.function && window.call.function->name == "count";
  return build.choose({make_predicate(Operator::IsNull, {window.order_by[0].expression}),
                       counts ? make_bigint(0) : make_constant(result->type), result});
}

}  // namespace

Windows::Windows(Analysis& analysis, std::span<const sql::NamedWindow> definitions,
                 const Scope& aliases)
    : analysis_(analysis), aliases_(aliases) {
  for (const auto& [name, window] : definitions) {
    if (!definitions_.emplace(name.text, &window).second) {
      fail_at(name.offset, "WINDOW defines {} twice", name.text);
    }
  }
}

sql::Window Windows::resolve(const sql::Window& window) const {
  sql::Window whole = window;
  for (size_t steps = 0; !whole.base.empty(); ++steps) {
    const auto found = definitions_.find(whole.base.text);
    if (found == definitions_.end()) {
      std::vector<std::string> names;
      names.reserve(definitions_.size());
      for (const auto& entry : definitions_) names.emplace_back(entry.first);
      fail_at(whole.base.offset, "No WINDOW clause defines {}{}", whole.base.text,
              suggest(whole.base.text, names));
    }
    if (steps == definitions_.size()) {
      fail_at(whole.base.offset, "The window {} is defined by itself", whole.base.text);
    }
    const sql::Window& base = *found->second;
    if (whole.partition_by.empty()) whole.partition_by = base.partition_by;
    if (whole.order_by.empty()) whole.order_by = base.order_by;
    if (!whole.frame) whole.frame = base.frame;
    whole.base = base.base;
  }
  return whole;
}

ExprPtr Windows::add(const sql::Expr& syntax, const ExprBinder& binder) {
  const bool nested = binder.enclosing_window != nullptr;
  const sql::Window window = resolve(syntax.over ? *syntax.over : *binder.enclosing_window);
  Clause clause = binder.clause();
  clause.name = "another window function";
  clause.aliases = &aliases_;
  if (nested) clause.windows = nullptr;
  ExprBinder inner(binder.environment(), clause);
  inner.enclosing_window = &window;

  WindowCall call;
  const Type type = bind_function(call, syntax, inner);
  call.partition_by = inner.bind_all(window.partition_by);
  std::erase_if(call.partition_by, constant_of);
  for (const sql::SortItem& item : window.order_by) {
    call.order_by.push_back(make_sort_key(inner.bind(item.expr), item, analysis_.settings()));
  }
  if (window.frame) {
    locate_errors(window.frame->offset, [&] { bind_frame(call, *window.frame, analysis_.build); });
  } else if (!call.order_by.empty()) {
    call.range = true;
    call.end.kind = Bound::CurrentRow;
  }
  Stage& stage = stages_[nested ? 0 : 1];
  const ExprPtr key = identity(call, syntax.text);
  if (is_used_by(key)) fail("A window cannot use the result of a window function");
  const auto [entry, added] = stage.positions.emplace(key, stage.calls.size());
  if (added) {
    stage.calls.push_back(call);
    stage.columns.push_back(analysis_.new_column(syntax.text, type));
    if (!nested) results_.insert(stage.columns.back().id);
  }
  return without_frames_past_nulls(call, make_reference(stage.columns[entry->second]),
                                   analysis_.build);
}

bool Windows::is_used_by(const ExprPtr& expression) const {
  return any_node(expression, [&](const ExprPtr& node) {
    return node->as<ColumnRef>() && results_.contains(node->as<ColumnRef>()->id);
  });
}

PlanPtr Windows::plan(PlanPtr input, const Grouping& grouping) const {
  for (const Stage& stage : stages_) {
    if (stage.calls.empty()) continue;
    Plan window{Window{stage.calls}, {input}, input->output};
    window.output.insert(window.output.end(), stage.columns.begin(), stage.columns.end());
    for_each_expression(window, [&](ExprPtr& part) {
      if (!constant_of(part)) part = grouping.lift(part);
    });
    input = make_plan(std::move(window));
  }
  return input;
}

}  // namespace skep::plan
