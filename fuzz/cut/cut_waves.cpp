// A cut decodes to the original's waves, with all times shifted by one constant, but for what no cut can restore.
#include "fuzz/support/input.hpp"
#include "tests/support/busy_trace.hpp"
#include "tests/support/decoded.hpp"
#include "tests/support/scan_oracles.hpp"
#include "tests/support/token_list.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

bool is_launch(const Token& token) { return token.kind == Kind::wave_start || token.kind == Kind::wave_start_ext; }

/// What must be the same in a wave that a cut holds from start to end. Its place and lifetime always are.
struct Promise {
  bool instructions = true;
  bool costs = true;
  bool addresses = true;
};

/// `before` is the tokens before the cut.
Promise promise_after(gsl::span<const Token> before, const Header& header) {
  const bool ran = std::ranges::any_of(before, [](const Token& token) {
    return token.kind == Kind::inst || token.kind == Kind::valu_inst || token.kind == Kind::imm_one ||
           token.kind == Kind::immediate;
  });
  if (!ran) return {};
  // gfx9's issue phase, gfx1250's list of recent waves, and what stitching has learnt of gfx12's barriers are lost.
  if (header.generation == Generation::gfx9) return {.costs = false};
  return {.instructions = header.generation <= Generation::gfx11};
}

/// The wave without what is not promised, and with `origin` for time 0.
KeptWave promised_part(const KeptWave& kept, const Promise& promise, Cycles origin) {
  const auto shifted = [&](Cycles time) { return Cycles{wrapping_subtract(time.value, origin.value)}; };
  const Wave& wave = kept.wave;
  KeptWave part{{.cu = wave.cu,
                 .simd = wave.simd,
                 .slot = wave.slot,
                 .tags = {wave.tags.queue, wave.tags.has_workgroup, wave.tags.workgroup},
                 .begin_time = shifted(wave.begin_time),
                 .end_time = shifted(wave.end_time),
                 .entry = promise.addresses ? wave.entry : Pc{}}};
  if (!promise.instructions) return part;
  if (promise.costs) part.timeline = kept.timeline;
  for (Instruction record : kept.instructions) {
    record.time = shifted(record.time);
    if (!promise.addresses) record.pc = {};
    // Whether a gfx9 wave's closing message gets a record follows from the costs.
    if (!promise.costs && record.category() == Category::message) continue;
    part.instructions.push_back(promise.costs ? record
                                              : Instruction{std::to_underlying(record.category()), 0, {}, record.pc});
  }
  return part;
}

/// An object that has gone can still claim addresses after the fact, and a cut knows only those that are loaded.
bool keeps_its_code_objects(Bytes trace) {
  TestMemory memory;
  ScanLog log;
  Scanner scanner(memory, {});
  must(scanner.feed(trace, true, log));
  const auto loads = std::ranges::count(log.events, EventKind::code_object_load, &Event::kind);
  return static_cast<std::size_t>(loads) == scanner.state.code_objects.size();
}

}  // namespace

WAVESCAN_FUZZ(input) {
  Random random = choices_for(input);
  TokenList list;
  if (!list.feed(input, true) || list.tokens.size() < 2 || !has_regular_clock(list.tokens)) return;
  const gsl::span<const Token> tokens = list.tokens;
  const Header header = must(detect_header(input));

  // The cut begins with a token that is the first in its byte.
  std::size_t first = random.between(1, std::max<std::size_t>(tokens.size() / random.between(1, 4), 2) - 1);
  while (first > 1 && tokens[first - 1].offset.byte() == tokens[first].offset.byte()) --first;
  ByteRange range{tokens[first].offset.byte()};
  if (random.one_in(2)) range.end = {random.between(range.begin.value + 1, input.size())};
  std::size_t past = first;
  while (past < tokens.size() && tokens[past].offset.byte() < range.end.value_or(max_stream_size)) ++past;
  const gsl::span<const Token> before = tokens.first(first);
  const gsl::span<const Token> selected = tokens.subspan(first, past - first);

  // After a loss every later wave is in doubt, which a cut does not know. On gfx9 a wave that is running at the
  // cut can swallow the start of the next in its slot.
  const auto launch = std::ranges::find_if(selected, is_launch);
  if (launch == selected.end() || std::ranges::any_of(before, &Token::reports_loss)) return;
  if (header.generation == Generation::gfx9) {
    const Decoded earlier = decode(input.first(range.begin.value), {.wanted = {.waves = true}});
    if (!std::ranges::all_of(earlier.waves, [](const KeptWave& kept) { return kept.wave.has_end; })) return;
  }
  Promise promise = promise_after(before, header);
  promise.addresses = keeps_its_code_objects(input);
  // An address can follow its wave's end, and so lie beyond the cut.
  if (header.generation != Generation::gfx9) {
    const auto is_address = [](const Token& token) { return token.kind == Kind::new_pc; };
    promise.addresses &= std::ranges::none_of(tokens.subspan(past), is_address) &&
                         (std::ranges::none_of(before, is_launch) || std::ranges::none_of(selected, is_address));
  }

  RandomCode code(random.below(4));
  const auto waves_of = [&](Bytes trace, Cycles origin) {
    std::vector<KeptWave> parts;
    for (const KeptWave& kept : decode(trace, {.wanted = {.instructions = true}, .source = &code}).waves) {
      // Tokens of one cycle can lie on both sides of a boundary.
      const bool is_inside = kept.wave.begin_time - origin > before.back().time - launch->time &&
                             (past == tokens.size() || kept.wave.end_time - origin < tokens[past].time - launch->time);
      const bool is_whole = promise.instructions ? kept.wave.is_complete() : kept.wave.has_start && kept.wave.has_end;
      if (is_inside && is_whole) parts.push_back(promised_part(kept, promise, origin));
    }
    return parts;
  };
  const ByteVector piece = cut(input, range);
  const std::vector<Token> cut_tokens = tokens_of(piece);
  const std::vector<KeptWave> expected = waves_of(input, launch->time);
  const std::vector<KeptWave> actual = waves_of(piece, std::ranges::find_if(cut_tokens, is_launch)->time);
  ensure(std::ranges::is_permutation(actual, expected));
}
