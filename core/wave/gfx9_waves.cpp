#include "core/wave/gfx9_waves.hpp"

#include <bit>

namespace wavescan {
namespace {

constexpr const TokenTable& gfx9_table = table_of<Generation::gfx9>;
constexpr std::uint64_t slots_per_simd = 10;

template <Kind K, Field F>
constexpr std::uint64_t gfx9_field(std::uint64_t word) {
  return field_of<Generation::gfx9, K, F>(word);
}

template <Kind K>
constexpr bool is_gfx9(std::uint64_t word) {
  constexpr Prefix first_bits = gfx9_table.format(K)->prefix;
  return (word & first_bits.mask) == first_bits.value;
}

template <Kind K>
constexpr std::size_t gfx9_bytes = gfx9_table.format(K)->length / 8U;

/// What an ISSUE token says of each slot.
enum class IssueCode : std::uint8_t { nothing, stalled, issued, immediate };

/// What the `op` of an INST token means.
struct Gfx9Type {
  enum class Effect : std::uint8_t { unlisted, none, writes_pc, trap, message, replay };
  Effect effect = Effect::unlisted;
  Category category = Category::none;  ///< None if the instruction gets no record.
  std::uint8_t bias = 0;               ///< How far its unit's token trails the issue, in quarters of a rotation.
  std::uint8_t replay_class = 0;       ///< Shared by a memory type and its replay.
};

constexpr std::array<Gfx9Type, 32> gfx9_types = [] {
  using enum Category;
  using Effect = Gfx9Type::Effect;
  std::array<Gfx9Type, 32> types{};
  types[1] = types[17] = {Effect::none, salu, 5};
  types[5] = types[18] = types[28] = {Effect::none, valu, 2};
  types[6] = {Effect::none, lds, 1};
  types[12] = {Effect::none, jump, 1};
  types[13] = {Effect::none, next, 1};
  types[7] = {Effect::writes_pc, salu};
  types[29] = {Effect::trap, context};
  types[15] = {Effect::message};
  // Reads and writes. Types 19 to 24 replay them, in this order.
  constexpr std::array<std::pair<std::size_t, Category>, 6> memory{
      {{0, smem}, {16, smem}, {2, vmem}, {3, vmem}, {4, flat}, {14, flat}}};
  std::uint8_t replay_class = 0;
  for (const auto& [type, category] : memory) {
    types[type] = {Effect::none, category, static_cast<std::uint8_t>(category == smem ? 5 : 0), ++replay_class};
    types[18U + replay_class] = {.effect = Effect::replay, .replay_class = replay_class};
  }
  return types;
}();

/// Hardware has at most two records pending. What lies further back than this is not moved, which keeps time linear.
constexpr std::size_t furthest_edit = 64;

gsl::span<Anchor> recent_anchors(OpenWave& wave) {
  return wave.anchors.span().last(std::min(wave.anchors.size(), furthest_edit));
}

/// Ends an instruction no later than the next one's issue. Returns whether it had to.
[[gnu::always_inline]] inline bool clip(InstructionStore& records, std::size_t position, Cycles time) {
  Instruction record = records[position];
  if (!precedes(time, record.finish())) [[likely]] {
    return false;
  }
  record.duration = std::max<std::int64_t>(time - record.time, 4);
  record.set_stall(std::min(record.stall(), record.duration));
  records.set(position, record);
  return true;
}

}  // namespace

Result<> Gfx9Waves::start() {
  builds_instructions_ = recorder_->wanted().instructions;
  TRY(slots_.reserve_more(slot_count));
  while (slots_.size() < slot_count) TRY(slots_.push(Slot(slots_.memory())));
  return {};
}

// Instructions.

// An instruction that needs no unit has finished. It is charged with all the time since the one before.
inline Result<> Gfx9Waves::add_immediate(Slot& slot, Cycles time) {
  OpenWave& wave = slot.wave;
  Cycles start = time;
  if (!wave.instructions.empty() && wave.instructions.back().category() != Category::none) {
    clip(wave.instructions, wave.instructions.size() - 1, time);
    start = earlier(later(wave.instructions.back().finish(), slot.last_message), time);
  }
  const Cycles end = time + 4;
  TRY(wave.instructions.push(Instruction::of(Category::immediate, start, end - start, end - start)));
  wave.timeline.advance(start);
  return wave.timeline.append(WaveState::wait, start, end, WaveState::exec);
}

[[gnu::always_inline]] inline Result<> Gfx9Waves::take_issue(Slots slots, bool builds_instructions, std::uint64_t word,
                                                             Cycles time) {
  const std::uint64_t simd = gfx9_field<Kind::issue, Field::simd>(word);
  for (std::uint64_t codes = gfx9_field<Kind::issue, Field::slots>(word); codes != 0;) {
    const unsigned shift = static_cast<unsigned>(std::countr_zero(codes)) & ~1U;
    const auto code = static_cast<IssueCode>(codes >> shift & 3U);
    codes &= ~(std::uint64_t{3} << shift);
    Slot& slot = slots[simd * 16 + shift / 2 % 16];
    if (slot.mode != Mode::running) continue;
    if (!builds_instructions) {
      slot.pending += code == IssueCode::issued ? 1 : 0;
    } else if (code == IssueCode::issued) {
      if (slot.pending++ == 0) slot.first_pending = slot.wave.instructions.size();
      TRY(slot.wave.instructions.push({.time = time}));
      TRY(slot.wave.timeline.enter(WaveState::exec, time));
    } else if (code == IssueCode::stalled) {
      TRY(slot.stalls.push(time));
      TRY(slot.wave.timeline.enter(WaveState::stall, time));
    } else {
      TRY(add_immediate(slot, time));
    }
  }
  return {};
}

[[gnu::always_inline]] inline Result<> Gfx9Waves::take_inst(Slots slots, bool builds_instructions, std::uint64_t word,
                                                            NibbleOffset offset, Cycles time) {
  const std::uint64_t simd = gfx9_field<Kind::inst, Field::simd>(word);
  const std::uint64_t op = gfx9_field<Kind::inst, Field::op>(word);
  const Gfx9Type& type = gfx9_types[op];
  Slot& slot = slots[simd * 16 + gfx9_field<Kind::inst, Field::wave>(word)];
  if (slot.mode != Mode::running || slot.pending == 0) [[unlikely]] {
    return take_stray_inst(word, offset, time);
  }
  --slot.pending;
  if (!builds_instructions) {
    if (type.effect != Gfx9Type::Effect::trap) return {};
    return apply_rare_type(slot, 0, op, time);
  }

  InstructionStore& records = slot.wave.instructions;
  const std::size_t position = slot.first_pending;
  const Cycles issued = records[position].time;
  if (position + 1 == records.size()) [[likely]] {
    if (position > 0 && clip(records, position - 1, issued)) ++phase_;
  } else {
    if (precedes(issued, records[records.size() - 2].finish())) ++phase_;
    if (position > 0) clip(records, position - 1, issued);
    while (slot.pending != 0 && records[++slot.first_pending].category() != Category::none) {
    }
  }
  if (type.effect != Gfx9Type::Effect::none) [[unlikely]] {
    TRY(apply_rare_type(slot, position, op, time));
    if (type.category == Category::none) return {};
  }
  slot.replayable[type.replay_class] = position + 1;

  const auto lag = static_cast<std::int64_t>(((phase_ + simd) % 4 + type.bias) / 4 * 4);
  const Cycles finish = later(time - lag, issued) + 4;
  if (slot.stalls.empty() || !precedes(slot.stalls[slot.first_stall], issued)) [[likely]] {
    records.set(position, Instruction::of(type.category, issued, 0, finish - issued));
    return {};
  }

  while (slot.first_stall < slot.stalls.size() && precedes(slot.stalls[slot.first_stall], issued)) ++slot.first_stall;
  Cycles start = slot.stalls[slot.first_stall - 1];
  if (position > 0) start = later(start, records[position - 1].finish());
  records.set(position, Instruction::of(type.category, start, std::max<std::int64_t>(issued - start, 0),
                                        std::max<std::int64_t>(finish - start, 4)));
  if (slot.first_stall == slot.stalls.size()) {
    slot.stalls.clear();
    slot.first_stall = 0;
  }
  return {};
}

Result<> Gfx9Waves::apply_rare_type(Slot& slot, std::size_t position, std::uint64_t op, Cycles time) {
  using Effect = Gfx9Type::Effect;
  const Gfx9Type& type = gfx9_types[op];
  OpenWave& wave = slot.wave;
  if (type.effect == Effect::writes_pc) return wave.add_anchor(position + 1, {});
  if (type.effect == Effect::trap) {
    slot.mode = Mode::returning;
    wave.was_interrupted = true;
    // The address was meant for an instruction, and the trap has taken its place.
    for (Anchor& anchor : recent_anchors(wave)) {
      if (anchor.position + 1 == wave.instructions.size()) ++anchor.position;
    }
    return {};
  }

  if (type.effect == Effect::message) slot.last_message = wave.instructions[position].time;
  if (type.effect == Effect::replay) {
    const std::size_t after_original = std::exchange(slot.replayable[type.replay_class], 0);
    if (after_original != 0 && after_original < position) {
      Instruction original = wave.instructions[after_original - 1];
      const Cycles finish = later(time + 4, original.finish());
      original.set_stall(wrapping_add(original.stall(), finish - original.finish()));
      original.duration = finish - original.time;
      wave.instructions.set(after_original - 1, original);
    }
  }

  // None of these keeps its record.
  if (type.effect == Effect::unlisted) ++recorder_->verdict.unlisted_instructions;
  if (wave.instructions.size() - position > furthest_edit) {
    ++recorder_->verdict.bounds_reached;
    return {};
  }
  wave.instructions.erase(position, 1);
  if (slot.pending != 0) --slot.first_pending;
  for (Anchor& anchor : recent_anchors(wave)) {
    if (anchor.position > position) --anchor.position;
  }
  return {};
}

// An INST token that answers no issue of a running wave.
Result<> Gfx9Waves::take_stray_inst(std::uint64_t word, NibbleOffset offset, Cycles time) {
  const WavePlace place{.cu = static_cast<std::uint8_t>(recorder_->header().target_cu()),
                        .simd = static_cast<std::uint8_t>(gfx9_field<Kind::inst, Field::simd>(word)),
                        .slot = static_cast<std::uint8_t>(gfx9_field<Kind::inst, Field::wave>(word))};
  if (place.slot >= slots_per_simd) {
    recorder_->count_unknown(offset, time);
    return {};
  }
  Slot& slot = slot_at(place.simd, place.slot);
  if (slot.mode == Mode::empty) return open(slot, place, time, {}, {});
  const Gfx9Type& type = gfx9_types[gfx9_field<Kind::inst, Field::op>(word)];
  if (slot.mode == Mode::running && builds_instructions_) ++recorder_->verdict.unlisted_instructions;
  if (slot.mode != Mode::returning || type.effect != Gfx9Type::Effect::writes_pc) return {};

  slot.mode = Mode::running;
  if (!builds_instructions_) return {};
  InstructionStore& records = slot.wave.instructions;
  if (!records.empty() && records.back().category() == Category::context) {
    Instruction away = records.back();
    away.duration = time + 4 - away.time;
    records.set_back(away);
  }
  return slot.wave.add_anchor(records.size(), {});
}

// Lifetimes.

Gfx9Waves::Slot* Gfx9Waves::traced_slot(WavePlace place) {
  return place.sa == 0 && place.cu == recorder_->header().target_cu() ? &slot_at(place.simd, place.slot) : nullptr;
}

Result<> Gfx9Waves::open(Slot& slot, WavePlace place, Cycles time, const WaveOrigin& origin, const WaveTags& tags) {
  slot.mode = Mode::running;
  slot.pending = slot.first_stall = 0;
  slot.stalls.clear();
  slot.last_message = {};
  slot.replayable = {};
  return recorder_->open(slot.wave, place, time, origin, tags);
}

Result<> Gfx9Waves::switch_context(Slot& slot, Cycles time) {
  if (slot.mode == Mode::saved) slot.mode = Mode::returning;
  if (slot.mode != Mode::asked_to_save) return {};
  slot.mode = Mode::saved;
  slot.wave.record.contexts = saturating_add(slot.wave.record.contexts, 1);
  slot.wave.was_interrupted = true;
  return builds_instructions_ ? slot.wave.instructions.push(Instruction::of(Category::context, time, 0, 4))
                              : Result<>{};
}

Result<> Gfx9Waves::take_start(const Token& token) {
  WavePlace place = WavePlace::of(token);
  Slot* const slot = traced_slot(place);
  if (slot != nullptr && start_meaning(token) != StartMeaning::launch) return switch_context(*slot, token.time);

  const WaveTags tags{queue_of(token), token.flag(Field::grouped), token.as<std::uint8_t>(Field::workgroup)};
  const WaveOrigin origin = recorder_->origin(tags.queue);
  if (slot != nullptr && slot->mode == Mode::empty) {
    TRY(open(*slot, place, token.time, origin, tags));
    slot->wave.record.has_start = true;
  } else if (slot != nullptr) {
    // The wave in the slot has lost its end, and goes on with the instructions of this one.
    slot->wave.lose_tokens(slot->pending != 0 ? slot->first_pending : slot->wave.instructions.size());
  }

  place.sa = 0;  // No gfx9 chip that is traced has a second array, and records do not name one.
  const bool was_taken = TRY(recorder_->pairing.start(place, origin)).has_value();
  if (was_taken && start_meaning(token) != StartMeaning::launch) return {};  // The wave there is saved or restored.
  ++recorder_->verdict.waves_started;
  recorder_->count_wave(place);
  if (!was_taken) return recorder_->add_start(place, token.time, origin, tags);
  ++recorder_->verdict.waves_without_end;
  return {};
}

Result<> Gfx9Waves::close(Slot& slot, Cycles time) {
  OpenWave& wave = slot.wave;
  Timeline& timeline = wave.timeline;
  TRY(timeline.flush());
  // A wave that ended on a message, which is `s_endpgm`, gets that record back.
  const Cycles message = slot.last_message;
  if (!wave.instructions.empty() && !timeline.entries.empty() && precedes(wave.instructions.back().time, message)) {
    Cycles start = wave.instructions.back().finish();
    const bool stalled = slot.first_stall < slot.stalls.size() && !precedes(slot.stalls.back(), start) &&
                         !precedes(message, slot.stalls.back());
    if (stalled) start = slot.stalls.back();
    TRY(wave.instructions.push(
        Instruction::of(Category::message, start, stalled ? message - start : 0, message + 4 - start)));
    std::int64_t& last = timeline.entries.back().duration;
    last = wrapping_subtract(last, message - start);
    TRY(timeline.append(stalled ? WaveState::stall : WaveState::wait, start, message + 4, WaveState::idle));
  }
  if (!precedes(timeline.since(), time)) return {};
  return timeline.append(WaveState::idle, timeline.since(), time, WaveState::idle);
}

Result<> Gfx9Waves::take_end(const Token& token) {
  WavePlace place = WavePlace::of(token);
  Slot* const slot = traced_slot(place);
  if (slot != nullptr && slot->mode == Mode::empty) {
    ++recorder_->verdict.waves_without_start;
    recorder_->count_wave(place);
  }
  if (slot != nullptr && slot->mode != Mode::running) return {};
  if (slot != nullptr) {
    if (builds_instructions_) TRY(close(*slot, token.time));
    slot->mode = Mode::empty;
    slot->wave.record.has_end = true;
    slot->wave.record.end_time = token.time;
    TRY(recorder_->deliver(slot->wave));
  }

  place.sa = 0;
  if (const std::optional<WaveOrigin> origin = recorder_->pairing.end(place)) {
    return recorder_->add_end(place, token.time, *origin);
  }
  ++recorder_->verdict.waves_without_start;
  recorder_->count_wave(place);
  if (recorder_->has_lost_packets()) return {};
  TRY(recorder_->add_unseen_start(place));
  return recorder_->add_end(place, {}, {});
}

void Gfx9Waves::take_status(const Token& token) {
  const bool saves = token.is(Gfx9Misc::save_context);
  if (!saves && !token.reports_loss()) return;
  for (Slot& slot : slots_.span()) {
    if (slot.mode == Mode::empty) continue;
    if (saves) {
      slot.mode = Mode::asked_to_save;
    } else {
      slot.wave.lose_tokens(slot.pending != 0 ? slot.first_pending : slot.wave.instructions.size());
    }
  }
}

// Tokens.

Result<> Gfx9Waves::take(const Token& token) {
  if (token.get(Field::wave) >= slots_per_simd) {
    recorder_->count_unknown(token.offset, token.time);
    return {};
  }
  switch (token.kind) {
    case Kind::issue: return take_issue(all_slots(), builds_instructions_, token.word, token.time);
    case Kind::inst: return take_inst(all_slots(), builds_instructions_, token.word, token.offset, token.time);
    case Kind::wave_start: return take_start(token);
    case Kind::wave_end: return take_end(token);
    case Kind::shader_data: return recorder_->add_shader_data(token);
    case Kind::perf: return recorder_->add_perf_sample(token);
    case Kind::new_pc: {
      Slot& slot = slot_at(token.get(Field::simd), token.get(Field::wave));
      if (slot.mode != Mode::running || !builds_instructions_) return {};
      return slot.wave.take_pc(recorder_->pc_of(token));
    }
    case Kind::misc: take_status(token); [[fallthrough]];
    default: return recorder_->apply(token);
  }
}

// Nearly all tokens are of three kinds, none of which is longer than 4 bytes or moves the clock but by its delta.
template <bool builds_instructions>
Result<> Gfx9Waves::read_common_tokens(TokenReader& reader, const Window& window) {
  const Slots slots = all_slots();
  const Bytes bytes = window.bytes;
  const Cycles start = reader.time();
  Cycles time = start;
  const auto pass = [&time](std::uint64_t delta) { time = time + static_cast<std::int64_t>(4 * delta); };
  std::size_t at = window.index_of(reader.cursor.position) / 2;
  const auto offset = [&] { return NibbleOffset{2 * (window.start.value + at)}; };
  while (at <= bytes.size() && bytes.size() - at >= sizeof(std::uint32_t)) {
    const std::uint64_t word = load<std::uint32_t>(bytes, at);
    if (is_gfx9<Kind::inst>(word)) {
      pass(gfx9_field<Kind::inst, Field::delta>(word));
      if (const Result<> taken = take_inst(slots, builds_instructions, word, offset(), time); !taken)
        return at_offset(taken, offset().byte());
      at += gfx9_bytes<Kind::inst>;
    } else if (is_gfx9<Kind::issue>(word)) {
      pass(gfx9_field<Kind::issue, Field::delta>(word));
      if (const Result<> taken = take_issue(slots, builds_instructions, word, time); !taken)
        return at_offset(taken, offset().byte());
      at += gfx9_bytes<Kind::issue>;
    } else if (is_gfx9<Kind::misc>(word) &&
               gfx9_field<Kind::misc, Field::type>(word) == std::to_underlying(Gfx9Misc::time)) {
      pass(gfx9_field<Kind::misc, Field::delta>(word));
      at += gfx9_bytes<Kind::misc>;
    } else {
      break;
    }
  }
  reader.cursor.position = offset();
  reader.cursor.elapsed = (Cycles{reader.cursor.elapsed} + (time - start)).value;
  return {};
}

Result<> Gfx9Waves::read(TokenReader& reader, const Window& window) {
  while (true) {
    TRY(builds_instructions_ ? read_common_tokens<true>(reader, window) : read_common_tokens<false>(reader, window));
    const std::optional<Token> token = reader.next(window);
    if (!token) return {};
    TRY(at_offset(take(*token), token->offset.byte()));
  }
}

Result<> Gfx9Waves::deliver_pieces() {
  for (Slot& slot : slots_.span()) {
    if (slot.mode == Mode::empty) continue;
    const std::size_t gone =
        TRY(recorder_->deliver_piece(slot.wave, slot.pending != 0 ? slot.first_pending : OpenWave::all));
    slot.first_pending = saturating_subtract(slot.first_pending, gone);
    for (std::size_t& position : slot.replayable) position = saturating_subtract(position, gone);
    slot.stalls.erase(0, std::exchange(slot.first_stall, 0));
  }
  return {};
}

Result<> Gfx9Waves::finish() {
  recorder_->verdict.waves_without_end += recorder_->pairing.running_count();
  TRY(recorder_->deliver_lists());
  for (Slot& slot : slots_.span()) {
    if (slot.mode != Mode::empty) TRY(recorder_->deliver(slot.wave));
  }
  return recorder_->finish();
}

}  // namespace wavescan
