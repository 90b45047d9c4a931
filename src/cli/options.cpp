#include "cli/options.h"

#include <cstring>
#include <filesystem>

#include "cli/printer.h"
#include "cli/subcommands.h"
#include "common/error.h"
#include "driver/set_command.h"

namespace skep::cli {
namespace {

constexpr int kUsageStatus = 2;

using Arguments = std::vector<std::string>;

/// An option that may be repeated, with one NAME=VALUE each time.
void add_pairs(CLI::App& app, const std::string& names, Properties& pairs, const char* help) {
  const auto add = [&pairs](const std::string& pair) {
    const size_t equals = pair.find('=');
    pairs[pair.substr(0, equals)] = equals == pair.npos ? "true" : pair.substr(equals + 1);
  };
  app.add_option_function<std::string>(names, add, help)
      ->type_name("NAME=VALUE")
      ->trigger_on_parse();
}

/// An option that is short for a setting.
CLI::Option* add_setting(CLI::App& app, const std::string& names, const Setting& setting,
                         Properties& settings, const char* help) {
  const auto set = [&](const std::string& value) { settings[std::string(setting.name)] = value; };
  return app.add_option_function<std::string>(names, set, help);
}

/// The options that Skep and Beeline share.
void add_shell_options(CLI::App& app, Options& options) {
  ShellOptions& shell = options.shell;
  app.set_version_flag("--version", "Skep " SKEP_VERSION, "Print the version");
  CLI::Option* statements = app.add_option("-e", shell.statements, "Run these statements")
                                ->type_name("HIVEQL")
                                ->allow_extra_args(false);
  app.add_option("-f", shell.file, "Run this script")->type_name("FILE")->excludes(statements);
  app.add_option("-i", shell.init_files, "Run this script first, in place of .hiverc")
      ->type_name("FILE")
      ->allow_extra_args(false);
  add_pairs(app, "--hiveconf", options.settings, "Give a setting a value");

  Login& login = shell.login;
  app.add_option("-u", login.url, "Run on this server: jdbc:hive2://HOST:PORT/DATABASE")
      ->type_name("URL");
  app.add_option("-n", login.user, "The user on that server")->type_name("USER");
  const auto set_password = [&login](const std::string& password) {
    login.ask_password = password.empty();
    if (!password.empty()) login.password = password;
  };
  app.add_option_function<std::string>("-p", set_password, "The password; with none, ask for it")
      ->type_name("PASSWORD")
      ->expected(0, 1);
  app.add_option("-w,--password-file", login.password_file, "Read the password from this file")
      ->type_name("FILE");
}

void describe_skep(CLI::App& app, Options& options) {
  app.description(
      "Skep runs HiveQL over a warehouse of Hive tables. With neither -e nor -f, it reads "
      "statements from standard input.");
  app.fallthrough();
  app.require_subcommand(0, 1);
  app.set_help_flag("-h,-H,--help", "Print this help");
  app.footer(
      "SKEP_HOME names the folder of the metastore and the warehouse. Called as hive, hiveserver2 "
      "or beeline, through a link, Skep takes that program's options.");
  add_shell_options(app, options);
  for (const char* name : {"-n", "-p", "-w"}) app.get_option(name)->needs("-u");
  app.add_option("--database", options.database, "Start in this database")->type_name("NAME");
  add_pairs(app, "-d,--hivevar,--define", options.variables, "Give the variable ${NAME} a value");
  add_setting(app, "--outputformat", kOutputFormat, options.settings, "How to print rows")
      ->type_name("FORMAT")
      ->check(CLI::IsMember(
          std::vector<std::string>(kOutputFormat.choices.begin(), kOutputFormat.choices.end()),
          CLI::ignore_case));
  add_setting(app, "--showHeader", kPrintHeader, options.settings, "Print column names, or not")
      ->type_name("true|false");
  app.add_flag_function(
      "-S,--silent",
      [&](int64_t count) {
        options.settings[std::string(driver::kSilent.name)] = count > 0 ? "true" : "false";
      },
      "Print only rows, warnings and errors");
  app.add_flag("-v,--verbose", options.shell.verbose, "Print each statement before running it");
  add_subcommands(app, options);
}

void describe_beeline(CLI::App& app, Options& options) {
  app.description("Skep as Beeline. With no URL, statements run in this process.");
  app.set_help_flag("-h,--help", "Print this help");
  add_shell_options(app, options);
  ShellOptions& shell = options.shell;
  add_pairs(app, "--hivevar", options.variables, "Give the variable ${NAME} a value");
  app.add_option("-a", shell.login.authentication, "As the URL's auth")->type_name("TYPE");
  app.add_option("-c", shell.site_url_name, "Use this URL of beeline-site.xml")->type_name("NAME");
  app.add_option("-d", "The JDBC driver")
      ->check(CLI::IsMember({"org.apache.hive.jdbc.HiveDriver"}));

  BeelineStyle& style = shell.beeline.emplace(default_beeline_style());
  for (const BeelineOption& option : beeline_options()) {
    const auto apply = [&](const std::string& value) { option.apply(style, option, value); };
    const std::string name = fmt::format("--{}", option.name);
    CLI::Option* added = option.value_name.empty()
                             ? app.add_flag(name + "{true}")
                             : app.add_option(name)->type_name(std::string(option.value_name));
    added->description(std::string(option.help))->ignore_case()->take_last()->each(apply);
  }
}

/// Hive's long options may also have a single dash.
void double_dashes(Arguments& arguments) {
  const std::set<std::string_view> single = {"-hiveconf", "-hivevar", "-define",
                                             "-database", "-silent",  "-verbose"};
  for (std::string& argument : arguments) {
    if (single.contains(argument)) argument.insert(0, "-");
  }
}

/// Removes an option and its value.
std::optional<std::string> take_option(Arguments& arguments, std::string_view name) {
  const auto found = std::ranges::find(arguments, name);
  if (found == arguments.end()) return std::nullopt;
  if (found + 1 == arguments.end()) fail("{} needs a value", name);
  std::string value = found[1];
  arguments.erase(found, found + 2);
  return value;
}

/// Turns the arguments of one of Hive's services into Skep's. Returns the service.
std::string translate_service(std::string service, Arguments& arguments) {
  if (service == "hive") service = take_option(arguments, "--service").value_or("cli");
  for (const char* option : {"--auxpath", "--config"}) {
    if (std::ranges::count(arguments, option) == 0) continue;
    unsupported("{} is not supported; use ADD JAR for jars, and HIVE_CONF_DIR for settings",
                option);
  }
  if (service == "hiveserver2") {
    arguments.insert(arguments.begin(), "serve");
  } else if (service == "metastore") {
    const auto port = take_option(arguments, "-p");
    arguments.insert(arguments.begin(), "serve");
    if (port) arguments.push_back("--metastore-port=" + *port);
  } else if (service == "version" || service == "help") {
    arguments = {"--" + service};
  } else if (service != "cli" && service != "beeline") {
    unsupported(
        "the service {} is not supported; there are cli, beeline, hiveserver2 and metastore",
        service);
  }
  return service;
}

/// `beeline [-u] URL USER PASSWORD`
void take_bare_login(Arguments& extra, Login& login) {
  const auto is_option = [](const std::string& word) { return word.starts_with('-'); };
  if (extra.empty() || std::ranges::any_of(extra, is_option)) return;
  if (login.url.empty() && extra[0].starts_with("jdbc:")) {
    login.url = extra[0];
    extra.erase(extra.begin());
  }
  if (login.url.empty() || extra.size() != 2) return;
  login.user = extra[0];
  login.password = extra[1];
  extra.clear();
}

/// Names no bare word once a server is named: it may be a piece of a password.
void refuse_extra(const Arguments& extra, const std::string& program, const Login& login) {
  if (extra.empty()) return;
  const std::string& word = extra[0];
  if (word.starts_with('-')) {
    fail("the option {} is not supported; {} --help lists those that are",
         word.substr(0, word.starts_with("--") ? word.find('=') : 2), program);
  }
  const bool is_safe = login.url.empty() && !word.starts_with("jdbc:");
  fail("{} was not expected; give a script with -f, statements with -e, or see {} --help",
       is_safe ? word : "an argument", program);
}

void blank_secrets(std::span<char*> arguments, const Login& login) {
  for (char* argument : arguments) {
    const std::string_view text = argument;
    size_t start = to_lower(text).find("password=");
    if (start != text.npos) start += std::strlen("password=");
    if (const auto& password = login.password;
        password == text || "-p" + password.value_or("") == text) {
      start = password == text ? 0 : 2;
    }
    if (start != text.npos) std::fill(argument + start, argument + text.size(), '*');
  }
}

}  // namespace

std::variant<Options, int> parse_options(int argc, char** argv) {
  const std::string program = std::filesystem::path(argv[0]).filename();
  Arguments arguments(argv + 1, argv + argc);
  CLI::App app("", "skep");
  app.allow_extras();
  Options options;
  try {
    double_dashes(arguments);
    const bool is_hive = program == "hive" || program == "hiveserver2" || program == "beeline";
    if (is_hive) options.hive_service = translate_service(program, arguments);
    if (options.hive_service == "beeline") {
      describe_beeline(*app.name("beeline"), options);
    } else {
      describe_skep(app, options);
    }
    app.parse(Arguments(arguments.rbegin(), arguments.rend()));
    Arguments extra = app.remaining(true);
    std::erase(extra, "--");
    if (options.shell.beeline) take_bare_login(extra, options.shell.login);
    if (options.subcommand && !options.shell.login.url.empty()) {
      unsupported("{} is not supported with -u", app.get_subcommands()[0]->get_name());
    }
    refuse_extra(extra, app.get_name(), options.shell.login);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageStatus;
  } catch (const Error& error) {
    print_message(fmt::format("{}: {}", program, error.what()));
    return kUsageStatus;
  }
  blank_secrets({argv + 1, argv + argc}, options.shell.login);
  return options;
}

}  // namespace skep::cli
