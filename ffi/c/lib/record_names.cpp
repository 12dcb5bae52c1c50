// The names in the records of waves, packets and samples.
#include "core/packet/finding.hpp"
#include "core/sample/sample.hpp"
#include "core/wave/records.hpp"
#include "core/wave/verdict.hpp"
#include "ffi/c/lib/edge.hpp"
#include "ffi/c/lib/name_of.hpp"

using namespace wavescan;
using namespace wavescan::ffi;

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
