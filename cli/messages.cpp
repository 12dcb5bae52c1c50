#include "cli/messages.hpp"

#include <cstdio>

#include "cli/progress.hpp"
#include "host/text/text.hpp"

namespace wavescan::cli {
namespace {

std::string advice_for(const host::Message& message) {
  using enum host::Advice;
  switch (message.advice) {
    case none: break;
    case force: return "; use --force to replace it";
    case list_dispatches: return " (see wavescan ls)";
    case target: return "; name it with --target, such as --target gfx942";
    case code: return "; give its file with --code " + message.code_object_id + ":FILE";
    case code_with_address:
      return "; give its code by opening the folder that holds both, or with --code FILE or --listing FILE";
    case select_kernel: return "; select one of each with --dispatch or --kernel";
    case nth: return "; select one with --nth";
    case method: return "; see --method";
    case kernel_trace: return "; give --kernel-trace for a CSV, or else --code";
    case source_map: return "; say where it is with --source-map OLD=NEW";
    case max_size: return "; or raise --max-size";
  }
  return "";
}

}  // namespace

void say(std::string text, host::Advice advice) { say({.text = std::move(text), .advice = advice}); }

void say(const host::Message& message) {
  wipe_progress();
  std::fprintf(stderr, "wavescan: %s%s\n", host::printable(message.text).c_str(), advice_for(message).c_str());
}

void say(const host::Diagnostics& found) {
  for (const host::Message& message : host::messages_of(found.list())) say(message);
}

}  // namespace wavescan::cli
