#include "cli/subcommands.h"

#include "cli/manual.h"
#include "cli/output.h"
#include "cli/run_command.h"
#include "cli/settings_page.h"
#include "cli/test_command.h"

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
  add_import(app, options);
  add_test(app, options);
  add_pages(app, options);
}

}  // namespace skep::cli
