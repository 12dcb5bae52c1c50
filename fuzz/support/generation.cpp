#include "fuzz/support/input.hpp"

namespace wavescan::support {

Generation fuzzed_generation() { return Generation::WAVESCAN_FUZZED_GENERATION; }

}  // namespace wavescan::support
