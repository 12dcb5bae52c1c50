// What must hold of the decoding of any bytes. Tests and fuzzers share it.
#pragma once

#include "tests/support/decoded.hpp"
#include "tests/support/random.hpp"

namespace wavescan::support {

/// Decodes all records whole, again in chunks, and again with fewer wanted. Aborts unless the three agree with each
/// other and with the verdict. The source must answer the same each time. Returns the first.
Decoded check_decoding(Bytes trace, const DecodeSettings& settings, Random& random);

/// Decodes by the scalar rules, and then with `backend` and in other chunks. Aborts unless records, verdict and result
/// are the same. Returns the second.
Decoded check_both_paths(Bytes trace, DecodeSettings settings, ScanBackend backend, Random& random);

}  // namespace wavescan::support
