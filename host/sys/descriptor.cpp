#include "host/sys/descriptor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <optional>

#include "host/sys/failure.hpp"

namespace wavescan::host {
namespace {

/// Whether a failed call is worth making again. Waits first if we were handed a descriptor that does not block.
bool can_retry(int descriptor, short event) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd waiting{descriptor, event, 0};
  return poll(&waiting, 1, -1) >= 0 || errno == EINTR;
}

std::size_t read_fully(int descriptor, std::optional<std::uint64_t> offset, MutableBytes into, std::string_view name) {
  std::size_t size = 0;
  while (size < into.size()) {
    const MutableBytes rest = into.subspan(size);
    const ssize_t got = offset ? pread(descriptor, rest.data(), rest.size(), static_cast<off_t>(*offset + size))
                               : ::read(descriptor, rest.data(), rest.size());
    if (got == 0) break;
    if (got < 0 && !can_retry(descriptor, POLLIN)) throw_errno(Failure::Kind::input, name, "cannot read");
    if (got > 0) size += static_cast<std::size_t>(got);
  }
  return size;
}

}  // namespace

Descriptor::~Descriptor() {
  if (is_open()) close(number_);
}

Descriptor Descriptor::temporary() {
  const char* const setting = std::getenv("TMPDIR");
  const std::string folder = setting != nullptr && *setting != '\0' ? setting : "/tmp";
  std::string path = folder + "/wavescan-XXXXXX";
  Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (!file.is_open()) throw_errno(Failure::Kind::output, folder, "cannot make a temporary file (set TMPDIR)");
  unlink(path.c_str());
  return file;
}

std::size_t Descriptor::read(MutableBytes into, std::string_view name) const {
  return read_fully(number_, std::nullopt, into, name);
}

std::size_t Descriptor::read_at(std::uint64_t offset, MutableBytes into, std::string_view name) const {
  return read_fully(number_, offset, into, name);
}

void Descriptor::write(Bytes data, std::string_view name) const {
  while (!data.empty()) {
    const ssize_t put = ::write(number_, data.data(), data.size());
    if (put < 0 && !can_retry(number_, POLLOUT)) {
      throw_errno(errno == EPIPE ? Failure::Kind::reader_left : Failure::Kind::output, name, "cannot write");
    }
    if (put > 0) data = data.subspan(static_cast<std::size_t>(put));
  }
}

}  // namespace wavescan::host
