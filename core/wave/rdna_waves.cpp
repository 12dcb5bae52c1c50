#include "core/wave/rdna_waves.hpp"

#include <bit>

namespace wavescan {
namespace {

/// With a table and a kind that the compiler knows, a token's fields cost a shift each.
template <Generation G, Kind K>
constexpr Token token_of(const QueuedToken& entry) {
  return {.table = &table_of<G>, .word = entry.word, .offset = entry.offset, .time = entry.time, .kind = K};
}

constexpr WaveTags tags_of(const Token& start, std::uint8_t cluster) {
  const bool has_workgroup =
      start.kind == Kind::wave_start_ext && start.table->has_extensions() && !start.flag(Field::alloc);
  return {queue_of(start), has_workgroup, has_workgroup ? start.as<std::uint8_t>(Field::workgroup) : std::uint8_t{0},
          cluster};
}

bool ready_is_late(const Recorder& recorder) {
  return recorder.header().traits().wave_ready_is_late && recorder.wanted().instructions;
}

}  // namespace

RdnaWaves::RdnaWaves(Memory& memory, Recorder& recorder, ScanBackend backend)
    : recorder_(&recorder),
      slots_(memory),
      buried_(memory),
      saved_(memory),
      finder_(memory, backend),
      queue_(ready_is_late(recorder)) {
  const Header& header = recorder.header();
  const Wanted& wanted = recorder.wanted();
  const RdnaRoutines* const routines = rdna_routines(backend, header.generation);
  if (routines == nullptr || (!wanted.instructions && !wanted.other_simd)) return;
  blocks_.emplace(memory, *routines, header.table(), ready_is_late(recorder));
  if (!wanted.instructions) return;
  fill_instruction_types(types_, header, recorder.quirks());
  // A replay takes entries back, and times the next instruction by what is left.
  const bool has_replays = std::ranges::count(types_, InstructionType::Effect::replay, &InstructionType::effect) != 0;
  dealer_.emplace(memory, *routines,
                  RdnaDealer::Rules{header.generation, recorder.quirks(), !wanted.no_timeline || has_replays});
}

Result<> RdnaWaves::start() {
  TRY(slots_.reserve_more(slot_count));
  TRY(buried_.reserve_more(slot_count));
  while (slots_.size() < slot_count) {
    TRY(slots_.push(RdnaSlot(slots_.memory())));
    TRY(buried_.push(Buffer<RdnaSlot>(slots_.memory())));
  }
  return set_types();
}

Result<> RdnaWaves::set_types() {
  fill_instruction_types(types_, recorder_->header(), recorder_->quirks());
  return blocks_ ? blocks_->set_types(types_) : Result<>{};
}

[[gnu::noinline]] Result<> RdnaWaves::catch_up(std::size_t index) {
  if (!dealer_) return {};
  TRY(dealer_->deal(blocks_->reached(), all_slots()));
  return dealer_->drain(index, slots_[index]);
}

Result<> RdnaWaves::catch_up_all() {
  for (std::size_t index = 0; index < slot_count; ++index) TRY(catch_up(index));
  return {};
}

// Lifetimes.

RdnaSlot* RdnaWaves::traced_slot(WavePlace place) {
  const Verdict& verdict = recorder_->verdict;
  const bool is_traced =
      cu_number(place.sa, place.cu) == verdict.traced_cu && 1U << place.simd == verdict.traced_simd_mask;
  return is_traced ? &slots_[place.slot] : nullptr;
}

[[gnu::noinline]] Result<> RdnaWaves::release(std::size_t index) {
  RdnaSlot& slot = slots_[index];
  slot.vacate();
  TRY(recorder_->deliver(slot.wave));
  if (buried_[index].empty()) return {};
  slot = std::move(buried_[index].back());
  buried_[index].pop();
  return {};
}

bool RdnaWaves::set_away(WavePlace place, bool away) {
  if (!away && away_count_ == 0) [[likely]] {
    return false;
  }
  const bool was_away = std::exchange(away_[place.index()], away);
  away_count_ = away_count_ + (away ? 1 : 0) - (was_away ? 1 : 0);
  return was_away;
}

[[gnu::noinline]] Result<> RdnaWaves::displace(WavePlace place, Cycles time) {
  ++recorder_->verdict.waves_without_end;
  if (!recorder_->has_lost_packets()) return {};
  TRY(recorder_->add_end(place, time - 1, {.dispatch = recorder_->pairing.find(place)->dispatch}));
  recorder_->set_cause(Occupancy::Cause::lost_end);
  return {};
}

Result<> RdnaWaves::occupy(WavePlace place, Cycles time, const WaveOrigin& origin, const WaveTags& tags) {
  if (!set_away(place, false) && recorder_->pairing.find(place) != nullptr) [[unlikely]] {
    TRY(displace(place, time));
  }
  TRY(recorder_->pairing.put(place, origin));
  return recorder_->add_start(place, time, origin, tags);
}

Result<> RdnaWaves::launch(const Token& token) {
  const WavePlace place = WavePlace::of(token);
  const Cycles time = token.time;
  const std::uint8_t cluster = cluster_;
  if (cluster_is_ending_) [[unlikely]] {
    cluster_ = 0;
    cluster_is_ending_ = false;
  }
  const WaveOrigin& origin = recorder_->origin(queue_of(token));
  const bool displaces_saved_wave = away_count_ != 0 && away_[place.index()];
  ++recorder_->verdict.waves_started;
  recorder_->count_wave(place);
  TRY(occupy(place, time, origin, tags_of(token, cluster)));

  if (traced_slot(place) == nullptr) [[likely]]
    return {};
  return open(place, time, tags_of(token, cluster), displaces_saved_wave);
}

[[gnu::noinline]] Result<> RdnaWaves::open(WavePlace place, Cycles time, WaveTags tags, bool displaces_saved_wave) {
  RdnaSlot* const slot = &slots_[place.slot];
  if (slot->is_lingering()) TRY(release(place.slot));
  if (slot->is_open()) {
    if (!displaces_saved_wave) slot->wave.lose_tokens(slot->wave.instructions.size());
    if (!displaces_saved_wave && recorder_->has_lost_packets()) {
      TRY(recorder_->deliver(slot->wave));
    } else {
      TRY(buried_[place.slot].push(std::exchange(*slot, RdnaSlot(slots_.memory()))));
    }
  }
  TRY(recorder_->open(slot->wave, place, time, recorder_->origin(tags.queue), tags));
  slot->wave.record.has_start = true;
  slot->begin();
  return {};
}

[[gnu::noinline]] Result<> RdnaWaves::save(WavePlace place, Cycles time, WaveTags tags) {
  if (RdnaSlot* const slot = traced_slot(place); slot != nullptr && slot->is_open()) {
    slot->mute();
    slot->wave.record.contexts = saturating_add(slot->wave.record.contexts, 1);
    if (recorder_->wanted().instructions) TRY(slot->leave(time));
  }
  const WaveOrigin* const origin = recorder_->pairing.find(place);
  if (origin == nullptr) return {};
  if (!set_away(place, true) && saved_.find(place.index()) != nullptr) ++recorder_->verdict.waves_without_end;
  TRY(saved_.insert(place.index(), *origin));
  TRY(recorder_->add_switch(SlotEvent::What::save, place, time));
  TRY(recorder_->add_end(place, time, *origin, tags));
  recorder_->set_cause(Occupancy::Cause::context_switch);
  return {};
}

[[gnu::noinline]] Result<> RdnaWaves::restore(WavePlace place, Cycles time, WaveTags tags) {
  const WaveOrigin* const saved = saved_.find(place.index());
  const WaveOrigin origin = saved != nullptr ? *saved : WaveOrigin{};
  if (saved == nullptr) {
    ++recorder_->verdict.waves_without_start;
    recorder_->count_wave(place);
  }
  saved_.erase(place.index());

  if (RdnaSlot* const slot = traced_slot(place)) {
    if (slot->is_lingering()) TRY(release(place.slot));
    if (!slot->is_open()) {
      // It does not go on from its entry, so it gets no anchor.
      TRY(recorder_->open(slot->wave, place, time, {.dispatch = origin.dispatch}, tags));
      slot->wave.record.entry = origin.entry;
      slot->begin();
    }
    slot->mute();
    slot->wave.record.contexts = saturating_add(slot->wave.record.contexts, 1);
    slot->come_back(time);
  }
  TRY(occupy(place, time, origin, tags));
  recorder_->set_cause(Occupancy::Cause::context_switch);
  return recorder_->add_switch(SlotEvent::What::restore, place, time);
}

Result<> RdnaWaves::take_start(const Token& token) {
  if (const WavePlace place = WavePlace::of(token); traced_slot(place) != nullptr) [[unlikely]]
    TRY(catch_up(place.slot));
  const StartMeaning meaning = start_meaning(token);
  if (meaning == StartMeaning::launch) [[likely]]
    return launch(token);
  switch (meaning) {
    case StartMeaning::save: return save(WavePlace::of(token), token.time, tags_of(token, 0));
    case StartMeaning::restore: return restore(WavePlace::of(token), token.time, tags_of(token, 0));
    default: return {};
  }
}

[[gnu::noinline]] Result<> RdnaWaves::close(std::size_t index, Cycles time) {
  TRY(catch_up(index));
  RdnaSlot& slot = slots_[index];
  if (!slot.is_open()) return {};
  if (recorder_->wanted().instructions) TRY(slot.close(time));
  slot.wave.record.has_end = true;
  slot.wave.record.end_time = time;
  if (!slot.wave.awaits_pc() || !buried_[index].empty()) return release(index);
  slot.linger();
  return {};
}

Result<> RdnaWaves::take_end(WavePlace place, Cycles time) {
  // It is read where it lies, since the CPU would stall on loading a fresh copy.
  const WaveOrigin* const origin = recorder_->pairing.find(place);
  if (origin == nullptr) [[unlikely]] {
    ++recorder_->verdict.waves_without_start;
    recorder_->count_wave(place);
  }
  if (traced_slot(place) != nullptr) [[unlikely]] {
    TRY(close(place.slot, time));
  }
  set_away(place, false);
  if (origin == nullptr) [[unlikely]] {
    TRY(recorder_->add_unseen_start(place));
    return recorder_->add_end(place, time, {});
  }
  TRY(recorder_->add_end(place, time, *origin));
  recorder_->pairing.remove(place);
  return {};
}

// Tokens.

Result<> RdnaWaves::take_pc(const Token& token) {
  if (!recorder_->wanted().instructions) return {};
  const std::size_t index = token.get(Field::wave);
  TRY(catch_up(index));
  RdnaSlot& slot = slots_[index];
  TRY(slot.take_pc(recorder_->pc_of(token), token.time));
  return slot.is_lingering() && !slot.wave.awaits_pc() ? release(index) : Result<>{};
}

Result<> RdnaWaves::lose_tokens() {
  TRY(catch_up_all());
  for (RdnaSlot& slot : slots_.span()) {
    if (slot.is_open()) slot.wave.lose_tokens(slot.wave.instructions.size());
  }
  return {};
}

Result<> RdnaWaves::take_status(const Token& token) {
  if (token.reports_loss()) TRY(lose_tokens());
  if (token.flag(Field::save_context)) {
    TRY(catch_up_all());
    for (RdnaSlot& slot : slots_.span()) {
      if (slot.is_open()) slot.mute();
    }
  }
  if (token.flag(Field::cluster_first) || token.flag(Field::cluster_last)) {
    cluster_ = token.as<std::uint8_t>(Field::cluster_id);
    cluster_is_ending_ = token.flag(Field::cluster_last);
  }
  return {};
}

[[gnu::noinline]] Result<> RdnaWaves::take_rare(Kind kind, std::uint64_t word, Cycles time, NibbleOffset offset) {
  const TokenTable& table = recorder_->header().table();
  const Token token{.table = &table, .word = word, .offset = offset, .time = time, .kind = kind};
  switch (token.kind) {
    case Kind::wave_start_ext: return take_start(token);
    case Kind::new_pc: return take_pc(token);
    case Kind::shader_data:
    case Kind::shader_data_short: return recorder_->add_shader_data(token);
    case Kind::unknown: recorder_->count_unknown(token.offset, token.time); return lose_tokens();
    case Kind::header: TRY(recorder_->apply(token)); return set_types();
    case Kind::timestamp:
      if (table.timestamp_meaning(word) == TimestampMeaning::realtime) {
        const std::uint64_t reading = table.bits(Kind::timestamp, Field::value).get(word);
        return reading != 0 ? recorder_->add_realtime({time, reading}) : Result<>{};
      }
      [[fallthrough]];
    case Kind::misc: TRY(take_status(token)); [[fallthrough]];
    default: return recorder_->apply(token);
  }
}

// It is part of flat functions, in which no start or end of a wave is ever built in memory.
template <Generation G>
Result<> RdnaWaves::take_other(const QueuedToken& entry) {
  // A MISC token without a flag only passes time.
  if (entry.kind == Kind::misc && (entry.word & table_of<G>.field_mask(Kind::misc)) == 0) return {};
  if (entry.kind == Kind::reg && recorder_->latch<G>(entry.word, entry.time)) return {};
  const Result<> taken = entry.kind == Kind::wave_start ? take_start(token_of<G, Kind::wave_start>(entry))
                         : entry.kind == Kind::wave_end
                             ? take_end(WavePlace::of(token_of<G, Kind::wave_end>(entry)), entry.time)
                             : take_rare(entry.kind, entry.word, entry.time, entry.offset);
  if (taken) [[likely]]
    return {};
  return at_offset(taken, entry.offset.byte());
}

template <Generation G>
Result<> RdnaWaves::take_instruction(const QueuedToken& entry) {
  const bool is_short = entry.kind == Kind::valu_inst;
  const InstructionType& type = types_[is_short ? short_valu_type : field_of<G, Kind::inst, Field::op>(entry.word)];
  if (type.effect == InstructionType::Effect::other_simd) [[likely]] {
    return recorder_->add_other_simd(entry.time, static_cast<std::uint16_t>(type.cycles), type.category);
  }
  return recorder_->wanted().instructions
             ? take_own_instruction<G>({entry.word, entry.time, {}, entry.kind, entry.recent_slot}, type)
             : Result<>{};
}

template <Generation G>
[[gnu::noinline]] Result<> RdnaWaves::take_own_instruction(const QueuedToken& entry, const InstructionType& type) {
  const std::uint64_t word = entry.word;
  const bool is_short = entry.kind == Kind::valu_inst;
  std::size_t index =
      is_short ? field_of<G, Kind::valu_inst, Field::wave>(word) : field_of<G, Kind::inst, Field::wave>(word);
  if (traits_of(G).has_recency_codes && is_short) index = entry.recent_slot;
  // The wave was recent before the stream began, and may be any.
  if (index == RecentWaves::unknown) return lose_tokens();
  TRY(catch_up(index));
  RdnaSlot& slot = slots_[index];
  const auto passes = static_cast<std::int64_t>(1 + (is_short ? field_of<G, Kind::valu_inst, Field::upper_half>(word)
                                                              : field_of<G, Kind::inst, Field::upper_half>(word)));
  if (is_short) return slot.take_short_valu(passes, entry.time);
  if (type.effect == InstructionType::Effect::unlisted && slot.is_open()) ++recorder_->verdict.unlisted_instructions;
  return slot.take_inst(type, passes, entry.time, recorder_->header().generation, recorder_->quirks());
}

template <Generation G>
Result<> RdnaWaves::take(const QueuedToken& entry) {
  if (entry.kind == Kind::inst || entry.kind == Kind::valu_inst) return take_instruction<G>(entry);
  const bool is_ready = entry.kind == Kind::wave_ready;
  if (!is_ready && entry.kind != Kind::imm_one && entry.kind != Kind::immediate) return take_other<G>(entry);
  if (!recorder_->wanted().instructions) return {};
  std::uint64_t mask = is_ready ? field_of<G, Kind::wave_ready, Field::mask>(entry.word)
                       : entry.kind == Kind::immediate
                           ? field_of<G, Kind::immediate, Field::mask>(entry.word)
                           : std::uint64_t{1} << field_of<G, Kind::imm_one, Field::wave>(entry.word);
  for (; mask != 0; mask &= mask - 1) {
    RdnaSlot& slot = slots_[static_cast<std::size_t>(std::countr_zero(mask))];
    TRY(is_ready ? slot.take_ready(entry.time) : slot.take_immediate(entry.time));
  }
  return {};
}

template <Generation G>
[[gnu::flatten, gnu::noinline]] Result<> RdnaWaves::take_scalar_tokens() {
  return blocks_->for_each_scalar([this](Kind kind, std::uint64_t word, Cycles time, NibbleOffset offset) {
    return kind == Kind::inst || kind == Kind::valu_inst
               ? take_instruction<G>({word, time, offset, kind, RecentWaves::unknown})
               : take_other<G>({word, time, offset, kind});
  });
}

template <Generation G>
Result<> RdnaWaves::take_block() {
  if (dealer_) dealer_->begin(blocks_->block(), blocks_->epoch());
  TRY(take_scalar_tokens<G>());
  return dealer_ ? dealer_->deal(blocks_->reached(), all_slots()) : Result<>{};
}

template <Generation G>
Result<> RdnaWaves::read_blocks(TokenReader& reader, const Window& window) {
  for (bool has_more = true; has_more;) {
    if (blocks_->needs_epoch(reader, window)) {
      blocks_->release_held(reader, window);
      TRY(take_block<G>());
      TRY(catch_up_all());
      blocks_->begin_epoch(reader, window);
    }
    has_more = blocks_->read(reader, window);
    TRY(take_block<G>());
  }
  return {};
}

template <Generation G>
Result<> RdnaWaves::skim(TokenReader& reader, const Window& window) {
  Result<> taken;
  const auto take = [&](gsl::span<const Match> matches) __attribute__((flatten)) {
    for (const Match& match : matches) {
      const Kind kind = table_of<G>.shape(match.first_bits).kind;
      if (const Result<> result = take_other<G>({match.first_bits, {match.elapsed}, match.offset, kind}); !result) {
        taken = result;
        return false;
      }
    }
    return true;
  };
  const ScanPlan& plan = scan_plan(reader.table->generation(), Interest::all_but_instructions, true);
  TRY(finder_.find(plan, reader.reading, window, reader.cursor, first_nibble(window.end()), take));
  return taken;
}

template <Generation G>
Result<> RdnaWaves::read_as(TokenReader& reader, const Window& window) {
  if (!recorder_->wanted().instructions && !recorder_->wanted().other_simd) return skim<G>(reader, window);
  if (blocks_) TRY(read_blocks<G>(reader, window));
  while (!blocks_) {
    const gsl::span<const QueuedToken> entries = queue_.next(reader, window);
    if (entries.empty()) break;
    for (const QueuedToken& entry : entries) TRY(take<G>(entry));
  }
  // Not after an error: how far the queue has read past one depends on the chunks.
  if (window.last) recorder_->verdict.bounds_reached += blocks_ ? blocks_->crowded_cycles() : queue_.crowded_cycles();
  return {};
}

Result<> RdnaWaves::read(TokenReader& reader, const Window& window) {
  return with_rdna_layout(reader.table->generation(), [&]<Generation G>() { return read_as<G>(reader, window); });
}

Result<> RdnaWaves::deliver_pieces() {
  TRY(catch_up_all());
  for (RdnaSlot& slot : slots_.span()) {
    if (slot.is_open()) TRY(recorder_->deliver_piece(slot.wave));
  }
  return {};
}

Result<> RdnaWaves::finish() {
  TRY(catch_up_all());
  recorder_->verdict.waves_without_end += recorder_->pairing.running_count() - away_count_ + saved_.size();
  TRY(recorder_->deliver_lists());
  for (std::size_t index = 0; index < slot_count; ++index) {
    for (RdnaSlot& slot : buried_[index].span()) TRY(recorder_->deliver(slot.wave));
    if (slots_[index].is_open() || slots_[index].is_lingering()) TRY(recorder_->deliver(slots_[index].wave));
  }
  return recorder_->finish();
}

}  // namespace wavescan
