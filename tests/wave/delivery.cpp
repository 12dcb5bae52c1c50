// What a listener learns beside the records: the earliest open wave, slot events, and the place of its own error.
#include <doctest/doctest.h>

#include "core/stitch/decoder.hpp"
#include "tests/support/wave_script.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// For a wave it logs `earliest_open` of the first `simds` SIMDs, and for a slot event
/// "earlier records, what, time, cu.simd.slot".
struct Watcher final : DecodeListener {
  explicit Watcher(const Wanted& wanted, ScanBackend backend = best_backend())
      : decoder(memory, {}, wanted, *this, nullptr, backend) {}

  Result<> on_wave(const Wave& wave) override {
    if (wave.goes_on) add("piece to ", wave.end_time.value);
    for (std::uint8_t simd = 0; simd < simds; ++simd) {
      const std::optional<Cycles> earliest = decoder.earliest_open(simd);
      (log += ' ') += earliest ? std::to_string(earliest->value) : "-";
    }
    log += ';';
    return answer;
  }
  Result<> on_slot_event(gsl::span<const Occupancy> earlier, const SlotEvent& event) override {
    add("", earlier.size());
    add(std::array{" nothing ", " word ", " save ", " restore ", " loss "}.at(std::to_underlying(event.what)),
        event.word.time.value);
    add(" ", event.word.cu);
    add(".", event.word.simd);
    add(".", event.word.slot);
    log += event.is_traced ? " traced; " : "; ";
    return {};
  }
  Result<> on_shader_data(gsl::span<const ShaderData> /*records*/) override { return fail(Cause::stopped_by_caller); }

  void add(const char* before, std::uint64_t value) { (log += before) += std::to_string(value); }
  std::string watch(const TraceBuilder& trace) {
    must(decoder.feed(trace.bytes(), true));
    return log;
  }

  std::uint8_t simds = 1;
  Result<> answer;
  std::string log;
  TestMemory memory;
  Decoder decoder;
};

}  // namespace

TEST_CASE("gfx9: each SIMD has its own earliest open wave") {
  WaveScript trace(Generation::gfx9);
  constexpr std::array<WavePlace, 5> places{{{.slot = 9}, {}, {.simd = 3, .slot = 9}, {.simd = 1}, {.slot = 3}}};
  for (std::size_t index = 0; index < places.size(); ++index) trace.at(4 + 4 * index).start(places[index]);
  for (const std::size_t index : {4U, 0U, 3U, 1U, 2U}) trace.end(places[index]);
  Watcher watcher({.waves = true});
  watcher.simds = 4;
  CHECK(watcher.watch(trace) == " 4 16 - 12; 8 16 - 12; 8 - - 12; - - - 12; - - - -;");
}

TEST_CASE("the earliest open wave may lie under later ones, or have ended and wait for a jump's target") {
  WaveScript trace(Generation::gfx12);
  for (const std::uint64_t time : {4U, 6U, 8U}) trace.at(time).start({.slot = 31});
  trace.at(12).start();
  trace.inst(5);
  trace.end();
  for (int count = 0; count < 3; ++count) trace.end({.slot = 31});
  trace.jump_target(0x1000);
  CHECK(Watcher({.instructions = true}).watch(trace) == " 4; 4; 12; -;");
}

TEST_CASE("of a wave in pieces, only what follows its latest piece is open") {
  for (const Generation generation : {Generation::gfx9, Generation::gfx12}) {
    WaveScript trace(generation);
    trace.start();
    for (int count = 0; count < 19; ++count) trace.run(Category::salu);  // All but two stay for the last piece.
    must(trace.tokens.pad(600));
    trace.end();
    CHECK(Watcher({.instructions = true, .piece_bytes = 200}).watch(trace) ==
          (generation == Generation::gfx9 ? "piece to 20 20; -;" : "piece to 17 17; -;"));
  }
}

TEST_CASE("a slot event has its place, the starts and ends before it, and whether its SIMD is traced") {
  WaveScript trace(Generation::gfx12, {{Field::sa, 1}, {Field::cu, 3}, {Field::simd, 2}});
  const auto put = [&](Kind kind, std::uint64_t array, std::uint64_t simd, FieldValue more) {
    trace.put(kind, {{Field::sa, array}, {Field::cu, 3}, {Field::simd, simd}, {Field::wave, 5}, more});
  };
  trace.start({1, 3, 2, 5});
  trace.at(10);
  put(Kind::shader_data, 1, 2, {Field::data, 1});
  put(Kind::shader_data, 1, 1, {Field::data, 1});
  put(Kind::shader_data, 0, 2, {Field::data, 1});
  put(Kind::wave_start, 1, 2, {Field::count, 66});
  trace.at(30);
  put(Kind::wave_start, 1, 2, {Field::count, 68});
  trace.at(40).lose_packets();
  trace.end({1, 3, 2, 5});
  CHECK(Watcher({.occupancy = true, .markers = true}).watch(trace) ==
        "1 word 10 131.2.5 traced; 0 word 10 131.1.5; 0 word 10 3.2.5; 0 save 10 131.2.5; 2 restore 30 131.2.5; "
        "0 loss 40 0.0.0; 1 nothing 0 0.0.0; ");
}

TEST_CASE("the slot events after a batch of occupancy show all of the next") {
  Watcher watcher({});
  Recorder recorder(watcher.memory, {}, {.occupancy = true, .markers = true}, watcher, nullptr);
  for (const int records : {2, 3}) {
    for (int count = 0; count < records; ++count) must(recorder.add_start({}, {}, {}, {}));
    must(recorder.deliver_lists());
  }
  CHECK(watcher.log == "2 nothing 0 0.0.0; 3 nothing 0 0.0.0; ");
}

TEST_CASE("a listener's error has the offset of the token that caused the call, or else that of the trace's end") {
  for (const Generation generation : {Generation::gfx9, Generation::gfx12}) {
    for (const bool has_end : {true, false}) {
      WaveScript trace(generation);
      trace.start();
      trace.run(Category::salu);
      const ByteOffset end = trace.end_wave({.slot = static_cast<std::uint8_t>(has_end ? 0 : 1)}).byte();
      must(trace.tokens.pad(300));
      const Error expected{Cause::stopped_by_caller, has_end ? end : ByteOffset{trace.bytes().size()}};
      for (const auto& [instructions, backend] :
           {std::pair{false, best_backend()}, {true, best_backend()}, {true, ScanBackend::scalar}}) {
        Watcher watcher({.waves = true, .instructions = instructions}, backend);
        watcher.answer = fail(Cause::stopped_by_caller);
        CHECK(watcher.decoder.feed(trace.bytes(), true).error() == expected);
      }
    }
  }
}

TEST_CASE("the verdict has the realtime frequency even if no listener is told, and says what it has counted") {
  WaveScript trace(Generation::gfx12);
  must(trace.state.enable_markers());
  must(trace.state.agent_info(AgentInfo::realtime_khz, 25));
  TestMemory memory;
  Listing listing = listing_of(memory, "");
  for (const bool instructions : {false, true}) {
    const Decoded some = decode(trace.bytes(), {.wanted = {.instructions = instructions}, .source = &listing});
    CHECK((some.verdict.realtime_hz == 25'000 && some.realtime_hertz == 0));
    CHECK((some.verdict.instructions_counted == instructions && some.verdict.stitched == instructions));
  }
}
