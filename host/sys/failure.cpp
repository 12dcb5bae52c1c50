#include "host/sys/failure.hpp"

#include <cerrno>
#include <system_error>

namespace wavescan::host {

Failure::Failure(const Error& error, std::string_view name)
    : std::runtime_error(located(name, error.offset, error.message())),
      kind(error.kind() == ErrorKind::invalid_argument ? Kind::usage : Kind::input),
      cause(error) {}

std::string located(std::string_view name, ByteOffset offset, std::string_view message) {
  return std::string(name).append(": byte ").append(std::to_string(offset.value)).append(": ").append(message);
}

void throw_errno(Failure::Kind kind, std::string_view name, std::string_view action) {
  const std::string reason = std::generic_category().message(errno);
  throw Failure(kind, std::string(name) + ": " + std::string(action) + ": " + reason);
}

}  // namespace wavescan::host
