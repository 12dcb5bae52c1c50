#include "ffi/c/rocprof/delivery.hpp"

#include <bit>
#include <cstring>
#include <utility>

#include "core/base/short_vectors.hpp"

namespace wavescan::rocprof {
namespace {

using AbiDispatch = rocprofiler_thread_trace_decoder_dispatch_t;
using AbiEvent = rocprofiler_thread_trace_decoder_event_t;
using AbiInstruction = rocprofiler_thread_trace_decoder_inst_t;
using AbiOccupancy = rocprofiler_thread_trace_decoder_occupancy_t;
using AbiOtherSimd = rocprofiler_thread_trace_decoder_inst_other_simd_t;
using AbiPerfSample = rocprofiler_thread_trace_decoder_perfevent_t;
using AbiRealtime = rocprofiler_thread_trace_decoder_realtime_t;
using AbiShaderData = rocprofiler_thread_trace_decoder_shaderdata_t;
using AbiWave = rocprofiler_thread_trace_decoder_wave_t;

std::int64_t signed_time(Cycles time) { return wrapping_cast<std::int64_t>(time.value); }

// Each of these fills a record that is all zeros, field by field, so that its padding stays so.

void fill(AbiDispatch& to, const Dispatch& from) {
  to.size = sizeof(to);
  to.time = signed_time(from.time);
  to.me_id = from.queue.me;
  to.pipe_id = from.queue.pipe;
  to.user_sgprs = static_cast<std::uint16_t>(from.user_sgprs);
  to.flags = static_cast<int>(from.flags);
  to.vgprs = from.vgprs;
  to.sgprs = from.sgprs;
  to.lds_size = from.lds_bytes;
  to.thread_dim_x = from.workgroup[0];
  to.thread_dim_y = from.workgroup[1];
  to.thread_dim_z = from.workgroup[2];
  to.dispatch_pkt_addr = from.packet_address;
  to.byte_offset = from.offset.byte().value;
  to.entry_point = {from.entry.address, from.entry.code_object_id};
}

void fill(AbiEvent& to, const Event& from) {
  to.size = sizeof(to);
  to.time = signed_time(from.time);
  to.type = static_cast<rocprofiler_thread_trace_decoder_event_type_t>(from.kind);
  to.me_id = from.queue.me;
  to.pipe_id = from.queue.pipe;
  if (from.per_pipe) to.flags |= ROCPROF_TRACE_DECODER_EVENT_FLAGS_PER_PIPE;
  if (from.bottom_of_pipe) to.flags |= ROCPROF_TRACE_DECODER_EVENT_FLAGS_BOP;
  to.payload.code_object_id = from.code_object.id;
  to.byte_offset = from.offset.byte().value;
}

void fill(AbiOccupancy& to, const Occupancy& from) {
  to.pc = {from.entry.address, from.entry.code_object_id};
  to.time = from.time.value;
  // In one word, since bit-fields that are set one by one are read and written each time.
  const auto field = [](std::uint64_t value, unsigned low, unsigned width) { return value % (1U << width) << low; };
  static_assert(offsetof(AbiOccupancy, cu) == 25 && offsetof(AbiOccupancy, simd) == 26 &&
                offsetof(AbiOccupancy, wave_id) == 27 && sizeof(to) == 32);
  const WaveTags& tags = from.tags;
  const std::uint64_t last = field(from.cu, 8, 8) | field(from.simd, 16, 8) | field(from.slot, 24, 8) |
                             field(from.start ? 1 : 0, 32, 1) | field(tags.queue.me, 33, 3) |
                             field(tags.queue.pipe, 36, 4) | field(tags.has_workgroup ? 1 : 0, 40, 1) |
                             field(tags.workgroup, 41, 7) | field(tags.cluster, 48, 5);
  // SAFETY: the record has 32 bytes.
  std::memcpy(&gsl::as_writable_bytes(gsl::span(&to, 1))[24], &last, sizeof(last));
}

void fill(AbiRealtime& to, const RealtimePair& from) {
  to.shader_clock = signed_time(from.time);
  to.realtime_clock = from.realtime;
}

void fill(AbiShaderData& to, const ShaderData& from) {
  to.time = signed_time(from.time);
  to.value = from.value;
  to.cu = from.cu;
  to.simd = from.simd;
  to.wave_id = from.slot;
  if (from.immediate) to.flags |= 1U << ROCPROFILER_THREAD_TRACE_DECODER_SHADERDATA_FLAGS_IMM;
  if (from.privileged) to.flags |= 1U << ROCPROFILER_THREAD_TRACE_DECODER_SHADERDATA_FLAGS_PRIV;
}

void fill(AbiOtherSimd& to, const OtherSimdInstruction& from) {
  to.size = sizeof(to);
  to.time = signed_time(from.time);
  to.cycles = from.cycles;
  to.wgp = from.cu;
  to.category = std::to_underlying(from.category);
}

void fill(AbiPerfSample& to, const PerfSample& from) {
  to.time = signed_time(from.time);
  to.events0 = from.counters[0];
  to.events1 = from.counters[1];
  to.events2 = from.counters[2];
  to.events3 = from.counters[3];
  to.CU = from.cu;
  to.bank = from.bank;
}

// Waves hold nearly all of a trace, so their arrays are filled two elements at a time, on the assumption that all
// numbers are small and not negative. Only if one is not are they gone over again.

[[gnu::always_inline]] inline void fill(gsl::span<TimelinePair> to, gsl::span<const TimelineEntry> from) {
  static_assert(offsetof(TimelineEntry, duration) == 8);
  Uint32x4 all_bits{};
  const std::size_t pairs = from.size() / 2;
  const gsl::span<TimelinePair> whole = to.first(pairs);
  const gsl::span<const TimelineEntry> paired = from.first(2 * pairs);
#pragma GCC unroll 4
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    const auto second = vector_at<Uint32x4>(paired, 2 * pair + 1);
    const auto first = vector_at<Uint32x4>(paired, 2 * pair);
    all_bits |= first | second;
    put_vector(__builtin_shufflevector(first, second, 0, 2, 4, 6), whole, pair);
  }
  const bool are_small = std::bit_cast<Uint64x2>(all_bits)[1] <= INT32_MAX;
  for (std::size_t index = are_small ? 2 * pairs : 0; index < from.size(); ++index) {
    to[index / 2][index % 2] = {std::to_underlying(from[index].state),
                                saturating_cast<std::int32_t>(from[index].duration)};
  }
}

[[gnu::always_inline]] inline void fill(gsl::span<InstructionWords> all, const InstructionList& from) {
  constexpr std::int64_t longest_stall = 0xFF'FFFF;
  const std::size_t count = from.size();
  const gsl::span<InstructionWords> to = all.first(count);
  const InstructionList list = from.first(count);
  Uint32x4 all_bits{};
  std::size_t index = 0;
  for (; index + 4 <= count; index += 4) {
    const auto sites = vector_at<Uint32x4>(list.sites, index);
    const auto stalls_high = vector_at<Uint32x4>(list.stalls, index + 2);
    const auto stalls_low = vector_at<Uint32x4>(list.stalls, index);
    const auto durations_high = vector_at<Uint32x4>(list.durations, index + 2);
    const auto durations_low = vector_at<Uint32x4>(list.durations, index);
    all_bits |= stalls_low | stalls_high | durations_low | durations_high;
    const Uint32x4 firsts =
        __builtin_shufflevector(stalls_low, stalls_high, 0, 2, 4, 6) << 8U | (sites & site::category_mask);
    const Uint32x4 seconds = __builtin_shufflevector(durations_low, durations_high, 0, 2, 4, 6);
    const std::array costs{std::bit_cast<Uint64x2>(__builtin_shufflevector(firsts, seconds, 0, 4, 1, 5)),
                           std::bit_cast<Uint64x2>(__builtin_shufflevector(firsts, seconds, 2, 6, 3, 7))};
    const auto put = [&](std::size_t at, Uint64x2 cost_and_time) {
      put_vector(cost_and_time, gsl::span(to[at].cost_and_time), 0);
      to[at].pc = list.pcs[site::line(list.sites[at])];
    };
#pragma GCC unroll 2
    for (std::size_t half = 0; half < 2; ++half) {
      const auto times = vector_at<Uint64x2>(list.times, index + 2 * half);
      put(index + 2 * half, __builtin_shufflevector(costs[half], times, 0, 2));
      put(index + 2 * half + 1, __builtin_shufflevector(costs[half], times, 1, 3));
    }
  }
  const auto seen = std::bit_cast<Uint64x2>(all_bits);
  for (index = (seen[0] | seen[1]) > longest_stall ? 0 : index; index < count; ++index) {
    const Instruction record = list[index];
    const auto stall = wrapping_cast<std::uint64_t>(std::min(record.stall(), longest_stall));
    const auto duration = wrapping_cast<std::uint32_t>(saturating_cast<std::int32_t>(record.duration));
    to[index] = {
        {std::to_underlying(record.category()) | stall << 8U | std::uint64_t{duration} << 32U, record.time.value},
        record.pc};
  }
}

[[gnu::flatten]] void fill(gsl::span<InstructionWords> instructions, gsl::span<TimelinePair> timeline,
                           const Wave& from) {
  Expects(from.instructions.size() < PTRDIFF_MAX / 2 && from.timeline.size() < PTRDIFF_MAX / 2);
  fill(instructions, from.instructions);
  fill(timeline, from.timeline);
}

#ifdef __x86_64__
// The same takes a third fewer instructions in AVX's encoding.
[[gnu::target("avx2")]]
#endif
[[gnu::flatten]] void
fill_with_avx2(gsl::span<InstructionWords> instructions, gsl::span<TimelinePair> timeline, const Wave& from) {
  fill(instructions, timeline, from);
}

void fill(AbiWave& to, const Wave& from) {
  to.cu = from.cu;
  to.simd = from.simd;
  to.wave_id = from.slot;
  to.contexts = saturating_cast<std::uint8_t>(from.contexts);
  to.dispatcher = static_cast<std::uint8_t>(from.tags.queue.me * 16 + from.tags.queue.pipe);
  to.workgroup_id = from.tags.workgroup;
  to.cluster_id = from.tags.cluster;
  to.size = sizeof(to);
  to.begin_time = signed_time(from.begin_time);
  to.end_time = signed_time(from.end_time);
  to.timeline_size = from.timeline.size();
  to.instructions_size = from.instructions.size();
}

}  // namespace

Status Delivery::status_after(const Result<>& result) const {
  if (result) return status::success;
  return answer_ != status::success ? answer_ : status_of(result.error());
}

Result<> Delivery::send(RecordType type, void* records, std::size_t count) {
  if (!filter_.passes(type) || callback_.function == nullptr) return {};
  answer_ = guarded([&] { return callback_.function(type, records, count, callback_.userdata); });
  if (answer_ != status::success) return fail(Cause::stopped_by_caller);
  return {};
}

template <class Theirs, class Ours>
Result<> Delivery::send_one(RecordType type, const Ours& record) {
  Theirs converted;
  std::memset(&converted, 0, sizeof(converted));
  fill(converted, record);
  return send(type, &converted, 1);
}

template <class Theirs, class Ours>
[[gnu::flatten]] Result<> Delivery::send_list(RecordType type, gsl::span<const Ours> records) {
  if (filter_.is_single(type)) {
    for (const Ours& record : records) TRY(send_one<Theirs>(type, record));
    return {};
  }
  static_assert(sizeof(Theirs) % sizeof(std::uint64_t) == 0 && alignof(Theirs) <= alignof(std::uint64_t));
  const std::size_t words = records.size() * (sizeof(Theirs) / sizeof(std::uint64_t));
  if (list_.size() < words) TRY(list_.resize_for_overwrite(words));
  // SAFETY: `list_` has room for as many records as there are, and is read as nothing else.
  auto* const converted = reinterpret_cast<Theirs*>(list_.span().data());
  for (std::size_t index = 0; index < records.size(); ++index) {
    std::memset(&converted[index], 0, sizeof(Theirs));
    fill(converted[index], records[index]);
  }
  return send(type, converted, records.size());
}

Result<> Delivery::on_header(const Header& header) {
  if (std::exchange(sent_generation_, true)) return {};
  const std::uintptr_t major = std::min(9U + std::to_underlying(header.generation), 12U);
  return send(record::gfxip, std::bit_cast<void*>(major), 0);
}

Result<> Delivery::on_dispatch(const Dispatch& dispatch) { return send_one<AbiDispatch>(record::dispatch, dispatch); }

Result<> Delivery::on_event(const Event& event) { return send_one<AbiEvent>(record::event, event); }

Result<> Delivery::on_wave(const Wave& wave) {
  static_assert(sizeof(InstructionWords) == sizeof(AbiInstruction));
  const std::size_t count = wave.instructions.size();
  instructions_.clear();
  TRY(instructions_.resize_for_overwrite(count));
  const std::size_t pairs = wave.timeline.size() / 2 + 1;
  timeline_.clear();
  TRY(timeline_.resize_for_overwrite(pairs));
  has_avx2_ ? fill_with_avx2(instructions_.span(), timeline_.span(), wave)
            : fill(instructions_.span(), timeline_.span(), wave);
  AbiWave converted;
  std::memset(&converted, 0, sizeof(converted));
  fill(converted, wave);
  converted.timeline_array = timeline_[0].data();
  // SAFETY: the two have one layout, and only the client reads them.
  converted.instructions_array = reinterpret_cast<AbiInstruction*>(instructions_.span().data());
  return send(record::wave, &converted, 1);
}

Result<> Delivery::on_occupancy(gsl::span<const Occupancy> records) {
  return send_list<AbiOccupancy>(record::occupancy, records);
}

Result<> Delivery::on_realtime(gsl::span<const RealtimePair> records) {
  return send_list<AbiRealtime>(record::realtime, records);
}

Result<> Delivery::on_shader_data(gsl::span<const ShaderData> records) {
  return send_list<AbiShaderData>(record::shader_data, records);
}

Result<> Delivery::on_other_simd(gsl::span<const OtherSimdInstruction> records) {
  return send_list<AbiOtherSimd>(record::other_simd, records);
}

Result<> Delivery::on_perf_samples(gsl::span<const PerfSample> records) {
  return send_list<AbiPerfSample>(record::perf_sample, records);
}

Result<> Delivery::on_notice(Notice notice) {
  const std::size_t number = std::to_underlying(notice);
  if (notice != Notice::data_lost && sent_notices_[number]) return {};
  sent_notices_[number] = true;
  auto info = static_cast<rocprofiler_thread_trace_decoder_info_t>(notice);
  return send(record::info, &info, 1);
}

Result<> Delivery::on_realtime_frequency(std::uint64_t hertz) {
  return std::exchange(sent_frequency_, true) ? Result<>{} : send(record::frequency, &hertz, 1);
}

}  // namespace wavescan::rocprof
