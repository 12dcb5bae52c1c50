#include "host/sys/input.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

constexpr std::string_view spool_name = "the temporary copy of the pipe (set TMPDIR)";

}  // namespace

Input::Input(std::string path) : name_(std::move(path)) {
  file_ =
      Descriptor(name_ == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3) : open(name_.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file_.is_open() || fstat(file_.number(), &status) != 0) throw_errno(Failure::Kind::input, name_, "cannot open");
  if (S_ISDIR(status.st_mode))
    throw Failure(Failure::Kind::input, printable(name_) + ": is a folder; give a file in it");
  // The files of /proc and /sys say that they are empty.
  if (S_ISREG(status.st_mode) && status.st_size > 0 && lseek(file_.number(), 0, SEEK_CUR) == 0) {
    size_ = static_cast<std::uint64_t>(status.st_size);
  }
  buffer_ = ReadBuffer(std::min(size_.value_or(chunk_size), chunk_size));
}

Input::Chunk Input::read() {
  if (std::exchange(repeat_chunk_, false)) return chunk_;
  const std::size_t size = fill();
  offset_ += size;
  chunk_ = {buffer_.bytes().first(size), size_ ? offset_ == *size_ : size < chunk_size};
  if (on_progress) on_progress(offset_);
  return chunk_;
}

Bytes Input::read_at(std::uint64_t offset, MutableBytes into) const {
  const MutableBytes wanted = into.first(std::min(into.size(), *size_ - offset));
  const std::size_t size = file_.read_at(offset, wanted, name_);
  if (size == wanted.size()) return wanted;
  throw Failure(Failure::Kind::input,
                located(name_, {offset + size},
                        "the file shrank while it was being read, from " + counted(*size_, "byte") +
                            "; try again once nothing is writing to it"));
}

std::size_t Input::fill() {
  if (size_) return read_at(offset_, buffer_.bytes()).size();
  if (mark_) {
    if (!spool_.is_open()) spool_ = Descriptor::temporary();
    spool_.write(chunk_.bytes, spool_name);
    return file_.read(buffer_.bytes(), name_);
  }
  const std::size_t spooled = spool_.is_open() ? spool_.read(buffer_.bytes(), spool_name) : 0;
  return spooled + file_.read(buffer_.bytes().subspan(spooled), name_);
}

std::vector<std::byte> Input::read_all(std::size_t limit) {
  std::vector<std::byte> all;
  for_each_chunk([&](Bytes bytes, bool /*last*/) {
    if (size_.value_or(all.size() + bytes.size()) > limit) {
      throw Failure(Failure::Kind::input, located(name_, {limit}, "the file is larger than the limit for its kind"));
    }
    all.insert(all.end(), bytes.data(), bytes.data() + bytes.size());
  });
  return all;
}

void Input::mark() { mark_ = offset_ - chunk_.bytes.size(); }

void Input::rewind() {
  const std::uint64_t mark = *std::exchange(mark_, std::nullopt);
  repeat_chunk_ = mark == offset_ - chunk_.bytes.size();
  if (repeat_chunk_) return;
  if (!size_) {
    spool_.write(chunk_.bytes, spool_name);
    if (lseek(spool_.number(), 0, SEEK_SET) < 0) throw_errno(Failure::Kind::input, name_, "cannot seek");
  }
  offset_ = mark;
}

}  // namespace wavescan::host
