// The profile and the study of any trace, with code that has nothing to do with it.
#include "fuzz/profile/profile_checks.hpp"
#include "tests/support/busy_trace.hpp"

using namespace wavescan;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  const Result<Header> header = detect_header(input);
  RandomCode code(choices_for(input).next());
  check_profile(as_trace(input, header ? header->generation : Generation::gfx9), code);
}
