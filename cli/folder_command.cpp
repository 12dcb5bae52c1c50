#include "cli/folder_command.hpp"

#include "cli/progress.hpp"
#include "core/base/text.hpp"
#include "host/capture/folder.hpp"
#include "host/sys/output.hpp"
#include "host/text/text.hpp"

namespace wavescan::cli {
namespace {

/// None for a stream.
std::optional<std::uint64_t> size_of(const host::Layout& layout) {
  std::uint64_t size = 0;
  for (const host::TraceFile& trace : layout.traces) size += trace.size;
  return size != 0 ? std::optional(size) : std::nullopt;
}

}  // namespace

host::CodeFile parse_code(std::string_view text) {
  std::string_view file = text;
  std::string_view address = take_until(file, ':');
  const bool has_address = address.contains('@');
  const std::optional<std::uint64_t> id = host::parse_number(take_until(address, '@'));
  if (!id || file.empty() || (has_address && !host::parse_number(address))) {
    reject("--code", text, "ID:FILE or ID@ADDRESS:FILE, such as 3@0x7f081dc6a000:kernel.hsaco");
  }
  return {*id, std::string(file), host::parse_number(address)};
}

FolderCommand::FolderCommand(std::string command_name, std::string command_summary)
    : TraceCommand(std::move(command_name), std::move(command_summary)) {
  flags[0].help = "A profiler's output folder, a thread trace (.att), or - for the standard input";
  flags.push_back(
      {"--code", &code_, "ID[@ADDRESS]:FILE", "A code object, with where it was loaded if no marker says so"});
  flags.push_back({"--threads", &threads_, "N", "Use at most this many threads (default: one per CPU)"});
}

void FolderCommand::declare_text_flags() {
  flags.push_back({"--listing", &listing_, "FILE", "Instructions as lines of address, code object, size and text"});
  flags.push_back(
      {"--objdump", &objdump_, "PROGRAM", "The llvm-objdump to run (default: ROCm's, or the newest on PATH)"});
}

host::FolderOptions FolderCommand::folder_options() const {
  host::FolderOptions options{.trace = trace_options(), .listing = listing_, .objdump = objdump_};
  for (const std::string& text : code_) options.code.push_back(parse_code(text));
  if (threads_) options.threads = whole_number("--threads", *threads_);
  return options;
}

ExitStatus FolderCommand::run() {
  read_flags();
  return open(path, [&](host::Folder& folder) { return run_on(folder); });
}

ExitStatus FolderCommand::open(const std::string& folder_path, FunctionRef<ExitStatus(host::Folder&)> work) {
  host::Folder folder(folder_path, folder_options());
  const auto warn = [&] {
    for (const std::string& line : folder.warnings().lines()) host::say(line);
  };
  try {
    const host::Progress progress(folder.on_progress, size_of(folder.layout()));
    const ExitStatus status = work(folder);
    warn();
    return status;
  } catch (...) {
    warn();
    throw;
  }
}

}  // namespace wavescan::cli
