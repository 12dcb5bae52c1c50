#include "core/wave/recorder.hpp"

#include <algorithm>
#include <utility>

namespace wavescan {
namespace {

/// Rounded down.
std::uint64_t mean(std::uint64_t a, std::uint64_t b) { return (a & b) + (a ^ b) / 2; }

}  // namespace

Recorder::Recorder(Memory& memory, const TraceOptions& options, const Wanted& wanted, DecodeListener& listener,
                   WaveStitcher* stitcher)
    : state(memory, options),
      pairing(memory),
      wanted_(wanted),
      listener_(&listener),
      stitcher_(stitcher),
      occupancy_(memory),
      unseen_starts_(memory),
      realtime_(memory),
      shader_data_(memory),
      other_simd_(memory),
      perf_samples_(memory, listener) {
  wanted_.waves = wanted.waves || wanted.instructions;
  verdict.instructions_counted = wanted.instructions;
  verdict.stitched = wanted.instructions && stitcher != nullptr;
}

Result<> Recorder::start(const Header& header) {
  TRY(state.start(header));
  has_shader_arrays_ = header.traits().has_shader_arrays;
  note_traced_cu();
  return listener_->on_header(header);
}

void Recorder::note_traced_cu() {
  verdict.traced_cu = static_cast<std::uint8_t>(header().target_cu());
  verdict.traced_simd_mask = static_cast<std::uint8_t>(header().target_simd_mask());
}

Result<> Recorder::apply(const Token& token) {
  verdict.end_time = token.time;
  TRY(state.apply(token, *this));
  if (token.kind != Kind::misc && token.kind != Kind::timestamp) last_queue_.reset();
  if (token.kind == Kind::header) note_traced_cu();
  return {};
}

[[gnu::noinline]] void Recorder::find_origin(Queue queue) {
  last_queue_ = queue;
  last_origin_ = state.latched.driver_queues[queue.index()].may_run_graphics()
                     ? WaveOrigin{}
                     : WaveOrigin{pairing.latest_dispatch(queue), state.entry(queue)};
  has_unresolved_entry_ = has_unresolved_entry_ || last_origin_.entry.code_object_id == 0;
}

Result<> Recorder::on_dispatch(const Dispatch& dispatch) {
  pairing.on_dispatch(dispatch);
  ++verdict.dispatches;
  return wanted_.dispatches ? listener_->on_dispatch(dispatch) : Result<>{};
}

Result<> Recorder::on_event(const Event& event) {
  if (event.kind == EventKind::packet_loss) {
    verdict.packet_losses.add({event.offset, event.time});
    TRY(add_slot_event({SlotEvent::What::loss, {event.time}}));
  }
  return wanted_.events ? listener_->on_event(event) : Result<>{};
}

// Lists.

template <class Record>
Result<> Recorder::flush(Buffer<Record>& list, Receiver<Record> receiver) {
  if (!list.empty()) TRY((listener_->*receiver)(list.span()));
  list.clear();
  return {};
}

template <class Record>
Result<> Recorder::add(Buffer<Record>& list, Receiver<Record> receiver, const Record& record) {
  if (list.size() >= batch_size) TRY(flush(list, receiver));
  TRY(reserve(list));
  return list.push(record);
}

template <class Record>
Result<> Recorder::reserve(Buffer<Record>& list) {
  constexpr std::size_t few = 256;
  const bool takes_batch = list.size() == list.capacity() && list.size() >= few && list.size() < batch_size &&
                           list.memory().available() / 16 > batch_size * sizeof(Record);
  return list.reserve_more(takes_batch ? batch_size - list.size() : 1);
}

[[gnu::noinline]] Result<> Recorder::make_room_for_occupancy(Buffer<Occupancy>& list) {
  if (occupancy_.size() + unseen_starts_.size() >= batch_size) TRY(flush_occupancy());
  return reserve(list);
}

[[gnu::noinline]] Result<> Recorder::make_room_for_other_simd() {
  if (other_simd_.size() >= batch_size) TRY(flush(other_simd_, &DecodeListener::on_other_simd));
  return reserve(other_simd_);
}

[[gnu::noinline]] Result<> Recorder::add_unseen_start(WavePlace place) {
  return add_occupancy(unseen_starts_, place, {}, {}, {}, true);
}

Result<> Recorder::add_slot_event(const SlotEvent& event) {
  if (!wanted_.markers) return {};
  return listener_->on_slot_event(occupancy_.span().subspan(std::exchange(occupancy_shown_, occupancy_.size())), event);
}

Result<> Recorder::flush_occupancy() {
  TRY(add_slot_event({}));
  occupancy_shown_ = 0;
  Pc asked;
  Pc answer;  // Runs of records have one entry.
  const bool may_resolve = has_unresolved_entry_ && !state.code_objects.is_blank();
  for (Occupancy& record : occupancy_.span().first(may_resolve ? occupancy_.size() : 0)) {
    if (record.entry != asked) answer = state.code_objects.resolve_late(asked = record.entry);
    record.entry = answer;
  }
  if (unseen_starts_.empty()) return flush(occupancy_, &DecodeListener::on_occupancy);
  std::ranges::reverse(unseen_starts_.span());
  TRY(unseen_starts_.append(occupancy_.span()));
  occupancy_.clear();
  return flush(unseen_starts_, &DecodeListener::on_occupancy);
}

Result<> Recorder::add_realtime(const RealtimePair& pair) {
  if (!wanted_.realtime) return {};
  // Both clocks must rise from one record to the next.
  if (header().traits().repeats_realtime && !realtime_.empty()) {
    RealtimePair& last = realtime_.back();
    if (last.time >= pair.time || last.realtime >= pair.realtime) {
      last = {{mean(last.time.value, pair.time.value)}, mean(last.realtime, pair.realtime)};
      return {};
    }
  }
  return add(realtime_, &DecodeListener::on_realtime, pair);
}

Result<> Recorder::add_shader_data(const Token& token) {
  if (!wanted_.shader_data && !wanted_.markers) return {};
  if (token.traits().has_foreign_shader_data && token.flag(Field::exec)) return {};
  const WavePlace place = WavePlace::of(token);
  const ShaderData word{token.time,
                        token.as<std::uint32_t>(Field::data),
                        cu_of(place),
                        place.simd,
                        place.slot,
                        token.kind == Kind::shader_data_short,
                        token.flag(Field::source)};
  const bool is_traced = word.cu == verdict.traced_cu && (unsigned{verdict.traced_simd_mask} >> word.simd & 1U) != 0;
  TRY(add_slot_event({SlotEvent::What::word, word, is_traced}));
  return wanted_.shader_data ? add(shader_data_, &DecodeListener::on_shader_data, word) : Result<>{};
}

Result<> Recorder::add_perf_sample(const Token& token) {
  return wanted_.perf_samples ? perf_samples_.take(token) : Result<>{};
}

Result<> Recorder::deliver_lists() {
  TRY(flush_occupancy());
  TRY(flush(realtime_, &DecodeListener::on_realtime));
  TRY(flush(shader_data_, &DecodeListener::on_shader_data));
  return flush(other_simd_, &DecodeListener::on_other_simd);
}

Result<> Recorder::finish() {
  if (has_lost_packets()) TRY(notify(Notice::data_lost));
  verdict.ignored_code_objects = state.latched.ignored_code_objects;
  verdict.bounds_reached += perf_samples_.reviews_refused();
  verdict.realtime_hz = std::uint64_t{state.latched.markers.realtime_khz.value_or(0)} * 1000;
  if (verdict.realtime_hz != 0 && wanted_.realtime) TRY(listener_->on_realtime_frequency(verdict.realtime_hz));
  return perf_samples_.finish();
}

Result<> Recorder::notify(Notice notice) {
  return std::exchange(notified_[std::to_underlying(notice)], true) ? Result<>{} : listener_->on_notice(notice);
}

// Waves.

Result<> Recorder::open(OpenWave& wave, WavePlace place, Cycles time, const WaveOrigin& origin, const WaveTags& tags) {
  // Field by field: GCC would build a whole record on the stack, and then stall on copying it.
  static constexpr Wave blank{};
  Wave& record = wave.record = blank;
  record.number = waves_opened_++;
  record.cu = cu_of(place);
  record.simd = place.simd;
  record.slot = place.slot;
  record.tags = tags;
  record.begin_time = record.timeline_start = time;
  record.dispatch = origin.dispatch;
  record.entry = origin.entry;
  return wave.open(has_lost_packets());
}

void Recorder::resolve_late(OpenWave& wave, bool stream_has_ended) const {
  if (!stream_has_ended && !header().traits().has_late_markers) return;
  if (wave.record.is_first_piece()) wave.record.entry = state.code_objects.resolve_late(wave.record.entry);
  for (Anchor& anchor : wave.anchors.span()) anchor.pc = state.code_objects.resolve_late(anchor.pc);
}

Result<> Recorder::deliver(OpenWave& wave) {
  Wave& record = wave.record;
  ++verdict.traced_waves;
  if (!record.is_complete()) ++verdict.incomplete_traced_waves;
  if (!wanted_.waves) return {};
  resolve_late(wave, !record.has_end);
  if (!record.has_end && !wave.was_interrupted) TRY(notify(Notice::wave_incomplete));
  if (!wanted_.instructions) return listener_->on_wave(record);

  count_instructions(wave, TRY(stitch(wave, OpenWave::all)));
  if (!wanted_.no_timeline) record.timeline = wave.timeline.entries.span();
  if (!record.has_end && !record.instructions.empty()) {
    record.end_time = later(record.end_time, wave.progress.latest_finish + 4);
  }
  if (wave.progress.walk.stopped && wave.progress.names_code && (record.has_end || wave.was_interrupted)) {
    TRY(notify(Notice::stitch_incomplete));
  }
  return listener_->on_wave(record);
}

Result<std::size_t> Recorder::deliver_piece(OpenWave& wave, std::size_t unanswered) {
  // Tokens still to come change the last record or two, and a replay a few more.
  constexpr std::size_t held_back = 16;
  const std::size_t settled = saturating_subtract(std::min(unanswered, wave.instructions.size()), held_back);
  if (!std::exchange(wave.progress.is_old, true) || settled < 2) return 0;
  resolve_late(wave, false);
  const StitchOutcome outcome = TRY(stitch(wave, settled));
  wave.renumber(outcome.records, outcome.anchors);
  const std::size_t count = outcome.records + outcome.added;
  if (count == 0) return 0;
  count_instructions(wave, outcome);

  Wave piece = wave.record;
  piece.goes_on = true;
  piece.end_time = wave.progress.finish = wave.instructions[count - 1].finish();
  // The entry in which the piece ends stays, since a barrier wait may yet split it.
  Buffer<TimelineEntry>& entries = wave.timeline.entries;
  Cycles& reached = wave.record.timeline_start;
  std::size_t passed = 0;
  for (; passed + 1 < entries.size(); ++passed) {
    if (!wanted_.no_timeline && precedes(piece.end_time, reached + entries[passed].duration)) break;
    reached = reached + entries[passed].duration;
  }
  if (!wanted_.no_timeline) piece.timeline = entries.span().first(passed);
  TRY(listener_->on_wave(piece));
  wave.record.instructions_before += count;
  wave.instructions.erase(0, count);
  entries.erase(0, passed);
  return outcome.records;
}

Result<StitchOutcome> Recorder::stitch(OpenWave& wave, std::size_t settled) {
  TRY(wave.timeline.flush());
  if (wave.record.is_first_piece() && !wave.anchors.empty()) {
    wave.progress.names_code = wave.anchors[0].pc.code_object_id != 0;
  }
  if (stitcher_ != nullptr) return stitcher_->stitch(wave, header(), settled);
  return StitchOutcome{.records = std::min(settled - 1, wave.instructions.size())};
}

void Recorder::count_instructions(OpenWave& wave, const StitchOutcome& outcome) {
  Wave& record = wave.record;
  Progress& progress = wave.progress;
  record.instructions = wave.instructions.list().first(outcome.records + outcome.added);
  record.instructions.pcs = outcome.pcs;
  record.code = outcome.code;

  std::uint64_t with_pc = record.instructions.size();
  std::uint64_t without_pc = 0;
  if (!outcome.all_have_pcs) {
    with_pc = 0;
    for (const std::uint32_t each : record.instructions.sites) {
      const bool counts = site::category(each) != Category::context;
      with_pc += counts && site::line(each) != 0 ? 1U : 0U;
      without_pc += counts && site::line(each) == 0 ? 1U : 0U;
    }
  }
  record.instructions_without_pc = without_pc;
  verdict.stitch_guesses += outcome.guesses;
  verdict.instructions_with_pc += with_pc;
  verdict.instructions_without_pc += without_pc;
  if (without_pc != 0) record.stitch_failure = progress.walk.failure;
  progress.instructions_with_pc += with_pc;
  if (record.has_wrong_code() && !quirks().wrong_code_tolerated) {  // The earlier pieces fitted by chance.
    verdict.instructions_with_pc -= progress.instructions_with_pc;
    verdict.instructions_without_pc += std::exchange(progress.instructions_with_pc, 0);
  }
  std::optional<StitchFailure>& first = verdict.first_stitch_failure;
  if (record.has_wrong_code() && !std::exchange(progress.has_wrong_code, true) &&
      ++verdict.waves_with_wrong_code == 1 && first && first->problem != StitchProblem::tokens_lost) {
    first.reset();
  }
  if (!first) first = record.stitch_failure;

  if (record.has_end) return;
  const InstructionList& list = record.instructions;
  Cycles latest = record.is_first_piece() && !list.empty() ? list[0].finish() : progress.latest_finish;
  for (std::size_t index = 0; index < list.size(); ++index) {
    latest = later(latest, Cycles{list.times[index]} + list.durations[index]);
  }
  progress.latest_finish = latest;
}

}  // namespace wavescan
