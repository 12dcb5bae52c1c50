// The numbers that the reader and the writer share, held against the hardware's and the profiler's own.
#include <doctest/doctest.h>

#include "tests/support/decoded.hpp"
#include "tests/support/scan_log.hpp"
#include "tests/support/token_list.hpp"
#include "tests/support/trace_builder.hpp"

using namespace wavescan;
using namespace wavescan::support;

TEST_CASE("each register of a dispatch has its address") {
  for (const Generation generation : all_generations) {
    const bool is_gfx9 = generation == Generation::gfx9;
    TraceBuilder trace(generation);
    for (std::uint64_t address = 1; address < 0x40; ++address) {
      if (is_gfx9) trace.put(Kind::reg_cs, {{Field::address, address}, {Field::data, address}});
      if (!is_gfx9) trace.put(Kind::reg, {{Field::compute, 1}, {Field::address, address}, {Field::data, address}});
    }
    if (!is_gfx9) trace.put(Kind::reg, {{Field::compute, 1}, {Field::address, 0x107}, {Field::data, 99}});
    trace.wait(40);
    const NibbleOffset offset = is_gfx9 ? trace.put(Kind::reg_cs, {{Field::data, 1}})
                                        : trace.put(Kind::reg_init, {{Field::type, 2}, {Field::data, 1}});
    const Dispatch found = decode(trace.bytes(), {.wanted = {.dispatches = true}}).dispatches.at(0);
    CHECK((found.offset == offset && found.time == Cycles{40}));
    CHECK(found.workgroup == std::array{7U, 8U, 9U});
    CHECK(found.entry == Pc{0x0D00'0000'0C00});
    CHECK(found.packet_address == 0xF'0000'000E);
    CHECK(found.rsrc == std::array{0x12U, 0x13U, is_gfx9 ? 0x2DU : 0x28U});
    CHECK((Registers::tracks(generation, 0x13) && !Registers::tracks(generation, 0x14)));
  }
}

TEST_CASE("each word of a code object's marker has its type, and the realtime clock its register") {
  TraceBuilder trace(Generation::gfx9);
  must(trace.state.enable_markers());
  CHECK(copy_of(trace.tokens.bytes().last(8)) == from_hex("82 8c 42 c3 00 52 4f 43"));  // As in a real trace.
  for (const std::uint32_t word : {0x504U, 1U, 0x604U, 2U, 0x104U, 3U, 0x404U, 4U, 0x204U, 5U, 0x304U, 6U, 4U, 0U})
    must(trace.state.user_data({}, 0xC342, word));
  for (const std::uint32_t word : {5U, 7U, 8U, 9U}) must(trace.state.user_data({}, 0xC343, word));
  const ScanLog log = scan(trace.bytes());
  CHECK(log.events.at(0).code_object == CodeObject{0x2'0000'0001, 0x6'0000'0005, 0x4'0000'0003, false});
  CHECK(log.realtime == std::vector<RealtimePair>{{{}, 0x8'0000'0009}});
}

TEST_CASE("one code object too many is an error at its last word, and a new stream begins with none") {
  TraceBuilder trace(Generation::gfx12);
  must(trace.state.enable_markers());
  for (const std::uint64_t id : {1U, 2U}) must(trace.state.load({id, 0x1000 * id, 0x100}));
  TestMemory memory;
  StreamState state(memory, {.limits = {.code_objects = 1}});
  ScanLog log;
  must(state.start(plain_header(Generation::gfx12)));
  Result<> result;
  for (const Token& token : tokens_of(trace.bytes())) result = state.apply(token, log);
  CHECK(result.error() == Error{Cause::too_many_code_objects, {trace.bytes().size() - 8}});
  const std::uint64_t revision = state.code_objects.revision();
  must(state.start(plain_header(Generation::gfx12)));
  CHECK((state.code_objects.is_blank() && state.code_objects.revision() != revision && !state.latched.markers.enabled));
}

TEST_CASE("a driver's words come with their queue and their place in the marker, until ROCm's markers begin") {
  struct Words final : StateListener {
    Result<> on_driver_word(Queue queue, const DriverWord& word) override {
      seen.push_back({queue.index(), std::to_underlying(word.kind), word.first, word.index, word.word, word.is_last});
      return {};
    }
    std::vector<std::array<std::uint64_t, 6>> seen;
  } words;
  TraceBuilder trace(Generation::gfx12);
  must(trace.state.user_data({1, 2}, marker_register, 0x103));
  must(trace.state.user_data({1, 2}, realtime_register, 77));
  must(trace.state.enable_markers());  // To a driver's reader this word begins an event.
  must(trace.state.user_data({1, 2}, marker_register, 6));
  TestMemory memory;
  StreamState state(memory, {});
  must(state.start(plain_header(Generation::gfx12)));
  for (const Token& token : tokens_of(trace.bytes())) must(state.apply(token, words));
  CHECK(words.seen == decltype(words.seen){
                          {6, 3, 0x103, 0, 0x103, 0}, {6, 3, 0x103, 1, 77, 1}, {0, 0, 0x434F5200, 0, 0x434F5200, 0}});
}

TEST_CASE("release 0.1.6 is the only one that can be imitated") {
  CHECK(must(parse_compat(std::string("0.1.6"))).wrong_code_tolerated);
  CHECK(parse_compat(std::string("0.1.7")).error().cause == Cause::unknown_compat);
}
