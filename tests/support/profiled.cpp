#include "tests/support/profiled.hpp"

#include <memory>
#include <set>

#include "core/stitch/decoder.hpp"

namespace wavescan::support {
namespace {

struct Profiler final : DecodeListener {
  Profiler(Memory& memory, InstructionSource* source, bool keep, std::size_t piece_bytes, ScanBackend backend)
      : profile(memory, backend),
        kernels(memory),
        decoder(memory, {},
                {.dispatches = true,
                 .occupancy = true,
                 .instructions = true,
                 .no_timeline = true,
                 .piece_bytes = piece_bytes},
                *this, source),
        keep_waves(keep) {}

  Result<> on_dispatch(const Dispatch& dispatch) override { return kernels.add(dispatch); }
  Result<> on_occupancy(gsl::span<const Occupancy> records) override { return kernels.add(records); }
  Result<> on_wave(const Wave& wave) override {
    TRY(kernels.add(wave));
    if (keep_waves) made.waves.push_back({wave, {wave.instructions.begin(), wave.instructions.end()}});
    for (const Instruction& instruction : wave.instructions) {
      if (keep_waves && instruction.has_pc())
        made.matrix_cycles[instruction.pc] = wave.code->traits_at(instruction.pc)->matrix_cycles;
    }
    return profile.add(wave, decoder.earliest_open(wave.simd));
  }

  Profile profile;
  KernelTally kernels;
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

Profiled profile_of(Memory& memory, Bytes trace, InstructionSource* source, bool keep_waves, std::size_t piece_bytes,
                    ScanBackend backend) {
  const auto profiler = std::make_unique<Profiler>(memory, source, keep_waves, piece_bytes, backend);
  Profiled& made = profiler->made;
  made.result = profiler->decoder.feed(trace, true);
  if (!made.result) return made;
  profiler->profile.finish();
  made.is_exact = profiler->profile.is_exposure_exact();
  must(profiler->profile.for_each_row([&](const ProfileKey& key, const Totals& totals) -> Result<> {
    made.rows[key] = totals;
    made.kinds[key] = profiler->profile.kind_of(key);
    return {};
  }));
  must(profiler->kernels.for_each([&](Pc entry, const KernelCounts& counts) -> Result<> {
    made.kernels[entry] = counts;
    return {};
  }));
  return made;
}

std::optional<std::map<ProfileKey, Totals>> profile_slowly(const Profiled& profiled, std::uint64_t most_cycles) {
  const std::vector<KeptWave>& waves = profiled.waves;
  std::uint64_t cycles = 0;
  for (const KeptWave& kept : waves) {
    for_each_share(kept, [&](const Instruction& /*instruction*/, std::uint64_t from, std::uint64_t to) {
      cycles = saturating_add(cycles, to - from);
    });
  }
  if (cycles > most_cycles) return std::nullopt;

  std::multimap<std::pair<unsigned, std::uint64_t>, const KeptWave*> at_work;
  for (const KeptWave& kept : waves) {
    std::uint64_t pipe_is_free = 0;
    for_each_share(kept, [&](const Instruction& instruction, std::uint64_t from, std::uint64_t to) {
      using enum Category;
      const Category category = instruction.category();
      if (category == none || category == immediate || category == context || category == message) return;
      const std::uint64_t issue = saturating_add(instruction.time.value, cycles_or_zero(instruction.stall()));
      from = std::max(from, issue);
      // A matrix instruction takes its cycles as soon as the pipe is free, but within eight turns.
      const std::uint64_t turn = instruction.has_pc() ? profiled.matrix_cycles.at(instruction.pc) : 0;
      std::uint64_t left = turn;
      for (std::uint64_t cycle = std::max(issue, pipe_is_free);
           left > 0 && cycle - issue < 8 * turn && cycle != UINT64_MAX; --left) {
        if (cycle >= from) at_work.insert({{kept.wave.simd, cycle}, &kept});
        pipe_is_free = ++cycle;
      }
      for (std::uint64_t cycle = from; cycle < to && cycle - from < 1024; ++cycle) {
        at_work.insert({{kept.wave.simd, cycle}, &kept});
      }
    });
  }

  std::set<Pc> wrong_code;
  for (const KeptWave& kept : waves) {
    if (kept.wave.has_wrong_code()) wrong_code.insert(kept.wave.entry);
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
      const bool ran_no_code = wrong_code.contains(kept.wave.entry) || instruction.category() == Category::context;
      const Pc pc = ran_no_code ? Pc{} : instruction.pc;
      rows[{kept.wave.entry, pc, instruction.category()}] += totals;
    });
  }
  return rows;
}

}  // namespace wavescan::support
