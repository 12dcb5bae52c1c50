#include "core/state/records.hpp"

namespace wavescan {

std::string_view name(EventKind kind) {
  using enum EventKind;
  switch (kind) {
    case cs_partial_flush: return "cs_partial_flush";
    case bottom_of_pipe: return "bottom_of_pipe";
    case save_context: return "save_context";
    case cache_flush: return "cache_flush";
    case packet_loss: return "packet_loss";
    case code_object_load: return "code_object_load";
    case code_object_unload: return "code_object_unload";
    case stall_begin: return "stall_begin";
    case stall_end: return "stall_end";
    case trace_flush: return "trace_flush";
    case didt_stall_begin: return "didt_stall_begin";
    case didt_stall_end: return "didt_stall_end";
    case gc_rinse: return "gc_rinse";
    case spm_sample: return "spm_sample";
  }
  return "unknown";
}

}  // namespace wavescan
