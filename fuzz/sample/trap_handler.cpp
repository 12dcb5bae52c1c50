// Any bytes are a handler: each of its waves ends, and each finding has a place in its code and a sentence.
#include "core/sample/trap/checker.hpp"
#include "core/sample/trap/opcodes.hpp"
#include "fuzz/support/input.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// Operands in a handler seldom reach the edges, so each operation also gets the input's own words.
void check_arithmetic(Bytes input, const trap::Opcode& opcode, bool carry) {
  const unsigned width = std::max(opcode.sizes[0], opcode.sizes[1]) == 2 ? 64 : 32;
  const std::uint64_t all = UINT64_MAX >> (64 - width);
  const std::array sources{load_padded(input, 0) & all, load_padded(input, 8) & all, load_padded(input, 16) & all};
  ensure(trap::compute(opcode.alu, width, sources, carry).value <= all);
}

}  // namespace

WAVESCAN_FUZZ(input) {
  Random random = choices_for(input);
  for (const trap::Opcode& opcode : trap::opcodes) check_arithmetic(input, opcode, random.one_in(2));

  TestMemory memory;
  TestMemory working_memory(random.one_in(4) ? budget_for(random, 40'000) : default_memory_budget);
  const std::optional entry = random.one_in(8) ? std::optional(random.below(input.size() + 8)) : std::nullopt;
  const Result<trap::HandlerCode> code = trap::find_handler(memory, input, entry);
  if (!code) return ensure(!code.error().message().empty());
  const Result<trap::CheckReport> checked = check_handler(working_memory, *code, {.seed = random.next(), .rounds = 2});
  if (!checked) return ensure(checked.error().cause == Cause::budget_exceeded);
  const trap::CheckReport& report = *checked;
  ensure(report.waves == 66 && report.stored + report.lost <= 64 && report.signals <= report.stored);
  for (const trap::Finding& finding : report.findings.span()) {
    ensure(finding.times != 0 && finding.breach.address - code->address < code->bytes.size());
    Buffer<char> sentence(memory);
    TextWriter text(sentence);
    describe(finding.breach, text);
    ensure(text.status() && !as_text(sentence).contains('$') && !name(finding.breach.kind).empty());
  }
}
