// Protobuf's numbers, which the web page uses too.
#pragma once

#include <cstdint>
#include <string>

namespace wavescan::host {

/// Seven bits to a byte, the lowest first. The top bit says that more follow.
inline void append_varint(std::string& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7U) out += static_cast<char>((value & 0x7FU) | 0x80U);
  out += static_cast<char>(value);
}

}  // namespace wavescan::host
