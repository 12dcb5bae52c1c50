#include "host/sys/advice.hpp"

namespace wavescan::host {
namespace {

bool& reader_has_flags() {
  static bool has_flags = false;
  return has_flags;
}

}  // namespace

void advise_with_flags() { reader_has_flags() = true; }

std::string advice(std::string_view for_command, std::string_view for_library) {
  return std::string(reader_has_flags() ? for_command : for_library);
}

std::string option_name(std::string_view name) { return advice("--", "`").append(name).append(advice("", "`")); }

}  // namespace wavescan::host
