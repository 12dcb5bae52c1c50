// What `llvm-symbolizer --inlining --output-style=JSON` prints for addresses that are given as arguments.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wavescan::host {

struct SymbolizerFrame {
  std::string file;
  std::uint64_t line = 0;
};

/// For each address its frames, the innermost first. A frame with line 0, which marks code that belongs to no line, is
/// left out. None if the output is not such a list.
[[nodiscard]] std::optional<std::vector<std::vector<SymbolizerFrame>>> read_symbolizer_output(std::string_view json);

}  // namespace wavescan::host
