// What holds for any trace: chunks, the choice of records, batches, memory, errors.
#include <doctest/doctest.h>

#include "core/stitch/decoder.hpp"
#include "tests/support/busy_trace.hpp"
#include "tests/support/decode_properties.hpp"
#include "tests/support/failing_allocator.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/wave_script.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// A recorder of gfx9's lists, and the sizes in which they come.
struct BatchSizes final : DecodeListener {
  explicit BatchSizes(std::size_t budget = default_memory_budget) : memory(budget) {
    must(recorder.start(plain_header(Generation::gfx9)));
  }
  Result<> on_realtime(gsl::span<const RealtimePair> list) override { return note(list.size()); }
  Result<> on_other_simd(gsl::span<const OtherSimdInstruction> list) override { return note(list.size()); }
  Result<> on_perf_samples(gsl::span<const PerfSample> list) override { return note(list.size()); }
  Result<> on_slot_event(gsl::span<const Occupancy> list, const SlotEvent& /*event*/) override {
    return note(list.size());
  }
  Result<> note(std::size_t size) {
    sizes.push_back(size);
    return {};
  }
  void add_other_simd(std::size_t count) {
    for (; count > 0; --count) must(recorder.add_other_simd({}, 1, Category::lds));
  }

  std::vector<std::size_t> sizes;
  TestMemory memory;
  Recorder recorder{memory, {}, all_records, *this, nullptr};
};

}  // namespace

TEST_CASE("chunks and the choice of records change no record") {
  std::size_t instructions = 0;
  for (const Generation generation : all_generations) {
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      Random random(seed);
      RandomCode code(seed);
      const ByteVector trace =
          seed % 4 == 0 ? random_trace(generation, 1000, random) : busy_trace(generation, 800, random);
      const TraceOptions options{.quirks = seed % 3 == 0 ? quirks_of_0_1_6 : Quirks{}};
      const Decoded all = check_decoding(trace, {.options = options, .source = &code}, random);
      CHECK(all.result.has_value());
      instructions += all.verdict.instructions_with_pc;
    }
  }
  CHECK(instructions > 3000);
}

TEST_CASE("a WAVE_READY overtakes at most 64 tokens, wherever the chunks end") {
  WaveScript trace(Generation::gfx11);
  trace.start();
  trace.at(10);
  for (int i = 0; i < 1000; ++i) trace.inst(0);
  trace.put(Kind::wave_ready, {{Field::mask, 1}});
  trace.at(20).end();
  const Decoded whole = trace.decoded();
  CHECK(whole.waves.at(0).instructions.size() == 1001);
  for (const std::size_t longest : {1U, 7U, 500U})
    CHECK(decode(trace.bytes(), {.longest_chunk = longest}).waves == whole.waves);
}

TEST_CASE("an incomplete last token is dropped and counted") {
  WaveScript trace(Generation::gfx12);
  trace.at(7).start();
  trace.put(Kind::timestamp, {{Field::realtime, 1}, {Field::value, 99}});
  const ByteVector bytes = trace.bytes();
  const Decoded all = decode(Bytes(bytes).first(bytes.size() - 3));
  CHECK((all.result.has_value() && all.realtime.empty() && all.waves.size() == 1));
  CHECK(
      (all.verdict.leftover_bits == 40 && all.verdict.bytes == bytes.size() - 3 && all.verdict.end_time == Cycles{7}));
}

TEST_CASE("an unassigned prefix is counted, and ends the PCs of the waves that it may belong to") {
  WaveScript trace(Generation::gfx11);
  trace.start();
  trace.run(Category::salu);
  const NibbleOffset offset = trace.tokens.position();
  must(trace.tokens.raw(0x7, 1));
  trace.run(Category::salu);
  trace.end();
  const Decoded all = trace.decoded({}, {"s_add_u32 s0, 1", "s_add_u32 s0, 1"});
  CHECK(all.verdict.unknown_tokens.places()[0] == StreamPlace{offset, {8}});
  CHECK(lines_of(all.waves.at(0)) == "0 ?");
  CHECK(all.notices.empty());
}

TEST_CASE("what is no trace is refused, and so is more data after the last chunk") {
  CHECK(decode({}).result.error().cause == Cause::empty_input);
  CHECK(decode(from_hex("1f 8b 08 00 00 00 00 00")).result.error().cause == Cause::compressed_input);
  const ByteVector header = WaveScript(Generation::gfx9).bytes();
  CHECK(decode(header, {.options = {.target = GpuTarget{11, 0, 0}}}).result.error().cause == Cause::target_mismatch);

  struct Deaf final : DecodeListener {
  } listener;
  TestMemory memory;
  Decoder decoder(memory, {}, {}, listener);
  CHECK(!decoder.header());
  CHECK(decoder.feed(header, true).has_value());
  CHECK(decoder.header() == plain_header(Generation::gfx9));
  CHECK(decoder.feed(header, true).error().cause == Cause::already_finished);
}

TEST_CASE("a header of another version is an error, and all before it is delivered") {
  WaveScript trace(Generation::gfx11);
  trace.at(8).start();
  const ByteOffset offset = trace.tokens.position().byte();
  must(trace.tokens.header(plain_header(Generation::gfx12)));
  trace.at(90).end();
  const Decoded all = decode(trace.bytes());
  CHECK(all.result.error() == Error{Cause::version_changed, offset});
  CHECK(occupancy_of(all) == "+8 0.0.0 1000");
  CHECK((all.waves.size() == 1 && all.verdict.bytes == offset.value && all.verdict.end_time == Cycles{8}));
}

TEST_CASE("a listener's error ends the decode for good") {
  struct Stopper final : DecodeListener {
    Result<> on_wave(const Wave& /*wave*/) override {
      ++waves;
      return fail(Cause::stopped_by_caller);
    }
    int waves = 0;
  } listener;
  const KernelRun run = run_kernel(Generation::gfx12, 1);
  TestMemory memory;
  Decoder decoder(memory, {}, all_records, listener);
  CHECK(decoder.feed(run.trace, false).error().cause == Cause::stopped_by_caller);
  CHECK(decoder.feed({}, true).error().cause == Cause::stopped_by_caller);
  CHECK(listener.waves == 1);
}

TEST_CASE("long lists come in batches") {
  WaveScript trace(Generation::gfx12);
  for (std::size_t i = 0; i < batch_size + 5; ++i) trace.inst(80);
  for (std::size_t i = 0; i < batch_size / 2 + 1; ++i) trace.end({.cu = 1});
  using enum Records::Call;
  const decltype(Records::calls) expected{
      {header, 1}, {other_simd, batch_size}, {occupancy, batch_size}, {occupancy, 2}, {other_simd, 5}};
  CHECK(trace.decoded().calls == expected);
}

TEST_CASE("realtime pairs come in batches, and no slot event comes unasked") {
  BatchSizes lists;
  for (std::size_t count = 0; count <= batch_size; ++count) must(lists.recorder.add_realtime({}));
  must(lists.recorder.deliver_lists());
  CHECK(lists.sizes == std::vector<std::size_t>{batch_size, 1});
}

TEST_CASE("counter samples come in batches") {
  BatchSizes lists;
  const Token sample{.table = &token_table(Generation::gfx9), .word = 0xE, .kind = Kind::perf};
  for (std::size_t count = 0; count <= batch_size; ++count) must(lists.recorder.add_perf_sample(sample));
  CHECK(lists.sizes == std::vector{batch_size});
}

TEST_CASE("a list that passes 256 records takes room for a batch, if that is under a 16th of the budget left") {
  constexpr std::size_t each = sizeof(OtherSimdInstruction);
  for (const std::size_t spare : {0U, 16U}) {
    BatchSizes lists((256 + 16 * batch_size) * each + spare);
    lists.add_other_simd(257);
    CHECK(lists.memory.used() == (spare == 0 ? 512 : batch_size) * each);
  }
}

TEST_CASE("a batch keeps its size, though a tight budget has left its list with room for more") {
  constexpr std::size_t each = sizeof(OtherSimdInstruction);
  BatchSizes lists(4 * batch_size * each);
  lists.add_other_simd(batch_size / 2);
  Buffer<std::byte> other_use(lists.memory);
  must(other_use.reserve_more(lists.memory.available() - 40'000 * each));
  lists.add_other_simd(1);
  other_use.release();
  lists.add_other_simd(batch_size / 2);
  CHECK(lists.sizes == std::vector{batch_size});
}

TEST_CASE("waits, traps and jump targets take no memory unless instructions are wanted") {
  for (const Generation generation : {Generation::gfx9, Generation::gfx12}) {
    for (const ScanBackend backend : {ScanBackend::scalar, best_backend()}) {
      const auto peak = [&](int rounds) {
        WaveScript trace(generation);
        trace.start();
        for (int round = 0; round < rounds; ++round) {
          trace.run(Category::immediate);
          trace.run(Category::context);
          trace.inst(generation == Generation::gfx9 ? 7 : 117);
          trace.jump_target(0x1000);
        }
        return decode(trace.bytes(), {.wanted = {.waves = true, .other_simd = true}, .backend = backend}).peak_memory;
      };
      CHECK(peak(300) == peak(1));
    }
  }
}

TEST_CASE("memory follows the live waves, and a list of waves needs none for instructions") {
  for (const Generation generation : all_generations) {
    const auto peak = [&](int waves, int instructions, const Wanted& wanted) {
      WaveScript trace(generation);
      for (int wave = 0; wave < waves; ++wave) {
        trace.start();
        for (int i = 0; i < instructions; ++i) trace.run(Category::salu);
        trace.end();
      }
      return decode(trace.bytes(), {.wanted = wanted}).peak_memory;
    };
    CHECK(peak(200, 50, {.instructions = true}) == peak(2, 50, {.instructions = true}));
    CHECK(peak(1, 50'000, {.waves = true}) == peak(1, 1000, {.waves = true}));
    CHECK(peak(1, 5000, {.instructions = true}) > peak(1, 1, {.instructions = true}) + 5000 * sizeof(Instruction));
  }
}

TEST_CASE("tokens that expand to many records meet the budget, and what was delivered stands") {
  WaveScript trace(Generation::gfx12);
  trace.start();
  trace.at(10).inst(0);
  trace.end();
  for (std::uint8_t slot = 0; slot < 16; ++slot) trace.start({.slot = slot});
  const ByteOffset flood = trace.tokens.position().byte();
  for (int i = 0; i < 5000; ++i) trace.put(Kind::immediate, {{Field::delta, 3}, {Field::mask, 0xFFFF}});
  TestMemory memory(1'000'000);
  const Decoded all = decode(trace.bytes(), {.memory = &memory});
  CHECK(all.result.error().cause == Cause::budget_exceeded);
  CHECK(all.result.error().offset > flood);
  CHECK(instructions_of(all.waves.at(0)) == "salu 10 0 1");
}

TEST_CASE("every allocation may fail") {
  for (const Generation generation : all_generations) {
    Random random(3);
    RandomCode code(3);
    const ByteVector trace = busy_trace(generation, 500, random);
    const auto work = [&](Memory& memory) {
      return decode(trace, {.source = &code, .longest_chunk = 90, .memory = &memory}).result;
    };
    CHECK(fail_each_allocation(work) > 30);
  }
}

TEST_CASE("after losses, starts and ends stay balanced") {
  for (const Generation generation : all_generations) {
    Random random(5);
    WaveScript trace(generation);
    std::size_t lost_starts = 0;
    std::size_t lost_ends = 0;
    for (std::uint8_t slot = 0; slot < 8; ++slot) {
      const WavePlace place{.cu = static_cast<std::uint8_t>(slot % 2), .slot = slot};
      for (int turn = 0; turn < 20; ++turn) {
        // A whole wave follows each broken one.
        const std::uint64_t fate = turn % 2 == 0 ? random.below(3) : 2;
        fate == 0 ? trace.lose_packets() : trace.start_wave(place);
        trace.wait(8);
        fate == 1 ? trace.lose_packets() : trace.end_wave(place);
        lost_starts += fate == 0 ? 1 : 0;
        lost_ends += fate == 1 ? 1 : 0;
      }
    }
    const Decoded all = trace.decoded();
    std::array<int, 8> balance{};
    for (const Occupancy& record : all.occupancy) balance[record.slot] += record.start ? 1 : -1;
    CHECK(balance == std::array<int, 8>{});
    CHECK((all.verdict.waves_without_start == lost_starts && all.verdict.waves_without_end == lost_ends));
    CHECK((all.verdict.packet_losses.count == lost_starts + lost_ends &&
           all.verdict.packet_losses.places().size() == 16));
  }
}

TEST_CASE("a clock that passes 2^64 wraps, and durations stay right") {
  WaveScript trace(Generation::gfx12);
  trace.start({.slot = 1});
  trace.stalled(1);
  constexpr std::uint64_t longest_gap = (std::uint64_t{1} << 52U) - 1;
  for (int gap = 0; gap < 4096; ++gap) {
    trace.put(Kind::timestamp, {{Field::value, longest_gap}});
    if (gap % 2048 == 2047) trace.immediate(1);
  }
  trace.start();  // 4,096 cycles before the clock wraps.
  trace.inst(0);
  trace.wait(4100);
  trace.immediate();
  trace.end();
  const KeptWave wave = trace.decoded().waves.at(0);
  CHECK(wave.wave.end_time == Cycles{4});
  CHECK(timeline_of(wave) == "exec 1; wait 4100");
}
