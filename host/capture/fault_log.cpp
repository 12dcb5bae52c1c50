#include "host/capture/fault_log.hpp"

#include "host/text/text.hpp"

namespace wavescan::host {

std::vector<std::string> FaultLog::describe(std::string_view name) const {
  std::vector<std::string> lines;
  const auto add = [&](const Places& places, std::string_view what, std::string_view message) {
    for (const ByteOffset offset : places.first) lines.push_back(located(name, offset, message));
    if (places.count > Places::kept)
      lines.push_back(printable(name) + ": and " + counted(places.count - Places::kept, what));
  };
  add(lost_packets, "more packet-loss report",
      "the GPU lost packets here; capture less (fewer SIMDs or counters) to lose none");
  add(unknown_tokens, "more unknown token", "unknown token prefix; the data may be damaged, and what follows misread");
  return lines;
}

}  // namespace wavescan::host
