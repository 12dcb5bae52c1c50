#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <csignal>

#include "cli/commands.hpp"
#include "cli/flag_values.hpp"
#include "cli/huge_pages.hpp"
#include "cli/messages.hpp"
#include "cli/program.hpp"
#include "cli/signals.hpp"
#include "host/sys/environment.hpp"
#include "host/sys/output.hpp"

namespace wavescan::cli {
namespace {

enum class ExitStatus : std::uint8_t { fine = 0, finding = 1, bad_usage = 2, failed = 3 };

struct FlagDeclarer {
  CLI::App& app;
  const Flag& flag;

  void operator()(bool* target) const { app.add_flag(flag.names, *target, flag.help); }
  void operator()(std::string* target) const { option(target)->required(); }
  void operator()(std::optional<std::string>* target) const { option(target); }
  void operator()(std::vector<std::string>* target) const {
    CLI::Option* const many = app.add_option(flag.names, *target, flag.help)->type_name(flag.value_name);
    many->allow_extra_args(is_positional(flag))->required(is_positional(flag));
  }

  template <class Target>
  CLI::Option* option(Target* target) const {
    const auto assign = [target](const std::string& value) { *target = value; };
    return app.add_option_function<std::string>(flag.names, assign, flag.help)->type_name(flag.value_name);
  }
};

ExitStatus print(const std::string& text) {
  host::Output output;
  output.write(text);
  output.commit();
  return ExitStatus::fine;
}

std::string describe_keys(const std::vector<host::Column>& columns) {
  constexpr std::size_t key_width = 28;  // As CLI11 lays out the flags.
  std::string text;
  for (const host::Column& column : columns) {
    if (column.key.empty()) continue;
    std::string label =
        std::string(column.key) + (column.heading.empty() ? "" : " (" + std::string(column.heading) + ')');
    label.resize(std::max(label.size() + 1, key_width), ' ');
    text.append("\n  ").append(label).append(column.help);
  }
  return text.empty() ? text : "Keys of --json (and columns):" + text;
}

void declare(const Program& program, CLI::App& app) {
  app.require_subcommand(0, 1);
  app.set_help_flag(program.help_flag.names, program.help_flag.help);
  std::string footer = "Exit status:";
  for (std::size_t status = 0; status < program.exit_statuses.size(); ++status)
    footer += "\n  " + std::to_string(status) + "  " + program.exit_statuses[status];
  app.footer(footer);
  for (const Flag& flag : program.flags) std::visit(FlagDeclarer{app, flag}, flag.target);

  for (const auto& command : program.commands) {
    CLI::App& subcommand = *app.add_subcommand(command->name, command->summary);
    if (!command->columns.empty()) subcommand.footer(describe_keys(command->columns));
    for (const Flag& flag : command->flags) std::visit(FlagDeclarer{subcommand, flag}, flag.target);
  }
}

std::string generate(const Program& program, const std::string& what) {
  if (what == "man") return manual_page(program);
  if (what == "bash") return bash_completion(program);
  if (what == "zsh") return zsh_completion(program);
  if (what == "fish") return fish_completion(program);
  reject("--generate", what, "man, bash, zsh or fish");
}

ExitStatus run(int argc, char** argv, host::Diagnostics& found) {
  bool show_version = false;
  std::optional<std::string> to_generate;
  Program program{
      .version = WAVESCAN_VERSION,
      .summary = "Finds, cuts and explains the dispatches in AMD GPU profiling data.",
      .exit_statuses = {"Fine", "A finding: data was lost, or nothing matched", "Bad usage",
                        "The input cannot be read, or the output cannot be written"},
      .flags = {{"--version", &show_version, "", "Show the version, and the SIMD backend in use"},
                {"--generate", &to_generate, "man|bash|zsh|fish",
                 "Print the manual page, or the completion script for a shell"}},
      .help_flag = {.names = "-h,--help", .help = "Show the help; after a subcommand, the help for that subcommand"},
  };
  for (const auto make : all_commands) program.commands.push_back(make());
  CLI::App app(program.summary, "wavescan");
  declare(program, app);

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return print(app.help());
  } catch (const CLI::ParseError& error) {
    throw host::Failure(host::Failure::Kind::usage, std::string(error.what()) + "; see --help");
  }
  if (show_version)
    return print("wavescan " WAVESCAN_VERSION " (SIMD: " + std::string(name(host::backend_of_environment())) + ")\n");
  if (to_generate) return print(generate(program, *to_generate));
  for (const auto& command : program.commands) {
    if (!app.got_subcommand(command->name)) continue;
    if (command->writes_files) clean_up_on_signals();
    command->run(found);
    return host::judge(found.list()).is_complete ? ExitStatus::fine : ExitStatus::finding;
  }
  std::fputs(app.help().c_str(), stderr);
  return ExitStatus::bad_usage;
}

ExitStatus run_and_report(int argc, char** argv) {
  host::Diagnostics found;
  try {
    const ExitStatus status = run(argc, argv, found);
    say(found);
    return status;
  } catch (const host::Failure& failure) {
    using enum host::Failure::Kind;
    say(found);
    say(failure.what(), failure.advice);
    return failure.kind == no_match ? ExitStatus::finding
           : failure.kind == usage  ? ExitStatus::bad_usage
                                    : ExitStatus::failed;
  }
}

}  // namespace
}  // namespace wavescan::cli

int main(int argc, char** argv) {
  using namespace wavescan::cli;
  // A closed pipe and a file-size limit then fail the write, which cleans up, and do not kill us.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    start_heap_with_huge_pages();
    return static_cast<int>(run_and_report(argc, argv));
  } catch (const std::bad_alloc&) {
    say("out of memory");
  } catch (const std::exception& error) {
    say(error.what());
  }
  return static_cast<int>(ExitStatus::failed);
}
