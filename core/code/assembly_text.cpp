#include "core/code/assembly_text.hpp"

#include "core/base/arithmetic.hpp"
#include "core/base/generations.hpp"
#include "core/base/text.hpp"
#include "core/code/matrix_cycles.hpp"
#include "core/code/waits.hpp"

namespace wavescan {
namespace {

struct MnemonicRow {
  std::string_view prefixes;  ///< Separated by commas.
  TokenClass token{};
  Operation operation = Operation::other;
};

// The first row that has a prefix of the mnemonic wins.
// clang-format off
constexpr auto mnemonic_rows = [] {
  using T = TokenClass;
  using enum Operation;
  return std::to_array<MnemonicRow>({
      {"v_mfma_ld_scale,v_wmma_ld_scale",               T::valu},
      {"v_mfma,v_smfmac,v_wmma,v_swmmac",               T::valu,      matrix},
      {"v_mov_b64",                                     T::valu,      wide_move},
      {"v_",                                            T::valu},

      {"s_delay,s_wait_alu,s_wait_dep,s_set_vgpr,buffer_nop", T::none},
      {"s_nop,s_clause,s_waitcnt_depctr",               T::immediate, pause},
      {"s_wait_event",                                  T::immediate},
      {"s_wait",                                        T::immediate, wait},
      {"s_branch",                                      T::branch,    jump},
      {"s_cbranch",                                     T::branch,    branch},
      {"s_call",                                        T::salu,      call},
      {"s_setpc,s_set_pc,s_swappc,s_swap_pc,s_add_pc,s_rfe", T::salu, indirect_jump},
      {"s_endpgm",                                      T::immediate, end},
      {"s_code_end",                                    T::salu,      padding},
      {"s_sendmsg",                                     T::immediate, message},
      {"s_ttracedata",                                  T::immediate, shader_data},
      {"s_setprio_inc",                                 T::salu},
      {"s_barrier,s_decperf,s_icache_inv,s_incperf,s_inst_prefetch,s_monitor,s_set_inst,s_sethalt,s_setkill,s_setprio,"
       "s_setvskip,s_sleep,s_trap,s_version,s_wakeup",  T::immediate},
      {"s_prefetch,s_buffer_prefetch",                  T::smem},
      {"s_atc,s_dcache",                                T::smem,      scalar_cache},
      {"s_atomic,s_buffer,s_load,s_memrealtime,s_scratch,s_store", T::smem, scalar_memory},
      {"s_memtime,s_gl1_inv,s_get_waveid,s_get_barrier_state", T::salu, scalar_memory},
      {"s_",                                            T::salu},

      {"ds_bvh",                                        T::bvh,       lds},
      {"ds_atomic_async",                               T::lds,       async_store},
      {"ds_direct_load,ds_param_load,lds_",             T::lds,       parameter_load},
      {"ds_",                                           T::lds,       lds},
      {"exp",                                           T::none,      export_data},
      {"image_bvh",                                     T::bvh,       bvh},
      {"image_sample,image_gather,image_get_lod,image_msaa", T::vmem, sample},
      {"image_get_resinfo,global_inv",                  T::vmem,      load},
      {"tensor_",                                       T::vmem,      tensor},
      {"buffer_inv,buffer_wbinv,buffer_gl,global_prefetch", T::vmem},
      {"flat_prefetch",                                 T::flat},
      {"flat_",                                         T::flat,      store},
      {"buffer_,tbuffer_,global_,scratch_,image_,cluster_,dds_", T::vmem, store},
  });
}();
// clang-format on

/// The first 8 letters as a number, so that one comparison rules out nearly every prefix.
constexpr std::uint64_t head_of(std::string_view text) {
  std::uint64_t head = 0;
  unsigned shift = 0;
  for (const char letter : first_of(text, 8)) {
    head |= std::uint64_t{wrapping_cast<std::uint8_t>(letter)} << std::exchange(shift, shift + 8);
  }
  return head;
}

struct MnemonicPrefix {
  std::uint64_t head = 0;
  std::uint64_t head_mask = 0;
  std::string_view text{""};
  std::size_t row = 0;
};

/// The rows' prefixes one by one. The unused entries at the end match any mnemonic, and name no row.
constexpr auto mnemonic_prefixes = []() consteval {
  std::array<MnemonicPrefix, 100> all{};
  all.fill({.row = mnemonic_rows.size()});
  std::size_t used = 0;
  for (std::size_t row = 0; row < mnemonic_rows.size(); ++row) {
    for (std::string_view rest = mnemonic_rows[row].prefixes; !rest.empty();) {
      const std::string_view text = first_of(rest, rest.find(','));
      all[used++] = {head_of(text), head_of(first_of("\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF", text.size())), text, row};
      rest = after(rest, text.size() + 1);
    }
  }
  return all;
}();

const MnemonicRow* row_of(std::string_view mnemonic) {
  const std::uint64_t head = head_of(mnemonic);
  for (const MnemonicPrefix& prefix : mnemonic_prefixes) {
    if ((head & prefix.head_mask) != prefix.head || !mnemonic.starts_with(prefix.text)) continue;
    return prefix.row < mnemonic_rows.size() ? &mnemonic_rows[prefix.row] : nullptr;
  }
  return nullptr;
}

/// The number that starts the last word: decimal with an optional sign or, if allowed, hexadecimal.
std::optional<std::int64_t> last_number(std::string_view operands, bool may_be_hex = true) {
  std::string_view word = operands.contains(' ') ? after(operands, operands.rfind(' ') + 1) : operands;
  const bool is_negative = take_prefix(word, "-");
  if (!is_negative) static_cast<void>(take_prefix(word, "+"));
  const bool is_hex = take_prefix(word, "0x");
  const std::optional magnitude = take_number(word, is_hex ? 16 : 10);
  if (!magnitude || *magnitude > 0xFFFF || (is_hex && !may_be_hex)) return std::nullopt;
  return is_negative ? -static_cast<std::int64_t>(*magnitude) : static_cast<std::int64_t>(*magnitude);
}

/// Disassemblers print 16 bits signed or unsigned.
std::int16_t signed_16(std::int64_t value) { return wrapping_cast<std::int16_t>(value); }

Operation vector_memory_operation(std::string_view mnemonic, std::string_view operands) {
  const bool is_load = mnemonic.contains("_load");
  if (mnemonic.contains("_async")) return is_load ? Operation::async_load : Operation::async_store;
  const bool returns = operands.contains(" glc") || operands.contains(" sc0") || operands.contains("_RETURN") ||
                       operands.contains("_CASCADE_RT");
  return is_load || (mnemonic.contains("_atomic") && returns) ? Operation::load : Operation::store;
}

std::optional<Counter> counter_named(std::string_view text) {
  for (std::size_t index = 0; index < counter_count; ++index) {
    if (name(static_cast<Counter>(index)) == text) return static_cast<Counter>(index);
  }
  return std::nullopt;
}

InstructionTraits read_wait_text(std::string_view mnemonic, std::string_view operands, Generation generation) {
  InstructionTraits wait{.token = TokenClass::immediate, .operation = Operation::wait};
  const std::optional<std::int64_t> number = last_number(operands);
  const std::uint64_t operand = wrapping_cast<std::uint16_t>(number.value_or(-1));
  if (mnemonic == "s_wait_idle") {
    limit_all(wait, generation);
  } else if (mnemonic == "s_waitcnt") {
    if (number) limit_by_waitcnt(wait, operand, generation);
    while (operands.contains('(')) {
      const std::optional<Counter> counter = counter_named(trimmed(take_until(operands, '('), " &,)"));
      const std::optional<std::uint64_t> value = take_number(operands);
      if (counter && value) limit_waitcnt_field(wait, *counter, *value, generation);
    }
  } else if (take_prefix(mnemonic, "s_waitcnt_")) {
    const std::optional<Counter> counter = counter_named(mnemonic);
    if (counter && operands.contains("null")) limit_one(wait, *counter, operand);
    if (counter && !operands.contains("null")) limit_by_register(wait, *counter);
  } else if (take_prefix(mnemonic, "s_wait_")) {
    const std::optional<Counter> counter = counter_named(take_until(mnemonic, '_'));
    if (counter) mnemonic.empty() ? limit_one(wait, *counter, operand) : limit_with_lds(wait, *counter, operand);
  }
  return wait;
}

/// The immediates that the table does not tell apart.
InstructionTraits read_immediate_text(std::string_view mnemonic, std::string_view operands, Generation generation) {
  const std::int64_t id = signed_16(last_number(operands).value_or(0));
  if (mnemonic == "s_barrier") return InstructionTraits::of(TokenClass::immediate, Operation::barrier, generation);
  if (mnemonic.starts_with("s_barrier_signal")) return barrier_signal(id, mnemonic.ends_with("isfirst"), generation);
  if (mnemonic == "s_barrier_wait") return barrier_wait(id, generation);
  if (mnemonic == "s_barrier_leave") return barrier_leave();
  return {.token = TokenClass::immediate, .operation = mnemonic == "s_wakeup" ? Operation::message : Operation::other};
}

}  // namespace

std::optional<InstructionTraits> read_assembly(std::string_view text, Isa isa) {
  text = trimmed(text);
  const std::string_view mnemonic = first_of(text, std::min(text.find(' '), text.find('\t')));
  const std::string_view operands = trimmed(after(text, mnemonic.size()));
  if (mnemonic.empty() || mnemonic.starts_with('.')) return std::nullopt;
  const MnemonicRow* const row = row_of(mnemonic);
  if (row == nullptr) return InstructionTraits{.operation = Operation::unknown};

  const GenerationTraits& features = traits_of(isa.generation);
  TokenClass token = row->token;
  Operation operation = row->operation;
  if (operation == Operation::wait) return read_wait_text(mnemonic, operands, isa.generation);
  if (token == TokenClass::immediate && operation == Operation::other)
    return read_immediate_text(mnemonic, operands, isa.generation);
  if (operation == Operation::store) operation = vector_memory_operation(mnemonic, operands);
  if (operation == Operation::wide_move && !features.wide_move_is_undertimed) operation = Operation::other;
  if (operation == Operation::lds && operands.ends_with("gds")) operation = Operation::gds;
  if (mnemonic.starts_with("ds_bvh") && !features.traces_bvh_stack) token = TokenClass::lds;
  if (mnemonic.starts_with("v_mfma_scale_") && features.scale_load_is_untraced) token = TokenClass::scaled_matrix;

  InstructionTraits traits = InstructionTraits::of(token, operation, isa.generation);
  if (operation == Operation::matrix) traits.matrix_cycles = matrix_cycles_of_text(text, isa);
  traits.is_call =
      operation == Operation::call || (operation == Operation::indirect_jump && mnemonic.starts_with("s_swap"));
  if (token == TokenClass::branch || operation == Operation::call) {
    // A hexadecimal number there is an address.
    const std::optional<std::int64_t> words = last_number(operands, false);
    if (!words && token == TokenClass::branch) return std::nullopt;
    if (!words) traits.operation = Operation::indirect_jump;
    traits.branch_words = signed_16(words.value_or(0));
  }
  return traits;
}

}  // namespace wavescan
