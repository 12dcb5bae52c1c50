#include "core/cut/context.hpp"

#include <algorithm>
#include <utility>

#include "core/state/state_writer.hpp"

namespace wavescan {
namespace {

/// A decoder takes a gfx9 stream's first TIME_RESET and TIMESTAMP for its origin. Without a pair of our own in front,
/// the cut's first idle gap would vanish, even with waves running through it.
Result<> write_clock(const TokenReader& reader, TokenWriter& out) {
  if (const std::optional<std::uint64_t> anchor = reader.clock.anchor(reader.cursor.elapsed))
    TRY(out.start_clock(*anchor));
  const auto& open = reader.clock.open_reset();
  if (open && open->answer == Clock::OpenReset::Answer::second_reset) {
    // The next reset is to be discarded, as the second of two.
    TRY(out.put(Kind::misc, {{Field::type, std::to_underlying(Gfx9Misc::time_reset)}}));
  }
  return {};
}

/// The most recently written queue comes last, since AMD's decoder keeps one set of size registers for all of them.
Result<> write_registers(const Registers& registers, StateWriter& out) {
  std::array<std::pair<std::uint64_t, std::size_t>, Queue::count> order{};
  for (std::size_t index = 0; index < Queue::count; ++index)
    order[index] = {registers.last_write(Queue::at(index)), index};
  std::ranges::sort(order);
  for (const auto& [last_write, index] : order) {
    for (std::size_t number = 0; last_write != 0 && number < register_count; ++number) {
      const auto name = static_cast<Register>(number);
      TRY(out.write(Queue::at(index), name, registers.read(Queue::at(index), name)));
    }
  }
  return {};
}

Result<> write_markers(const Markers& markers, const CodeObjectMap& code_objects, StateWriter& out) {
  TRY(out.enable_markers());
  if (markers.realtime_khz) TRY(out.agent_info(AgentInfo::realtime_khz, *markers.realtime_khz));
  if (markers.counter_interval) TRY(out.agent_info(AgentInfo::counter_interval, *markers.counter_interval));
  TRY(code_objects.for_each([&](CodeObject object) {
    object.from_start = true;
    return out.load(object);
  }));

  for (std::size_t index = 0; index < Queue::count; ++index) {
    const Markers::Staged& staged = markers.staged[index];
    const bool overwritten = index == 0 && code_objects.size() != 0;  // By the loads above.
    for (std::size_t type = 1; (staged.any || overwritten) && type < staged.words.size(); ++type) {
      TRY(out.marker(Queue::at(index), static_cast<MarkerType>(type), staged.words[type]));
    }
  }
  if (markers.pending != MarkerType::none) TRY(out.marker_header({}, markers.pending));

  if (const auto& packet = markers.realtime_packet) {
    TRY(out.user_data({}, realtime_register, packet->opener));
    for (std::size_t index = 0; index < packet->received; ++index) {
      TRY(out.user_data({}, realtime_register, index < packet->words.size() ? packet->words[index] : 0));
    }
  }
  return {};
}

}  // namespace

Result<> write_context(const StreamState& state, const TokenReader& reader, TokenWriter& out) {
  TRY(out.header(state.latched.header));
  TRY(write_clock(reader, out));
  StateWriter writer(out);
  TRY(write_registers(state.latched.registers, writer));
  if (state.latched.markers.enabled) TRY(write_markers(state.latched.markers, state.code_objects, writer));
  return {};
}

}  // namespace wavescan
