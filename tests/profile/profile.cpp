#include <doctest/doctest.h>

#include <sstream>

#include "core/code/traits.hpp"
#include "tests/support/busy_trace.hpp"
#include "tests/support/failing_allocator.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/list_maker.hpp"
#include "tests/support/profiled.hpp"
#include "tests/support/steady_trace.hpp"
#include "tests/support/wave_script.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

using enum Category;

Instruction at_line(std::uint64_t line, Category category, std::uint64_t time, std::int64_t stall,
                    std::int64_t duration) {
  Instruction instruction = Instruction::of(category, {time}, stall, duration);
  instruction.pc = {line, 1};
  return instruction;
}

/// Takes waves that are written out by hand.
struct Bench {
  void add(std::uint64_t begin, std::vector<Instruction> instructions, std::optional<Cycles> earliest_open = Cycles{},
           std::uint8_t simd = 0, bool counted = true) {
    const Cycles end = instructions.back().finish();
    must(profile.add(
        {.simd = simd, .has_end = true, .begin_time = {begin}, .end_time = end, .instructions = list_of(instructions)},
        earliest_open, counted));
  }

  Totals line(std::uint64_t number) {
    profile.finish();
    Totals sum;
    must(profile.for_each_row([&](const ProfileKey& key, const Totals& totals) -> Result<> {
      if (key.pc.address == number) sum += totals;
      return {};
    }));
    return sum;
  }

  TestMemory memory;
  Profile profile{memory};
  ListMaker list_of;
};

/// Line n lies at address n, from 1 on.
struct NumberedLines final : KnownCode {
  const InstructionTraits* traits_at(Pc pc) const override {
    return pc.address != 0 ? &traits.at(pc.address) : nullptr;
  }
  std::array<InstructionTraits, 41> traits{};
};

void add_in_pieces(Profile& profile, ListMaker& list_of, const KeptWave& kept, std::size_t length,
                   bool counted = true) {
  const InstructionList all = list_of(kept.instructions);
  for (std::size_t first = 0; first < all.size(); first += length) {
    Wave piece = kept.wave;
    piece.goes_on = first + length < all.size();
    piece.instructions_before = first;
    piece.instructions = all.subspan(first).first(std::min(length, all.size() - first));
    must(profile.add(piece, Cycles{}, counted));
  }
}

/// Mostly straight code, with jumps, stretches without a PC, records that overlap, and a rare negative duration.
std::vector<Instruction> wander(Random& random, std::uint64_t time, std::size_t count) {
  std::vector<Instruction> records;
  bool has_pc = true;
  for (std::uint64_t line = 1; records.size() < count;
       line = random.one_in(20) ? random.between(1, 40) : line % 40 + 1) {
    const auto stall = static_cast<std::int64_t>(random.one_in(8) ? random.below(6) : 0);
    const auto work = static_cast<std::int64_t>(random.below(random.one_in(100) ? 80 : 4));
    time += random.below(7);
    records.push_back(at_line(line, line % 5 == 0 ? immediate : valu, time, stall, stall + work));
    if (stall == 0 && random.one_in(2000)) records.back().duration = -1;
    if (random.one_in(has_pc ? 100 : 20)) has_pc = !has_pc;
    if (!has_pc) records.back().pc = {};
  }
  return records;
}

/// A wave that only hides others. It has `count` pages of work from `first` on.
HeldWave worker_in_pages(Overlap& simd, std::uint64_t first, std::uint64_t count) {
  HeldWave wave = simd.blank_wave();
  must(wave.work.resize(count));
  for (WorkPage& page : wave.work.span()) page.index = first++;
  return wave;
}

}  // namespace

TEST_CASE("idle time runs from the latest end so far, and overlapping instructions share out the cycles") {
  Bench bench;
  bench.add(100, {at_line(1, valu, 110, 2, 20), at_line(2, salu, 120, 0, 4), at_line(3, immediate, 135, 10, 10)});
  CHECK(bench.line(1) == Totals{.hits = 1, .latency = 20, .stall = 2, .idle = 10, .cycles = 30, .exposed = 30});
  CHECK(bench.line(2) == Totals{.hits = 1, .latency = 4, .stall = 0, .idle = 0, .cycles = 0, .exposed = 0});
  CHECK(bench.line(3) == Totals{.hits = 1, .latency = 10, .stall = 10, .idle = 5, .cycles = 15, .exposed = 15});
}

TEST_CASE("only the work of another wave on the same SIMD hides time") {
  const auto exposed_beside = [](Instruction other, std::uint8_t simd, bool counted) {
    Bench bench;
    bench.add(0, {at_line(1, immediate, 0, 200, 200)});
    bench.add(0, {other, at_line(3, immediate, 300, 4, 4)}, std::nullopt, simd, counted);
    CHECK(bench.line(2).hits == (counted && other.category() != context ? 1 : 0));
    return bench.line(1).exposed;
  };
  for (const Category work : {smem, salu, vmem, flat, lds, valu, jump, Category::next, bvh})
    CHECK(exposed_beside(at_line(2, work, 50, 10, 40), 0, true) == 170);
  CHECK(exposed_beside(at_line(2, valu, 50, 10, 40), 0, false) == 170);
  CHECK(exposed_beside(at_line(2, valu, 190, 0, 40), 0, true) == 190);
  CHECK(exposed_beside(at_line(2, valu, 50, 10, 40), 1, true) == 200);
  for (const Category idle : {immediate, message, context, none})
    CHECK(exposed_beside(at_line(2, idle, 50, 0, 40), 0, true) == 200);
}

TEST_CASE("a matrix instruction is work for as long as it holds the pipe") {
  struct OneInstruction final : KnownCode {
    const InstructionTraits* traits_at(Pc pc) const override { return pc.address == 2 ? &matrix : nullptr; }
    InstructionTraits matrix{.token = TokenClass::valu, .operation = Operation::matrix, .matrix_cycles = 32};
  } const code;
  const auto hidden_by = [&](std::vector<Instruction> other, bool counted = true) {
    Bench bench;
    bench.add(0, {at_line(1, immediate, 0, 1000, 1000)});
    must(bench.profile.add({.has_end = true, .end_time = {1000}, .instructions = bench.list_of(other), .code = &code},
                           {}, counted));
    return 1000 - bench.line(1).exposed;
  };
  const auto issued_at = [](std::initializer_list<std::uint64_t> times) {
    std::vector<Instruction> records;
    for (const std::uint64_t time : times) records.push_back(at_line(2, valu, time, 0, 1));
    return records;
  };
  CHECK(hidden_by(issued_at({100})) == 32);
  CHECK(hidden_by(issued_at({100}), false) == 32);
  CHECK(hidden_by(issued_at({100, 200})) == 64);
  CHECK(hidden_by({at_line(2, valu, 100, 50, 54), at_line(3, valu, 160, 0, 4), at_line(3, valu, 180, 0, 4)}) == 34);
  CHECK(hidden_by({at_line(2, immediate, 100, 0, 1)}) == 0);
  // They queue, but only so far.
  CHECK(hidden_by(issued_at({100, 101, 102})) == 96);
  CHECK(hidden_by(issued_at({100, 101, 102, 103, 104, 105, 106, 107, 108, 109})) == 9 + 8 * 32);
}

TEST_CASE("a wait beside a wave that keeps the matrix pipe busy is hidden") {
  WaveScript trace(Generation::gfx9);
  trace.start({.slot = 1});
  trace.dispatch({}, {.entry = 0x1100});
  trace.start();
  std::string listing = "1000\t0\t4\ts_waitcnt vmcnt(0)\n";
  for (int line = 0; line < 100; ++line) {
    trace.wait(24);
    trace.run(valu);
    listing +=
        (std::ostringstream() << std::hex << 0x1100 + 8 * line).str() + "\t0\t8\tv_mfma_f32_32x32x8_f16 a[0:15]\n";
  }
  trace.immediate(1);
  trace.end();
  trace.end({.slot = 1});
  TestMemory memory;
  Listing code = listing_of(memory, listing);
  const Totals wait = profile_of(memory, trace.bytes(), &code, false).rows.at({{0x1000}, {0x1000}, immediate});
  CHECK(wait.cycles > 3200);
  CHECK(wait.exposed < wait.cycles / 50);
}

TEST_CASE("code that one wave does not fit gives no row, even for the waves that fit it") {
  WaveScript trace(Generation::gfx11);
  for (const std::uint64_t entry : {0x1000U, 0x1000U, 0x1100U}) {
    trace.dispatch({}, {.entry = entry});
    for (const Category second : {valu, entry == 0x1000 ? lds : valu}) {
      trace.start();
      trace.run(salu);
      trace.run(second);
      trace.end();
    }
  }
  TestMemory memory;
  Listing code = listing_of(memory, "1000\t0\t4\ts_add\n1004\t0\t4\tv_add\n1100\t0\t4\ts_add\n1104\t0\t4\tv_add\n");
  std::map<ProfileKey, std::uint64_t> hits;
  for (const auto& [key, totals] : profile_of(memory, trace.bytes(), &code, false).rows) hits[key] = totals.hits;
  CHECK(hits == std::map<ProfileKey, std::uint64_t>{{{{0x1000}, {}, salu}, 4},
                                                    {{{0x1000}, {}, lds}, 2},
                                                    {{{0x1000}, {}, valu}, 2},
                                                    {{{0x1100}, {0x1100}, salu}, 2},
                                                    {{{0x1100}, {0x1104}, valu}, 2}});
}

TEST_CASE("a wave that sits in s_endpgm, or at a barrier, hides nothing") {
  for (const Generation generation : all_generations) {
    CAPTURE(generation);
    WaveScript trace(generation);
    trace.start();
    trace.start({.slot = 1});
    trace.run(salu);
    const std::uint64_t own_work = generation == Generation::gfx9 ? 4 : 1;
    trace.at(100).immediate(1);
    if (generation != Generation::gfx9) {
      constexpr std::uint64_t barrier = 19;
      trace.at(200).inst(barrier);
      trace.at(500).immediate();
    }
    trace.at(900).run(message);
    trace.at(1000).end();
    trace.immediate(1);
    trace.end({.slot = 1});
    TestMemory memory;
    Totals waits;
    for (const auto& [key, totals] : profile_of(memory, trace.bytes(), nullptr).rows) waits += totals;
    CHECK(waits.cycles >= 1900);
    CHECK(waits.exposed == waits.cycles - own_work);
  }
}

TEST_CASE("two waves that work at once hide each other") {
  Bench bench;
  bench.add(60, {at_line(1, valu, 60, 0, 8)});
  bench.add(64, {at_line(2, salu, 64, 0, 8)});
  CHECK(bench.line(1).exposed == 4);
  CHECK(bench.line(2).exposed == 4);
}

TEST_CASE("a long stall counts in full") {
  Bench bench;
  bench.add(0,
            {at_line(1, immediate, 0, 17'000'004, 17'000'004), at_line(2, valu, 17'000'004, 1L << 40, (1L << 40) + 4)});
  CHECK(bench.line(1).stall == 17'000'004);
  CHECK(bench.line(2).latency == (1UL << 40U) + 4);
}

TEST_CASE("a gap of 2^60 cycles costs no memory") {
  constexpr std::uint64_t gap = std::uint64_t{1} << 60U;
  Bench bench;
  bench.add(0, {at_line(1, valu, 0, 0, 4), at_line(2, valu, gap, 0, 0x7FFF'FFFF)});
  CHECK(bench.line(2).exposed == gap - 4 + 0x7FFF'FFFF);
  CHECK(!bench.profile.is_exposure_exact());  // No instruction works for that long.
  CHECK(bench.memory.peak() < 10'000);
}

TEST_CASE("memory follows the waves that overlap, and is bounded even if one never ends") {
  for (const bool is_stuck : {false, true}) {
    Bench bench;
    std::vector<Instruction> instructions(500);
    std::uint64_t time = 0;
    for (std::size_t wave = 0; wave < 3000; ++wave) {
      const std::uint64_t begin = time;
      for (Instruction& instruction : instructions) instruction = at_line(1, valu, time += 8, 0, 4);
      bench.add(begin, instructions, Cycles{is_stuck ? 0 : begin});
    }
    CHECK(bench.line(1).hits == 1'500'000);
    CHECK(bench.profile.is_exposure_exact() == !is_stuck);
    CHECK(bench.memory.peak() < (is_stuck ? 16'000'000 : 100'000));
  }
}

TEST_CASE("the streaming profile equals a count of every cycle") {
  for (const Generation generation : all_generations) {
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
      CAPTURE(generation);
      CAPTURE(seed);
      TestMemory memory;
      const KernelRun run = run_kernel(generation, seed);
      Listing listing = listing_of(memory, run.listing);
      Random random(seed);
      RandomCode code(seed);
      for (const Profiled& found : {profile_of(memory, run.trace, &listing), profile_of(memory, run.trace, nullptr),
                                    profile_of(memory, busy_trace(generation, 1500, random), &code)}) {
        must(found.result);
        REQUIRE(!found.rows.empty());
        CHECK(found.is_exact);
        CHECK(found.rows == profile_slowly(found, 10'000'000).value());
      }
    }
  }
}

TEST_CASE("every backend gives the profile that the scalar rules give") {
  for (const Generation generation : all_generations) {
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
      CAPTURE(generation);
      CAPTURE(seed);
      TestMemory memory;
      Random random(seed);
      const KernelRun run = run_kernel(generation, seed, {.loop_length = 3 + 150 * seed});
      const ByteVector steady = steady_trace(generation, {.steps = 6000, .oddity = seed % 2 * 500}, random);
      Listing listing = listing_of(memory, run.listing);
      const auto profile = [&](bool of_kernel, ScanBackend backend) {
        return profile_of(memory, of_kernel ? run.trace : steady, of_kernel ? &listing : nullptr, false,
                          seed % 3 * 3000, backend);
      };
      for (const bool of_kernel : {true, false}) {
        const Profiled scalar = profile(of_kernel, ScanBackend::scalar);
        REQUIRE((!scalar.rows.empty() || !scalar.result));
        for (const ScanBackend backend : all_backends) {
          const Profiled found = profile(of_kernel, backend);
          CHECK((found.rows == scalar.rows && found.kinds == scalar.kinds && found.is_exact == scalar.is_exact));
        }
      }
    }
  }
}

TEST_CASE("sums pass 32 bits, with records and gaps of any length") {
  for (unsigned power = 9; power < 34; ++power) {
    for (const std::int64_t length : {(std::int64_t{1} << power) - 1, std::int64_t{1} << power}) {
      for (const std::uint64_t line : {0U, 1U}) {
        CAPTURE(length);
        const auto cycles = static_cast<std::uint64_t>(length);
        constexpr std::uint64_t count = 5000;
        std::vector<Instruction> waits;
        for (std::uint64_t index = 0; index < count; ++index) {
          // The waits overlap, so that their latency grows faster than time does.
          waits.push_back(
              at_line(line, immediate, index < count - 30 ? index : index + 2 * cycles, length - 1, length));
          if (line == 0) waits.back().pc = {};
        }
        Bench bench;
        bench.add(0, waits);
        const std::uint64_t life = count - 1 + 3 * cycles;
        CHECK(bench.line(line) == Totals{count, count * cycles, count * (cycles - 1), cycles + 1, life, life});
      }
    }
  }
}

TEST_CASE("work of any length hides just its own cycles, up to the bound on an instruction's work") {
  for (const std::int64_t length : {1, 63, 64, 65, 130, 1024, 1025}) {
    for (const std::uint64_t gap : {0U, 1U, 37U}) {
      CAPTURE(length);
      const std::uint64_t step = static_cast<std::uint64_t>(length) + gap;
      std::vector<Instruction> work;
      for (std::uint64_t index = 0; index < 1100; ++index) work.push_back(at_line(1, valu, index * step, 0, length));
      Bench bench;
      bench.add(0, work);
      bench.add(0, {at_line(2, immediate, 0, 0, static_cast<std::int64_t>(1100 * step))});
      CHECK(bench.line(2).exposed == 1100 * (gap + (length > 1024 ? 1 : 0)));
      CHECK(bench.profile.is_exposure_exact() == (length <= 1024));
    }
  }
}

TEST_CASE("idle time passes 32 bits in waves whose records are all short") {
  for (const std::uint64_t line : {0U, 1U}) {
    std::vector<Instruction> records;
    for (std::uint64_t index = 1; index <= 16; ++index) {
      records.push_back(at_line(line, immediate, index << 24U, 0, 0));
      if (line == 0) records.back().pc = {};
    }
    Bench bench;
    for (int wave = 0; wave < 40; ++wave) bench.add(0, records);
    constexpr std::uint64_t cycles = std::uint64_t{640} << 24U;
    CHECK(bench.line(line) == Totals{640, 0, 0, cycles, cycles, cycles});
  }
}

TEST_CASE("long waves and their pieces equal a count of every cycle, and a wave that is not counted has no rows") {
  NumberedLines code;
  Profiled whole;
  for (std::uint64_t line = 1; line < code.traits.size(); ++line) {
    code.traits[line].matrix_cycles = static_cast<std::uint8_t>(line == 21 ? 32 : line % 7 == 0 ? 4 : 0);
    whole.matrix_cycles[{line, 1}] = code.traits[line].matrix_cycles;
  }
  struct Case {
    std::uint64_t begin;
    std::size_t records, piece;
  };
  for (const auto& [begin, records, piece] : {Case{0, 1100, 1100}, Case{(1ULL << 28U) - 1000, 1100, 1050},
                                              Case{1ULL << 40U, 200, 17}, Case{3ULL << 62U, 100, 5}}) {
    Random random(piece);
    whole.waves.clear();
    for (const std::uint64_t number : {0U, 1U, 2U}) {
      const Wave wave{.number = number, .begin_time = {begin}, .entry = {number % 2}, .code = &code};
      whole.waves.push_back({wave, wander(random, begin, records)});
    }
    std::map<ProfileKey, Totals> expected = profile_slowly(whole, 100'000).value();
    expected.erase(expected.lower_bound({.entry = {1}}), expected.end());
    for (const ScanBackend backend : all_backends) {
      TestMemory memory;
      Profile profile(memory, backend);
      ListMaker list_of;
      for (const KeptWave& kept : whole.waves) add_in_pieces(profile, list_of, kept, piece, kept.wave.number != 1);
      profile.finish();
      std::map<ProfileKey, Totals> rows;
      must(profile.for_each_row([&](const ProfileKey& key, const Totals& totals) -> Result<> {
        rows[key] = totals;
        return {};
      }));
      CHECK((rows == expected && profile.is_exposure_exact()));
    }
  }
}

TEST_CASE("matrix work that outlasts a stint or a piece hides other waves, and never its own") {
  NumberedLines code;
  code.traits[2].matrix_cycles = 200;
  for (const std::size_t piece : {1024U, 2000U}) {
    // The last three of 1,024 records fill the pipe from cycle 1,021 to 1,621. The one after them adds 200 cycles.
    KeptWave kept{{.code = &code}, {}};
    for (std::uint64_t time = 0; time < 1100; ++time) {
      const bool is_matrix = time >= 1021 && time <= 1024;
      kept.instructions.push_back(at_line(is_matrix ? 2 : 1, is_matrix ? valu : immediate, time, 0, 1));
    }
    Bench bench;
    add_in_pieces(bench.profile, bench.list_of, kept, piece);
    bench.add(0, {at_line(3, immediate, 0, 3000, 3000)});
    CHECK(std::array{bench.line(1).exposed, bench.line(2).exposed, bench.line(3).exposed} ==
          std::array<std::uint64_t, 3>{1096, 4, 2200});
  }
}

TEST_CASE("a record without a category keeps its PC, also among records that have none") {
  const Instruction lost = Instruction::of(none, {0}, 0, 4);
  Bench bench;
  bench.add(0, {at_line(1, none, 0, 0, 4), lost, at_line(1, none, 8, 0, 4), lost, lost});
  CHECK(bench.line(0).hits == 3);
  CHECK(bench.line(1).hits == 2);
}

TEST_CASE("a wait on several counters is of the kind of those that it ever finds raised") {
  enum Line : std::uint8_t { wait_for_all = 1, read_lds, read_memory, drain_loads, leave_one_load };
  NumberedLines code;
  code.traits[read_lds].raises.add(Counter::ds);
  code.traits[read_memory].raises.add(Counter::load);
  for (const Line line : {wait_for_all, drain_loads, leave_one_load}) {
    code.traits[line].operation = Operation::wait;
    code.traits[line].set_limit(Counter::load, line == leave_one_load ? 1 : 0);
  }
  code.traits[wait_for_all].set_limit(Counter::ds, 0);
  struct Case {
    std::vector<std::vector<Line>> waves;
    TimeKind kind;
  };
  for (const Case& each : {
           Case{{{wait_for_all}}, TimeKind::wait_vm},
           Case{{{wait_for_all}, {read_lds, wait_for_all}}, TimeKind::wait_lgkm},
           Case{{{read_lds, wait_for_all}, {read_memory, wait_for_all}}, TimeKind::wait_vm},
           Case{{{read_memory}, {read_lds, wait_for_all}}, TimeKind::wait_lgkm},
           Case{{{read_memory, read_lds, drain_loads, wait_for_all}}, TimeKind::wait_lgkm},
           Case{{{read_memory, read_memory, read_lds, leave_one_load, wait_for_all}}, TimeKind::wait_vm},
       }) {
    for (const std::size_t piece : {1U, 9U}) {
      Bench bench;
      for (const std::vector<Line>& lines : each.waves) {
        KeptWave kept{{.code = &code}, {}};
        for (const Line line : lines)
          kept.instructions.push_back(at_line(line,
                                              line == read_lds      ? lds
                                              : line == read_memory ? vmem
                                                                    : immediate,
                                              0, 0, 4));
        add_in_pieces(bench.profile, bench.list_of, kept, piece);
      }
      CHECK(bench.profile.kind_of({{}, {wait_for_all, 1}, immediate}) == each.kind);
    }
  }
}

TEST_CASE("time is of the kind of a wait's counter, or else of the operation, or else of the token") {
  std::string kinds;
  for (std::uint8_t index = 0; index < counter_count; ++index) {
    InstructionTraits wait{.operation = Operation::wait};
    wait.set_limit(Counter{index}, 0);
    if (time_kind_of(&wait, immediate) != TimeKind::wait_vm) kinds.append(name(Counter{index})).append(" ");
  }
  CHECK(kinds == "lgkmcnt expcnt dscnt kmcnt ");
  const auto kind = [](const InstructionTraits& traits) { return name(time_kind_of(&traits, salu)); };
  for (const Operation operation : {Operation::barrier, Operation::barrier_signal, Operation::barrier_wait,
                                    Operation::other_barrier_signal, Operation::other_barrier_wait})
    CHECK(kind({.operation = operation}) == "barrier");
  kinds = kind({.token = TokenClass::valu, .operation = Operation::matrix});
  for (const TokenClass token :
       {TokenClass::valu, TokenClass::lds, TokenClass::vmem, TokenClass::flat, TokenClass::bvh, TokenClass::smem})
    kinds.append(" ").append(kind({.token = token}));
  for (const Category category : {context, valu}) kinds.append(" ").append(name(time_kind_of(nullptr, category)));
  CHECK(kinds == "matrix valu lds vmem vmem vmem scalar context unknown");
}

TEST_CASE("most memory of the waves that were held is given back once they are counted") {
  Bench bench;
  const std::vector<Instruction> waits(200, at_line(1, immediate, 0, 4, 4));
  for (int wave = 0; wave < 300; ++wave) bench.add(0, waits);
  CHECK(bench.line(1).hits == 60'000);
  CHECK(bench.memory.used() < bench.memory.peak() / 2);
}

TEST_CASE("a SIMD holds 8 MiB of waves, or 32 of its largest, and none that ends by the horizon") {
  // The waves end at cycle 10. Returns how many of 70 it takes until one is counted early.
  const auto waves_taken = [](std::size_t kibibytes, std::uint64_t horizon) {
    TestMemory memory;
    Overlap simd(memory);
    std::array<std::uint64_t, 1> exposed{};
    std::uint64_t waves = 0;
    for (; simd.is_exact() && waves < 70; ++waves) {
      HeldWave wave = simd.blank_wave();
      wave.shares = 1;
      must(wave.ends.assign(std::array<std::uint64_t, 1>{10}));
      must(wave.runs.push({Run::scattered, 1}));
      must(wave.scattered.resize((kibibytes * 1024 - wave.bytes()) / sizeof(std::uint32_t)));
      must(simd.add(std::move(wave), horizon, exposed));
    }
    CHECK(exposed[0] == 10 * waves);
    return waves;
  };
  CHECK(waves_taken(128, 9) == 65);
  CHECK(waves_taken(288, 9) == 33);
  CHECK(waves_taken(128, 10) == 70);
}

TEST_CASE("a SIMD remembers 32 MiB of work, and no more") {
  TestMemory memory;
  Overlap simd(memory);
  constexpr std::uint64_t pages = (32U << 20U) / (2 * sizeof(CycleBits));
  for (std::uint64_t first = 0; first < pages; first += 1024) must(simd.add(worker_in_pages(simd, first, 1024), 0, {}));
  CHECK(simd.is_exact());
  must(simd.add(worker_in_pages(simd, pages, 1), 0, {}));
  CHECK(!simd.is_exact());
}

TEST_CASE("waves that keep going back in time use up the steps that their work earns") {
  TestMemory memory;
  Overlap simd(memory);
  // A wave and each of its pages earn 128 steps. Each later wave passes all 384 pages, and so loses 128.
  must(simd.add(worker_in_pages(simd, 0, 384), 0, {}));
  for (int wave = 0; wave < 385; ++wave) must(simd.add(worker_in_pages(simd, 0, 1), 0, {}));
  CHECK(simd.is_exact());
  must(simd.add(worker_in_pages(simd, 0, 1), 0, {}));
  CHECK(!simd.is_exact());
}

TEST_CASE("the bound on held waves counts the buffers that they inherit, and holds for the shortest waves") {
  const std::vector<Instruction> records(20'000, Instruction::of(immediate, {0}, 4, 4));
  for (const bool follows_long_wave : {true, false}) {
    Bench bench;
    const InstructionList list = bench.list_of(records);
    for (int wave = 0; wave < (follows_long_wave ? 120 : 60'000); ++wave) {
      if (follows_long_wave) must(bench.profile.add({.has_end = true, .instructions = list}, Cycles{}, false));
      must(bench.profile.add({.has_end = true, .end_time = {4}, .instructions = list.first(1)}, Cycles{}));
    }
    CHECK(bench.memory.peak() < (follows_long_wave ? 1'000'000 : 20'000'000));
  }
}

TEST_CASE("a load that an empty EXEC skips is not what a wait waits for") {
  NumberedLines code;
  code.traits[1].token = TokenClass::vmem;
  code.traits[1].raises.add(Counter::vm);
  code.traits[2].raises.add(Counter::lgkm);
  code.traits[3].operation = Operation::wait;
  code.traits[3].set_limit(Counter::vm, 0);
  code.traits[3].set_limit(Counter::lgkm, 0);
  for (const Category load : {immediate, vmem}) {
    Bench bench;
    const KeptWave wave{{.code = &code},
                        {at_line(1, load, 0, 0, 4), at_line(2, lds, 4, 0, 4), at_line(3, immediate, 8, 0, 4)}};
    add_in_pieces(bench.profile, bench.list_of, wave, 3);
    CHECK(bench.profile.kind_of({{}, {3, 1}, immediate}) == (load == vmem ? TimeKind::wait_vm : TimeKind::wait_lgkm));
  }
}

TEST_CASE("a profile reports every failed allocation") {
  const KernelRun run = run_kernel(Generation::gfx11, 1, {.waves = 3, .loop_length = 6});
  CHECK(fail_each_allocation([&](Memory& memory) { return profile_of(memory, run.trace, nullptr, false).result; }) >
        10);
}
