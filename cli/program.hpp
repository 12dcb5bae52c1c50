// The whole command line as data. The parser, --help, the manual page and shell completion are all made from it.
#pragma once

#include <memory>

#include "cli/command.hpp"

namespace wavescan::cli {

struct Program {
  std::string version;
  std::string summary;
  /// What each exit status means, from 0 up.
  std::vector<std::string> exit_statuses;
  /// Those that come without a subcommand.
  std::vector<Flag> flags;
  /// Every subcommand has it too.
  Flag help_flag;
  std::vector<std::unique_ptr<Command>> commands;
};

[[nodiscard]] inline bool is_positional(const Flag& flag) { return !flag.names.starts_with('-'); }
[[nodiscard]] inline bool is_switch(const Flag& flag) { return std::holds_alternative<bool*>(flag.target); }
[[nodiscard]] inline bool is_required(const Flag& flag) { return std::holds_alternative<std::string*>(flag.target); }
[[nodiscard]] inline bool is_repeatable(const Flag& flag) {
  return std::holds_alternative<std::vector<std::string>*>(flag.target);
}

/// "-o" and "--output" for "-o,--output". Empty for a positional argument.
[[nodiscard]] std::vector<std::string_view> spellings(const Flag& flag);

/// `flags`, and then the program's flag for help.
[[nodiscard]] std::vector<Flag> with_help(const Program& program, std::vector<Flag> flags);

/// `text` with a backslash before each letter that is in `special`.
[[nodiscard]] std::string with_backslashes(std::string_view text, std::string_view special);

/// In roff, for section 1.
[[nodiscard]] std::string manual_page(const Program& program);

/// Each of these scripts works both from its shell's folder of completions and when it is sourced.
[[nodiscard]] std::string bash_completion(const Program& program);
[[nodiscard]] std::string zsh_completion(const Program& program);
[[nodiscard]] std::string fish_completion(const Program& program);

}  // namespace wavescan::cli
