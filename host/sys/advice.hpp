// What a message tells its reader to do next depends on whether they have flags or arguments.
#pragma once

#include <string>
#include <string_view>

namespace wavescan::host {

/// The command calls this first, before it starts a thread.
void advise_with_flags();

[[nodiscard]] std::string advice(std::string_view for_command, std::string_view for_library);

/// "--force" for the command, and "`force`" for C and Python.
[[nodiscard]] std::string option_name(std::string_view name);

}  // namespace wavescan::host
