#include "core/base/check.hpp"
#include "ffi/c/lib/edge.hpp"

void wavescan_set_check_handler(wavescan_check_handler handler) { wavescan::set_check_handler(handler); }
