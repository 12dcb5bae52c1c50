// The core's names are string literals, so each is followed by a zero byte.
#include "core/base/chips.hpp"
#include "core/packet/finding.hpp"
#include "core/sample/sample.hpp"
#include "core/scan/backend.hpp"
#include "core/wave/records.hpp"
#include "core/wave/verdict.hpp"
#include "ffi/c/lib/edge.hpp"

using namespace wavescan;

namespace {

/// C numbers the core's values from `first` on, and knows none above `last`.
template <class Enum>
const char* name_of(std::uint32_t value, std::uint32_t first, std::uint32_t last, Enum first_in_core) {
  if (value < first || value > last) return "unknown";
  return name(static_cast<Enum>(value - first + static_cast<std::uint32_t>(first_in_core))).data();
}

}  // namespace

const char* wavescan_version() { return WAVESCAN_VERSION; }

const char* wavescan_default_simd() { return name(best_backend()).data(); }

const char* wavescan_generation_name(uint32_t generation) {
  return name_of(generation, WAVESCAN_GFX9, WAVESCAN_GFX1250, Generation::gfx9);
}

const char* wavescan_event_kind_name(uint32_t kind) {
  return name_of(kind, WAVESCAN_EVENT_CS_PARTIAL_FLUSH, WAVESCAN_EVENT_SPM_SAMPLE, EventKind::cs_partial_flush);
}

const char* wavescan_category_name(uint32_t category) {
  return name_of(category, WAVESCAN_CATEGORY_NONE, WAVESCAN_CATEGORY_BVH, Category::none);
}

const char* wavescan_wave_state_name(uint32_t state) {
  return name_of(state, WAVESCAN_STATE_IDLE, WAVESCAN_STATE_STALL, WaveState::idle);
}

const char* wavescan_stitch_problem_name(uint32_t problem) {
  if (problem == WAVESCAN_STITCH_NONE) return "none";
  return name_of(problem, WAVESCAN_STITCH_NO_ENTRY, WAVESCAN_STITCH_TOO_MUCH_SEARCH, StitchProblem::no_entry);
}

const char* wavescan_family_name(uint32_t family) {
  return name_of(family, WAVESCAN_FAMILY_GFX9, WAVESCAN_FAMILY_GFX1250, Family::gfx9);
}

const char* wavescan_dump_format_name(uint32_t format) {
  static constexpr std::array names{"unknown", "aql", "pm4", "cmdbuf", "log"};
  return names[format < names.size() ? format : 0];
}

const char* wavescan_severity_name(uint32_t severity) {
  return name_of(severity, WAVESCAN_SEVERITY_NOTE, WAVESCAN_SEVERITY_ERROR, Severity::note);
}

const char* wavescan_issued_type_name(uint32_t type) {
  return name_of(type, WAVESCAN_ISSUED_NONE, WAVESCAN_ISSUED_DUAL_VALU, IssuedType::none);
}

const char* wavescan_stall_reason_name(uint32_t reason) {
  return name_of(reason, WAVESCAN_STALL_NONE, WAVESCAN_STALL_SLEEP_WAIT, StallReason::none);
}
