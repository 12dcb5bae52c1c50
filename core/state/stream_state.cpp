#include "core/state/stream_state.hpp"

#include <utility>

#include "core/state/event_ids.hpp"

namespace wavescan {
namespace {

Event event_at(const Token& token, EventKind kind, Queue queue = {}) {
  return {.kind = kind, .offset = token.offset, .time = token.time, .queue = queue};
}

Result<> report_pipeline_event(const Token& token, StateListener& listener) {
  const std::optional<EventKind> kind = event_kind(token.as<EventId>(Field::id));
  if (!kind || token.traits().has_word_tokens) return {};
  Event event = event_at(token, *kind, queue_of(token));
  event.per_pipe = true;
  event.bottom_of_pipe = token.flag(Field::bottom_of_pipe);
  return listener.on_event(event);
}

/// A MISC token: one type on gfx9, any number of flags on the others.
Result<> report_status(const Token& token, StateListener& listener) {
  struct Status {
    EventKind kind{};
    Field flag{};
    std::optional<Gfx9Misc> gfx9_type;
  };
  static constexpr std::array<Status, 8> statuses{{
      {EventKind::packet_loss, Field::packet_lost, Gfx9Misc::packet_lost},
      {EventKind::save_context, Field::save_context, Gfx9Misc::save_context},
      {EventKind::stall_begin, Field::stall_begin, Gfx9Misc::stall_begin},
      {EventKind::stall_end, Field::stall_end, Gfx9Misc::stall_end},
      {EventKind::didt_stall_begin, Field::didt_begin, std::nullopt},
      {EventKind::didt_stall_end, Field::didt_end, std::nullopt},
      {EventKind::gc_rinse, Field::gc_rinse, std::nullopt},
      {EventKind::spm_sample, Field::spm_sample, std::nullopt},
  }};
  for (const Status& status : statuses) {
    if (token.flag(status.flag) || (status.gfx9_type && token.is(*status.gfx9_type))) {
      TRY(listener.on_event(event_at(token, status.kind)));
    }
  }
  return {};
}

}  // namespace

Result<> StreamState::start(const Header& header) {
  const std::optional<GpuTarget>& target = options_.target;
  if (target && target->generation() != header.generation) return fail(Cause::target_mismatch);
  latched = {.header = header, .granules = target ? target->granules() : header.granules()};
  code_objects.clear();
  return {};
}

Result<> StreamState::apply(const Token& token, StateListener& listener) {
  // A copy of the code for each generation, in which the places of fields are constants.
  return with_generation(token.generation(), [&]<Generation G>() __attribute__((flatten, noinline)) {
    return apply_by_kind({&table_of<G>, token.word, token.offset, token.time, token.kind, token.nibbles}, listener);
  });
}

Result<> StreamState::apply_write(std::uint64_t word, NibbleOffset offset, Cycles time, StateListener& listener) {
  return with_generation(latched.header.generation, [&]<Generation G>() __attribute__((flatten)) {
    return apply_register({&table_of<G>, word, offset, time, Kind::reg}, listener);
  });
}

Result<> StreamState::apply_by_kind(const Token& token, StateListener& listener) {
  switch (token.kind) {
    case Kind::reg: return apply_register(token, listener);
    case Kind::reg_cs:
    case Kind::reg_cs_priv: return apply_gfx9_compute_write(token, listener);
    case Kind::reg_init: return is_launch(token) ? launch(token, listener) : Result<>{};
    case Kind::event: return report_pipeline_event(token, listener);
    case Kind::misc: return report_status(token, listener);
    case Kind::timestamp:
      return token.reports_loss() ? listener.on_event(event_at(token, EventKind::packet_loss)) : Result<>{};
    case Kind::header: latched.header = TRY(latched.header.followed_by(token)); return {};
    default: return {};
  }
}

Result<> StreamState::apply_gfx9_compute_write(const Token& token, StateListener& listener) {
  const std::uint64_t address = token.get(Field::address);
  const auto data = token.as<std::uint32_t>(Field::data);
  if (address == initiator_address) {
    // gfx9's initiator has 16 bits. Privileged writes of longer values to the same address are something else.
    return token.kind == Kind::reg_cs_priv && data > 0xFFFF ? Result<>{} : launch(token, listener);
  }
  if (address == gfx9_event_address && data == std::to_underlying(EventId::cs_partial_flush)) {
    return listener.on_event(event_at(token, EventKind::cs_partial_flush, queue_of(token)));
  }
  latched.registers.write(token);
  return {};
}

Result<> StreamState::apply_register(const Token& token, StateListener& listener) {
  const std::uint64_t address = token.get(Field::address);
  const auto data = token.as<std::uint32_t>(Field::data);
  if (token.flag(Field::compute)) {
    latched.registers.write(token);
    if (!token.traits().flags_user_data_as_compute) return {};
  }
  if (token.traits().has_word_tokens && !token.flag(Field::write)) return {};
  if (!latched.markers.enabled && (address == marker_register || address == realtime_register)) {
    const Queue queue = queue_of(token);
    if (const auto word = latched.driver_queues[queue.index()].take(address, data))
      TRY(listener.on_driver_word(queue, *word));
  }
  if (address == marker_register) return apply_marker(token, listener);
  if (address != realtime_register || !token.traits().has_word_tokens) return {};
  const std::optional<std::uint64_t> reading = latched.markers.take_realtime_word(data);
  return reading ? listener.on_realtime({token.time, *reading}) : Result<>{};
}

Result<> StreamState::apply_marker(const Token& token, StateListener& listener) {
  const Queue queue = queue_of(token);
  const MarkerAction action =
      latched.markers.take_marker_word(queue, token.as<std::uint32_t>(Field::data), options_.quirks);
  const auto report = [&](EventKind kind, const CodeObject& object) {
    Event event = event_at(token, kind, queue);
    event.code_object = object;
    return listener.on_event(event);
  };
  switch (action.kind) {
    case MarkerAction::Kind::none: break;
    case MarkerAction::Kind::counter_interval: return listener.on_counter_interval(*latched.markers.counter_interval);
    case MarkerAction::Kind::load:
      if (TRY(at_offset(
              code_objects.load(action.object, options_.quirks.first_overlap_wins, options_.limits.code_objects),
              token.offset.byte()))) {
        return report(EventKind::code_object_load, action.object);
      }
      // A profiler may announce one object again and again.
      if (action.object.id == 0 || code_objects.resolve(action.object.address) != Pc{0, action.object.id})
        ++latched.ignored_code_objects;
      break;
    case MarkerAction::Kind::unload:
      if (const auto object = code_objects.unload(action.object.id))
        return report(EventKind::code_object_unload, *object);
      break;
  }
  return {};
}

Result<> StreamState::launch(const Token& token, StateListener& listener) {
  const auto initiator = token.as<std::uint32_t>(Field::data);
  if (initiator_bits::launch.get(initiator) == 0) return {};
  Dispatch dispatch = latched.registers.describe(token.generation(), latched.granules, queue_of(token), initiator);
  latched.driver_queues[dispatch.queue.index()].on_dispatch();
  dispatch.index = latched.dispatch_count++;
  dispatch.offset = token.offset;
  dispatch.time = token.time;
  dispatch.entry = entry(dispatch.queue);
  if (!options_.target && latched.header.leaves_chip_open() && !options_.quirks.chip_guessed_from_header) {
    dispatch.lds_is_known = dispatch.lds_bytes == 0;
    // RSRC3 came with gfx90a, as did the granule of 8 VGPRs.
    dispatch.vgprs_are_known = dispatch.rsrc[2] != 0;
  }
  return listener.on_dispatch(dispatch);
}

}  // namespace wavescan
