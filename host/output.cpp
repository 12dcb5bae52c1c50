#include "host/output.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "host/failure.hpp"
#include "host/text.hpp"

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

}  // namespace

Output::Output(std::string path, bool replace) : path_(std::move(path)), replace_(replace) {
  struct stat status{};
  if (path_ == "-") {
    path_ = "standard output";
    file_ = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3));
  } else if (stat(path_.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    if (!replace_ && lstat(path_.c_str(), &status) == 0) throw_exists();
    const std::string folder = path_.substr(0, path_.contains('/') ? path_.rfind('/') + 1 : 0);
    const std::string stem = folder + ".wavescan-" + std::to_string(getpid()) + "-";
    for (unsigned attempt = 0; attempt == 0 || (!file_.is_open() && errno == EEXIST); ++attempt) {
      temporary_path_ = stem + std::to_string(attempt) + ".tmp";
      file_ = Descriptor(open(temporary_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    }
  }
  if (!file_.is_open()) throw_errno(Failure::Kind::output, path_, "cannot write");
}

Output::~Output() {
  if (!temporary_path_.empty()) unlink(temporary_path_.c_str());
}

void Output::throw_exists() const {
  throw Failure(Failure::Kind::output, printable(path_) + ": already exists; use --force to replace it");
}

void Output::write(Bytes data) {
  size_ += data.size();
  if (pending_.size() + data.size() > flush_size) flush();
  if (data.size() > flush_size) {
    file_.write(data, path_);
  } else if (!data.empty()) {
    pending_.append(reinterpret_cast<const char*>(data.data()), data.size());
  }
}

void Output::flush() {
  file_.write(gsl::as_bytes(gsl::span(pending_)), path_);
  pending_.clear();
}

void Output::commit() {
  flush();
  if (temporary_path_.empty()) return;
  if (fsync(file_.number()) != 0 && errno != EINVAL) throw_errno(Failure::Kind::output, path_, "cannot write");
  if (replace_ ? rename(temporary_path_.c_str(), path_.c_str()) != 0
               : !rename_without_replacing(temporary_path_, path_)) {
    if (errno == EEXIST) throw_exists();
    throw_errno(Failure::Kind::output, path_, "cannot write");
  }
  temporary_path_.clear();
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
