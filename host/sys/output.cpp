#include "host/sys/output.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include "host/sys/advice.hpp"
#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

constexpr std::size_t flush_size = std::size_t{1} << 16U;

/// Renames, and fails with EEXIST rather than replace. Not every file system has a call for that.
bool rename_without_replacing(const std::string& from, const std::string& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
  if (errno != EINVAL && errno != ENOSYS) return false;
  if (link(from.c_str(), to.c_str()) == 0) return unlink(from.c_str()) == 0;
  return errno != EEXIST && access(to.c_str(), F_OK) != 0 && rename(from.c_str(), to.c_str()) == 0;
}

/// Where a chain of symbolic links ends, whether or not a file is there.
std::string follow_links(std::string path) {
  constexpr int most_links = 40;
  std::array<char, PATH_MAX> target{};
  for (int links = 0; links < most_links; ++links) {
    const ssize_t size = readlink(path.c_str(), target.data(), target.size());
    if (size <= 0) break;
    path = (target[0] == '/' ? "" : folder_part(path)).append(target.data(), static_cast<std::size_t>(size));
  }
  return path;
}

bool is_standard_output(const struct stat& file) {
  struct stat ours{};
  return fstat(STDOUT_FILENO, &ours) == 0 && ours.st_dev == file.st_dev && ours.st_ino == file.st_ino;
}

}  // namespace

Output::Output(std::string path, bool replace) : path_(std::move(path)), replace_(replace) {
  struct stat status{};
  const bool exists = path_ != "-" && stat(path_.c_str(), &status) == 0;
  if (path_ == "-" || (exists && is_standard_output(status))) {
    path_ = "standard output";
    file_ = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3));
  } else if (exists && !S_ISREG(status.st_mode)) {
    file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    if (exists && !replace_) throw_exists();
    final_path_ = follow_links(path_);
    // A file without a name leaves nothing behind even if we are killed. It takes /proc to give it one later.
    if (access("/proc/self/fd", X_OK) == 0) {
      file_ = Descriptor(open((folder_part(final_path_) + ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
    }
    if (file_.is_open()) return;
    const bool is_made = temporary_.claim(final_path_, [&](const std::string& name) {
      file_ = Descriptor(open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
      return file_.is_open();
    });
    if (is_made) return;
  }
  if (!file_.is_open()) throw_errno(Failure::Kind::output, path_, "cannot write");
}

void Output::throw_exists() const {
  throw Failure(Failure::Kind::output,
                printable(path_) + ": already exists; use " + option_name("force") + " to replace it");
}

void Output::send(Bytes data) {
  try {
    if (has_reader_) file_.write(data, path_);
  } catch (const Failure& failure) {
    if (!is_report_ || failure.kind != Failure::Kind::reader_left) throw;
    has_reader_ = false;
  }
}

void Output::write(Bytes data) {
  size_ += data.size();
  if (pending_.size() + data.size() > flush_size) flush();
  if (data.size() > flush_size) {
    send(data);
  } else if (!data.empty()) {
    pending_.append(reinterpret_cast<const char*>(data.data()), data.size());
  }
}

void Output::flush() {
  send(gsl::as_bytes(gsl::span(pending_)));
  pending_.clear();
}

void Output::commit() {
  flush();
  if (final_path_.empty()) return;
  if (fsync(file_.number()) != 0 && errno != EINVAL) throw_errno(Failure::Kind::output, path_, "cannot write");
  if (temporary_.name().empty()) {
    const std::string nameless = "/proc/self/fd/" + std::to_string(file_.number());
    const bool is_linked = temporary_.claim(final_path_, [&](const std::string& name) {
      return linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
    });
    if (!is_linked) throw_errno(Failure::Kind::output, path_, "cannot write");
  }
  if (replace_ ? rename(temporary_.name().c_str(), final_path_.c_str()) != 0
               : !rename_without_replacing(temporary_.name(), final_path_)) {
    if (errno == EEXIST) throw_exists();
    throw_errno(Failure::Kind::output, path_, "cannot write");
  }
  temporary_.release();
  final_path_.clear();
}

bool Output::is_terminal() const { return isatty(file_.number()) != 0; }

std::size_t Output::columns() const {
  const char* const setting = std::getenv("COLUMNS");
  if (const auto columns = parse_number(setting != nullptr ? setting : "")) return *columns;
  winsize window{};
  return ioctl(file_.number(), TIOCGWINSZ, &window) == 0 ? window.ws_col : 0;
}

void say(std::string_view message) {
  // On a terminal, first wipe any line of progress.
  const char* const wipe = isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "";
  std::fprintf(stderr, "%swavescan: %.*s\n", wipe, static_cast<int>(message.size()), message.data());
}

}  // namespace wavescan::host
