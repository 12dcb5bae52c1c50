// The core's records as C's.
#pragma once

#include "core/cut/extents.hpp"
#include "core/scan/totals.hpp"
#include "core/wave/records.hpp"
#include "ffi/c/lib/edge.hpp"

namespace wavescan::ffi {

static_assert(no_dispatch == WAVESCAN_NONE);

[[nodiscard]] inline std::uint64_t end_of(const ByteRange& range) {
  return range.end ? range.end->value : WAVESCAN_NONE;
}

[[nodiscard]] inline wavescan_scan_info to_c(const ScanTotals& scan) {
  return {.size_bytes = scan.size,
          .cycles = scan.duration.value,
          .dispatches = scan.dispatches,
          .queues = scan.queues,
          .wave_starts = scan.wave_starts,
          .wave_ends = scan.wave_ends,
          .pipeline_events = scan.pipeline_events,
          .code_object_loads = scan.code_object_loads,
          .realtime_hz = scan.realtime_hz,
          .counter_interval = scan.counter_interval,
          .packet_losses = scan.packet_losses,
          .unknown_tokens = scan.unknown_tokens,
          .leftover_bits = scan.leftover_bits,
          .unknown_clock_gaps = scan.unknown_clock_gaps,
          .ignored_code_objects = scan.ignored_code_objects};
}

[[nodiscard]] inline wavescan_dispatch to_c(const Dispatch& dispatch) {
  return {.index = dispatch.index,
          .byte_offset = dispatch.offset.byte().value,
          .time = dispatch.time.value,
          .code_object_id = dispatch.entry.code_object_id,
          .entry_address = dispatch.entry.address,
          .packet_address = dispatch.packet_address,
          .workgroup_x = dispatch.workgroup[0],
          .workgroup_y = dispatch.workgroup[1],
          .workgroup_z = dispatch.workgroup[2],
          .vgprs = dispatch.vgprs_are_known ? dispatch.vgprs : WAVESCAN_UNKNOWN_SIZE,
          .sgprs = dispatch.sgprs,
          .lds_bytes = dispatch.lds_is_known ? dispatch.lds_bytes : WAVESCAN_UNKNOWN_SIZE,
          .user_sgprs = dispatch.user_sgprs,
          .wave_size = dispatch.wave_size,
          .flags = dispatch.flags,
          .initiator = dispatch.initiator,
          .rsrc1 = dispatch.rsrc[0],
          .rsrc2 = dispatch.rsrc[1],
          .rsrc3 = dispatch.rsrc[2],
          .me = dispatch.queue.me,
          .pipe = dispatch.queue.pipe};
}

[[nodiscard]] inline wavescan_event to_c(const Event& event) {
  return {.byte_offset = event.offset.byte().value,
          .time = event.time.value,
          .code_object_id = event.code_object.id,
          .load_address = event.code_object.address,
          .load_size = event.code_object.size,
          .kind = std::to_underlying(event.kind),
          .me = event.queue.me,
          .pipe = event.queue.pipe,
          .bottom_of_pipe = event.bottom_of_pipe};
}

[[nodiscard]] inline wavescan_extent to_c(const DispatchExtent& extent) {
  return {.dispatch = extent.dispatch,
          .begin = extent.range.begin.value,
          .end = end_of(extent.range),
          .waves = extent.waves};
}

[[nodiscard]] inline wavescan_wave to_c(const Wave& wave, std::uint64_t index) {
  return {.index = index,
          .dispatch = wave.dispatch,
          .begin_time = wave.begin_time.value,
          .end_time = wave.end_time.value,
          .code_object_id = wave.entry.code_object_id,
          .entry_address = wave.entry.address,
          .instructions = wave.instructions.size(),
          .instructions_without_pc = wave.instructions_without_pc,
          .contexts = wave.contexts,
          .cu = wave.cu,
          .simd = wave.simd,
          .slot = wave.slot,
          .me = wave.tags.queue.me,
          .pipe = wave.tags.queue.pipe,
          .workgroup = wave.tags.workgroup,
          .cluster = wave.tags.cluster,
          .has_workgroup = wave.tags.has_workgroup,
          .has_start = wave.has_start,
          .has_end = wave.has_end,
          .lost_tokens = wave.lost_tokens,
          .instructions_before = wave.instructions_before,
          .goes_on = wave.goes_on,
          .wrong_code = wave.has_wrong_code()};
}

[[nodiscard]] inline wavescan_instruction to_c(const Instruction& instruction, std::uint64_t wave) {
  return {.wave = wave,
          .time = instruction.time.value,
          .code_object_id = instruction.pc.code_object_id,
          .address = instruction.pc.address,
          .duration = instruction.duration,
          .stall = instruction.stall(),
          .category = std::to_underlying(instruction.category())};
}

[[nodiscard]] inline wavescan_timeline_entry to_c(const TimelineEntry& entry, std::uint64_t wave, Cycles time) {
  return {
      .wave = wave, .time = time.value, .duration = entry.duration, .state = static_cast<std::uint8_t>(entry.state)};
}

[[nodiscard]] inline wavescan_occupancy to_c(const Occupancy& record) {
  return {.time = record.time.value,
          .dispatch = record.dispatch,
          .code_object_id = record.entry.code_object_id,
          .entry_address = record.entry.address,
          .cu = record.cu,
          .simd = record.simd,
          .slot = record.slot,
          .start = record.start,
          .me = record.tags.queue.me,
          .pipe = record.tags.queue.pipe,
          .workgroup = record.tags.workgroup,
          .cluster = record.tags.cluster,
          .has_workgroup = record.tags.has_workgroup};
}

[[nodiscard]] inline wavescan_realtime to_c(const RealtimePair& pair) {
  return {.time = pair.time.value, .realtime = pair.realtime};
}

[[nodiscard]] inline wavescan_shader_data to_c(const ShaderData& record) {
  return {.time = record.time.value,
          .value = record.value,
          .cu = record.cu,
          .simd = record.simd,
          .slot = record.slot,
          .immediate = record.immediate,
          .privileged = record.privileged};
}

[[nodiscard]] inline wavescan_other_simd to_c(const OtherSimdInstruction& record) {
  return {.time = record.time.value,
          .duration = record.cycles,
          .cu = record.cu,
          .category = std::to_underlying(record.category)};
}

[[nodiscard]] inline wavescan_perf_sample to_c(const PerfSample& sample) {
  return {.time = sample.time.value,
          .counter0 = sample.counters[0],
          .counter1 = sample.counters[1],
          .counter2 = sample.counters[2],
          .counter3 = sample.counters[3],
          .cu = sample.cu,
          .bank = sample.bank};
}

}  // namespace wavescan::ffi
