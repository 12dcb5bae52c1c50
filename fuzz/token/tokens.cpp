// The token reader: tokens tile the input, chunking is invisible, and the writer gives back what was read.
#include "fuzz/support/input.hpp"
#include "tests/support/chunks.hpp"
#include "tests/support/token_list.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

void check_rewriting(const Token& token) {
  const TokenFormat* const format = token.table->format(token.kind);
  if (format == nullptr) return;
  std::vector<FieldValue> fields;
  if (format->delta.width != 0) fields.push_back({Field::delta, token.get(Field::delta)});
  for (const FieldFormat& field : format->fields.span()) fields.push_back({field.field, token.get(field.field)});

  TestMemory memory;
  SyntheticTokens writer(memory, token.generation());
  must(writer.put(token.kind, fields));
  TokenReader reader(plain_header(token.generation()), ExtensionReading::trailing_bytes, {});
  reader.cursor = {};
  const std::optional<Token> again = reader.next({.bytes = writer.bytes(), .last = true});
  ensure(again && again->kind == token.kind && again->end() == writer.position());
  for (const auto& [field, value] : fields) ensure(again->get(field) == value);
}

}  // namespace

WAVESCAN_FUZZ(input) {
  Random random = choices_for(input);
  const ByteVector trace = as_trace(input, fuzzed_generation());
  const auto reading = random.one_in(4) ? ExtensionReading::alloc_bit : ExtensionReading::trailing_bytes;
  const Limits limits{.clock_lookahead = random.one_in(4) ? random.below(64) : Limits{}.clock_lookahead};

  TokenList whole(reading, limits);
  const Result<> result = whole.feed(trace, true);
  NibbleOffset next = whole.stream.header()->first_token();
  for (const Token& token : whole.tokens) {
    ensure(token.offset == next && token.nibbles > 0 && !name(token.kind).empty());
    next = token.end();
    if (random.one_in(8)) check_rewriting(token);
  }
  if (result) {
    ensure(4 * next.value + whole.stream.leftover_bits() == 8 * trace.size());
    ensure(whole.stream.leftover_bits() < 4 * longest_token_nibbles);
  } else {
    ensure(result.error() == Error{Cause::version_changed, next.byte()});
  }

  TokenList pieces(reading, limits);
  const auto feed = [&](Bytes chunk, bool last) { return pieces.feed(chunk, last); };
  ensure(feed_in_chunks(trace, random.between(1, 100), random, feed) == result);
  ensure(pieces.tokens == whole.tokens && pieces.stream.disputed_extensions() == whole.stream.disputed_extensions());
}
