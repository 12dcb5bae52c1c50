#include "host/text/settings.hpp"

#include "host/sys/failure.hpp"

namespace wavescan::host {

std::size_t pick(std::string_view setting, const std::optional<std::string>& value,
                 gsl::span<const std::string_view> names) {
  std::string expected;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (!value || *value == names[index]) return index;
    expected.append(index == 0 ? "" : ", ").append(names[index]);
  }
  throw Failure(Failure::Kind::usage, std::string(setting) + ' ' + *value + ": expected one of " + expected);
}

}  // namespace wavescan::host
