// What a subcommand is. Each describes its flags as data, so that only main.cpp has to include the slow CLI11.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "host/analysis/table.hpp"
#include "host/sys/diagnostic.hpp"

namespace wavescan::cli {

struct Flag {
  /// "--json", "-o,--output" or, without dashes, the name of a positional argument.
  std::string names;
  /// A bool is a switch, a plain string is required, and a vector may be given many times.
  std::variant<bool*, std::string*, std::optional<std::string>*, std::vector<std::string>*> target;
  /// Shell completion reads it: "a|b" offers those words, GPU the known GPUs, and FILE, OUT and PROGRAM offer files.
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

  /// Called once the flags have their values. Errors are thrown as host::Failure. What is `found` gets printed either
  /// way, and decides the exit status.
  virtual void run(host::Diagnostics& found) = 0;

  std::string name;
  std::string summary;
  std::vector<Flag> flags;
  std::vector<host::Column> columns;  ///< For --help.
  bool writes_files = false;
};

}  // namespace wavescan::cli
