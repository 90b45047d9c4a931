#include "cli/subcommands.h"

#include "cli/check_command.h"
#include "cli/hive_service.h"
#include "cli/manual.h"
#include "cli/output.h"
#include "cli/run_command.h"
#include "cli/settings_page.h"
#include "cli/test_command.h"
#include "cli/user_command.h"
#include "cluster/task.h"
#include "driver/deep_stack.h"
#include "driver/site_settings.h"
#include "server/options.h"

namespace skep::cli {
namespace {

/// Has `run(options, arguments)` give the exit status if `command` is chosen. Returns the
/// arguments, for the command's options to fill.
template <class Arguments, class Run>
Arguments& on_chosen(CLI::App* command, Options& options, Run run) {
  const auto arguments = std::make_shared<Arguments>();
  command->callback([&options, arguments, run] {
    options.subcommand = [arguments, run](const Options& all) { return run(all, *arguments); };
  });
  return *arguments;
}

/// A command that prints what `text()` gives.
CLI::App* add_page(CLI::App& app, Options& options, const char* name, const char* help,
                   const std::function<std::string()>& text) {
  return app.add_subcommand(name, help)->callback([&options, text] {
    options.subcommand = [page = text()](const Options&) {
      Output output;
      output.buffer() = page;
      output.flush();
      return 0;
    };
  });
}

void add_test(CLI::App& app, Options& options) {
  CLI::App* command = app.add_subcommand("test", "Run SQL test files, each in a home of its own");
  auto& test = on_chosen<TestOptions>(command, options, test_command);
  command->add_option("PATH", test.paths, "Files, or folders to search for *.test")
      ->required()
      ->check(CLI::ExistingPath);
  command->add_option("--junit", test.junit_file, "Write a JUnit XML report")->type_name("FILE");
  command->add_option("-j,--jobs", test.jobs, "Files to run at once (default: one for each core)");
  command->add_option("--timeout", test.timeout_seconds, "Seconds that one file may take")
      ->capture_default_str();
}

void add_check(CLI::App& app, Options& options) {
  CLI::App* command =
      app.add_subcommand("check", "Tell whether scripts would run, without running them");
  auto& check = on_chosen<CheckOptions>(command, options, check_command);
  command->add_option("PATH", check.paths, "Scripts, or folders to search for them")
      ->required()
      ->check(CLI::ExistingPath);
  command->add_flag("--json", check.json, "Print the report as JSON");
  command->add_flag("--lineage,!--no-lineage", check.lineage, "Whether to report lineage");
  command->add_flag("--isolated", check.isolated, "Start from an empty metastore");
}

void add_import(CLI::App& app, Options& options) {
  CLI::App* command =
      app.add_subcommand("import", "Make a table from a CSV, JSON, ORC, Parquet or Avro file");
  auto& request = on_chosen<driver::ImportRequest>(command, options, import_command);
  engine::SniffHints& hints = request.hints;
  command->add_option("FILE", request.file, "A path or a URI")->required();
  command->add_option("--table", request.table, "The new table")->type_name("NAME")->required();
  command->add_option("--stored-as", request.stored_as, "Its format (default: parquet or orc)")
      ->check(CLI::IsMember({"parquet", "orc", "avro", "textfile", "jsonfile"}, CLI::ignore_case));
  command->add_option("--encoding", request.encoding, "Such as windows-1252 (default: UTF-8)");
  command->add_option("--delimiter", hints.delimiter, "What separates the fields");
  command->add_flag("--header,!--no-header", hints.header, "Whether the first row has the names");
  command->add_option("--skip", hints.skip_lines, "Lines to leave out above the header");
  command->add_option("--footer", hints.footer_rows, "Rows to leave out at the end");
  command->add_option("--decimal-separator", hints.decimal_separator, "A point or a comma")
      ->check(CLI::IsMember({".", ","}));
  command->add_option("--date-format", hints.date_format, "Such as %d/%m/%Y");
  command->add_flag("--all-text", hints.all_text, "Make every column a STRING");
}

void add_serve(CLI::App& app, Options& options) {
  CLI::App* command = app.add_subcommand("serve", "Run HiveServer2, the metastore and the web UI");
  auto& serve =
      on_chosen<server::Options>(command, options, [](const Options& all, server::Options chosen) {
        chosen.settings = all.settings;
        if (!all.hive_service.empty()) {
          apply_service_settings(all.hive_service, driver::load_settings(all.settings), chosen);
        }
        server::serve(chosen);
        return 0;
      });
  const auto add_port = [&](const char* name, auto& port, const char* help) {
    return command->add_option(name, port, help)
        ->type_name("PORT")
        ->check(CLI::Range(0, 65535).description(""));
  };
  command->add_option("--host", serve.host, "The address to listen on")->capture_default_str();
  add_port("--port", serve.port, "HiveServer2's port; 0 takes a free one")->capture_default_str();
  add_port("--http-port", serve.http_port, "Also serve HiveServer2 over HTTP");
  add_port("--metastore-port", serve.metastore_port, "Also serve the metastore");
  command
      ->add_option("--metastore-allow", serve.metastore_clients,
                   "Addresses and networks that may use the metastore")
      ->type_name("ADDRESS")
      ->delimiter(',');
  add_port("--web-port", serve.web_port, "The web UI's port")->capture_default_str();
  command->add_flag_callback("--no-web", [&serve] { serve.web = false; }, "Serve no web UI");
  command->add_option("--web-host", serve.web_hosts, "Another name that browsers may use for it")
      ->type_name("NAME");
  const auto set_auth = [&serve](const std::string& kind) { serve.authenticate = kind != "none"; };
  command->add_option_function<std::string>("--auth", set_auth, "How users sign in")
      ->check(CLI::IsMember({"password", "none"}))
      ->default_str("password");
  command->add_option("--tls-cert", serve.tls_certificate, "A PEM certificate chain")
      ->type_name("FILE");
  command->add_option("--tls-key", serve.tls_key, "Its PEM key")->type_name("FILE");
}

void add_user(CLI::App& app, Options& options) {
  struct Request {
    std::string action;
    std::string name;
  };
  CLI::App* command = app.add_subcommand("user", "Manage those who may sign in to skep serve");
  auto& request = on_chosen<Request>(command, options, [](const Options&, const Request& chosen) {
    run_user_command(chosen.action, chosen.name);
    return 0;
  });
  command->add_option("ACTION", request.action, "What to do")
      ->required()
      ->check(CLI::IsMember({"add", "remove", "password", "list"}));
  command->add_option("NAME", request.name, "The user");
}

void add_task(CLI::App& app, Options& options) {
  CLI::App* command = app.add_subcommand("task", "Run a cluster's tasks; Spark or YARN starts it");
  auto& scratch = on_chosen<std::string>(command, options, [](const Options&, const auto& folder) {
    int status = 0;
    driver::run_on_deep_stack([&] { status = cluster::serve_tasks(folder); });
    return status;
  });
  scratch = ".";
  command->add_option("FOLDER", scratch, "Where to spill")->capture_default_str();
}

void add_pages(CLI::App& app, Options& options) {
  add_page(app, options, "settings", "Describe every setting", settings_page);
  add_page(app, options, "manual", "Print the man page", [&app] { return man_page(app); });
  const auto shell = std::make_shared<std::string>();
  add_page(app, options, "completions", "Print a shell's completion script",
           [&app, shell] { return completion_script(app, *shell); })
      ->add_option("SHELL", *shell, "The shell")
      ->required()
      ->check(CLI::IsMember({"bash", "zsh", "fish"}));
}

}  // namespace

void add_subcommands(CLI::App& app, Options& options) {
  add_serve(app, options);
  add_user(app, options);
  add_import(app, options);
  add_check(app, options);
  add_test(app, options);
  add_task(app, options);
  add_pages(app, options);
}

}  // namespace skep::cli
