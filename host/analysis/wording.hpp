// The phrases that the findings and the rest of an explanation share.
#pragma once

#include "host/analysis/explanation.hpp"

namespace wavescan::host {

/// "2,092".
[[nodiscard]] std::string grouped(std::uint64_t number);

/// 0 if `whole` is 0.
[[nodiscard]] double fraction(std::uint64_t part, std::uint64_t whole);

/// "38%", and below 10% with a decimal.
[[nodiscard]] std::string percent(double share);

/// "0x22c4 (gemm.py:41)", or "0x26cc (buffer_load_dwordx4, gemm.py:38)". What is not known is left out.
[[nodiscard]] std::string place_of(const CodeLine& line);
[[nodiscard]] std::string place_and_mnemonic(const CodeLine& line);
[[nodiscard]] std::string mnemonic_of(const CodeLine& line);

/// What a workgroup lives in: "a CU", "a WGP" or "half a WGP". The explanation must have an engine.
[[nodiscard]] std::string_view unit_of(const Explanation& explanation);

/// "87,040 bytes of LDS", "224 VGPRs". `limit` must not be `slots`.
[[nodiscard]] std::string amount_of(OccupancyLimit limit, std::uint32_t amount);
[[nodiscard]] std::uint32_t taken_of(OccupancyLimit limit, const Footprint& footprint);

}  // namespace wavescan::host
