// AQL packets, as a queue and as the text of a log: every whole slot is shown, and text gives back its packet.
#include "core/packet/pm4_format.hpp"
#include "fuzz/packet/packet_checks.hpp"
#include "tests/support/packet_writers.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// The packet that we make for a stream says where that is, unless the place cannot be put in one.
void check_written_packet(Bytes input, Generation generation) {
  const std::uint64_t address = load_padded(input, 8);
  const std::uint64_t size = load_padded(input, 16);
  const Result<AqlPacket> packet = make_aql_for_pm4(address, size, generation);
  if (!packet) return ensure(packet.error().kind() == ErrorKind::invalid_argument);
  const Pm4Packet inner = packet->inner_pm4();
  ensure(packet->kind() == AqlKind::pm4_indirect_buffer && inner.is(Opcode::indirect_buffer));
  ensure(inner.get(pm4::indirect_address) == address && 4 * inner.get(pm4::indirect_dwords) == size);
  const DumpChecker shown(packet->bytes, DumpKind::aql);
  ensure(!shown.result || shown.aql_packets == 1);
}

}  // namespace

WAVESCAN_FUZZ(input) {
  check_written_packet(input, choices_for(input).pick(all_generations));
  const DumpChecker queue(input, DumpKind::aql);
  ensure(!queue.result || queue.aql_packets == input.size() / 64);
  ensure(!queue.result || queue.broke_at.has_value() == (input.size() % 64 != 0));
  const DumpChecker log(input, DumpKind::aql_log);
  ensure(log.aql_packets == 0 || find_aql_text(as_text(input)));
}
