#include "ffi/c/rocprof/delivery.hpp"

#include <bit>
#include <cstring>
#include <span>
#include <utility>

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
using AbiTimelineEntry = rocprofiler_thread_trace_decoder_wave_state_t;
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
  to.cu = from.cu;
  to.simd = from.simd;
  to.wave_id = from.slot;
  to.start = from.start;
  to.me_id = from.tags.queue.me & 0x7U;
  to.pipe_id = from.tags.queue.pipe & 0xFU;
  to.is_ext = from.tags.has_workgroup;
  to.workgroup_id = from.tags.workgroup & 0x7FU;
  to.cluster_id = from.tags.cluster & 0x1FU;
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

/// Writes AMD's smaller entries over ours; a second array would have to be fetched.
AbiTimelineEntry* narrow_in_place(gsl::span<TimelineEntry> entries) {
  static_assert(sizeof(AbiTimelineEntry) <= sizeof(TimelineEntry));
  // SAFETY: each entry is read before one that is no larger is written at or before its place.
  auto* const converted = reinterpret_cast<AbiTimelineEntry*>(entries.data());
  AbiTimelineEntry* next = converted;
#pragma GCC unroll 4
  for (const TimelineEntry& from : std::span(entries.data(), entries.size())) {
    AbiTimelineEntry entry{std::to_underlying(from.state), wrapping_cast<std::int32_t>(from.duration)};
    if (entry.duration != from.duration) [[unlikely]] {
      entry.duration = saturating_cast<std::int32_t>(from.duration);
    }
    std::memcpy(&next->type, &entry.type, sizeof(entry.type));
    std::memcpy(&next++->duration, &entry.duration, sizeof(entry.duration));
  }
  return converted;
}

/// The first 8 bytes of AMD's record: the category, 24 bits of stall, and 32 of duration.
std::uint64_t cost_of(std::uint32_t each, std::int64_t stall, std::int64_t duration) {
  return (each & site::category_mask) | wrapping_cast<std::uint64_t>(stall) % (1U << 24U) << 8U |
         std::uint64_t{wrapping_cast<std::uint32_t>(duration)} << 32U;
}

void fill(gsl::span<InstructionWords> to, const InstructionList& from) {
  const std::size_t count = to.size();
  const InstructionList list = from.first(count);
  std::uint64_t all_bits = 0;
#pragma GCC unroll 4
  for (std::size_t index = 0; index < count; ++index) {
    const std::uint32_t each = list.sites[index];
    all_bits |= wrapping_cast<std::uint64_t>(list.stalls[index] | list.durations[index]);
    to[index] = {cost_of(each, list.stalls[index], list.durations[index]), list.times[index],
                 list.pcs[site::line(each)]};
  }
  // Nearly always all numbers are small and not negative.
  constexpr std::int64_t longest_stall = 0xFF'FFFF;
  for (std::size_t index = 0; all_bits > longest_stall && index < count; ++index) {
    to[index].cost = cost_of(list.sites[index], std::min(list.stalls[index], longest_stall),
                             saturating_cast<std::int32_t>(list.durations[index]));
  }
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
  to.timeline_array = narrow_in_place(from.timeline);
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
Result<> Delivery::send_list(RecordType type, gsl::span<const Ours> records) {
  if (filter_.is_single(type)) {
    for (const Ours& record : records) TRY(send_one<Theirs>(type, record));
    return {};
  }
  static_assert(sizeof(Theirs) % sizeof(std::uint64_t) == 0 && alignof(Theirs) <= alignof(std::uint64_t));
  const std::size_t words = records.size() * (sizeof(Theirs) / sizeof(std::uint64_t));
  if (list_.size() < words) TRY(list_.resize(words));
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
  if (instructions_.size() < count) TRY(instructions_.resize(count));
  fill(instructions_.span().first(count), wave.instructions);
  AbiWave converted;
  std::memset(&converted, 0, sizeof(converted));
  fill(converted, wave);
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
