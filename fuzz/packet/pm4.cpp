// PM4 streams: the packets tile the input, up to its end or to a finding that says why not.
#include "fuzz/packet/packet_checks.hpp"

using namespace wavescan;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  const DumpChecker stream(input, DumpKind::pm4);
  ensure(!stream.result || stream.pm4_bytes == stream.broke_at.value_or(input.size()));
}
