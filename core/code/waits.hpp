// What the operands of waits and barriers mean, whether they come from bytes or from text.
// In a wait, a field of all ones sets no limit.
#pragma once

#include "core/code/traits.hpp"

namespace wavescan {

/// `s_waitcnt`, whose operand has a field for each of vm, exp and lgkm.
void limit_by_waitcnt(InstructionTraits& wait, std::uint64_t operand, Generation generation);

/// One field of `s_waitcnt`, as in `vmcnt(3)`.
void limit_waitcnt_field(InstructionTraits& wait, Counter counter, std::uint64_t value, Generation generation);

/// `s_wait_loadcnt`, `s_waitcnt_vscnt` and their kin, which name one counter.
void limit_one(InstructionTraits& wait, Counter counter, std::uint64_t operand);

/// `s_waitcnt_vscnt` and its kin with a register other than `null`.
void limit_by_register(InstructionTraits& wait, Counter counter);

/// `s_wait_loadcnt_dscnt` and `s_wait_storecnt_dscnt`.
void limit_with_lds(InstructionTraits& wait, Counter counter, std::uint64_t operand);

/// `s_wait_idle`.
void limit_all(InstructionTraits& idle, Generation generation);

/// `s_barrier_signal`. The form that `tells_if_first` sends back an answer. An id in a register counts as 0.
[[nodiscard]] InstructionTraits barrier_signal(std::int64_t id, bool tells_if_first, Generation generation);
[[nodiscard]] InstructionTraits barrier_wait(std::int64_t id, Generation generation);
[[nodiscard]] InstructionTraits barrier_leave();

}  // namespace wavescan
