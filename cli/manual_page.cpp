#include <fmt/format.h>

#include <array>

#include "cli/program.hpp"

namespace wavescan::cli {
namespace {

constexpr std::string_view description =
    "wavescan reads what AMD's profilers write, above all the thread traces of rocprofv3 --att. It needs no GPU and no "
    "ROCm. Start with ls to see the dispatches, and explain to learn why a kernel is slow. The text of instructions "
    "and "
    "their source lines come from LLVM's tools; every number is the same without them.";

constexpr auto environment_variables = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"WAVESCAN_OBJDUMP", "The llvm-objdump to run, for the text of instructions"},
    {"WAVESCAN_SYMBOLIZER", "The llvm-symbolizer to run, for source lines"},
    {"WAVESCAN_CXXFILT", "The llvm-cxxfilt to run, to demangle the names of kernels"},
    {"ROCM_PATH", "Where to look for LLVM's tools before PATH (default: /opt/rocm)"},
    {"WAVESCAN_TOOL_SECONDS", "How long one of LLVM's tools may run"},
    {"WAVESCAN_SIMD", "The scan's backend: scalar, sse4, avx2, avx512 or neon. All give the same results"},
    {"COLUMNS", "The width of tables, in place of the terminal's"},
    {"TMPDIR", "The folder for temporary files"},
});

/// Text that roff prints as it is, even at the start of a line. A bare - or ' would become a typographer's mark, which
/// a reader could not paste into a shell.
std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    switch (letter) {
      case '\\': escaped += "\\e"; break;
      case '-': escaped += "\\-"; break;
      case '\'': escaped += "\\(aq"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

std::string roff_bold(std::string_view text) { return "\\fB" + roff(text) + "\\fR"; }

/// A long list of alternatives may break after each bar.
std::string roff_value(std::string_view text) {
  std::string value = "\\fI";
  for (const char letter : roff(text)) value.append(1, letter).append(letter == '|' ? "\\:" : "");
  return value + "\\fR";
}

std::string roff_item(std::string_view label, std::string_view text) {
  return fmt::format(".TP\n{}\n{}\n", label, roff(text));
}

std::string roff_usage(const Flag& flag, std::string_view names) {
  if (is_positional(flag)) return roff_value(flag.names) + (is_repeatable(flag) ? "..." : "");
  return roff_bold(names) + (is_switch(flag) ? "" : ' ' + roff_value(flag.value_name));
}

std::string roff_flags(const std::vector<Flag>& flags) {
  std::string items;
  for (const Flag& flag : flags)
    items += roff_item(roff_usage(flag, fmt::format("{}", fmt::join(spellings(flag), ", "))), flag.help);
  return items;
}

std::string roff_synopsis(const Command& command) {
  std::string line = roff_bold("wavescan " + command.name);
  for (const Flag& flag : command.flags) {
    if (is_positional(flag))
      line += ' ' + roff_usage(flag, "");
    else if (is_required(flag))
      line += ' ' + roff_usage(flag, spellings(flag).front());
  }
  return line + " [" + roff_value("OPTIONS") + "]\n";
}

std::string roff_keys(const std::vector<host::Column>& columns) {
  std::string items;
  for (const host::Column& column : columns) {
    if (column.key.empty()) continue;
    const std::string heading = column.heading.empty() ? "" : " (" + roff(column.heading) + ')';
    items += roff_item(roff_bold(column.key) + heading, column.help);
  }
  return items.empty() ? items : ".PP\nKeys of " + roff_bold("--json") + " (and columns):\n.RS\n" + items + ".RE\n";
}

}  // namespace

std::string manual_page(const Program& program) {
  // Without hyphenation and justification, a flag is never split or stretched.
  std::string page =
      fmt::format(".TH WAVESCAN 1 \"\" \"wavescan {}\" \"User Commands\"\n.nh\n.ad l\n", program.version);
  page += ".SH NAME\nwavescan \\- " + roff(program.summary) + "\n.SH SYNOPSIS\n";
  for (const auto& command : program.commands) page += roff_synopsis(*command) + ".br\n";
  page += ".SH DESCRIPTION\n" + roff(description) + '\n';
  page += ".SH OPTIONS\n" + roff_flags(with_help(program, program.flags)) + ".SH COMMANDS\n";
  for (const auto& command : program.commands) {
    page += ".SS " + roff("wavescan " + command->name) + '\n' + roff(command->summary) + '\n';
    page += roff_flags(command->flags) + roff_keys(command->columns);
  }
  page += ".SH EXIT STATUS\n";
  for (std::size_t status = 0; status < program.exit_statuses.size(); ++status)
    page += roff_item(roff_bold(std::to_string(status)), program.exit_statuses[status]);
  page += ".SH ENVIRONMENT\n";
  for (const auto& [variable, meaning] : environment_variables) page += roff_item(roff_bold(variable), meaning);
  return page;
}

}  // namespace wavescan::cli
