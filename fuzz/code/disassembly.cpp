// llvm-objdump's output: whatever it holds, instructions rise, have a size and one line of text, and can be found.
#include "core/code/disassembly.hpp"

#include "core/base/text.hpp"
#include "fuzz/support/input.hpp"

using namespace wavescan;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  TestMemory memory;
  const Disassembly text = must(Disassembly::parse(memory, as_text(input)));
  ensure(memory.peak() <= 1024 + 32 * input.size());
  for (std::size_t index = 0; index < text.size(); ++index) {
    const DisassembledInstruction line = text.at(index);
    ensure(index == 0 || text.at(index - 1).address < line.address);
    ensure(line.instruction.size != 0 && !line.instruction.text.empty() && !line.instruction.text.contains('\n'));
    ensure(text.find(line.address) == line);
  }
}
