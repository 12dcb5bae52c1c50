#include "core/packet/trace_tracker.hpp"

#include "core/packet/pm4_format.hpp"

namespace wavescan {
namespace {

constexpr bool has_bit(std::uint64_t mask, std::uint32_t index) { return index < 64 && (mask >> index & 1U) != 0; }

/// `count` is above 0.
constexpr std::uint64_t low_bits(std::uint32_t count) { return ~std::uint64_t{0} >> (64 - std::min(count, 64U)); }

}  // namespace

TraceTracker::TraceTracker(Memory& memory, RegisterMap registers, const std::optional<Agent>& agent,
                           const Limits& limits)
    : registers_(registers),
      trace_limit_(limits.explained_traces),
      shape_is_known_(agent.has_value()),
      engines_(memory),
      traces_(memory),
      running_(memory) {
  if (!agent) return;
  known_xccs_ = low_bits(agent->shape().xccs);
  known_engines_ = low_bits(agent->engines_per_xcc());
}

bool TraceTracker::exists(EnginePlace where) const {
  return has_bit(known_xccs_, where.xcc) && has_bit(known_engines_, where.engine);
}

Result<> TraceTracker::apply(const Pm4Packet& packet, XccMask xccs, FindingSink sink) {
  if (!registers_.explains_traces()) return {};
  if (engines_.empty()) TRY(engines_.resize(std::size_t{most_xccs} * most_engines));
  if (packet.is(Opcode::pred_exec)) {
    const std::uint64_t named = packet.get(pm4::predicated_xccs);
    if (!shape_is_known_) known_xccs_ |= named;
    if ((named & ~known_xccs_) != 0) TRY(sink({Problem::no_such_engine, packet.place}));
  }
  const std::uint8_t reached = xccs.value_or(0xFF);
  if (packet.is(Opcode::copy_data)) {
    const std::optional from = packet.find(pm4::copy_from_register);
    const std::optional to = packet.find(pm4::copy_to_address);
    if (from && to) return at_offset(copy_out(*from, *to, reached), packet.place.offset);
  }
  const std::uint32_t index_register = registers_.locate(Role::engine).address;
  const auto take = [&](RegisterWrite written) {
    return written.address == index_register ? select(written.value, reached, packet.place, sink)
                                             : write(written, reached, packet.place, sink);
  };
  return at_offset(read_register_writes(packet, take), packet.place.offset);
}

Result<> TraceTracker::select(std::uint32_t value, std::uint8_t xccs, PacketPlace place, FindingSink sink) {
  const auto get = [&](Role role) { return registers_.locate(role).bits.as<std::uint32_t>(value); };
  Selection selection{get(Role::engine), get(Role::all_engines) != 0};
  if (!selection.all_engines || get(Role::all_arrays) == 0 || get(Role::all_instances) == 0)
    selection.narrowed_at = place;
  for (std::uint32_t xcc = 0; xcc < most_xccs; ++xcc) {
    if (has_bit(xccs, xcc)) selections_[xcc] = selection;
  }
  if (selection.all_engines) return {};
  if (!shape_is_known_ && selection.engine < most_engines) known_engines_ |= std::uint64_t{1} << selection.engine;
  return has_bit(known_engines_, selection.engine) ? Result<>{} : sink({Problem::no_such_engine, place});
}

Result<> TraceTracker::write(RegisterWrite written, std::uint8_t xccs, PacketPlace place, FindingSink sink) {
  // Backwards, so that the mode comes after the settings that share its register.
  for (std::size_t count = setting_roles; count > 0; --count) {
    const auto role = static_cast<Role>(count - 1);
    const RegisterField field = registers_.locate(role);
    if (field.address != written.address) continue;
    for (std::uint32_t xcc = 0; xcc < most_xccs; ++xcc) {
      if (!has_bit(xccs, xcc)) continue;
      const Selection& selection = selections_[xcc];
      const std::uint32_t end = selection.all_engines ? most_engines : std::min(selection.engine + 1, most_engines);
      for (std::uint32_t engine = selection.all_engines ? 0 : selection.engine; engine < end; ++engine) {
        engine_at({xcc, engine}).settings[count - 1] = field.bits.as<std::uint32_t>(written.value);
        if (role == Role::mode) TRY(switch_mode({xcc, engine}, place, sink));
      }
    }
  }
  return {};
}

Result<> TraceTracker::switch_mode(EnginePlace where, PacketPlace place, FindingSink sink) {
  Engine& engine = engine_at(where);
  const bool running = engine.trace && traces_[*engine.trace].start && !traces_[*engine.trace].stop;
  if (engine.settings[static_cast<std::size_t>(Role::mode)] == 0) {
    engine.turned_off = place;
    if (!running) return {};
    traces_[*engine.trace].stop = place;
    std::size_t at = 0;
    while (running_[at] != *engine.trace) ++at;
    running_.erase(at, 1);
    return {};
  }
  if (running || !exists(where)) return {};

  const ThreadTrace trace = describe(where, place);
  if (trace.base == 0 || trace.size == 0) {
    TRY(sink({Problem::trace_without_buffer, place}));
  } else {
    for (const std::size_t index : running_.span()) {
      const ThreadTrace& other = traces_[index];
      if (std::max(trace.base, other.base) >= std::min(trace.base + trace.size, other.base + other.size)) continue;
      TRY(sink({Problem::overlapping_buffers, place}));
      break;
    }
  }
  TRY(running_.reserve_more(1));
  TRY(add(trace));
  return running_.push(traces_.size() - 1);
}

ThreadTrace TraceTracker::describe(EnginePlace where, PacketPlace place) {
  const auto get = [&](Role role) { return engine_at(where).settings[static_cast<std::size_t>(role)]; };
  const bool by_masks = registers_.has_mask_settings();
  return {
      .where = where,
      .start = place,
      .base = (std::uint64_t{get(Role::base_high)} << 32U | get(Role::base_low)) << 12U,
      .size = std::uint64_t{get(Role::size)} << 12U,
      .array = get(Role::array),
      .unit = get(Role::unit),
      .simd_mask = by_masks ? get(Role::simds) : 1U << get(Role::simds),
      .token_mask = get(Role::tokens),
      .register_classes = get(Role::register_classes),
      .instruction_tokens = by_masks ? has_bit(get(Role::tokens), 10) : !has_bit(get(Role::tokens), 8),
      .compute_waves = by_masks ? get(Role::wave_types) != 0 : has_bit(get(Role::wave_types), 6),
  };
}

Result<> TraceTracker::add(const ThreadTrace& trace) {
  if (traces_.size() >= trace_limit_) return fail(Cause::too_many_traces);
  TRY(traces_.push(trace));
  engine_at(trace.where).trace = traces_.size() - 1;
  return {};
}

Result<> TraceTracker::copy_out(std::uint64_t from_register, std::uint64_t to_address, std::uint8_t xccs) {
  std::optional<std::uint64_t> ThreadTrace::* result = nullptr;
  if (from_register == registers_.locate(Role::busy).address) result = &ThreadTrace::status_address;
  if (from_register == registers_.locate(Role::counter).address) result = &ThreadTrace::counter_address;
  if (from_register == registers_.locate(Role::write_pointer).address) result = &ThreadTrace::write_pointer_address;
  if (result == nullptr) return {};
  for (std::uint32_t xcc = 0; xcc < most_xccs; ++xcc) {
    // Broadcast is for writes: a read goes to the engine that the index names.
    const EnginePlace where{xcc, selections_[xcc].engine};
    if (!has_bit(xccs, xcc) || !exists(where)) continue;
    const Engine& engine = engine_at(where);
    // Start streams turn the mode off too. Only the collection of results shows that an unseen trace was stopped.
    if (!engine.trace && engine.turned_off) TRY(add({.where = where, .stop = engine.turned_off}));
    if (engine.trace) traces_[*engine.trace].*result = to_address;
  }
  return {};
}

Result<> TraceTracker::end_stream(FindingSink sink) {
  std::optional<PacketPlace> reported;
  for (Selection& selection : selections_) {
    const std::optional<PacketPlace> place = std::exchange(selection.narrowed_at, std::nullopt);
    if (!place || place == reported) continue;
    TRY(sink({Problem::ends_without_broadcast, *place}));
    reported = place;
  }
  return {};
}

Result<> TraceTracker::finish(FindingSink sink) const {
  for (const std::size_t index : running_.span()) TRY(sink({Problem::trace_not_stopped, *traces_[index].start}));
  return {};
}

}  // namespace wavescan
