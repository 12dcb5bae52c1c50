#include "host/capture/protect.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "host/sys/failure.hpp"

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
    throw Failure(Failure::Kind::usage, path + ": " + what + " what is being read; give another file or folder");
  };
  const auto protect = [&](const std::string& name) {
    struct stat input{};
    if (!look_at(name, STDIN_FILENO, input)) return;
    if (input.st_dev == output.st_dev && input.st_ino == output.st_ino) refuse("is part of");
    if (!inside.empty() && std::filesystem::canonical(name, ignored).native().starts_with(inside)) refuse("holds");
  };
  protect(folder.name());
  for (const std::string& name : folder.paths()) protect(name);
  const GivenCode& given = folder.options().code;
  if (given.listing) protect(given.listing->name());
  for (const CodeFile& file : given.files) protect(file.source->name());
}

}  // namespace wavescan::host
