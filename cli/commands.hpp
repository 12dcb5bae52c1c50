#pragma once

#include <array>
#include <memory>

#include "cli/command.hpp"

namespace wavescan::cli {

std::unique_ptr<Command> info_command();
std::unique_ptr<Command> ls_command();
std::unique_ptr<Command> cut_command();
std::unique_ptr<Command> tokens_command();
std::unique_ptr<Command> check_command();
std::unique_ptr<Command> top_command();
std::unique_ptr<Command> explain_command();
std::unique_ptr<Command> export_command();
std::unique_ptr<Command> diff_command();
std::unique_ptr<Command> packets_command();
std::unique_ptr<Command> samples_command();
std::unique_ptr<Command> trap_check_command();

/// In the order that --help shows.
inline constexpr std::array all_commands{
    info_command,    ls_command,     cut_command,  tokens_command,  check_command,   top_command,
    explain_command, export_command, diff_command, packets_command, samples_command, trap_check_command,
};

}  // namespace wavescan::cli
