// Completion scripts for bash, zsh and fish.
#include <fmt/format.h>

#include <algorithm>

#include "cli/program.hpp"
#include "core/base/chips.hpp"
#include "core/base/text.hpp"

namespace wavescan::cli {
namespace {

// What a value completes to follows from its name in --help.

bool takes_a_path(const Flag& flag) {
  const std::string& name = flag.value_name;
  return name.ends_with("FILE") || name == "OUT" || name == "PROGRAM";
}

/// Capitals stand for something that the user fills in, so "N|N:M|last" gives "last". Spaces separate the words.
std::string words_for(const Flag& flag) {
  std::vector<std::string_view> words;
  if (flag.value_name == "GPU") {
    for (const Chip& chip : known_chips()) words.push_back(chip.name);
  }
  for (std::string_view rest = flag.value_name; !rest.empty();) {
    const std::string_view word = take_until(rest, '|');
    if (std::ranges::none_of(word, [](char letter) { return letter >= 'A' && letter <= 'Z'; })) words.push_back(word);
  }
  return fmt::format("{}", fmt::join(words, " "));
}

/// The branches for one subcommand's flags. The last offers the flags' names, and `more_words`.
std::string bash_cases(std::string_view command, const std::vector<Flag>& flags, std::string more_words = {}) {
  std::string cases;
  for (const Flag& flag : flags) {
    const std::string action = takes_a_path(flag) ? "files=1" : "words='" + words_for(flag) + "'";
    for (const std::string_view name : spellings(flag)) {
      more_words.append(" ").append(name);
      if (!is_switch(flag)) cases += fmt::format("    '{} {}') {} ;;\n", command, name, action);
    }
  }
  const std::string_view condition = command.empty() ? "" : "[[ $2 != -* ]] && files=1 || ";
  return cases + fmt::format("    '{} '*) {}words='{}' ;;\n", command, condition, more_words);
}

std::string zsh_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  return quoted + '\'';
}

/// The arguments of zsh's _arguments, each on a line that continues the one before.
std::string zsh_arguments(const std::vector<Flag>& flags) {
  std::string arguments;
  const auto add = [&](const std::string& argument) { arguments += " \\\n        " + zsh_quoted(argument); };
  for (const Flag& flag : flags) {
    const std::string_view repeat = is_repeatable(flag) ? "*" : "";
    if (is_positional(flag)) add(fmt::format("{}:{}:_files", repeat, flag.names));

    const std::string words = words_for(flag);
    const std::string_view files = flag.value_name.contains(':') ? "_wavescan_file_after_colon" : "_files";
    const std::string action = takes_a_path(flag) ? std::string(files) : words.empty() ? " " : '(' + words + ')';
    const std::string value = is_switch(flag) ? "" : ':' + with_backslashes(flag.value_name, ":") + ':' + action;
    for (const std::string_view name : spellings(flag)) {
      const std::string_view joiner = is_switch(flag) ? "" : name.starts_with("--") ? "=" : "+";
      add(fmt::format("{}{}{}[{}]{}", repeat, name, joiner, with_backslashes(flag.help, "\\[]:"), value));
    }
  }
  return arguments;
}

std::string fish_line(std::string_view condition, std::string_view options, std::string_view help) {
  return fmt::format("complete -c wavescan -n '{}' {} -d '{}'\n", condition, options, with_backslashes(help, "\\'"));
}

std::string fish_lines(std::string_view condition, const std::vector<Flag>& flags) {
  std::string lines;
  for (const Flag& flag : flags) {
    if (is_positional(flag)) continue;
    std::vector<std::string> options;
    for (const std::string_view name : spellings(flag))
      options.push_back(name.starts_with("--") ? "-l " + std::string(name.substr(2))
                                               : "-s " + std::string(name.substr(1)));
    if (!is_switch(flag)) options.push_back(takes_a_path(flag) ? "-r" : "-x -a '" + words_for(flag) + "'");
    lines += fish_line(condition, fmt::format("{}", fmt::join(options, " ")), flag.help);
  }
  return lines;
}

}  // namespace

std::string bash_completion(const Program& program) {
  std::string cases;
  std::string names;
  for (const auto& command : program.commands) {
    cases += bash_cases(command->name, with_help(program, command->flags));
    names += ' ' + command->name;
  }
  return R"sh(# Written by `wavescan --generate bash`.
_wavescan() {
  local command= flag= words= files=
  ((COMP_CWORD > 1)) && [[ ${COMP_WORDS[1]} != -* ]] && command=${COMP_WORDS[1]}
  # The flag before the cursor is read from the line, because bash splits COMP_WORDS at each = and : too.
  [[ ${COMP_LINE:0:COMP_POINT} =~ \ (-[-a-z0-9]+)(=|\ +)[^\ ]*$ ]] && flag=${BASH_REMATCH[1]}
  case "$command $flag" in
)sh" + cases +
         bash_cases("", with_help(program, program.flags), names) + R"sh(  esac
  [[ $files ]] && compopt -o default
  mapfile -t COMPREPLY < <(IFS=' ' && compgen -W "$words" -- "$2")
}
complete -F _wavescan wavescan
)sh";
}

std::string zsh_completion(const Program& program) {
  std::string summaries;
  std::string cases;
  for (const auto& command : program.commands) {
    summaries += "    " + zsh_quoted(command->name + ':' + command->summary) + '\n';
    cases += fmt::format("    {})\n      _arguments -S{} ;;\n", command->name,
                         zsh_arguments(with_help(program, command->flags)));
  }
  return fmt::format(R"sh(#compdef wavescan
# Written by `wavescan --generate zsh`.
_wavescan_file_after_colon() {{
  compset -P '*:'
  _files
}}

_wavescan() {{
  local -a subcommands=(
{}  )
  if ((CURRENT == 2)) || [[ $words[2] == -* ]]; then
    _arguments ':subcommand:{{_describe subcommand subcommands}}'{}
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}

if [[ $funcstack[1] == _wavescan ]]; then _wavescan "$@"; else compdef _wavescan wavescan; fi
)sh",
                     summaries, zsh_arguments(with_help(program, program.flags)), cases);
}

std::string fish_completion(const Program& program) {
  std::string script = R"sh(# Written by `wavescan --generate fish`.
function __wavescan_runs --argument-names subcommand
    set -l words (commandline -opc)
    test "$words[2]" = $subcommand
end
)sh";
  constexpr std::string_view at_start = "__fish_use_subcommand";
  script += fish_lines(at_start, with_help(program, program.flags));
  for (const auto& command : program.commands) {
    script += fish_line(at_start, "-f -a " + command->name, command->summary);
    script += fish_lines("__wavescan_runs " + command->name, with_help(program, command->flags));
  }
  return script;
}

}  // namespace wavescan::cli
