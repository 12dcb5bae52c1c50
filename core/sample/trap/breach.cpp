#include "core/sample/trap/breach.hpp"

#include "core/sample/trap/instruction.hpp"

namespace wavescan::trap {
namespace {

struct Wording {
  std::string_view name;
  std::string_view sentence;  ///< With the detail as $R (a register), $D (decimal) or $X (hexadecimal).
};

/// By BreachKind.
constexpr std::array wordings{
    Wording{"unknown_instruction", "the checker does not know the instruction 0x$X, so this path is not checked"},
    Wording{"no_return", "the handler does not return: it ends the wave, leaves its code or runs for too long"},
    Wording{"register_changed", "$R is not as the shader left it; it was last written here"},
    Wording{"stray_lanes", "memory is accessed with EXEC other than 1, at whatever addresses the shader's lanes hold"},
    Wording{"bad_read", "it reads outside its argument, the control block and the signals, or out of alignment"},
    Wording{"bad_write", "it writes something other than its own slot, the two counters, its signal and the mailbox"},
    Wording{"narrow_scope", "it writes below system scope, so the host may not see it"},
    Wording{"missing_wait", "it goes on without waiting for $R"},
    Wording{"unknown_hardware_register", "hardware register $D is not one that a gfx12.0 handler may use in this way"},
    Wording{"unknown_message", "message $D is not one that the checker knows"},
    Wording{"flag_not_cleared", "it returns with the sample's flag still set in EXCP_FLAG_PRIV"},
    Wording{"snapshot_order", "this is read after the snapshot's DATA, whose valid bit then does not vouch for it"},
    Wording{"snapshot_not_read", "a lost stochastic sample returns without reading the snapshot's PC high"},
    Wording{"wrong_record", "the word at 0x$X of the record is wrong or was not written"},
    Wording{"workgroup_not_valid", "workgroup y and z are stored although ttmp8 says that they are not valid"},
    Wording{"sample_dropped", "it returns without having stored the sample or counted it as lost"},
    Wording{"wrong_count", "a counter is not raised exactly once, by 1, for the buffer that was reserved"},
    Wording{"signal_repeated", "one fill of a buffer is signalled more than once"},
    Wording{"signal_early", "it signals before the count has reached the watermark"},
    Wording{"signal_late", "the signal comes only after the count has passed the watermark"},
    Wording{"signal_missing", "the commit that reaches the watermark does not signal"},
    Wording{"wrong_interrupt",
            "a signal with a mailbox and an event id needs that id stored there and one interrupt; others need none"},
    Wording{"trap_ignored", "after s_trap 2 it returns to the same instruction without halting, and so traps for ever"},
};
static_assert(wordings.size() == std::to_underlying(BreachKind::trap_ignored) + 1);

void put_register(std::uint32_t number, TextWriter& text) {
  switch (number) {
    case stores: text.put("its stores"); break;
    case return_address: text.put("the PC"); break;
    case halt_bit: text.put("the halt bit"); break;
    case reg::vcc: text.put("vcc_lo"); break;
    case reg::vcc + 1: text.put("vcc_hi"); break;
    case reg::exec: text.put("exec_lo"); break;
    case reg::exec + 1: text.put("exec_hi"); break;
    case reg::m0: text.put("m0"); break;
    case reg::scc: text.put("SCC"); break;
    default: {
      const unsigned first = number >= reg::v0 ? reg::v0 : number >= reg::ttmp0 ? reg::ttmp0 : 0;
      text.put(first == reg::v0 ? "v" : first == 0 ? "s" : "ttmp").decimal(number - first);
    }
  }
}

}  // namespace

std::string_view name(BreachKind kind) { return wordings[std::to_underlying(kind)].name; }

void describe(const Breach& breach, TextWriter& text) {
  std::string_view rest = wordings[std::to_underlying(breach.kind)].sentence;
  text.put(take_until(rest, '$'));
  if (take_prefix(rest, "R")) put_register(breach.detail, text);
  if (take_prefix(rest, "D")) text.decimal(breach.detail);
  if (take_prefix(rest, "X")) text.hex(breach.detail, 2);
  text.put(rest);
}

}  // namespace wavescan::trap
