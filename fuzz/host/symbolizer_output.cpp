// llvm-symbolizer's output: whatever it holds, every frame that is kept has a file and a line.
#include "host/code/symbolizer_output.hpp"

#include "core/base/text.hpp"
#include "fuzz/support/input.hpp"

using namespace wavescan;
using namespace wavescan::host;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  const auto chains = read_symbolizer_output(as_text(input));
  if (!chains) return;
  ensure(chains->size() <= input.size());
  for (const std::vector<SymbolizerFrame>& chain : *chains) {
    for (const SymbolizerFrame& frame : chain) ensure(!frame.file.empty() && frame.line != 0);
  }
}
