#include "host/sys/temporary_path.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <set>

#include "host/sys/failure.hpp"

namespace wavescan::host {
namespace {

struct ClaimedNames {
  std::recursive_mutex mutex;
  std::set<std::string> names;
};

/// Never destroyed, since a signal can come while the program exits.
ClaimedNames& claimed_names() {
  static auto* const claimed = new ClaimedNames;
  return *claimed;
}

void remove_tree(const std::string& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

[[noreturn]] void throw_exists(const std::string& path) {
  throw Failure(Failure::Kind::output, path + ": already exists", Advice::force);
}

/// Does what renameat2 would, on a file system that lacks its flags, such as NFS.
bool rename_in_steps(const char* from, const char* to, unsigned flags, const std::string& aside) {
  if (flags == RENAME_NOREPLACE) return link(from, to) == 0 || (errno != EEXIST && rename(from, to) == 0);
  if (rename(to, aside.c_str()) != 0) return false;
  if (rename(from, to) == 0) return true;
  rename(aside.c_str(), to);
  return false;
}

}  // namespace

TemporaryPath::TemporaryPath(std::filesystem::path target, bool replace)
    : target_(std::move(target)), replace_(replace), hidden_(target_.parent_path() / ".wavescan-XXXXXX") {
  if (struct stat old{}; !replace_ && lstat(target_.c_str(), &old) == 0) throw_exists(target_);
  const auto lock = hold();
  if (mkdtemp(hidden_.data()) == nullptr) throw_errno(Failure::Kind::output, target_.native(), "cannot write");
  claimed_names().names.insert(hidden_);
}

TemporaryPath::~TemporaryPath() {
  const auto lock = hold();
  remove_tree(hidden_);
  claimed_names().names.erase(hidden_);
}

void TemporaryPath::commit() const {
  const auto lock = hold();
  const std::string made = path();
  unsigned flags = RENAME_NOREPLACE;
  if (struct stat old{}; replace_ && stat(target_.c_str(), &old) == 0) {
    // An old folder goes where the new one was, and is removed with this object.
    flags = S_ISDIR(old.st_mode) && std::filesystem::is_directory(made) ? RENAME_EXCHANGE : 0;
    // If the old file's group cannot be kept, its permissions must not pass to our own group.
    if (chown(made.c_str(), static_cast<uid_t>(-1), old.st_gid) != 0) old.st_mode &= ~mode_t{S_IRWXG};
    chmod(made.c_str(), old.st_mode & (S_ISDIR(old.st_mode) ? ALLPERMS : ACCESSPERMS));
  }
  if (renameat2(AT_FDCWD, made.c_str(), AT_FDCWD, target_.c_str(), flags) == 0) return;
  const bool lacks_flags = flags != 0 && (errno == EINVAL || errno == ENOSYS);
  if (lacks_flags && rename_in_steps(made.c_str(), target_.c_str(), flags, hidden_ + "/old")) return;
  if (errno == EEXIST) throw_exists(target_);
  throw_errno(Failure::Kind::output, target_.native(), "cannot write");
}

std::unique_lock<std::recursive_mutex> TemporaryPath::hold() { return std::unique_lock(claimed_names().mutex); }

std::unique_lock<std::recursive_mutex> TemporaryPath::remove_all() {
  auto lock = hold();
  for (const std::string& name : claimed_names().names) {
    // Other threads may still be adding files. Renaming the folder stops them, so that it can be removed.
    const std::string aside = name + ".gone";
    remove_tree(std::rename(name.c_str(), aside.c_str()) == 0 ? aside : name);
  }
  return lock;
}

}  // namespace wavescan::host
