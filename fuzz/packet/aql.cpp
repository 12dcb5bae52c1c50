// AQL packets, as a queue and as the text of a log: every whole slot is shown, and text gives back its packet.
#include "fuzz/packet/packet_checks.hpp"

using namespace wavescan;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  const DumpChecker queue(input, DumpKind::aql);
  ensure(!queue.result || queue.aql_packets == input.size() / 64);
  ensure(!queue.result || queue.broke_at.has_value() == (input.size() % 64 != 0));
  const DumpChecker log(input, DumpKind::aql_log);
  ensure(log.aql_packets == 0 || find_aql_text(as_text(input)));
}
