#include "core/wave/gfx9_waves.hpp"

#include <bit>

namespace wavescan {
namespace {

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

gsl::span<Anchor> recent_anchors(OpenWave& wave) {
  return wave.anchors.span().last(std::min(wave.anchors.size(), furthest_edit));
}

}  // namespace

Result<> Gfx9Waves::start() {
  builds_instructions_ = recorder_->wanted().instructions;
  TRY(slots_.reserve_more(slot_count));
  if (const Gfx9Routines* const routines = gfx9_routines(backend_); routines != nullptr && builds_instructions_) {
    dealer_.emplace(slots_.memory(), *routines, !recorder_->wanted().no_timeline);
  }
  while (slots_.size() < slot_count) TRY(slots_.push(Slot(slots_.memory())));
  return {};
}

// Instructions.

[[gnu::always_inline]] inline Result<> Gfx9Waves::take_issue(Slots slots, bool builds_instructions, std::uint64_t word,
                                                             Cycles time) {
  const std::uint64_t simd = gfx9_field<Kind::issue, Field::simd>(word);
  for (std::uint64_t codes = gfx9_field<Kind::issue, Field::slots>(word); codes != 0;) {
    const unsigned shift = static_cast<unsigned>(std::countr_zero(codes)) & ~1U;
    const auto code = static_cast<IssueCode>(codes >> shift & 3U);
    codes &= ~(std::uint64_t{3} << shift);
    Slot& slot = slots[simd * 16 + shift / 2 % 16];
    if (builds_instructions) {
      TRY(slot.take_code(code, time));
    } else if (slot.mode == Mode::running && code == IssueCode::issued) {
      ++slot.pending;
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

  const Cycles finish = later(time - type.lag(phase_ + simd), issued) + 4;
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
  if (place.slot >= gfx9_slots_per_simd) {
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
  if (slot != nullptr) TRY(catch_up(place.simd, place.slot));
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
  const bool was_taken = recorder_->pairing.find(place) != nullptr;
  TRY(recorder_->pairing.put(place, origin));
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
    const std::optional<Cycles> stall = slot.open_stall();
    const bool stalled = stall && !precedes(*stall, start) && !precedes(message, *stall);
    if (stalled) start = *stall;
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
  if (slot != nullptr) TRY(catch_up(place.simd, place.slot));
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
  if (const std::optional<WaveOrigin> origin = recorder_->pairing.remove(place)) {
    return recorder_->add_end(place, token.time, *origin);
  }
  ++recorder_->verdict.waves_without_start;
  recorder_->count_wave(place);
  if (recorder_->has_lost_packets()) return {};
  TRY(recorder_->add_unseen_start(place));
  return recorder_->add_end(place, {}, {});
}

Result<> Gfx9Waves::take_status(const Token& token) {
  const bool saves = token.is(Gfx9Misc::save_context);
  if (!saves && !token.reports_loss()) return {};
  TRY(catch_up_all());
  for (Slot& slot : slots_.span()) {
    if (slot.mode == Mode::empty) continue;
    if (saves) {
      slot.mode = Mode::asked_to_save;
    } else {
      slot.wave.lose_tokens(slot.pending != 0 ? slot.first_pending : slot.wave.instructions.size());
    }
  }
  return {};
}

// Tokens.

Result<> Gfx9Waves::take(const Token& token) {
  if (token.get(Field::wave) >= gfx9_slots_per_simd) {
    recorder_->count_unknown(token.offset, token.time);
    return {};
  }
  if (token.kind == Kind::issue || token.kind == Kind::inst) TRY(catch_up_all());
  switch (token.kind) {
    case Kind::issue: return take_issue(all_slots(), builds_instructions_, token.word, token.time);
    case Kind::inst: return take_inst(all_slots(), builds_instructions_, token.word, token.offset, token.time);
    case Kind::wave_start: return take_start(token);
    case Kind::wave_end: return take_end(token);
    case Kind::shader_data: return recorder_->add_shader_data(token);
    case Kind::perf: return recorder_->add_perf_sample(token);
    case Kind::new_pc: {
      TRY(catch_up(token.get(Field::simd), token.get(Field::wave)));
      Slot& slot = slot_at(token.get(Field::simd), token.get(Field::wave));
      if (slot.mode != Mode::running || !builds_instructions_) return {};
      return slot.wave.take_pc(recorder_->pc_of(token));
    }
    case Kind::misc: TRY(take_status(token)); [[fallthrough]];
    default: return recorder_->apply(token);
  }
}

// For a decoder that builds no instructions. Nearly all tokens are of three kinds, none of which is longer than 4 bytes
// or moves the clock but by its delta.
Result<> Gfx9Waves::skim(TokenReader& reader, const Window& window) {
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
      if (const Result<> taken = take_inst(slots, false, word, offset(), time); !taken)
        return at_offset(taken, offset().byte());
      at += gfx9_bytes<Kind::inst>;
    } else if (is_gfx9<Kind::issue>(word)) {
      pass(gfx9_field<Kind::issue, Field::delta>(word));
      if (const Result<> taken = take_issue(slots, false, word, time); !taken) return at_offset(taken, offset().byte());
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

Result<> Gfx9Waves::catch_up(std::uint64_t simd, std::uint64_t wave) {
  return dealer_ ? dealer_->catch_up(simd * 16 + wave, slot_at(simd, wave)) : Result<>{};
}

Result<> Gfx9Waves::catch_up_all() { return dealer_ ? dealer_->catch_up(all_slots()) : Result<>{}; }

// The INST tokens of the block up to `end`.
Result<> Gfx9Waves::take_insts(std::size_t end, NibbleOffset block_start) {
  while (const std::optional<Gfx9Dealer::Inst> inst = dealer_->answer(end, phase_, all_slots())) {
    TRY(catch_up(gfx9_field<Kind::inst, Field::simd>(inst->word), gfx9_field<Kind::inst, Field::wave>(inst->word)));
    TRY(take_inst(all_slots(), true, inst->word, block_start, inst->time));
  }
  return {};
}

// Returns whether it has read anything.
Result<bool> Gfx9Waves::read_block(TokenReader& reader, const Window& window) {
  const NibbleOffset start = reader.cursor.position;
  const Bytes bytes = window.bytes.subspan(window.index_of(start) / 2);
  if (start < scalar_until_ || bytes.size() < Gfx9Block::group_bytes) return false;
  if (const std::uint64_t word = load<std::uint16_t>(bytes, 0);
      Clock::is_moved_by({.table = &gfx9_table, .word = word, .kind = gfx9_table.shape(word).kind})) {
    return false;  // The block would be empty.
  }
  const bool is_dealt = TRY(dealer_->read(bytes, reader.time(), all_slots()));
  const Gfx9Block& block = dealer_->block();
  const NibbleOffset end{start.value + 4 * block.words};
  if (!is_dealt) {
    scalar_until_ = end;
    return false;
  }

  for (const Gfx9Block::Rare& rare : gsl::span(block.rare).first(block.rare_count)) {
    TRY(take_insts(rare.insts_before, start));
    const std::uint64_t word = load_padded(bytes, std::size_t{2} * rare.place);
    const TokenShape& shape = gfx9_table.shape(word);
    const Token token{
        &gfx9_table, word,         {start.value + std::uint64_t{4} * rare.place}, dealer_->reach(rare.key),
        shape.kind,  shape.nibbles};
    TRY(at_offset(take(token), token.offset.byte()));
  }
  TRY(take_insts(block.inst_count, start));
  reader.cursor.elapsed = (Cycles{reader.cursor.elapsed} + (dealer_->reach(block.key) - reader.time())).value;
  reader.cursor.position = end;
  return block.words != 0;
}

Result<> Gfx9Waves::read(TokenReader& reader, const Window& window) {
  while (true) {
    if (!builds_instructions_) TRY(skim(reader, window));
    if (dealer_ && TRY(read_block(reader, window))) continue;
    const std::optional<Token> token = reader.next(window);
    if (!token) return {};
    TRY(at_offset(take(*token), token->offset.byte()));
  }
}

Result<> Gfx9Waves::deliver_pieces() {
  TRY(catch_up_all());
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
  TRY(catch_up_all());
  recorder_->verdict.waves_without_end += recorder_->pairing.running_count();
  TRY(recorder_->deliver_lists());
  for (Slot& slot : slots_.span()) {
    if (slot.mode != Mode::empty) TRY(recorder_->deliver(slot.wave));
  }
  return recorder_->finish();
}

}  // namespace wavescan
