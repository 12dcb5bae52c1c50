#include "host/sys/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "host/sys/failure.hpp"

namespace wavescan::host {
namespace {

constexpr std::size_t flush_size = std::size_t{1} << 16U;

/// Where a chain of symbolic links ends, whether or not a file is there.
std::filesystem::path follow_links(std::filesystem::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int links = 0; links < most_links && is_symlink(path, error); ++links) {
    path = path.parent_path() / read_symlink(path, error);
  }
  return path;
}

bool is_standard_output(const struct stat& file) {
  struct stat ours{};
  return fstat(STDOUT_FILENO, &ours) == 0 && ours.st_dev == file.st_dev && ours.st_ino == file.st_ino;
}

}  // namespace

Output::Output(std::string path, bool replace) : path_(std::move(path)) {
  struct stat status{};
  const bool exists = path_ != "-" && stat(path_.c_str(), &status) == 0;
  if (path_ == "-" || (exists && is_standard_output(status))) {
    path_ = "standard output";
    file_ = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3));
  } else if (exists && !S_ISREG(status.st_mode)) {
    file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    temporary_.emplace(follow_links(path_), replace);
    file_ = Descriptor(open(temporary_->path().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  }
  if (!file_.is_open()) throw_errno(Failure::Kind::output, path_, "cannot write");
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
  if (!temporary_) return;
  if (fsync(file_.number()) != 0 && errno != EINVAL) throw_errno(Failure::Kind::output, path_, "cannot write");
  temporary_->commit();
  temporary_.reset();
}

bool Output::is_terminal() const { return isatty(file_.number()) != 0; }

}  // namespace wavescan::host
