#include "ffi/c/lib/settings.hpp"

#include "core/base/chips.hpp"
#include "core/base/heap.hpp"

namespace wavescan::ffi {
namespace {

void set_unless_zero(std::size_t& setting, std::uint64_t value) {
  if (value != 0) setting = value;
}

Limits limits_of(const wavescan_options& options) {
  Limits limits;
  set_unless_zero(limits.code_objects, options.max_code_objects);
  set_unless_zero(limits.clock_lookahead, options.max_clock_lookahead);
  set_unless_zero(limits.instruction_lines, options.max_instruction_lines);
  set_unless_zero(limits.indirect_depth, options.max_indirect_depth);
  set_unless_zero(limits.indirect_dwords, options.max_indirect_dwords);
  set_unless_zero(limits.explained_traces, options.max_explained_traces);
  return limits;
}

Result<TraceOptions> trace_options_of(const wavescan_options& options) {
  TraceOptions trace{.limits = limits_of(options)};
  if (const std::string_view target = name_or_empty(options.target); !target.empty())
    trace.target = TRY(parse_known_target(target));
  if (const std::string_view compat = name_or_empty(options.compat); !compat.empty())
    trace.quirks = TRY(parse_compat(compat));
  if (const std::string_view reading = name_or_empty(options.wave_start_ext); !reading.empty()) {
    // With TRY, GCC 12 warns that the error's padding is uninitialised.
    const Result<ExtensionReading> parsed = parse_extension_reading(reading);
    if (!parsed) return fail(parsed.error().cause);
    trace.extension_reading = *parsed;
  }
  return trace;
}

}  // namespace

Result<Settings> read_settings(const wavescan_options* given) {
  const wavescan_options options = given != nullptr ? TRY(read_sized(given)) : wavescan_options{};
  if ((options.allocate == nullptr) != (options.release == nullptr)) return fail(Cause::half_an_allocator);
  Settings settings{.trace = TRY(trace_options_of(options))};
#ifndef WAVESCAN_FREESTANDING
  settings.allocator = heap;
#endif
  if (options.allocate != nullptr) settings.allocator = {options.allocate, options.release, options.allocator_context};
  set_unless_zero(settings.memory_budget, options.memory_budget);
  if (const std::string_view simd = name_or_empty(options.simd); !simd.empty())
    settings.backend = TRY(parse_backend(simd));
  return settings;
}

}  // namespace wavescan::ffi
