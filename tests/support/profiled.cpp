#include "tests/support/profiled.hpp"

#include <memory>

#include "core/stitch/decoder.hpp"

namespace wavescan::support {
namespace {

struct Profiler final : DecodeListener {
  Profiler(Memory& memory, InstructionSource* source, bool keep)
      : profile(memory), decoder(memory, {}, {.instructions = true}, *this, source), keep_waves(keep) {}

  Result<> on_wave(const Wave& wave) override {
    if (keep_waves) made.waves.push_back({wave, {wave.instructions.begin(), wave.instructions.end()}});
    return profile.add(wave, decoder.earliest_open(wave.simd));
  }

  Profile profile;
  Decoder decoder;
  bool keep_waves;
  Profiled made;
};

/// Calls `visit(instruction, from, to)` with the cycles that belong to each instruction.
template <class Visit>
void for_each_share(const KeptWave& kept, const Visit& visit) {
  std::uint64_t reached = kept.wave.begin_time.value;
  for (const Instruction& instruction : kept.instructions) {
    const auto duration = cycles_or_zero(instruction.duration);
    const std::uint64_t from = reached;
    reached = std::max(reached, saturating_add(instruction.time.value, duration));
    visit(instruction, from, reached);
  }
}

}  // namespace

Profiled profile_of(Memory& memory, Bytes trace, InstructionSource* source, bool keep_waves) {
  const auto profiler = std::make_unique<Profiler>(memory, source, keep_waves);
  Profiled& made = profiler->made;
  made.result = profiler->decoder.feed(trace, true);
  if (!made.result) return made;
  profiler->profile.finish();
  made.is_exact = profiler->profile.is_exposure_exact();
  must(profiler->profile.for_each_row([&](const ProfileKey& key, const Totals& totals) -> Result<> {
    made.rows[key] = totals;
    return {};
  }));
  return made;
}

std::optional<std::map<ProfileKey, Totals>> profile_slowly(const std::vector<KeptWave>& waves,
                                                           std::uint64_t most_cycles) {
  std::uint64_t cycles = 0;
  for (const KeptWave& kept : waves) {
    for_each_share(kept, [&](const Instruction& /*instruction*/, std::uint64_t from, std::uint64_t to) {
      cycles = saturating_add(cycles, to - from);
    });
  }
  if (cycles > most_cycles) return std::nullopt;

  std::multimap<std::pair<unsigned, std::uint64_t>, const KeptWave*> at_work;
  for (const KeptWave& kept : waves) {
    for_each_share(kept, [&](const Instruction& instruction, std::uint64_t from, std::uint64_t to) {
      using enum Category;
      const Category category = instruction.category();
      if (category == none || category == immediate || category == context || category == message) return;
      from = std::max(from, saturating_add(instruction.time.value, cycles_or_zero(instruction.stall())));
      for (std::uint64_t cycle = from; cycle < to && cycle - from < 1024; ++cycle) {
        at_work.insert({{kept.wave.simd, cycle}, &kept});
      }
    });
  }

  std::map<ProfileKey, Totals> rows;
  for (const KeptWave& kept : waves) {
    for_each_share(kept, [&](const Instruction& instruction, std::uint64_t from, std::uint64_t to) {
      Totals totals{1, cycles_or_zero(instruction.duration), cycles_or_zero(instruction.stall()),
                    saturating_subtract(instruction.time.value, from), to - from};
      for (std::uint64_t cycle = from; cycle < to; ++cycle) {
        const auto [first, end] = at_work.equal_range({kept.wave.simd, cycle});
        if (std::all_of(first, end, [&](const auto& worker) { return worker.second == &kept; })) ++totals.exposed;
      }
      rows[{kept.wave.entry, instruction.pc, instruction.category()}] += totals;
    });
  }
  return rows;
}

}  // namespace wavescan::support
