#include "host/export/viewer/json_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "host/failure.hpp"
#include "host/text.hpp"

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

// Closing any copy of a descriptor gives the report, and Descriptor ignores it.
void Destination::close(Descriptor file) const {
  if (::close(fcntl(file.number(), F_DUPFD_CLOEXEC, 0)) != 0) {
    throw_errno(Failure::Kind::output, final_path, "cannot write");
  }
}

JsonFile::JsonFile(Destination& folder, const std::string& name)
    : folder_(folder), file_(folder.create(name)), buffer_(capacity, '\0') {}

JsonFile& JsonFile::key(std::string_view name) {
  text(name).put(':');
  follows_value_ = false;
  return *this;
}

JsonFile& JsonFile::text(std::string_view value) {
  std::string quoted;
  append_json_string(quoted, value);
  begin_value();
  put(quoted);
  return *this;
}

void JsonFile::put(std::string_view text) {
  for (const char letter : text) put(letter);
}

void JsonFile::flush() {
  folder_.write(file_, {buffer_.data(), used_});
  used_ = 0;
}

void JsonFile::finish() {
  flush();
  folder_.close(std::move(file_));
}

}  // namespace wavescan::host::viewer
