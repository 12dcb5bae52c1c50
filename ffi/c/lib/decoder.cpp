#include "core/stitch/decoder.hpp"

#include "core/base/text.hpp"
#include "ffi/c/lib/batch.hpp"
#include "ffi/c/lib/code.hpp"
#include "ffi/c/lib/records.hpp"

namespace wavescan::ffi {
namespace {

Wanted wanted_by(const wavescan_decode_request& request) {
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
          .perf_samples = any_of(WAVESCAN_PERF_SAMPLES)};
}

std::uint64_t first_offset(const Incidents& incidents) {
  return incidents.count != 0 ? incidents.first[0].offset.byte().value : WAVESCAN_NONE;
}

template <class Record, class CRecord>
Result<> add_all(gsl::span<const Record> records, Batch<CRecord>& batch) {
  for (const Record& record : records) TRY(batch.add(to_c(record)));
  return {};
}

}  // namespace

class DecoderHandle : public Handle, DecodeListener, InstructionSource {
 public:
  DecoderHandle(const Settings& settings, const Receiver& receiver, const wavescan_decode_request& request)
      : Handle(settings),
        receiver_(receiver),
        find_code_(request.find_code),
        code_context_(request.code_context),
        code_(request.code),
        decoder_(memory, settings.trace, wanted_by(request), *this,
                 find_code_ != nullptr || code_ != nullptr ? static_cast<InstructionSource*>(this) : nullptr,
                 settings.backend) {}

  Result<> consume(Bytes chunk, bool last) {
    TRY(flush_after(decoder_.feed(chunk, last), dispatches_, events_, waves_, instructions_, timeline_, occupancy_,
                    realtime_, shader_data_, other_simd_, perf_samples_));
    finished_ = last;
    return {};
  }

  [[nodiscard]] wavescan_verdict verdict() const {
    const Verdict& found = decoder_.verdict();
    const StitchFailure stitch = found.first_stitch_failure.value_or(StitchFailure{});
    return {.complete = finished_ && found.is_complete(),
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

 private:
  Result<MachineCode> code_at(Pc pc) override { return code_ != nullptr ? code_->source.find(pc) : MachineCode{}; }

  Result<std::optional<InstructionText>> read(Pc pc) override {
    if (find_code_ == nullptr) return std::nullopt;
    wavescan_instruction_text found{};
    TRY(go_on_if_zero(find_code_(code_context_, pc.code_object_id, pc.address, &found)));
    if (found.text == nullptr) return std::nullopt;
    return InstructionText{as_text(TRY(borrow(found.text, found.text_size))), found.size_bytes};
  }

  Result<> on_wave(const Wave& wave) override {
    const std::uint64_t index = wave_count_++;
    TRY(waves_.add(to_c(wave, index)));
    if (instructions_.wanted()) {
      for (const Instruction& instruction : wave.instructions) TRY(instructions_.add(to_c(instruction, index)));
    }
    if (!timeline_.wanted()) return {};
    Cycles time = wave.begin_time;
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

  Receiver receiver_;
  wavescan_code_callback find_code_;
  void* code_context_;
  const wavescan_code* code_;
  Batch<wavescan_dispatch> dispatches_{memory, receiver_, WAVESCAN_DISPATCHES};
  Batch<wavescan_event> events_{memory, receiver_, WAVESCAN_EVENTS};
  Batch<wavescan_wave> waves_{memory, receiver_, WAVESCAN_WAVES};
  Batch<wavescan_instruction> instructions_{memory, receiver_, WAVESCAN_INSTRUCTIONS};
  Batch<wavescan_timeline_entry> timeline_{memory, receiver_, WAVESCAN_TIMELINE};
  Batch<wavescan_occupancy> occupancy_{memory, receiver_, WAVESCAN_OCCUPANCY};
  Batch<wavescan_realtime> realtime_{memory, receiver_, WAVESCAN_REALTIME};
  Batch<wavescan_shader_data> shader_data_{memory, receiver_, WAVESCAN_SHADER_DATA};
  Batch<wavescan_other_simd> other_simd_{memory, receiver_, WAVESCAN_OTHER_SIMD};
  Batch<wavescan_perf_sample> perf_samples_{memory, receiver_, WAVESCAN_PERF_SAMPLES};
  std::uint64_t wave_count_ = 0;
  bool finished_ = false;
  Decoder decoder_;
};

}  // namespace wavescan::ffi

using namespace wavescan;
using namespace wavescan::ffi;

struct wavescan_decoder final : DecoderHandle {
  using DecoderHandle::DecoderHandle;
};

wavescan_status wavescan_decoder_create(const wavescan_options* options, const wavescan_decode_request* request,
                                        wavescan_decoder** decoder, wavescan_error* error) {
  return report_creation(decoder, error, [&]() -> Result<wavescan_decoder*> {
    const wavescan_decode_request asked = TRY(read_sized(request));
    const Receiver receiver{asked.kinds, asked.on_records, asked.context};
    TRY(receiver.check(WAVESCAN_DISPATCHES | WAVESCAN_EVENTS | WAVESCAN_WAVES | WAVESCAN_INSTRUCTIONS |
                       WAVESCAN_TIMELINE | WAVESCAN_OCCUPANCY | WAVESCAN_REALTIME | WAVESCAN_SHADER_DATA |
                       WAVESCAN_OTHER_SIMD | WAVESCAN_PERF_SAMPLES));
    if ((asked.flags & ~std::uint64_t{WAVESCAN_DECODE_COUNT_INSTRUCTIONS}) != 0) return fail(Cause::unknown_request);
    return Handle::create<wavescan_decoder>(options, receiver, asked);
  });
}

wavescan_status wavescan_decoder_feed(wavescan_decoder* decoder, const void* data, size_t size, bool last,
                                      wavescan_error* error) {
  return Handle::feed(decoder, data, size, error, [&](Bytes chunk) { return decoder->consume(chunk, last); });
}

wavescan_status wavescan_decoder_verdict(const wavescan_decoder* decoder, wavescan_verdict* verdict,
                                         wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    TRY(Handle::check(decoder));
    return write_sized(decoder->verdict(), verdict);
  });
}

wavescan_status wavescan_decoder_destroy(wavescan_decoder* decoder) { return Handle::destroy(decoder); }
