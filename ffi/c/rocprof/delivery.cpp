#include "ffi/c/rocprof/delivery.hpp"

#include <bit>
#include <cstring>
#include <utility>

namespace wavescan::rocprof {
namespace {

using AbiDispatch = rocprofiler_thread_trace_decoder_dispatch_t;
using AbiEvent = rocprofiler_thread_trace_decoder_event_t;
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
  AbiWave converted;
  std::memset(&converted, 0, sizeof(converted));
  fill(converted, wave);
  TRY(wave_layout_.lay_out(wave, converted));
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
