#include "cli/check_report.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "cli/display.h"
#include "common/secrets.h"

namespace skep::cli {
namespace {

using driver::check::Lineage;
using driver::check::Need;
using Json = nlohmann::ordered_json;

// In the order of Need::Kind.
constexpr std::string_view kNeedKeys[] = {"variables", "jars", "classes", "added_files", "scripts"};
constexpr std::string_view kNeedWords[] = {"variable", "jar", "class", "file", "script"};

struct FirstUse {
  const CheckedStatement* statement = nullptr;
  std::optional<bool> found;
};

/// Each need once: where it is first missing or, failing that, first used.
std::map<std::pair<Need::Kind, std::string>, FirstUse> needs_of(const CheckReport& report) {
  std::map<std::pair<Need::Kind, std::string>, FirstUse> needs;
  for (const CheckedStatement& statement : report.statements) {
    for (const Need& need : statement.findings.needs) {
      FirstUse& use = needs[{need.kind, hide_secrets(need.name)}];
      if (!use.statement || (need.found == false && use.found != false)) {
        use = {&statement, need.found};
      }
    }
  }
  return needs;
}

std::string_view kind_name(ErrorKind kind) {
  if (kind == ErrorKind::Unsupported) return "unsupported";
  return kind == ErrorKind::Internal ? "internal error" : "error";
}

/// Collects lines that may hold any of a script's characters.
class Lines {
 public:
  template <class... Args>
  void add(fmt::format_string<const Args&...> format, const Args&... args) {
    const std::string lines = fmt::format(format, args...);
    for (const std::string_view line : split(lines, '\n')) {
      append_visible(text_, line);
      text_ += '\n';
    }
  }
  /// Parts what follows from what came before.
  void gap() {
    if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

std::string list(const std::set<std::string>& names) {
  return names.empty() ? "(none)" : fmt::to_string(fmt::join(names, ", "));
}

void add_lineage(Lines& lines, const CheckReport& report) {
  bool first = true;
  for (const CheckedStatement& statement : report.statements) {
    for (const Lineage& lineage : statement.findings.lineage) {
      if (std::exchange(first, false)) lines.add("Lineage:");
      lines.add("  {}:{}: {} <- {}", statement.file, statement.line,
                lineage.target.empty() ? "(result)" : lineage.target, list(lineage.sources));
      for (const auto& [column, origins] : lineage.columns) {
        if (!lineage.sources.empty()) lines.add("    {} <- {}", column, list(origins));
      }
    }
  }
}

void add_needs(Lines& lines, const CheckReport& report) {
  const auto needs = needs_of(report);
  if (!needs.empty()) lines.add("Needs:");
  for (const auto& [need, use] : needs) {
    const std::string_view state = !use.found ? "" : *use.found ? "found; " : "MISSING; ";
    lines.add("  {:<8} {} ({}{}:{})", kNeedWords[static_cast<size_t>(need.first)], need.second,
              state, use.statement->file, use.statement->line);
  }
}

}  // namespace

size_t CheckReport::failure_count() const {
  return std::ranges::count_if(statements, [](const auto& one) { return one.failure.has_value(); });
}

std::string CheckReport::text(bool with_lineage) const {
  Lines lines;
  if (with_lineage) add_lineage(lines, *this);
  lines.gap();
  add_needs(lines, *this);
  lines.gap();
  size_t unchecked = 0;
  for (const auto& [file, line, findings, failure] : statements) {
    for (const std::string& warning : findings.warnings) {
      lines.add("{}:{}: warning: {}", file, line, warning);
    }
    if (failure) {
      lines.add("{}:{}:{}: {}: {}", file, failure->line, failure->column, kind_name(failure->kind),
                failure->message);
      // A line with a secret is left out, since hiding it would move the caret.
      const std::string& excerpt = failure->excerpt;
      if (!excerpt.empty() && hide_secrets(excerpt) == excerpt) lines.add("{}", excerpt);
    } else if (!findings.unchecked.empty()) {
      ++unchecked;
      lines.add("{}:{}: not checked: {}", file, line, findings.unchecked);
    }
  }
  lines.gap();
  lines.add("{} statement(s) in {} file(s): {} would fail, {} not checked", statements.size(),
            files.size(), failure_count(), unchecked);
  return lines.text();
}

std::string CheckReport::json(bool with_lineage) const {
  Json report{{"ok", failure_count() == 0}, {"files", files}, {"statements", statements.size()}};
  for (const char* key : {"failures", "unchecked", "warnings"}) report[key] = Json::array();
  for (const std::string_view key : kNeedKeys) report[key] = Json::array();
  if (with_lineage) report["lineage"] = Json::array();

  for (const auto& [file, line, findings, failure] : statements) {
    const auto note = [&](const char* key, const std::string& message) {
      report[key].push_back({{"file", file}, {"line", line}, {"message", message}});
    };
    for (const std::string& warning : findings.warnings) note("warnings", warning);
    if (failure) {
      report["failures"].push_back({{"file", file},
                                    {"line", failure->line},
                                    {"column", failure->column},
                                    {"kind", kind_name(failure->kind)},
                                    {"message", failure->message}});
    } else if (!findings.unchecked.empty()) {
      note("unchecked", findings.unchecked);
    }
    if (!with_lineage) continue;
    for (const Lineage& lineage : findings.lineage) {
      Json columns = Json::array();
      for (const auto& [name, origins] : lineage.columns) {
        columns.push_back({{"name", name}, {"sources", origins}});
      }
      report["lineage"].push_back(
          {{"file", file},
           {"line", line},
           {"target", lineage.target.empty() ? Json() : Json(lineage.target)},
           {"sources", lineage.sources},
           {"columns", std::move(columns)}});
    }
  }
  for (const auto& [need, use] : needs_of(*this)) {
    report[kNeedKeys[static_cast<size_t>(need.first)]].push_back(
        {{"name", need.second},
         {"found", use.found ? Json(*use.found) : Json()},
         {"file", use.statement->file},
         {"line", use.statement->line}});
  }
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace skep::cli
