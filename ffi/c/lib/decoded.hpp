// What a decoder finds, as C gets it. The host library shares this.
#pragma once

#include "core/base/ordered_map.hpp"
#include "core/wave/listener.hpp"
#include "core/wave/verdict.hpp"
#include "ffi/c/lib/batch.hpp"
#include "ffi/c/lib/records.hpp"

namespace wavescan::ffi {

[[nodiscard]] inline Result<> check_request(const wavescan_decode_request& asked) {
  const Receiver receiver{asked.kinds, asked.on_records, asked.context};
  TRY(receiver.check(WAVESCAN_DISPATCHES | WAVESCAN_EVENTS | WAVESCAN_WAVES | WAVESCAN_INSTRUCTIONS |
                     WAVESCAN_TIMELINE | WAVESCAN_OCCUPANCY | WAVESCAN_REALTIME | WAVESCAN_SHADER_DATA |
                     WAVESCAN_OTHER_SIMD | WAVESCAN_PERF_SAMPLES));
  constexpr std::uint64_t known_flags = WAVESCAN_DECODE_COUNT_INSTRUCTIONS | WAVESCAN_DECODE_PIECES;
  if ((asked.flags & ~known_flags) != 0) return fail(Cause::unknown_request);
  return {};
}

[[nodiscard]] inline Wanted wanted_by(const wavescan_decode_request& request) {
  const auto any_of = [&](std::uint64_t kinds) { return (request.kinds & kinds) != 0; };
  return {.dispatches = any_of(WAVESCAN_DISPATCHES),
          .events = any_of(WAVESCAN_EVENTS),
          .occupancy = any_of(WAVESCAN_OCCUPANCY),
          .waves = any_of(WAVESCAN_WAVES),
          .instructions = any_of(WAVESCAN_INSTRUCTIONS | WAVESCAN_TIMELINE) ||
                          (request.flags & WAVESCAN_DECODE_COUNT_INSTRUCTIONS) != 0,
          .realtime = any_of(WAVESCAN_REALTIME),
          .shader_data = any_of(WAVESCAN_SHADER_DATA),
          .other_simd = any_of(WAVESCAN_OTHER_SIMD),
          .perf_samples = any_of(WAVESCAN_PERF_SAMPLES),
          .no_timeline = !any_of(WAVESCAN_TIMELINE),
          .piece_bytes = (request.flags & WAVESCAN_DECODE_PIECES) != 0 ? usual_piece_bytes : 0};
}

[[nodiscard]] inline std::uint64_t first_offset(const Incidents& incidents) {
  return incidents.count != 0 ? incidents.first[0].offset.byte().value : WAVESCAN_NONE;
}

[[nodiscard]] inline wavescan_verdict to_c(const Verdict& found, bool complete) {
  const StitchFailure stitch = found.first_stitch_failure.value_or(StitchFailure{});
  return {.complete = complete,
          .instructions_counted = found.instructions_counted,
          .stitched = found.stitched,
          .stitch_problem =
              static_cast<std::uint8_t>(found.first_stitch_failure ? std::to_underlying(stitch.problem) + 1 : 0),
          .size_bytes = found.bytes,
          .cycles = found.end_time.value,
          .dispatches = found.dispatches,
          .realtime_hz = found.realtime_hz,
          .leftover_bits = found.leftover_bits,
          .packet_losses = found.packet_losses.count,
          .first_packet_loss_offset = first_offset(found.packet_losses),
          .unknown_tokens = found.unknown_tokens.count,
          .first_unknown_token_offset = first_offset(found.unknown_tokens),
          .waves = found.waves_started,
          .waves_without_start = found.waves_without_start,
          .waves_without_end = found.waves_without_end,
          .traced_waves = found.traced_waves,
          .incomplete_traced_waves = found.incomplete_traced_waves,
          .instructions_with_pc = found.instructions_with_pc,
          .instructions_without_pc = found.instructions_without_pc,
          .stitch_code_object_id = stitch.pc.code_object_id,
          .stitch_address = stitch.pc.address,
          .stitch_time = stitch.time.value,
          .unknown_clock_gaps = found.unknown_clock_gaps,
          .bounds_reached = found.bounds_reached,
          .ignored_code_objects = found.ignored_code_objects,
          .unlisted_instructions = found.unlisted_instructions,
          .dropped_lines = found.stitch_guesses.dropped_lines,
          .unknown_lines = found.stitch_guesses.unknown_lines,
          .guessed_barrier_waits = found.stitch_guesses.barrier_waits};
}

class RecordSender final : public DecodeListener {
 public:
  RecordSender(Memory& memory, const Receiver& receiver) : memory_(memory), receiver_(receiver) {}

  /// See `flush_after`.
  [[nodiscard]] Result<> flush(const Result<>& outcome = {}) {
    return flush_after(outcome, dispatches_, events_, waves_, instructions_, timeline_, occupancy_, realtime_,
                       shader_data_, other_simd_, perf_samples_);
  }

  Result<> on_wave(const Wave& wave) override {
    const std::uint64_t* const known = unfinished_.find(wave.number);
    const std::uint64_t index = known != nullptr ? *known : wave_count_++;
    if (wave.goes_on) {
      TRY(unfinished_.insert(wave.number, index));
    } else if (known != nullptr) {
      unfinished_.erase(wave.number);
    }
    TRY(waves_.add(to_c(wave, index)));
    if (instructions_.wanted()) {
      for (const Instruction& instruction : wave.instructions) TRY(instructions_.add(to_c(instruction, index)));
    }
    if (!timeline_.wanted()) return {};
    Cycles time = wave.timeline_start;
    for (const TimelineEntry& entry : wave.timeline) {
      TRY(timeline_.add(to_c(entry, index, time)));
      time = time + entry.duration;
    }
    return {};
  }

  Result<> on_dispatch(const Dispatch& dispatch) override { return dispatches_.add(to_c(dispatch)); }
  Result<> on_event(const Event& event) override { return events_.add(to_c(event)); }
  Result<> on_occupancy(gsl::span<const Occupancy> list) override { return add_all(list, occupancy_); }
  Result<> on_realtime(gsl::span<const RealtimePair> list) override { return add_all(list, realtime_); }
  Result<> on_shader_data(gsl::span<const ShaderData> list) override { return add_all(list, shader_data_); }
  Result<> on_other_simd(gsl::span<const OtherSimdInstruction> list) override { return add_all(list, other_simd_); }
  Result<> on_perf_samples(gsl::span<const PerfSample> list) override { return add_all(list, perf_samples_); }

 private:
  template <class Record, class CRecord>
  static Result<> add_all(gsl::span<const Record> records, Batch<CRecord>& batch) {
    for (const Record& record : records) TRY(batch.add(to_c(record)));
    return {};
  }

  Memory& memory_;
  Receiver receiver_;
  Batch<wavescan_dispatch> dispatches_{memory_, receiver_, WAVESCAN_DISPATCHES};
  Batch<wavescan_event> events_{memory_, receiver_, WAVESCAN_EVENTS};
  Batch<wavescan_wave> waves_{memory_, receiver_, WAVESCAN_WAVES};
  Batch<wavescan_instruction> instructions_{memory_, receiver_, WAVESCAN_INSTRUCTIONS};
  Batch<wavescan_timeline_entry> timeline_{memory_, receiver_, WAVESCAN_TIMELINE};
  Batch<wavescan_occupancy> occupancy_{memory_, receiver_, WAVESCAN_OCCUPANCY};
  Batch<wavescan_realtime> realtime_{memory_, receiver_, WAVESCAN_REALTIME};
  Batch<wavescan_shader_data> shader_data_{memory_, receiver_, WAVESCAN_SHADER_DATA};
  Batch<wavescan_other_simd> other_simd_{memory_, receiver_, WAVESCAN_OTHER_SIMD};
  Batch<wavescan_perf_sample> perf_samples_{memory_, receiver_, WAVESCAN_PERF_SAMPLES};
  std::uint64_t wave_count_ = 0;
  OrderedMap<std::uint64_t, std::uint64_t> unfinished_{memory_};  ///< The index of each wave that goes on, by number.
};

}  // namespace wavescan::ffi
