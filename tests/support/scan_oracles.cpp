#include "tests/support/scan_oracles.hpp"

#include <algorithm>

#include "tests/support/token_list.hpp"

namespace wavescan::support {
namespace {

bool is_filler(const Token& token) {
  return token.kind == Kind::nop || token.kind == Kind::extension ||
         (token.kind == Kind::misc && token.own_bits() == 0);
}

}  // namespace

bool has_regular_clock(const std::vector<Token>& tokens) {
  bool open = false;
  bool started = false;
  Cycles previous;
  std::uint64_t first_value = 0;
  Cycles first_time;
  for (const Token& token : tokens) {
    if (token.generation() != Generation::gfx9) return true;
    if (token.time < previous || (!started && !open && !token.is(Gfx9Misc::time_reset))) return false;
    previous = token.time;
    if (token.is(Gfx9Misc::time_reset)) {
      if (std::exchange(open, true)) return false;
      if (!started) first_time = token.time;
    }
    if (token.kind != Kind::timestamp) continue;
    const std::uint64_t value = token.get(Field::value);
    if (!std::exchange(open, false) || token.flag(Field::delta) || value >> 47U != 0) return false;
    if (std::exchange(started, true) && value <= first_value + 4) return false;
    if (first_value == 0) first_value = value;
    if (first_value < first_time.value + 8) return false;
  }
  return true;
}

Result<> scan_by_reading(Bytes trace, const ScanOptions& options, ScanLog& log) {
  TestMemory memory;
  StreamState state(memory, options.trace);
  TRY(state.start(TRY(detect_header(trace))));
  return TokenStream(memory, options.trace.extension_reading, options.trace.limits).feed(trace, true, [&](Token token) {
    if (options.times != ScanTimes::exact) token.time = {};
    const bool is_wave = token.kind == Kind::wave_start || token.kind == Kind::wave_start_ext ||
                         token.kind == Kind::wave_end ||
                         (token.kind == Kind::new_pc && token.generation() != Generation::gfx9);
    if (is_wave && options.interest == Interest::state_and_waves) return log.on_wave_token(token);
    if (token.kind == Kind::unknown) return log.on_unknown_token(token);
    if (token.kind != Kind::misc) return state.apply(token, log);
    return token.reports_loss() ? log.on_event({EventKind::packet_loss, token.offset, token.time}) : Result<>{};
  });
}

std::vector<const ScanPlan*> all_plans(Generation generation) {
  std::vector<const ScanPlan*> plans;
  for (const Interest interest : {Interest::state, Interest::state_and_waves}) {
    for (const bool times : {false, true}) plans.push_back(&scan_plan(generation, interest, times));
  }
  if (generation != Generation::gfx9) plans.push_back(&scan_plan(generation, Interest::all_but_instructions, true));
  return plans;
}

bool backends_agree(Bytes data, const ScanPlan& plan, const Cursor& start, NibbleOffset stop) {
  const auto run = [&](ScanBackend backend) {
    TestMemory memory;
    std::pair<std::vector<Match>, Cursor> found{{}, start};
    const auto sink = [&](gsl::span<const Match> matches) {
      found.first.insert(found.first.end(), matches.data(), matches.data() + matches.size());
      return true;
    };
    must(MatchFinder(memory, backend)
             .find(plan, ExtensionReading::trailing_bytes, {.bytes = data}, found.second, stop, sink));
    return found;
  };
  const auto expected = run(ScanBackend::scalar);
  return std::ranges::all_of(all_backends, [&](ScanBackend backend) {
    return backend == ScanBackend::scalar || !can_run(backend) || run(backend) == expected;
  });
}

bool is_faithful_cut(Bytes trace, const ByteRange& range, Bytes piece) {
  const auto selected = [&](NibbleOffset at) {
    return at.byte() >= std::max(range.begin, ByteOffset{header_size}) &&
           at.byte() < range.end.value_or(max_stream_size);
  };
  std::vector<Token> expected = tokens_of(trace);
  const bool compare_times = has_regular_clock(expected);
  std::erase_if(expected, [&](const Token& token) { return !selected(token.offset) || is_filler(token); });
  std::vector<Token> actual = tokens_of(piece);
  std::erase_if(actual, is_filler);

  // The selected tokens come last, but for a gfx9 TIMESTAMP from beyond them, or a token that keeps the last unknown.
  const auto same_bits = [](const Token& a, const Token& b) {
    return a.kind == b.kind && a.own_bits() == b.own_bits();
  };
  const auto ends_with_expected = [&] {
    return actual.size() >= expected.size() &&
           std::equal(expected.rbegin(), expected.rend(), actual.rbegin(), same_bits);
  };
  if (expected.empty()) return scan(piece).dispatches.empty();
  const bool may_have_one_more =
      expected.back().kind == Kind::unknown || (!actual.empty() && actual.back().kind == Kind::timestamp);
  if (!ends_with_expected() && !actual.empty() && may_have_one_more) actual.pop_back();
  if (!ends_with_expected()) return false;
  actual.erase(actual.begin(), actual.end() - static_cast<std::ptrdiff_t>(expected.size()));
  const std::uint64_t shift = wrapping_subtract(expected[0].time.value, actual[0].time.value);
  for (std::size_t index = 0; compare_times && index < expected.size(); ++index) {
    if (wrapping_subtract(expected[index].time.value, actual[index].time.value) != shift) return false;
  }

  // Records are compared without their numbers, places and times.
  const auto records = [](ScanLog log, const auto& keep) {
    std::erase_if(log.dispatches, [&](const Dispatch& dispatch) { return !keep(dispatch.offset); });
    std::erase_if(log.events, [&](const Event& event) { return !keep(event.offset); });
    for (Dispatch& dispatch : log.dispatches) dispatch.index = dispatch.offset.value = dispatch.time.value = 0;
    for (Event& event : log.events) {
      event.offset.value = event.time.value = 0;
      event.code_object.from_start = false;
    }
    return std::pair(log.dispatches, log.events);
  };
  const ScanLog rescan = scan(piece);
  const auto in_body = [&](NibbleOffset at) { return at >= actual[0].offset; };
  return std::ranges::all_of(rescan.dispatches, in_body, &Dispatch::offset) &&
         records(rescan, in_body) == records(scan(trace), selected);
}

}  // namespace wavescan::support
