#include "host/sys/output_folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "host/sys/advice.hpp"
#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {

namespace fs = std::filesystem;

OutputFolder::OutputFolder(std::string path, bool replace, FileTest is_own)
    : path_(std::move(path)), replace_(replace), is_own_(std::move(is_own)) {
  while (path_.size() > 1 && path_.ends_with('/')) path_.pop_back();
  static_cast<void>(inspect_existing());
  if (!temporary_.claim(path_, [](const std::string& name) { return mkdir(name.c_str(), 0777) == 0; })) {
    throw_errno(Failure::Kind::output, path_, "cannot write");
  }
}

bool OutputFolder::inspect_existing() const {
  const auto refusal = [&](const std::string& why) {
    return Failure(Failure::Kind::output, printable(path_) + ": " + why);
  };
  struct stat status{};
  if (lstat(path_.c_str(), &status) != 0) return false;
  if (!replace_) throw refusal("already exists; use " + option_name("force") + " to replace it");
  if (!S_ISDIR(status.st_mode)) throw refusal("is not a folder; remove it, or give another name");
  std::error_code error;
  for (fs::recursive_directory_iterator entry(path_, error), end; !error && entry != end; entry.increment(error)) {
    const std::string& name = entry->path().native();
    if (!fs::is_directory(entry->symlink_status(error)) && !is_own_(name)) {
      throw refusal("is not replaced, since it holds other files, such as " + printable(name));
    }
  }
  if (error) throw refusal("cannot read: " + error.message());
  return true;
}

std::string OutputFolder::path_of(const std::string& relative) const {
  const auto lock = TemporaryPath::hold();
  const fs::path path = temporary_.name() + '/' + relative;
  std::error_code reported_by_the_write;
  fs::create_directories(path.parent_path(), reported_by_the_write);
  return path;
}

void OutputFolder::commit() {
  const auto lock = TemporaryPath::hold();
  const char* const made = temporary_.name().c_str();
  if (!inspect_existing()) {
    // Should something have appeared since, this replaces nothing but an empty folder.
    if (rename(made, path_.c_str()) != 0) throw_errno(Failure::Kind::output, path_, "cannot write");
    temporary_.release();
    return;
  }
  // Either way the old folder ends up under a temporary name, and goes with this object.
  if (renameat2(AT_FDCWD, made, AT_FDCWD, path_.c_str(), RENAME_EXCHANGE) == 0) return;
  const std::string old = temporary_.name() + ".old";
  if (rename(path_.c_str(), old.c_str()) != 0) throw_errno(Failure::Kind::output, path_, "cannot replace");
  if (rename(made, path_.c_str()) != 0) {
    const int cause = errno;
    rename(old.c_str(), path_.c_str());
    errno = cause;
    throw_errno(Failure::Kind::output, path_, "cannot replace");
  }
  rename(old.c_str(), made);
}

}  // namespace wavescan::host
