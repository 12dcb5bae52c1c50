// Any bytes are a handler: each of its waves ends, and each finding has a place in its code and a sentence.
#include "core/sample/trap/checker.hpp"
#include "fuzz/support/input.hpp"

using namespace wavescan;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  TestMemory memory;
  const Result<trap::HandlerCode> code = trap::find_handler(memory, input, std::nullopt);
  if (!code) return;
  const trap::CheckReport report = must(check_handler(memory, *code, {.seed = choices_for(input).next(), .rounds = 2}));
  ensure(report.waves == 66 && report.stored + report.lost <= 64 && report.signals <= report.stored);
  for (const trap::Finding& finding : report.findings.span()) {
    ensure(finding.times != 0 && finding.breach.address - code->address < code->bytes.size());
    Buffer<char> sentence(memory);
    TextWriter text(sentence);
    describe(finding.breach, text);
    ensure(text.status() && !as_text(sentence).contains('$'));
  }
}
