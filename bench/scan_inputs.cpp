#include "bench/scan_inputs.hpp"

#include <algorithm>
#include <map>

#include "tests/support/captures.hpp"
#include "tests/support/real_data.hpp"
#include "tests/support/token_list.hpp"

namespace wavescan::bench {
namespace {

using namespace support;
using Run = gsl::span<const Token>;

struct Source {
  ByteVector bytes;
  std::vector<Token> tokens;
};

const std::vector<RealTrace>& hardware_traces() {
  static const std::vector<RealTrace> traces = real_traces();
  return traces;
}

ByteVector synthetic_occupancy(Generation generation) {
  TraceBuilder trace(generation);
  Random random(1);
  for (int wave = 0; wave < 20'000; ++wave) {
    trace.put_random(random.one_in(2) ? Kind::wave_start : Kind::wave_end, random);
    must(trace.tokens.pad(0));
    if (random.one_in(2)) trace.put_random(generation == Generation::gfx9 ? Kind::wave_alloc : Kind::time, random);
  }
  return trace.bytes();
}

const std::vector<Source>& sources_of(Generation generation) {
  static std::map<Generation, std::vector<Source>> cache;
  std::vector<Source>& sources = cache[generation];
  if (!sources.empty()) return sources;
  for (const RealTrace& trace : hardware_traces()) {
    ByteVector bytes = trace.bytes();
    if (must(detect_header(bytes)).generation == generation) sources.push_back({std::move(bytes)});
  }
  if (sources.empty()) {
    sources = {{synthetic_capture(generation, 1, {.dispatches = 10, .instructions = 3000}).bytes},
               {synthetic_capture(generation, 2, {.dispatches = 30, .instructions = 2}).bytes},
               {synthetic_occupancy(generation)}};
  }
  for (Source& source : sources) {
    source.tokens = tokens_of(source.bytes);
    std::erase_if(source.tokens, [](const Token& token) { return token.kind == Kind::header; });
  }
  return sources;
}

struct Census {
  std::size_t tokens = 0;  ///< Other than NOPs.
  std::size_t rare = 0;
  std::size_t instructions = 0;
  std::size_t waves = 0;

  explicit Census(Run run) {
    using enum Kind;
    for (const Token& token : run) {
      const auto is_one_of = [&](std::initializer_list<Kind> kinds) {
        return std::ranges::count(kinds, token.kind) != 0 ? 1U : 0U;
      };
      tokens += 1 - is_one_of({nop});
      rare += is_one_of({reg, reg_cs, reg_cs_priv, reg_init, event, event_cs, event_gfx1, event_sync});
      instructions += is_one_of({inst, valu_inst, imm_one, immediate, wave_ready, issue, new_pc, alu_exec, vmem_exec});
      waves += is_one_of({wave_start, wave_end, wave_alloc});
    }
  }
};

bool suits(Mix mix, const Source& source, const Census& run) {
  if (mix == Mix::dispatch) return source.bytes.size() < 12'000;
  if (run.rare != 0 || run.tokens == 0) return false;
  if (mix == Mix::dense) return 2 * run.instructions >= run.tokens;
  const std::size_t share = source.tokens[0].generation() == Generation::gfx9 ? 20 : 3;
  return run.instructions == 0 && share * run.waves >= run.tokens;
}

/// The same tokens in another generation's formats, or with longer wave starts. Fields keep the bits that fit.
ByteVector reencode(Run run, Generation generation, bool extend, Random& random) {
  TestMemory memory;
  SyntheticTokens out(memory, generation);
  for (const Token& token : run) {
    const bool extended = extend && token.kind == Kind::wave_start;
    const Kind kind = extended                                    ? Kind::wave_start_ext
                      : out.table().format(token.kind) != nullptr ? token.kind
                                                                  : Kind::time;
    std::vector<FieldValue> fields;
    for (std::size_t index = 0; index < field_names.size(); ++index) {
      const auto field = static_cast<Field>(index);
      if (const Bits place = out.table().bits(kind, field); place.width != 0)
        fields.push_back({field, token.get(field) & place.max()});
    }
    must(out.put(kind, fields));
    if (extended && random.one_in(2)) must(out.extension(wrapping_cast<std::uint8_t>(random.next())));
    if (extended) must(out.put(Kind::time));
  }
  return copy_of(out.bytes());
}

/// Runs of 32 to 256 tokens that begin and end on a byte. Traces are weighted by their tokens, up to 200,000.
template <class Keep>
std::vector<ByteVector> draw_runs(Generation generation, std::size_t count, bool extend, Random& random,
                                  const Keep& keep) {
  const Generation original = generation == Generation::gfx1250 ? Generation::gfx12 : generation;
  const std::vector<Source>& sources = sources_of(original);
  std::vector<std::size_t> weights;
  for (const Source& source : sources) {
    weights.push_back((weights.empty() ? 0 : weights.back()) + std::min<std::size_t>(source.tokens.size(), 200'000));
  }
  std::vector<ByteVector> runs;
  for (std::size_t attempt = 0; runs.size() < count && attempt < 100 * count; ++attempt) {
    const auto chosen = std::ranges::upper_bound(weights, random.below(weights.back())) - weights.begin();
    const Source& source = sources[static_cast<std::size_t>(chosen)];
    const std::size_t length = random.between(32, 256);
    if (length > source.tokens.size()) continue;
    const Run run = Run(source.tokens).subspan(random.between(0, source.tokens.size() - length), length);
    if (run.front().offset.is_high() || run.back().end().is_high() || !keep(source, Census(run))) continue;
    const std::size_t first = run.front().offset.byte().value;
    runs.push_back(extend || generation != original
                       ? reencode(run, generation, extend, random)
                       : copy_of(Bytes(source.bytes).subspan(first, run.back().end().byte().value - first)));
  }
  ensure(!runs.empty());
  return runs;
}

void append_runs(ByteVector& input, Generation generation, Mix mix, std::size_t size) {
  Random random(2024);
  const auto runs = draw_runs(generation, 20'000, mix == Mix::extensions, random,
                              [&](const Source& source, const Census& run) { return suits(mix, source, run); });
  const auto bursts = draw_runs(generation, 1000, false, random, [](const Source& /*source*/, const Census& run) {
    return run.rare >= 16 && run.rare <= 48;
  });
  for (std::size_t next_burst = 0; input.size() < size;) {
    if (mix != Mix::dispatch && input.size() >= next_burst) {
      append(input, random.pick(bursts));
      next_burst = input.size() + random.below(128 << 10);
    }
    append(input, random.pick(runs));
  }
}

void append_repeats(ByteVector& input, std::string_view first, std::string_view repeated, std::size_t size) {
  append(input, from_hex(first));
  for (const ByteVector unit = from_hex(repeated); input.size() < size;) append(input, unit);
}

}  // namespace

bool uses_real_traces() { return !hardware_traces().empty(); }

ByteVector build_input(Generation generation, Mix mix, std::size_t size) {
  const auto by_generation = [&](std::string_view gfx9, std::string_view rdna, std::string_view gfx1250) {
    return generation == Generation::gfx9 ? gfx9 : generation == Generation::gfx1250 ? gfx1250 : rdna;
  };
  ByteVector input = copy_of(to_bytes(plain_header(generation).word));
  input.reserve(size + 4096);
  switch (mix) {
    case Mix::zeros: break;
    // A constant byte alone would be no test: the lanes could start in step by luck.
    case Mix::out_of_step:
      append_repeats(input, by_generation("0000", "80", "00"), by_generation("bb", "88", "44"), size);
      break;
    case Mix::registers:
      append_repeats(input, "", by_generation("828c00c201000000", "0982070001000000", "0982070001000000"), size);
      break;
    case Mix::shortest_matches: append_repeats(input, "", by_generation("0060", "77", "07"), size); break;
    case Mix::random_bytes:
      for (Random random(1); input.size() < size;) append(input, to_bytes(random.next()));
      break;
    default: append_runs(input, generation, mix, size);
  }
  input.resize(size);
  return input;
}

}  // namespace wavescan::bench
