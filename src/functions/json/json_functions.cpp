// get_json_object, json_tuple and json_read.

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "common/strings.h"
#include "functions/core/kernels.h"
#include "functions/json/document.h"
#include "functions/library.h"
#include "types/json_leaf.h"
#include "types/text.h"

namespace skep::functions {
namespace {

using std::string_view;

void set_node(Target out, JsonDocument& document, const JsonNode* node) {
  if (!node || node->kind == JsonKind::Null) return out.column.set_null(out.row);
  const string_view text = document.plain_text(*node);
  text.data() == node->text.data() ? out.column.set_view(out.row, text)
                                   : out.column.set(out.row, text);
}

/// Hive's subset of JSONPath: `$`, `.key`, `[n]` and `[*]`.
struct JsonPath {
  static constexpr size_t kEvery = SIZE_MAX;

  struct Step {
    std::string key;  // Empty only in the first step, for a root that is an array.
    std::vector<size_t> indexes;
  };

  explicit JsonPath(string_view path) {
    valid = path == "$" || path.starts_with("$.") || path.starts_with("$[");
    if (!valid || path == "$") return;
    const auto in_key = [](unsigned char c) {
      return c < 0x80 && (std::isalnum(c) || std::isspace(c) || c == '_' || c == '-' || c == ':');
    };
    for (const string_view text : split(path.substr(path[1] == '.' ? 2 : 1), '.')) {
      const string_view key(text.begin(), std::ranges::find_if_not(text, in_key));
      valid = valid && (!key.empty() || (steps.empty() && text.starts_with('[')));
      steps.push_back({std::string(key), read_indexes(text)});
    }
  }

  /// Anything else between brackets is ignored.
  static std::vector<size_t> read_indexes(string_view text) {
    std::vector<size_t> indexes;
    for (size_t open = 0; (open = text.find('[')) != string_view::npos;) {
      text.remove_prefix(open + 1);
      const string_view inside = text.substr(0, text.find(']'));
      if (inside.empty() || inside.size() == text.size()) continue;
      size_t index = kEvery - 1;
      const char* const end = inside.data() + inside.size();
      if (inside == "*") {
        indexes.push_back(kEvery);
      } else if (std::from_chars(end - inside.size(), end, index).ptr == end) {
        indexes.push_back(index);
      }
    }
    return indexes;
  }

  bool valid;
  std::vector<Step> steps;
};

/// Follows a path. What it has reached is one node, or a list of nodes gathered on the way.
class PathWalker {
 public:
  explicit PathWalker(const Binder& call) : paths_(call, 1) {}

  bool operator()(string_view json, string_view path_text, Target out) {
    const JsonPath& path = paths_.get(path_text);
    node_ = path.valid ? document_.parse(json) : nullptr;
    list_.clear();
    if (!node_ || !node_->is_nested()) return false;
    if (!path.steps.empty() && path.steps[0].key.empty() != (node_->kind == JsonKind::Array)) {
      return false;
    }
    for (const JsonPath::Step& step : path.steps) {
      if (!step.key.empty()) follow_key(step.key);
      if (!step.indexes.empty()) follow_indexes(step.indexes);
    }
    if (list_.empty()) {
      set_node(out, document_, node_);
      return true;
    }
    text_.clear();
    for (const JsonNode* item : list_) {
      text_ += text_.empty() ? '[' : ',';
      document_.append(text_, *item);
    }
    out.column.set<string_view>(out.row, text_ += ']');
    return true;
  }

 private:
  using Nodes = std::vector<const JsonNode*>;

  static void add_items(Nodes& nodes, const JsonNode* array, size_t index = JsonPath::kEvery) {
    if (!array || array->kind != JsonKind::Array) return;
    size_t at = 0;
    for (const JsonNode* item = array->first(); item != array->next(); item = item->next(), ++at) {
      if (index == JsonPath::kEvery || index == at) nodes.push_back(item);
    }
  }

  /// On an array, gathers the key's values from its objects.
  void follow_key(string_view key) {
    if (node_ && node_->kind == JsonKind::Object) {
      node_ = document_.member(*node_, key);
      return;
    }
    add_items(list_, std::exchange(node_, nullptr));
    std::swap(list_, previous_);
    list_.clear();
    for (const JsonNode* item : previous_) {
      const JsonNode* value = document_.member(*item, key);
      if (!value || value->kind == JsonKind::Null) continue;
      value->kind == JsonKind::Array ? add_items(list_, value) : list_.push_back(value);
    }
  }

  void follow_indexes(std::span<const size_t> indexes) {
    if (node_) {
      add_items(list_, node_, indexes[0]);
    } else if (indexes[0] < list_.size()) {
      list_ = {list_[indexes[0]]};
    } else if (indexes[0] != JsonPath::kEvery) {
      list_.clear();
    }
    for (const size_t index : indexes.subspan(1)) {
      std::swap(list_, previous_);
      list_.clear();
      for (const JsonNode* array : previous_) add_items(list_, array, index);
    }
    node_ = list_.size() == 1 ? list_[0] : nullptr;
    if (node_) list_.clear();
  }

  PatternCache<JsonPath> paths_;
  JsonDocument document_;
  const JsonNode* node_ = nullptr;
  Nodes list_;
  Nodes previous_;
  std::string text_;
};

BoundScalar bind_json_tuple(Binder& call) {
  return bind_text_tuple(call, [document = JsonDocument()](string_view json, const Batch& batch,
                                                           size_t row, Target out) mutable {
    const JsonNode* const root = document.parse(json);
    for (size_t i = 1; i < batch.columns.size(); ++i) {
      const ColumnView& keys = batch.columns[i];
      const bool known = root && !keys.is_null(row);
      set_node({out.column.child(i - 1), out.row}, document,
               known ? document.member(*root, keys.get<string_view>(row)) : nullptr);
    }
  });
}

class TypedReader {
 public:
  explicit TypedReader(TimeZone zone) : zone_(zone) {}

  bool operator()(string_view json, string_view /*type*/, Target out) {
    if (trim(json).empty()) return false;
    const JsonNode* const root = document_.parse(json);
    if (!root) fail("json_read: the text that starts '{}' is not JSON", json.substr(0, 40));
    out.column.set_value(out.row, read(*root, out.column.type()));
    return true;
  }

 private:
  Value read(const JsonNode& node, const Type& type) {
    if (node.kind == JsonKind::Null) return {};
    const bool fits = type.is(TypeKind::Array) ? node.kind == JsonKind::Array
                      : type.is_nested()
                          ? node.kind == JsonKind::Object && !type.is(TypeKind::Union)
                          : !node.is_nested();
    if (!fits) fail("json_read: {} is not a {}", document_.plain_text(node).substr(0, 40), type);
    if (type.is(TypeKind::Boolean) || type.is_integer() || type.is_floating()) {
      return coerced(node, type);
    }
    if (!type.is_nested()) {
      const string_view text = document_.plain_text(node);
      Value value = value_from_text(text, type, zone_);
      if (value.is_null() && type.is(TypeKind::Date)) {
        fail("json_read: {} is not a date", text.substr(0, 40));
      }
      return value;
    }
    std::unordered_map<std::string, size_t> places;  // Of a map's keys: the last value wins.
    std::vector<Value> items(type.is(TypeKind::Struct) ? type.fields().size() : 0);
    for (const JsonNode* item = node.first(); item != node.next(); item = item->next()) {
      if (type.is(TypeKind::Array)) {
        items.push_back(read(*item, type.element()));
        continue;
      }
      const JsonNode& key = *item++;
      if (type.is(TypeKind::Map)) {
        const auto [place, added] =
            places.try_emplace(std::string(document_.plain_text(key)), items.size());
        if (added) items.emplace_back();
        items[place->second] = Value::of_items({read(key, type.key()), read(*item, type.value())});
      } else {
        const size_t field = field_index(type, document_.plain_text(key));
        items[field] = read(*item, type.fields()[field].type);
      }
    }
    return Value::of_items(std::move(items));
  }

  Value coerced(const JsonNode& node, const Type& type) {
    const JsonLeaf leaf{node.kind == JsonKind::String    ? JsonLeaf::Kind::String
                        : node.kind == JsonKind::Boolean ? JsonLeaf::Kind::Boolean
                                                         : JsonLeaf::Kind::Number,
                        document_.plain_text(node)};
    if (type.is(TypeKind::Boolean)) return Value::of_bool(leaf.as_boolean());
    if (type.is(TypeKind::Float)) return Value::of_double(static_cast<float>(leaf.as_double()));
    if (type.is(TypeKind::Double)) return Value::of_double(leaf.as_double());
    return with_integer(type, [&]<class T>(T) { return Value::of_integer(leaf.as_integer<T>()); });
  }

  static size_t field_index(const Type& type, string_view name) {
    for (size_t i = 0; i < type.fields().size(); ++i) {
      if (equals_ignore_case(type.fields()[i].name, name)) return i;
    }
    fail("json_read: {} has no field '{}'", type, name);
  }

  TimeZone zone_;
  JsonDocument document_;
};

BoundScalar bind_json_read(Binder& call) {
  call.require_count(2, 2);
  const std::optional<std::string> type = constant_text(call, 1);
  call.require(type.has_value(), "the type must be a constant");
  call.returns(parse_type(*type)).can_fail();
  return call.rows(TypedReader(TimeZone::of_session(call.context().settings)));
}

}  // namespace

void add_json_functions(Registry& registry) {
  registry.scalar({"get_json_object", "get_json_object(json, path)",
                   "The value at a path of `$`, `.key`, `[n]` and `[*]`, as text. NULL if the JSON "
                   "is malformed.",
                   R"(SELECT get_json_object('{"a":[{"b":1},{"b":2}]}', '$.a[*].b'))", "[1,2]"},
                  [](Binder& call) { return call.rows(PathWalker(call)); });
  registry.table({"json_tuple", "json_tuple(json, key, ...)",
                  "One row with the values of some keys of an object, as text.",
                  R"(SELECT json_tuple('{"a":1,"b":"x"}', 'b', 'c'))", "x\tNULL"},
                 bind_json_tuple);
  registry.scalar({"json_read", "json_read(json, type)", "Reads JSON as a value of the named type.",
                   R"(SELECT json_read('{"a":[1,2]}', 'struct<a:array<int>>').a[1])", "2"},
                  bind_json_read);
}

}  // namespace skep::functions
