// What must hold of the profile of any trace, with any code.
#pragma once

#include "fuzz/support/input.hpp"
#include "tests/support/profiled.hpp"
#include "tests/support/studied.hpp"

namespace wavescan::support {

/// The profile shares out the waves' cycles, and agrees with the definitions in all but exposure, which a damaged clock
/// can only raise. The study agrees with the profile, and so do the scalar rules.
inline Profiled check_profile(Bytes trace, InstructionSource& code) {
  TestMemory memory;
  Profiled found = profile_of(memory, trace, &code);
  const Profiled scalar = profile_of(memory, trace, &code, false, 0, ScanBackend::scalar);
  ensure(found.rows == scalar.rows && found.kinds == scalar.kinds && found.is_exact == scalar.is_exact);
  if (!found.result) return found;
  ensure(check_study(memory, trace, &code, found.rows).has_value());
  const auto expected = profile_slowly(found, 4000);
  if (!expected) return found;
  ensure(found.rows.size() == expected->size());
  for (auto [key, totals] : found.rows) {
    ensure(found.kernels.at(key.entry).traced_waves != 0 && !name(found.kinds.at(key)).empty());
    ensure(totals.exposed <= totals.cycles && totals.exposed >= expected->at(key).exposed);
    totals.exposed = expected->at(key).exposed;
    ensure(totals == expected->at(key));
  }
  return found;
}

}  // namespace wavescan::support
