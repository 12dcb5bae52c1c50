#pragma once

#include "core/sample/sample.hpp"
#include "ffi/c/lib/edge.hpp"

namespace wavescan::ffi {

static_assert(std::has_unique_object_representations_v<wavescan_pc_sample>);

[[nodiscard]] inline wavescan_pc_sample to_c(const Sample& sample) {
  return {.code_object_id = sample.code_object_id,
          .address = sample.address,
          .exec_mask = sample.exec_mask,
          .timestamp = sample.timestamp,
          .dispatch_id = sample.dispatch_id,
          .correlation_id = sample.correlation_id,
          .workgroup_x = sample.workgroup_x,
          .workgroup_y = sample.workgroup_y,
          .workgroup_z = sample.workgroup_z,
          .packet_index = sample.packet_index,
          .doorbell = sample.doorbell,
          .wave_in_group = sample.wave_in_group,
          .xcc = sample.chiplet,
          .shader_engine = sample.shader_engine,
          .shader_array = sample.shader_array,
          .cu = sample.cu,
          .simd = sample.simd,
          .slot = sample.wave_slot,
          .workgroup_slot = sample.workgroup_slot,
          .me = sample.me,
          .pipe = sample.pipe,
          .queue = sample.queue,
          .vm = sample.vm,
          .stochastic = sample.stochastic,
          .issued = sample.issued,
          .pipes_issued = sample.pipes_issued,
          .pipes_stalled = sample.pipes_stalled,
          .issued_type = std::to_underlying(sample.type),
          .stall_reason = std::to_underlying(sample.reason),
          .dual_issue = sample.dual_issue,
          .lock_error = sample.lock_error,
          .wave_count = sample.wave_count,
          .load_count = sample.load_count,
          .store_count = sample.store_count,
          .bvh_count = sample.bvh_count,
          .sample_count = sample.sample_count,
          .ds_count = sample.ds_count,
          .km_count = sample.km_count,
          .async_count = sample.async_count,
          .tensor_count = sample.tensor_count,
          .xnack_count = sample.xnack_count};
}

}  // namespace wavescan::ffi
