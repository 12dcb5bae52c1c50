#include "cli/trace_command.hpp"

namespace wavescan::cli {

TraceCommand::TraceCommand(std::string command_name, std::string command_summary)
    : Command(std::move(command_name), std::move(command_summary)) {
  flags = {
      {"PATH", &path, "", "A thread trace (.att), or - for the standard input"},
      {"--compat", &compat_, "0.1.6", "Give the answers of that release of AMD's decoder, mistakes included"},
      {"--target", &target_, "GPU", "The GPU that wrote the trace, such as gfx950, if no file beside it says so"},
      {"--wave-start-ext", &extension_reading_, "trailing|alloc",
       "Rarely needed: whether a trailing odd byte (the default) or the alloc bit marks a long WAVE_START_EXT"},
  };
}

TraceOptions TraceCommand::trace_options() const {
  TraceOptions options;
  if (compat_) {
    const Result<Quirks> quirks = parse_compat(*compat_);
    if (!quirks) reject("--compat", *compat_, "0.1.6");
    options.quirks = *quirks;
  }
  options.target = target_of(target_);
  if (extension_reading_) {
    const Result<ExtensionReading> reading = parse_extension_reading(*extension_reading_);
    if (!reading) reject("--wave-start-ext", *extension_reading_, "trailing or alloc");
    options.extension_reading = *reading;
  }
  return options;
}

}  // namespace wavescan::cli
