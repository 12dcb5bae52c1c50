// What a subcommand is. Each describes its flags as data, so that only main.cpp has to include the slow CLI11.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace wavescan::cli {

enum class ExitStatus : std::uint8_t { fine = 0, finding = 1, bad_usage = 2, failed = 3 };

struct Flag {
  /// "--json", "-o,--output" or, without dashes, the name of a positional argument.
  std::string names;
  /// A bool is a switch, a plain string is required, and a vector may be given many times.
  std::variant<bool*, std::string*, std::optional<std::string>*, std::vector<std::string>*> target;
  std::string value_name;
  std::string help;
};

class Command {
 public:
  Command(std::string command_name, std::string command_summary)
      : name(std::move(command_name)), summary(std::move(command_summary)) {}
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  /// Called once the flags have their values. Errors are thrown as host::Failure.
  virtual ExitStatus run() = 0;

  std::string name;
  std::string summary;
  std::vector<Flag> flags;
  bool writes_files = false;
};

}  // namespace wavescan::cli
