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
    TRY(out.reset_clock(*anchor));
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
  std::ranges::partial_sort(order, order.end());  // Unlike `sort`, it does not recurse.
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
    // A packet whose reading is complete is opened as one of no known kind, or the cut would begin with that reading.
    const bool has_been_read = packet->received >= packet->words.size();
    const auto kind = static_cast<std::uint32_t>(has_been_read ? marker_bits::opcode.get(packet->opener) : 0);
    TRY(out.user_data({}, realtime_register, packet->opener - kind));
    for (std::size_t index = 0; index < packet->received; ++index) {
      TRY(out.user_data({}, realtime_register, index < packet->words.size() ? packet->words[index] : 0));
    }
  }
  return {};
}

/// So that graphics waves get no kernel in the cut either.
Result<> write_driver_markers(const Latched& latched, StateWriter& out) {
  for (std::size_t index = 0; index < Queue::count; ++index) {
    const auto write = [&](std::uint32_t address, std::uint32_t word) {
      return out.user_data(Queue::at(index), address, word);
    };
    TRY(latched.driver_queues[index].replay(!latched.markers.enabled, write));
  }
  return {};
}

bool writes(const Token& token, Queue queue, Register name) {
  const bool is_compute = token.generation() == Generation::gfx9
                              ? token.kind == Kind::reg_cs_priv
                              : token.kind == Kind::reg && token.flag(Field::compute);
  return is_compute && queue_of(token) == queue && token.get(Field::address) == address_of(name, token.generation());
}

}  // namespace

Result<> write_context(const StreamState& state, const TokenReader& reader, TokenWriter& out) {
  TRY(out.header(state.latched.header));
  TRY(write_clock(reader, out));
  StateWriter writer(out);
  TRY(write_registers(state.latched.registers, writer));
  TRY(write_driver_markers(state.latched, writer));
  if (state.latched.markers.enabled) TRY(write_markers(state.latched.markers, state.code_objects, writer));
  return {};
}

std::optional<ByteOffset> end_of_context(Bytes start) {
  const Result<Header> header = detect_header(start);
  if (!header) return std::nullopt;
  const Window window{.bytes = start, .last = true};
  TokenReader reader(*header, ExtensionReading::trailing_bytes, {});
  reader.cursor.position = first_nibble({header_size});

  std::optional<Token> token = reader.next(window);
  while (token && Clock::is_moved_by(*token)) token = reader.next(window);
  const Queue queue = token ? queue_of(*token) : Queue{};
  for (std::size_t number = 0; number < register_count; ++number, token = reader.next(window)) {
    if (!token || reader.cursor.elapsed != 0 || !writes(*token, queue, static_cast<Register>(number)))
      return std::nullopt;
  }
  // The rest of a context is register writes too. Passing a few of the original's own does no harm.
  while (token && reader.cursor.elapsed == 0 && (token->kind == Kind::reg || token->kind == Kind::reg_cs_priv))
    token = reader.next(window);
  if (!token) return std::nullopt;
  // Half of the first selected byte may have been zeroed.
  return ByteOffset{token->offset.byte().value + 1};
}

}  // namespace wavescan
