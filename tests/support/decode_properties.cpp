#include "tests/support/decode_properties.hpp"

#include <algorithm>
#include <numeric>

namespace wavescan::support {
namespace {

void check_verdict(const Decoded& all) {
  const Verdict& verdict = all.verdict;
  std::uint64_t with_pc = 0;
  std::uint64_t without_pc = 0;
  std::uint64_t incomplete = 0;
  for (const KeptWave& kept : all.waves) {
    const std::uint64_t before = without_pc;
    for (const Instruction& instruction : kept.instructions) {
      ensure(instruction.category() <= Category::bvh);
      if (instruction.category() != Category::context) ++(instruction.has_pc() ? with_pc : without_pc);
    }
    for (const TimelineEntry& entry : kept.timeline)
      ensure(entry.state >= WaveState::idle && entry.state <= WaveState::stall);
    ensure(kept.wave.instructions_without_pc == without_pc - before);
    ensure(kept.wave.dispatch == no_dispatch || kept.wave.dispatch < all.dispatches.size());
    if (!kept.wave.is_complete()) ++incomplete;
  }
  ensure(verdict.instructions_with_pc == with_pc && verdict.instructions_without_pc == without_pc);
  ensure(verdict.first_stitch_failure.has_value() == (verdict.stitched && without_pc != 0));
  ensure(verdict.traced_waves == all.waves.size() && verdict.incomplete_traced_waves == incomplete);
  ensure(verdict.dispatches == all.dispatches.size());
  const std::uint64_t waves = std::accumulate(verdict.waves_by_cu.begin(), verdict.waves_by_cu.end(), std::uint64_t{0});
  ensure(waves == verdict.waves_started + verdict.waves_without_start && verdict.waves_without_end <= waves);
}

template <class Record>
void check_list(bool wanted, const std::vector<Record>& some, const std::vector<Record>& all) {
  ensure(wanted ? some == all : some.empty());
}

void check_selection(const Wanted& wanted, const Decoded& some, const Decoded& all) {
  check_list(wanted.dispatches, some.dispatches, all.dispatches);
  check_list(wanted.events, some.events, all.events);
  check_list(wanted.occupancy, some.occupancy, all.occupancy);
  check_list(wanted.realtime, some.realtime, all.realtime);
  check_list(wanted.shader_data, some.shader_data, all.shader_data);
  check_list(wanted.other_simd, some.other_simd, all.other_simd);
  check_list(wanted.perf_samples, some.perf_samples, all.perf_samples);
  if (wanted.instructions) {
    // Counter samples that are not built meet no bound.
    Verdict expected = all.verdict;
    if (!wanted.perf_samples && !all.perf_samples.empty()) {
      expected.bounds_reached = std::min(expected.bounds_reached, some.verdict.bounds_reached);
    }
    ensure(some.waves == all.waves && some.verdict == expected);
    return;
  }
  ensure(some.waves.size() == (wanted.waves ? all.waves.size() : 0));
  for (const KeptWave& kept : some.waves) ensure(kept.instructions.empty() && kept.timeline.empty());
  ensure(some.verdict.waves_by_cu == all.verdict.waves_by_cu && some.verdict.traced_waves == all.verdict.traced_waves);
  ensure(some.verdict.waves_without_end == all.verdict.waves_without_end);
  ensure(some.verdict.packet_losses == all.verdict.packet_losses);
  ensure(some.verdict.waves_without_start == all.verdict.waves_without_start);
  ensure(!all.result ||
         (some.verdict.end_time == all.verdict.end_time && some.verdict.leftover_bits == all.verdict.leftover_bits));
}

}  // namespace

Decoded check_decoding(Bytes trace, const DecodeSettings& settings, Random& random) {
  Decoded all = decode(trace, settings);
  if (!all.result && all.result.error().kind() == ErrorKind::limit_exceeded) return all;
  check_verdict(all);

  DecodeSettings changed = settings;
  changed.longest_chunk = random.one_in(2) ? random.between(1, 20) : random.between(20, 1000);
  const Decoded pieces = decode(trace, changed);
  ensure(static_cast<const Records&>(pieces) == all && pieces.verdict == all.verdict && pieces.result == all.result);

  const auto coin = [&] { return random.one_in(2); };
  changed.wanted = {coin(), coin(), coin(), coin(), coin(), coin(), coin(), coin(), coin()};
  check_selection(changed.wanted, decode(trace, changed), all);
  return all;
}

Decoded check_both_paths(Bytes trace, DecodeSettings settings, ScanBackend backend, Random& random) {
  settings.backend = ScanBackend::scalar;
  const Decoded scalar = decode(trace, settings);
  settings.backend = backend;
  settings.longest_chunk = random.one_in(2) ? 0 : std::size_t{4} << random.below(14);
  Decoded vector = decode(trace, settings);
  if (!scalar.result && scalar.result.error().kind() == ErrorKind::limit_exceeded) return vector;
  ensure(vector.result == scalar.result && vector.waves == scalar.waves);
  ensure(static_cast<const Records&>(vector) == scalar && vector.pieces == scalar.pieces);
  ensure(vector.verdict == scalar.verdict && scalar.vector_records == 0);
  return vector;
}

}  // namespace wavescan::support
