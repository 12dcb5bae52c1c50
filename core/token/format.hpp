// The vocabulary in which token formats are stated.
#pragma once

#include <gsl/span>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "core/base/bytes.hpp"

// clang-format off
#define WAVESCAN_TOKEN_KINDS(X)                                                                                      \
  X(nop) X(time) X(medium_time) X(timestamp) X(header) X(misc)                                                       \
  X(inst) X(valu_inst) X(imm_one) X(immediate) X(wave_ready) X(issue) X(new_pc) X(alu_exec) X(vmem_exec)             \
  X(wave_start) X(wave_start_ext) X(wave_alloc) X(wave_end) X(shader_data) X(shader_data_short)                      \
  X(exec_popcount1) X(exec_popcount3) X(util_counter) X(perf) X(lds_config)                                          \
  X(event) X(event_cs) X(event_gfx1) X(event_sync) X(reg) X(reg_cs) X(reg_cs_priv) X(reg_init)                       \
  /* In no table: a byte that trails a WAVE_START_EXT, and an unassigned prefix. */                                  \
  X(extension) X(unknown)

#define WAVESCAN_TOKEN_FIELDS(X)                                                                                     \
  X(delta)                                                                                                           \
  /* Places. `sa` is the shader array (gfx9: sh); `cu` is the WGP from gfx10 on; `wave` is a slot of a SIMD. */      \
  X(sa) X(cu) X(simd) X(wave) X(mask) X(slots) X(me) X(pipe) X(queue) X(dispatcher)                                  \
  /* Instructions. */                                                                                                \
  X(op) X(upper_half) X(tp) X(code) X(pc) X(error) X(unit)                                                           \
  X(lanes) X(va) X(wave1) X(lanes1) X(va1) X(wave2) X(lanes2) X(va2)                                                 \
  /* Wave starts. */                                                                                                 \
  X(count) X(grouped) X(workgroup) X(ext) X(alloc) X(last) X(dynamic_vgprs)                                          \
  /* Registers, events and shader data. */                                                                           \
  X(type) X(address) X(data) X(compute) X(write) X(privileged) X(dropped_previous) X(context) X(vmid) X(sync_id)     \
  X(id) X(stage) X(bottom_of_pipe) X(exec) X(source)                                                                 \
  /* Timestamps and status flags. */                                                                                 \
  X(value) X(realtime) X(packet_lost) X(tl) X(spm_sample) X(gc_rinse) X(save_context) X(stall_begin) X(stall_end)    \
  X(didt_begin) X(didt_end) X(cluster_first) X(cluster_last) X(cluster_id)                                           \
  /* Counters and LDS partitions. */                                                                                 \
  X(bank) X(counter0) X(counter1) X(counter2) X(counter3) X(counter4) X(counter5) X(split) X(cu1) X(split1)          \
  /* The HEADER token. */                                                                                            \
  X(version) X(sa_count) X(wgp_count) X(wave_start_mode) X(dp_rate) X(dp_derate) X(wave20) X(token_exclude)          \
  X(double_buffer) X(exclude_barrier_wait) X(trans2)
// clang-format on

namespace wavescan {

#define WAVESCAN_ENUMERATOR(name) name,
#define WAVESCAN_QUOTED(name) std::string_view{#name},
enum class Kind : std::uint8_t { WAVESCAN_TOKEN_KINDS(WAVESCAN_ENUMERATOR) };
enum class Field : std::uint8_t { WAVESCAN_TOKEN_FIELDS(WAVESCAN_ENUMERATOR) };
inline constexpr std::array kind_names{WAVESCAN_TOKEN_KINDS(WAVESCAN_QUOTED)};
inline constexpr std::array field_names{WAVESCAN_TOKEN_FIELDS(WAVESCAN_QUOTED)};
#undef WAVESCAN_ENUMERATOR
#undef WAVESCAN_QUOTED

[[nodiscard]] constexpr std::string_view name(Kind kind) { return kind_names[static_cast<std::size_t>(kind)]; }
[[nodiscard]] constexpr std::string_view name(Field field) { return field_names[static_cast<std::size_t>(field)]; }

/// The lowest bits of a token, which say what it is.
struct Prefix {
  std::uint8_t value = 0;
  std::uint8_t mask = 0;
  [[nodiscard]] constexpr bool matches(unsigned first_byte) const { return (first_byte & mask) == value; }
};

/// From binary digits, the most significant first.
[[nodiscard]] consteval Prefix prefix(std::string_view digits) {
  Prefix result;
  for (const char digit : digits) {
    result.value = static_cast<std::uint8_t>(2 * result.value + (digit == '1' ? 1 : 0));
    result.mask = static_cast<std::uint8_t>(2 * result.mask + 1);
  }
  return result;
}

struct FieldFormat {
  Field field{};
  Bits bits;
};

class FieldList {
 public:
  constexpr FieldList() = default;
  constexpr FieldList(std::initializer_list<FieldFormat> fields) {
    for (const FieldFormat& field : fields) fields_[size_++] = field;
  }
  /// This list and some more.
  [[nodiscard]] constexpr FieldList with(std::initializer_list<FieldFormat> fields) const {
    FieldList longer = *this;
    for (const FieldFormat& field : fields) longer.fields_[longer.size_++] = field;
    return longer;
  }
  [[nodiscard]] constexpr gsl::span<const FieldFormat> span() const { return gsl::span(fields_).first(size_); }

 private:
  std::array<FieldFormat, 14> fields_{};
  std::size_t size_ = 0;
};

/// One row of a generation's token table. Bits that no field names are reserved, and never checked.
struct TokenFormat {
  Kind kind = Kind::unknown;
  Prefix prefix;
  std::uint8_t length = 0;  ///< In bits.
  Bits delta;               ///< The time since the token before.
  FieldList fields;
  std::uint8_t delta_bias = 0;  ///< Cycles added to `delta`.
};

}  // namespace wavescan
