#include "host/capture/no_dispatch.hpp"

#include <algorithm>

#include "host/sys/advice.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {

std::string explain_no_dispatch(std::string_view name, bool has_data) {
  return printable(name) + (has_data ? ": no dispatch in this trace; none was launched while it was being captured"
                                     : ": no data: nothing but zeros follows the header, so the GPU wrote no tokens");
}

std::string explain_missing_dispatch(std::string_view name, std::string_view what, std::uint64_t first,
                                     std::uint64_t count) {
  return printable(name) + ": no dispatch " + std::to_string(std::max(first, count)) + "; the " + std::string(what) +
         " has " + counted(count, "dispatch", "dispatches") + ", numbered from 0" + advice(" (see wavescan ls)", "");
}

}  // namespace wavescan::host
