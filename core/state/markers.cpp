#include "core/state/markers.hpp"

#include <utility>

#include "core/base/arithmetic.hpp"

namespace wavescan {
namespace {

MarkerAction act_on_tail(const Markers::Staged& staged, std::uint32_t word, const Quirks& quirks) {
  using enum MarkerType;
  const auto half = [&](MarkerType type) { return std::uint64_t{staged.words[std::to_underlying(type)]}; };
  const auto whole = [&](MarkerType high, MarkerType low) { return half(high) << 32U | half(low); };
  // rocprofv2 sends the low half of a size twice, which would make all its code objects overlap.
  const bool repeated = half(size_high) == half(size_low) && !quirks.marker_sizes_as_written;
  const std::uint64_t short_id = marker_bits::short_id.get(word);
  return {marker_bits::unload.get(word) != 0 ? MarkerAction::Kind::unload : MarkerAction::Kind::load,
          {.id = short_id != 0 ? short_id : whole(id_high, id_low),
           .address = whole(address_high, address_low),
           .size = repeated ? half(size_low) : whole(size_high, size_low),
           .from_start = marker_bits::from_start.get(word) != 0}};
}

}  // namespace

MarkerAction Markers::take_marker_word(Queue queue, std::uint32_t word, const Quirks& quirks) {
  if (!enabled) {
    enabled = word == marker_enable_word;
    return {};
  }
  if (pending != MarkerType::none) {
    const MarkerType type = std::exchange(pending, MarkerType::none);
    Staged& own = staged[queue.index()];
    if (type == MarkerType::tail) return act_on_tail(own, word, quirks);
    if (type < MarkerType::none) {  // The payloads of unassigned types are dropped.
      own.words[std::to_underlying(type)] = word;
      own.any = true;
    }
    return {};
  }

  const auto opcode = static_cast<MarkerOpcode>(marker_bits::opcode.get(word));
  const auto type = marker_bits::type.as<std::uint8_t>(word);
  const auto data = marker_bits::data.as<std::uint32_t>(word);
  if (opcode == MarkerOpcode::code_object && data == 0) pending = static_cast<MarkerType>(type);
  if (opcode != MarkerOpcode::agent_info) return {};
  if (type == std::to_underlying(AgentInfo::realtime_khz)) realtime_khz = data;
  if (type != std::to_underlying(AgentInfo::counter_interval)) return {};
  counter_interval = data;
  return {.kind = MarkerAction::Kind::counter_interval};
}

std::optional<std::uint64_t> Markers::take_realtime_word(std::uint32_t word) {
  if (!enabled) return std::nullopt;
  constexpr std::uint32_t realtime_opcode = std::to_underlying(MarkerOpcode::realtime);
  constexpr std::uint32_t plain_length = 3;
  if (!realtime_packet) {
    const auto length = marker_bits::data.as<std::uint32_t>(word);
    realtime_packet = RealtimePacket{.opener = word, .length = length == 0 ? plain_length : length};
    return std::nullopt;
  }

  if (realtime_packet->received < plain_length) realtime_packet->words[realtime_packet->received] = word;
  const RealtimePacket packet = *realtime_packet;
  if (++realtime_packet->received == packet.length) realtime_packet.reset();
  if (packet.received + 1 != plain_length || marker_bits::opcode.get(packet.opener) != realtime_opcode)
    return std::nullopt;

  // The profiler reads the low half, the high half, and the low half again, which may have wrapped in between.
  const auto [first_low, high, low] = packet.words;
  return std::uint64_t{wrapping_add(high, low < first_low ? 1U : 0U)} << 32U | low;
}

}  // namespace wavescan
