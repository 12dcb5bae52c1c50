// The names of wavescan_common.h and wavescan_traces.h.
#include "core/base/chips.hpp"
#include "core/scan/backend.hpp"
#include "core/state/records.hpp"
#include "ffi/c/lib/edge.hpp"
#include "ffi/c/lib/name_of.hpp"

using namespace wavescan;
using namespace wavescan::ffi;

const char* wavescan_version() { return WAVESCAN_VERSION; }

const char* wavescan_default_simd() { return name(best_backend()).data(); }

const char* wavescan_generation_name(uint32_t generation) {
  return name_of(generation, WAVESCAN_GFX9, WAVESCAN_GFX1250, Generation::gfx9);
}

const char* wavescan_event_kind_name(uint32_t kind) {
  return name_of(kind, WAVESCAN_EVENT_CS_PARTIAL_FLUSH, WAVESCAN_EVENT_SPM_SAMPLE, EventKind::cs_partial_flush);
}

const char* wavescan_family_name(uint32_t family) {
  return name_of(family, WAVESCAN_FAMILY_GFX9, WAVESCAN_FAMILY_GFX1250, Family::gfx9);
}
