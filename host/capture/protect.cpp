#include "host/capture/protect.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {

void protect_inputs(const Folder& folder, const std::string& path) {
  const auto look_at = [](const std::string& name, int stream, struct stat& status) {
    return (name == "-" ? fstat(stream, &status) : stat(name.c_str(), &status)) == 0;
  };
  struct stat output{};
  if (!look_at(path, STDOUT_FILENO, output) || !(S_ISREG(output.st_mode) || S_ISDIR(output.st_mode))) return;
  std::error_code ignored;
  const std::string inside = S_ISDIR(output.st_mode) ? (std::filesystem::canonical(path, ignored) / "").native() : "";
  const auto refuse = [&](const char* what) {
    throw Failure(Failure::Kind::usage,
                  printable(path) + ": " + what + " what is being read; give another file or folder");
  };
  const auto protect = [&](const std::optional<std::string>& name) {
    struct stat input{};
    if (!name || !look_at(*name, STDIN_FILENO, input)) return;
    if (input.st_dev == output.st_dev && input.st_ino == output.st_ino) refuse("is part of");
    if (!inside.empty() && std::filesystem::canonical(*name, ignored).native().starts_with(inside)) refuse("holds");
  };
  const auto protect_code = [&](const std::vector<CodeFile>& files) {
    for (const CodeFile& file : files) protect(file.path);
  };

  const Layout& layout = folder.layout();
  protect(folder.path());
  protect(folder.options().listing);
  protect_code(folder.options().code);
  for (const TraceFile& trace : layout.traces) protect(trace.path);
  for (const std::vector<CodeFile>& files : layout.loose_code) protect_code(files);
  for (const Process& process : layout.processes) {
    protect(process.results_path);
    protect(process.agents_path);
    protect_code(process.code);
  }
  if (layout.is_folder) return;
  for (const std::string& sibling : sibling_traces(folder.path())) protect(sibling);
}

}  // namespace wavescan::host
