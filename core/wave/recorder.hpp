// What all generations share: register state, lists of records on their way out, a wave's delivery, and the verdict.
#pragma once

#include "core/state/stream_state.hpp"
#include "core/wave/open_wave.hpp"
#include "core/wave/perf_samples.hpp"

namespace wavescan {

class Recorder final : private StateListener {
 public:
  Recorder(Memory& memory, const TraceOptions& options, const Wanted& wanted, DecodeListener& listener,
           WaveStitcher* stitcher);

  [[nodiscard]] const Wanted& wanted() const { return wanted_; }
  [[nodiscard]] const Header& header() const { return state.latched.header; }
  [[nodiscard]] const Quirks& quirks() const { return state.options().quirks; }
  [[nodiscard]] bool has_lost_packets() const { return verdict.packet_losses.count != 0; }

  [[nodiscard]] Result<> start(const Header& header);
  /// Takes in a token that is not about waves.
  [[nodiscard]] Result<> apply(const Token& token);
  /// A quick `apply` for most register writes, as StreamState::latch. If it returns false, `apply` must follow.
  template <Generation G>
  [[nodiscard]] bool latch(std::uint64_t word, Cycles time) {
    verdict.end_time = time;
    last_queue_.reset();
    return header().generation == G && state.latch<G>(word);
  }
  void count_unknown(NibbleOffset offset, Cycles time) { verdict.unknown_tokens.add({offset, time}); }
  void count_wave(WavePlace place) { ++verdict.waves_by_cu[place.sa * std::size_t{16} + place.cu]; }

  /// Of a wave that `queue` launches now.
  [[nodiscard]] const WaveOrigin& origin(Queue queue) {
    if (last_queue_ != queue) [[unlikely]] {
      find_origin(queue);
    }
    return last_origin_;
  }
  /// Of a NEW_PC token.
  [[nodiscard]] Pc pc_of(const Token& token) const { return state.code_objects.resolve(token.get(Field::pc) * 4); }

  [[nodiscard, gnu::always_inline]] Result<> add_start(WavePlace place, Cycles time, const WaveOrigin& origin,
                                                       const WaveTags& tags) {
    return add_occupancy(occupancy_, place, time, origin, tags, true);
  }
  [[nodiscard, gnu::always_inline]] Result<> add_end(WavePlace place, Cycles time, const WaveOrigin& origin,
                                                     const WaveTags& tags = {}) {
    return add_occupancy(occupancy_, place, time, origin, tags, false);
  }
  /// Of the start or end that has just been added.
  void set_cause(Occupancy::Cause cause) {
    if (wanted_.occupancy) occupancy_.back().cause = cause;
  }
  /// For a wave that started before the trace: a start at time 0, ahead of all records not yet delivered.
  [[nodiscard]] Result<> add_unseen_start(WavePlace place);
  [[nodiscard]] Result<> add_realtime(const RealtimePair& pair);
  [[nodiscard]] Result<> add_shader_data(const Token& token);
  /// A save comes before the wave's end, and a restore after its start.
  [[nodiscard]] Result<> add_switch(SlotEvent::What what, WavePlace place, Cycles time) {
    return add_slot_event({what, {time, 0, cu_of(place), place.simd, place.slot}});
  }
  [[nodiscard]] Result<> add_other_simd(Cycles time, std::uint16_t cycles, Category category) {
    if (!wanted_.other_simd) return {};
    if (other_simd_.size() == other_simd_.capacity() || other_simd_.size() >= batch_size) [[unlikely]] {
      TRY(make_room_for_other_simd());
    }
    return other_simd_.push({time, cycles, verdict.traced_cu, category});
  }
  [[nodiscard]] Result<> add_perf_sample(const Token& token);

  /// Begins a wave in `wave`, which has been delivered or is new.
  [[nodiscard]] Result<> open(OpenWave& wave, WavePlace place, Cycles time, const WaveOrigin& origin,
                              const WaveTags& tags);
  /// Stitches the wave and hands it over.
  [[nodiscard]] Result<> deliver(OpenWave& wave);
  /// Called at the end of each stretch. Stitches and hands over a piece of the wave, if the wave was also open at the
  /// end of the stretch before. The records from `unanswered` on still await a token, and stay. Returns by how much the
  /// positions of the remaining records have fallen.
  [[nodiscard]] Result<std::size_t> deliver_piece(OpenWave& wave, std::size_t unanswered = OpenWave::all);

  /// The end of a stream is this, then the waves that are still open, then `finish`.
  [[nodiscard]] Result<> deliver_lists();
  [[nodiscard]] Result<> finish();

  StreamState state;
  WavePairing pairing;
  Verdict verdict;

 private:
  template <class Record>
  using Receiver = Result<> (DecodeListener::*)(gsl::span<const Record>);

  Result<> on_dispatch(const Dispatch& dispatch) override;
  Result<> on_event(const Event& event) override;
  Result<> on_realtime(const RealtimePair& pair) override { return add_realtime(pair); }
  Result<> on_counter_interval(std::uint32_t cycles) override { return perf_samples_.set_interval(cycles); }

  template <class Record>
  [[nodiscard]] Result<> flush(Buffer<Record>& list, Receiver<Record> receiver);
  template <class Record>
  [[nodiscard]] Result<> add(Buffer<Record>& list, Receiver<Record> receiver, const Record& record);
  /// A list that grows past a few records takes room for a whole batch, so that a memory budget which holds for the
  /// start of a long trace holds for the rest. Under a small budget it grows as it must.
  template <class Record>
  [[nodiscard]] static Result<> reserve(Buffer<Record>& list);
  [[nodiscard]] Result<> make_room_for_occupancy(Buffer<Occupancy>& list);
  [[nodiscard]] Result<> make_room_for_other_simd();
  void find_origin(Queue queue);
  [[nodiscard, gnu::always_inline]] Result<> add_occupancy(Buffer<Occupancy>& list, WavePlace place, Cycles time,
                                                           const WaveOrigin& origin, const WaveTags& tags, bool start) {
    if (!wanted_.occupancy) [[unlikely]]
      return {};
    if (list.size() == list.capacity() || occupancy_.size() + unseen_starts_.size() >= batch_size) [[unlikely]] {
      TRY(make_room_for_occupancy(list));
    }
    // Field by field: GCC would build a whole record on the stack, and then stall on copying it.
    Occupancy& record = *TRY(list.add());
    record.entry = origin.entry;
    record.time = time;
    record.dispatch = origin.dispatch;
    record.cu = cu_of(place);
    record.simd = place.simd;
    record.slot = place.slot;
    record.start = start;
    record.tags.queue.me = tags.queue.me;
    record.tags.queue.pipe = tags.queue.pipe;
    record.tags.has_workgroup = tags.has_workgroup;
    record.tags.workgroup = tags.workgroup;
    record.tags.cluster = tags.cluster;
    return {};
  }
  [[nodiscard]] Result<> add_slot_event(const SlotEvent& event);
  [[nodiscard]] Result<> flush_occupancy();
  [[nodiscard]] std::uint8_t cu_of(WavePlace place) const {
    return has_shader_arrays_ ? cu_number(place.sa, place.cu) : place.cu;
  }
  void note_traced_cu();
  void resolve_late(OpenWave& wave, bool stream_has_ended) const;
  [[nodiscard]] Result<StitchOutcome> stitch(OpenWave& wave, std::size_t settled);
  void count_instructions(OpenWave& wave, const StitchOutcome& outcome);
  [[nodiscard]] Result<> notify(Notice notice);

  Wanted wanted_;
  DecodeListener* listener_;
  WaveStitcher* stitcher_;
  Buffer<Occupancy> occupancy_;
  std::size_t occupancy_shown_ = 0;  ///< To `on_slot_event`.
  Buffer<Occupancy> unseen_starts_;
  Buffer<RealtimePair> realtime_;
  Buffer<ShaderData> shader_data_;
  Buffer<OtherSimdInstruction> other_simd_;
  PerfSamples perf_samples_;
  std::array<bool, 4> notified_{};
  bool has_shader_arrays_ = false;
  /// A wave has had an entry that no code object held at its launch.
  bool has_unresolved_entry_ = false;
  std::uint64_t waves_opened_ = 0;
  /// Of the latest launch, until a token comes that may change it.
  std::optional<Queue> last_queue_;
  WaveOrigin last_origin_;
};

}  // namespace wavescan
