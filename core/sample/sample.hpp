// One PC sample, whichever file it came from, and the sums of many.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/base/arithmetic.hpp"

namespace wavescan {

/// The values of both are rocprofiler-sdk's, and those of the C API. A code or name that we do not know is `none`.
enum class IssuedType : std::uint8_t {
  none,
  valu,
  matrix,
  scalar,
  tex,
  lds,
  lds_direct,
  flat,
  export_,
  message,
  barrier,
  branch_not_taken,
  branch_taken,
  jump,
  other,
  no_inst,
  dual_valu,
};

enum class StallReason : std::uint8_t {
  none,
  no_instruction_available,
  alu_dependency,
  waitcnt,
  internal_instruction,
  barrier_wait,
  arbiter_not_win,
  arbiter_win_ex_stall,
  other_wait,
  sleep_wait,
};

/// rocprofv3's names, in lower case and without their prefix. Each is followed by a zero byte.
inline constexpr std::array<std::string_view, 17> issued_type_names{
    "none",    "valu",    "matrix",           "scalar",       "tex",  "lds",   "lds_direct", "flat",     "export",
    "message", "barrier", "branch_not_taken", "branch_taken", "jump", "other", "no_inst",    "dual_valu"};
inline constexpr std::array<std::string_view, 10> stall_reason_names{
    "none",         "no_instruction_available", "alu_dependency",       "waitcnt",    "internal_instruction",
    "barrier_wait", "arbiter_not_win",          "arbiter_win_ex_stall", "other_wait", "sleep_wait"};

[[nodiscard]] constexpr std::string_view name(IssuedType type) { return issued_type_names[std::to_underlying(type)]; }
[[nodiscard]] constexpr std::string_view name(StallReason why) { return stall_reason_names[std::to_underlying(why)]; }

/// The arbiter's pipes, as bit numbers of Sample::pipes_issued and pipes_stalled.
enum class Pipe : std::uint8_t { valu, matrix, lds, lds_direct, scalar, vmem_tex, flat, exp, misc, brmsg };
inline constexpr std::array<std::string_view, 10> pipe_names{"valu",     "matrix", "lds", "lds_direct", "scalar",
                                                             "vmem_tex", "flat",   "exp", "misc",       "brmsg"};

/// What its source does not tell is 0.
struct Sample {
  /// An ELF address in its code object or, if the id is 0, a GPU address.
  std::uint64_t code_object_id = 0;
  std::uint64_t address = 0;
  std::uint64_t exec_mask = 0;
  /// In a raw record the GPU's real-time counter, until the runtime converts it. From rocprofv3, host nanoseconds.
  std::uint64_t timestamp = 0;
  std::uint64_t dispatch_id = 0;  ///< These two are rocprofv3's.
  std::uint64_t correlation_id = 0;
  std::uint32_t workgroup_x = 0;
  std::uint32_t workgroup_y = 0;
  std::uint32_t workgroup_z = 0;
  std::uint32_t packet_index = 0;  ///< With the doorbell, what a raw record says of its dispatch.
  std::uint16_t doorbell = 0;
  std::uint8_t wave_in_group = 0;

  std::uint8_t chiplet = 0;
  std::uint8_t shader_engine = 0;
  std::uint8_t shader_array = 0;
  std::uint8_t cu = 0;  ///< From gfx12 on, the WGP.
  std::uint8_t simd = 0;
  std::uint8_t wave_slot = 0;
  std::uint8_t workgroup_slot = 0;
  std::uint8_t me = 0;
  std::uint8_t pipe = 0;
  std::uint8_t queue = 0;
  std::uint8_t vm = 0;

  /// Only a stochastic sample has what follows.
  bool stochastic = false;
  bool issued = false;
  IssuedType type{};     ///< Means something only if it issued,
  StallReason reason{};  ///< and this only if it did not.
  bool dual_issue = false;
  bool lock_error = false;  ///< Another wave missed a sample. This one is good.
  std::uint8_t wave_count = 0;
  std::uint16_t pipes_issued = 0;
  std::uint16_t pipes_stalled = 0;
  /// The wave's outstanding operations, from gfx12 on. The last three are gfx1250's.
  std::uint8_t load_count = 0;
  std::uint8_t store_count = 0;
  std::uint8_t bvh_count = 0;
  std::uint8_t sample_count = 0;
  std::uint8_t ds_count = 0;
  std::uint8_t km_count = 0;
  std::uint8_t async_count = 0;
  std::uint8_t tensor_count = 0;
  std::uint8_t xnack_count = 0;

  constexpr bool operator==(const Sample&) const = default;
};

/// Host-trap samples count as neither issued nor stalled.
struct SampleTotals {
  std::uint64_t samples = 0;
  std::uint64_t issued = 0;
  std::uint64_t stalled = 0;
  std::array<std::uint64_t, issued_type_names.size()> by_type{};
  std::array<std::uint64_t, stall_reason_names.size()> by_reason{};
  std::uint64_t with_mask = 0;  ///< The samples whose EXEC mask is known, and the bits that are set in those.
  std::uint64_t lanes = 0;

  constexpr void add(const Sample& sample) {
    ++samples;
    if (!sample.stochastic) return;
    ++(sample.issued ? issued : stalled);
    ++(sample.issued ? by_type[std::to_underlying(sample.type)] : by_reason[std::to_underlying(sample.reason)]);
  }

  constexpr SampleTotals& operator+=(const SampleTotals& other) {
    const auto grow = [](std::uint64_t& sum, std::uint64_t more) { sum = saturating_add(sum, more); };
    grow(samples, other.samples);
    grow(issued, other.issued);
    grow(stalled, other.stalled);
    grow(with_mask, other.with_mask);
    grow(lanes, other.lanes);
    for (std::size_t type = 0; type < by_type.size(); ++type) grow(by_type[type], other.by_type[type]);
    for (std::size_t why = 0; why < by_reason.size(); ++why) grow(by_reason[why], other.by_reason[why]);
    return *this;
  }

  constexpr bool operator==(const SampleTotals&) const = default;
};

}  // namespace wavescan
