// What the command says on the standard error.
#pragma once

#include "host/sys/diagnostic.hpp"

namespace wavescan::cli {

/// One line, made printable, with the advice in terms of flags.
void say(const host::Message& message);
void say(std::string text, host::Advice advice = host::Advice::none);
void say(const host::Diagnostics& found);

}  // namespace wavescan::cli
