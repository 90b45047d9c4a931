#include "cli/manual.h"

#include <fmt/ranges.h>

#include "common/strings.h"

namespace skep::cli {
namespace {

struct Command {
  std::string path;  // "skep user add"
  const CLI::App* app;
  std::vector<const CLI::Option*> options;
  std::vector<const CLI::App*> children;
};

/// The program and all its subcommands, but for those that its help hides.
void collect(const CLI::App& app, const std::string& path, std::vector<Command>& commands) {
  const auto is_shown = [](const auto* item) { return !item->get_group().empty(); };
  const std::vector<const CLI::App*> children = app.get_subcommands(is_shown);
  std::vector<const CLI::Option*> options = app.get_options(is_shown);
  if (const CLI::App* parent = app.get_parent()) {  // Its options are accepted here too.
    for (const CLI::Option* inherited : parent->get_options()) std::erase(options, inherited);
    std::erase(options, app.get_help_ptr());
  }
  commands.push_back({path, &app, options, children});
  for (const CLI::App* child : children) collect(*child, path + " " + child->get_name(), commands);
}

std::vector<std::string> flags_of(const CLI::Option& option) {
  std::vector<std::string> flags;
  for (const std::string& name : option.get_snames()) flags.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) flags.push_back("--" + name);
  return flags;
}

bool takes_value(const CLI::Option& option) { return option.get_items_expected_max() > 0; }

/// CLI11 lists a value's choices in its type's name: `FORMAT:{a,b}`.
std::string choices_of(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  const size_t open = type.find('{');
  if (open == type.npos) return "";
  const std::string list = type.substr(open + 1, type.find('}') - open - 1);
  const std::vector<std::string_view> choices = split(list, ',');
  // A comma among the choices cannot be told from those between them.
  return std::ranges::count(choices, "") > 0 ? "" : fmt::format("{}", fmt::join(choices, " "));
}

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\n' ? " " : std::string(1, c);
  }
  return escaped;
}

std::string man_entry(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  std::string head = option.get_name(true);
  std::string value;
  if (option.nonpositional()) {
    head = fmt::format("{}", fmt::join(flags_of(option), ", "));
    if (takes_value(option)) value = type.substr(0, type.find(':'));
  }
  std::string text = option.get_description() + ".";
  if (const std::string choices = choices_of(option); !choices.empty()) {
    text += fmt::format(" One of: {}.", choices);
  }
  if (!option.get_default_str().empty()) text += " Default: " + option.get_default_str() + ".";
  return fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(head), roff(value), roff(text));
}

std::string bash_script(const std::vector<Command>& commands) {
  std::vector<std::string> paths;
  std::string values;
  std::string words;
  for (const Command& command : commands) {
    paths.push_back('"' + command.path + '"');
    std::vector<std::string> flags;
    std::vector<std::string> plain;
    plain.reserve(command.children.size());
    for (const CLI::App* child : command.children) plain.push_back(child->get_name());
    for (const CLI::Option* option : command.options) {
      if (!option->nonpositional()) plain.push_back(choices_of(*option));
      for (const std::string& flag : flags_of(*option)) {
        flags.push_back(flag);
        if (!takes_value(*option)) continue;
        values += fmt::format("    \"{} {}\") words=\"{}\" ;;\n", command.path, flag,
                              choices_of(*option));
      }
    }
    words += fmt::format("      \"{}\") [[ $current == -* ]] && words=\"{}\" || words=\"{}\" ;;\n",
                         command.path, fmt::join(flags, " "), fmt::join(plain, " "));
  }
  return fmt::format(R"(_skep_words() {{
  local command=skep word words current=${{COMP_WORDS[COMP_CWORD]}}
  for word in "${{COMP_WORDS[@]:1:$((COMP_CWORD-1))}}"; do
    case "$command $word" in {}) command="$command $word" ;; esac
  done
  case "$command ${{COMP_WORDS[COMP_CWORD-1]}}" in
{}    *) case "$command" in
{}    esac ;;
  esac
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _skep_words skep
)",
                     fmt::join(paths, " | "), values, words);
}

std::string fish_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted.append(c == '\'' || c == '\\', '\\').push_back(c);
  return quoted + "'";
}

std::string fish_script(const std::vector<Command>& commands) {
  std::string script;
  for (const Command& command : commands) {
    const std::string start = fmt::format(
        "complete -c skep -n '{}'", command.app->get_parent()
                                        ? "__fish_seen_subcommand_from " + command.app->get_name()
                                        : "__fish_use_subcommand");
    for (const CLI::App* child : command.children) {
      script += fmt::format("{} -f -a {} -d {}\n", start, child->get_name(),
                            fish_quoted(child->get_description()));
    }
    for (const CLI::Option* option : command.options) {
      const std::string choices = choices_of(*option);
      if (!option->nonpositional() && choices.empty()) continue;
      script += start;
      for (const std::string& name : option->get_snames()) script += " -s " + name;
      for (const std::string& name : option->get_lnames()) script += " -l " + name;
      if (option->nonpositional() && takes_value(*option)) script += " -r";
      if (!choices.empty()) script += " -f -a " + fish_quoted(choices);
      script += fmt::format(" -d {}\n", fish_quoted(option->get_description()));
    }
  }
  return script;
}

}  // namespace

std::string man_page(const CLI::App& app) {
  std::vector<Command> commands;
  collect(app, app.get_name(), commands);
  std::string page = fmt::format(R"(.TH SKEP 1 "" "{}"
.SH NAME
skep \- run HiveQL over a warehouse of Hive tables
.SH SYNOPSIS
\fBskep\fR [\fIOPTIONS\fR] [\fICOMMAND\fR]
.SH DESCRIPTION
{}
.SH OPTIONS
)",
                                 app.version(), roff(app.get_description()));
  for (const Command& command : commands) {
    if (&command == &commands[1]) page += ".SH COMMANDS\n";
    if (command.app != &app) {
      page += fmt::format(".SS {}\n{}.\n", command.path, roff(command.app->get_description()));
    }
    for (const CLI::Option* option : command.options) page += man_entry(*option);
  }
  return page + fmt::format(".SH NOTES\n{}\n", roff(app.get_footer()));
}

std::string completion_script(const CLI::App& app, const std::string& shell) {
  std::vector<Command> commands;
  collect(app, app.get_name(), commands);
  if (shell == "fish") return fish_script(commands);
  if (shell == "bash") return bash_script(commands);
  // zsh runs bash's completions. The last line serves the call that loaded this file.
  return "#compdef skep\nautoload -Uz bashcompinit && bashcompinit\n" + bash_script(commands) +
         "[[ $funcstack[1] == _skep ]] && _bash_complete -o default -F _skep_words\n";
}

}  // namespace skep::cli
