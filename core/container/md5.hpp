#pragma once

#include <array>

#include "core/base/bytes.hpp"

namespace wavescan {

/// The first 8 bytes of the MD5 digest (RFC 1321), by which tinygrad names a code object in an .rgp file.
[[nodiscard]] std::uint64_t md5_start(Bytes data);

}  // namespace wavescan
