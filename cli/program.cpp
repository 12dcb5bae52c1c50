#include "cli/program.hpp"

#include "core/base/text.hpp"

namespace wavescan::cli {

std::vector<std::string_view> spellings(const Flag& flag) {
  std::vector<std::string_view> names;
  if (is_positional(flag)) return names;
  for (std::string_view rest = flag.names; !rest.empty();) names.push_back(take_until(rest, ','));
  return names;
}

std::vector<Flag> with_help(const Program& program, std::vector<Flag> flags) {
  flags.push_back(program.help_flag);
  return flags;
}

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char letter : text) escaped.append(special.contains(letter) ? "\\" : "").push_back(letter);
  return escaped;
}

}  // namespace wavescan::cli
