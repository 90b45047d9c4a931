// XPath 1.0 over XML in a string. No entity or DTD is ever fetched.

#include <pugixml.hpp>

#include "functions/core/kernels.h"
#include "functions/library.h"

namespace skep::functions {
namespace {

using std::string_view;

/// A malformed path gives NULL, as in Hive.
struct Query : std::optional<pugi::xpath_query> {
  explicit Query(string_view path) {
    try {
      emplace(std::string(path).c_str());
    } catch (const pugi::xpath_exception&) {
      reset();
    }
  }
};

bool is_text(pugi::xml_node node) {
  return node.type() == pugi::node_pcdata || node.type() == pugi::node_cdata;
}

/// To XPath, a CDATA section and the text around it are one node.
void join_adjacent_text(pugi::xml_document& document) {
  std::vector<pugi::xml_node> firsts;
  document.find_node([&](pugi::xml_node node) {
    if (is_text(node) && is_text(node.next_sibling()) && !is_text(node.previous_sibling())) {
      firsts.push_back(node);
    }
    return false;
  });
  for (pugi::xml_node first : firsts) {
    std::string text = first.value();
    while (is_text(first.next_sibling())) {
      text += first.next_sibling().value();
      first.parent().remove_child(first.next_sibling());
    }
    first.set_value(text.c_str());
  }
}

class Evaluator {
 public:
  Evaluator() = default;
  Evaluator(const Evaluator& /*other*/) {}

  /// Parses the document and returns the query, or null if the result is NULL.
  const pugi::xpath_query* prepare(string_view xml, string_view path) {
    const Query& query = queries_.get(path);
    if (xml.empty() || !query) return nullptr;
    constexpr unsigned kOptions =
        pugi::parse_default | pugi::parse_ws_pcdata | pugi::parse_comments | pugi::parse_pi;
    const auto parsed = document.load_buffer(xml.data(), xml.size(), kOptions, pugi::encoding_utf8);
    if (!parsed) {
      fail("The XML that starts '{}' is malformed at byte {}: {}", xml.substr(0, 40), parsed.offset,
           parsed.description());
    }
    if (xml.find("<![CDATA[") != string_view::npos) join_adjacent_text(document);
    return &*query;
  }

  pugi::xml_document document;

 private:
  PatternCache<Query> queries_;
};

template <class T>
BoundScalar bind_value(Binder& call) {
  return call.can_fail().rows(
      [evaluator = Evaluator()](string_view xml, string_view path) mutable -> std::optional<T> {
        const pugi::xpath_query* query = evaluator.prepare(xml, path);
        if (!query) return {};
        if constexpr (std::is_same_v<T, bool>) {
          return query->evaluate_boolean(evaluator.document);
        } else if constexpr (std::is_floating_point_v<T>) {
          return static_cast<T>(query->evaluate_number(evaluator.document));
        } else {
          return truncate_to<T>(query->evaluate_number(evaluator.document));
        }
      });
}

BoundScalar bind_string(Binder& call) {
  return call.can_fail().rows(
      [evaluator = Evaluator()](string_view xml, string_view path, std::string& out) mutable {
        const pugi::xpath_query* query = evaluator.prepare(xml, path);
        if (query) out = query->evaluate_string(evaluator.document);
        return query != nullptr;
      });
}

BoundScalar bind_nodes(Binder& call) {
  call.returns(Type::array(TypeKind::String)).can_fail();
  return call.rows([evaluator = Evaluator(), values = std::vector<string_view>()](
                       string_view xml, string_view path, Target out) mutable {
    values.clear();
    if (const pugi::xpath_query* query = evaluator.prepare(xml, path)) {
      if (query->return_type() != pugi::xpath_type_node_set) {
        fail("xpath: '{}' selects no nodes; use xpath_string or xpath_number", path);
      }
      pugi::xpath_node_set nodes = query->evaluate_node_set(evaluator.document);
      nodes.sort();
      for (const pugi::xpath_node& node : nodes) {
        if (node.attribute()) {
          values.emplace_back(node.attribute().value());
        } else if (node.node().type() > pugi::node_element) {  // Elements have no value.
          values.emplace_back(node.node().value());
        }
      }
    }
    size_t row = out.column.set_list(out.row, values.size());
    for (const string_view value : values) out.column.child(0).set(row++, value);
  });
}

}  // namespace

void add_xpath_functions(Registry& registry) {
  registry.scalar({"xpath", "xpath(xml, path)", "The text and attribute nodes that a path selects.",
                   "SELECT xpath('<a><b>1</b><b>2</b></a>', 'a/b/text()')", R"(["1","2"])"},
                  bind_nodes);
  registry.scalar(
      {"xpath_string", "xpath_string(xml, path)", "The text of the first node selected.",
       "SELECT xpath_string('<a><b id=\"x\">1</b></a>', '//@id')", "x"},
      bind_string);
  registry.scalar(
      {"xpath_boolean", "xpath_boolean(xml, path)", "Whether a path is true, or selects a node.",
       "SELECT xpath_boolean('<a><b>1</b></a>', 'a/b = 1')", "true"},
      bind_value<bool>);
  registry.scalar({"xpath_short", "xpath_short(xml, path)", "A path's value as a SMALLINT, or 0.",
                   "SELECT xpath_short('<a><b/><b/></a>', 'count(a/b)')", "2"},
                  bind_value<int16_t>);
  registry.scalar({"xpath_int", "xpath_int(xml, path)", "A path's value as an INT, or 0.",
                   "SELECT xpath_int('<a><b>1</b><b>2</b></a>', 'sum(a/b)')", "3"},
                  bind_value<int32_t>);
  registry.scalar({"xpath_long", "xpath_long(xml, path)", "A path's value as a BIGINT, or 0.",
                   "SELECT xpath_long('<a>5000000000</a>', 'a')", "5000000000"},
                  bind_value<int64_t>);
  registry.scalar({"xpath_float", "xpath_float(xml, path)", "A path's value as a FLOAT, or NaN.",
                   "SELECT xpath_float('<a>1.5</a>', 'a')", "1.5"},
                  bind_value<float>);
  registry.scalar(
      {"xpath_double xpath_number", "xpath_double(xml, path)",
       "A path's value as a DOUBLE, or NaN.", "SELECT xpath_double('<a>3</a>', 'a div 2')", "1.5"},
      bind_value<double>);
}

}  // namespace skep::functions
