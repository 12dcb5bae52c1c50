#include "cli/folder_command.hpp"

#include "cli/progress.hpp"
#include "host/import/import.hpp"

namespace wavescan::cli {

FolderCommand::FolderCommand(std::string command_name, std::string command_summary)
    : TraceCommand(std::move(command_name), std::move(command_summary)) {
  flags[0].help =
      "A profiler's output folder, a thread trace (.att), an .rgp file, an archive, or - for the standard input";
  flags.push_back(code_flags.code_flag());
  flags.push_back({"--threads", &threads_, "N", "Share the work among this many threads (default: one per CPU)"});
}

void FolderCommand::run(host::Diagnostics& found) {
  read_flags();
  options_ = {.trace = trace_options(), .objdump = code_flags.objdump};
  if (threads_) options_.threads = whole_number("--threads", *threads_);
  open(path, code_flags, found, [&](host::Folder& folder) { run_on(folder, found); });
}

void FolderCommand::open(const std::string& folder_path, const CodeFlags& code, host::Diagnostics& found,
                         FunctionRef<void(host::Folder&)> work) {
  options_.code = code.open();
  host::Folder folder(host::import_path(folder_path), options_);
  std::uint64_t size = 0;
  for (const host::TraceFile& trace : folder.manifest().traces) size += trace.size();
  try {
    const Progress progress(folder.on_progress, size != 0 ? std::optional(size) : std::nullopt);
    work(folder);
  } catch (const host::Failure&) {
    found.add(folder.diagnostics().list());
    throw;
  }
  found.add(folder.diagnostics().list());
}

}  // namespace wavescan::cli
