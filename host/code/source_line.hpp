#pragma once

#include <gsl/span>

#include <cstdint>
#include <string_view>

namespace wavescan::host {

struct SourceLine {
  std::string_view file;  ///< Empty if unknown.
  std::uint64_t line = 0;
  auto operator<=>(const SourceLine&) const = default;
};

/// The line of an instruction, and then the line of each call that it was inlined at. The last is the kernel's own.
using SourceChain = gsl::span<const SourceLine>;

[[nodiscard]] inline SourceLine innermost(SourceChain chain) { return chain.empty() ? SourceLine{} : chain.front(); }
[[nodiscard]] inline SourceLine outermost(SourceChain chain) { return chain.empty() ? SourceLine{} : chain.back(); }

}  // namespace wavescan::host
