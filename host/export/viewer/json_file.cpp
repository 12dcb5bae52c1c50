#include "host/export/viewer/json_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "host/sys/failure.hpp"

namespace wavescan::host::viewer {

Descriptor Destination::create(const std::string& name) const {
  Descriptor file(::open((path + '/' + name).c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file.is_open()) throw_errno(Failure::Kind::output, final_path, "cannot write");
  return file;
}

void Destination::write(const Descriptor& file, std::string_view text) {
  file.write(gsl::as_bytes(gsl::span(text.data(), text.size())), final_path);
  bytes += text.size();
}

// Descriptor ignores errors on closing. Closing a copy of the descriptor reports the same errors, so we do that.
void Destination::close(Descriptor file) const {
  if (::close(fcntl(file.number(), F_DUPFD_CLOEXEC, 0)) != 0) {
    throw_errno(Failure::Kind::output, final_path, "cannot write");
  }
}

void JsonFile::finish() {
  close('}');
  on_full();
  folder_.close(std::move(file_));
}

}  // namespace wavescan::host::viewer
