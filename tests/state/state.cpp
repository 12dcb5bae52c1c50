#include <doctest/doctest.h>

#include <string>

#include "tests/support/failing_allocator.hpp"
#include "tests/support/scan_log.hpp"
#include "tests/support/token_list.hpp"
#include "tests/support/trace_builder.hpp"

using namespace wavescan;
using namespace wavescan::support;
using enum Generation;

namespace {

/// Gives every token to a StreamState, MISC tokens included, as the decoder does.
ScanLog records_of(const TraceBuilder& trace, const TraceOptions& options = {}) {
  TestMemory memory;
  StreamState state(memory, options);
  ScanLog log;
  must(state.start(must(detect_header(trace.bytes()))));
  for (const Token& token : tokens_of(trace.bytes())) must(state.apply(token, log));
  return log;
}

void send(TraceBuilder& trace, std::initializer_list<std::uint32_t> words, std::uint32_t address = marker_register,
          Queue queue = {}) {
  for (const std::uint32_t word : words) must(trace.state.user_data(queue, address, word));
}

Pc entry_at(TraceBuilder& trace, std::uint64_t address, const TraceOptions& options = {}) {
  trace.dispatch({}, {.entry = address});
  return records_of(trace, options).dispatches.back().entry;
}

std::vector<EventKind> kinds_of(const ScanLog& log) {
  std::vector<EventKind> kinds;
  for (const Event& event : log.events) kinds.push_back(event.kind);
  return kinds;
}

void send_marker(DriverQueue& queue, std::initializer_list<std::uint32_t> words) {
  std::uint32_t index = 0;
  for (const std::uint32_t word : words) ensure(queue.take(marker_register + index++ % 2, word).has_value());
}

}  // namespace

TEST_CASE("a dispatch's sizes, in each generation's granules") {
  struct Row {
    Generation generation;
    bool wave32;
    std::optional<GpuTarget> target;
    std::uint32_t vgprs, sgprs, lds_bytes, x;
  };
  for (const Row& row : std::vector<Row>{{gfx9, false, {}, 56, 48, 1536, 0x2040},
                                         {gfx9, false, GpuTarget{9, 5, 0}, 56, 48, 3840, 0x2040},
                                         {gfx9, false, GpuTarget{9, 0, 8}, 28, 48, 1536, 0x2040},
                                         {gfx10, true, {}, 56, 128, 1536, 0x2040},
                                         {gfx11, false, {}, 28, 128, 1536, 0x2040},
                                         {gfx12, true, {}, 56, 128, 1536, 0x40},
                                         {gfx1250, true, {}, 112, 128, 3072, 0x40},
                                         {gfx1250, false, {}, 56, 128, 3072, 0x40}}) {
    TraceBuilder trace(row.generation);
    // The high half of a workgroup size is that of the last, partial group.
    trace.dispatch({}, {.entry = 0xFEDC'BA98'7600,
                        .workgroup = {0x0005'2040, 2, 3},
                        .rsrc1 = 0x00AF'0D46,
                        .rsrc2 = 0x0101'80D9,
                        .wave32 = row.wave32});
    const Dispatch found = records_of(trace, {.target = row.target}).dispatches.at(0);
    CHECK(found.entry == Pc{0xFEDC'BA98'7600, 0});
    CHECK(found.workgroup == std::array<std::uint32_t, 3>{row.x, 2, 3});
    CHECK(found.vgprs == row.vgprs);
    CHECK(found.sgprs == row.sgprs);
    CHECK(found.lds_bytes == row.lds_bytes);
    CHECK(found.user_sgprs == 12);
    CHECK(found.rsrc == std::array{0x00AF'0D46U, 0x0101'80D9U, 0U});
    CHECK(found.wave_size == (row.wave32 ? 32 : 64));
    CHECK(found.flags == dispatch_flags::scratch_enabled);  // Bits 10 and 11 of RSRC1 are no flags.
  }
}

TEST_CASE("the highest bits of RSRC2's counts, and the initiator's bit for wave32") {
  TraceBuilder trace(gfx12);
  must(trace.state.write({}, Register::rsrc2, 0x0080'0020));
  must(trace.state.launch({}, 0x8001));
  must(trace.state.launch({}, 0xFFFF'7FFF));
  const std::vector<Dispatch> found = records_of(trace).dispatches;
  CHECK(found.at(0).user_sgprs == 16);
  CHECK(found.at(0).lds_bytes == 256 * 512);
  CHECK(found.at(0).wave_size == 32);
  CHECK(found.at(1).wave_size == 64);
}

TEST_CASE("a size is not known if it depends on a chip that the header leaves open") {
  const auto known = [](std::uint64_t version, std::uint32_t lds_blocks, std::uint32_t rsrc3,
                        const TraceOptions& options = {}) {
    TraceBuilder trace(Header{gfx9, gfx9_prefix::chip.put(version)});
    must(trace.state.write({}, Register::rsrc2, lds_blocks << 15U));
    must(trace.state.write({}, Register::rsrc3, rsrc3));
    must(trace.state.launch({}, 1));
    const Dispatch found = records_of(trace, options).dispatches.at(0);
    return std::string(found.vgprs_are_known ? "vgprs" : "?") + (found.lds_is_known ? " lds" : " ?");
  };
  CHECK(known(4, 29, 0) == "? ?");
  CHECK(known(4, 29, 1) == "vgprs ?");
  CHECK(known(4, 0, 0) == "? lds");
  CHECK(known(5, 29, 0) == "vgprs lds");
  CHECK(known(6, 29, 0) == "vgprs lds");
  CHECK(known(4, 29, 0, {.target = GpuTarget{9, 5, 0}}) == "vgprs lds");
  CHECK(known(4, 29, 0, {.quirks = {.chip_guessed_from_header = true}}) == "vgprs lds");
}

TEST_CASE("flags come from the initiator, and only a launching one makes a dispatch") {
  for (const Generation generation : all_generations) {
    TraceBuilder trace(generation);
    must(trace.state.write({}, Register::packet_low, 6));
    must(trace.state.write({}, Register::packet_high, 1));
    must(trace.state.write({}, Register::program_high, 0xFFFF'FF01));
    for (const std::uint32_t initiator : {0x401U, 0xC044U, 0x801U, 0x4001U}) must(trace.state.launch({}, initiator));
    if (generation != gfx9) trace.put(Kind::reg_init, {{Field::type, 1}, {Field::data, 1}});
    const std::vector<Dispatch> found = records_of(trace).dispatches;
    REQUIRE(found.size() == 3);
    CHECK(std::array{found[0].flags, found[1].flags, found[2].flags} == std::array{1U, 2U, 4U});
    CHECK((found[2].index == 2 && found[2].initiator == 0x4001));
    CHECK(found[2].packet_address == 0x1'0000'0006);
    CHECK(found[2].entry.address == 0x0100'0000'0000);
  }
}

TEST_CASE("on gfx9 a privileged write of a long value to the initiator is no dispatch") {
  TraceBuilder trace(gfx9);
  trace.put(Kind::reg_cs_priv, {{Field::data, 0x1'0001}});
  const NibbleOffset short_one = trace.put(Kind::reg_cs_priv, {{Field::data, 0xFFFF}, {Field::me, 1}});
  trace.put(Kind::reg_cs, {{Field::data, 0x1'0001}, {Field::me, 2}, {Field::pipe, 3}});
  const std::vector<Dispatch> found = records_of(trace).dispatches;
  REQUIRE(found.size() == 2);
  CHECK((found[0].offset == short_one && found[0].wave_size == 64));
  CHECK(found[0].queue == Queue{0, 0});
  CHECK(found[1].queue == Queue{1, 3});
}

TEST_CASE("each queue has registers of its own, and RSRC3 moves after gfx9") {
  for (const Generation generation : all_generations) {
    TraceBuilder trace(generation);
    for (std::uint32_t index = 0; index < Queue::count; ++index)
      must(trace.state.write(Queue::at(index), Register::threads_x, index + 1));
    for (const std::uint64_t address : {0x28U, 0x2DU, 0x30U}) {
      if (generation == gfx9)
        trace.put(Kind::reg_cs, {{Field::me, 1}, {Field::address, address}, {Field::data, address}});
      if (generation != gfx9)
        trace.put(Kind::reg, {{Field::compute, 1}, {Field::address, address}, {Field::data, address}});
    }
    if (generation != gfx9)
      trace.put(Kind::reg, {{Field::address, 0x07}, {Field::data, 99}});  // Not a compute register.
    for (std::size_t index = 0; index < Queue::count; ++index) must(trace.state.launch(Queue::at(index), 1));
    const std::vector<Dispatch> found = records_of(trace).dispatches;
    for (std::size_t index = 0; index < Queue::count; ++index) {
      CHECK(found.at(index).queue == Queue::at(index));
      CHECK(found.at(index).workgroup[0] == index + 1);
    }
    CHECK(found[0].rsrc[2] == (generation == gfx9 ? 0x2D : 0x28));
  }
}

TEST_CASE("a write that is latched quickly leaves what `apply` leaves, and would have made no record") {
  for (const Generation generation : all_generations) {
    CAPTURE(generation);
    const TokenTable& table = token_table(generation);
    TestMemory memory;
    StreamState quick(memory, {});
    StreamState plain(memory, {});
    ScanLog log;
    Random random(1);
    std::size_t latched = 0;
    for (int round = 0; round < 200'000; ++round) {
      // From gfx10 on, the address's high byte is in turn 0, that of user data, and anything.
      std::uint64_t word = random.next();
      if (round % 3 != 0) word = (word & ~std::uint64_t{0xFF80'0000}) | (round % 3 == 1 ? 0 : 0xC300'0000);
      if (!with_generation(generation, [&]<Generation G>() { return quick.latch<G>(word); })) continue;
      ++latched;
      must(plain.apply({.table = &table, .word = word, .kind = table.shape(word).kind}, log));
      const Queue queue = Queue::at(random.below(Queue::count));
      const auto name = static_cast<Register>(random.below(register_count));
      REQUIRE(quick.latched.registers.read(queue, name) == plain.latched.registers.read(queue, name));
      REQUIRE(quick.latched.registers.last_write(queue) == plain.latched.registers.last_write(queue));
    }
    CHECK(latched > 1000);
    CHECK(log.same_records({}));
  }
}

TEST_CASE("pipeline events") {
  using enum EventKind;
  TraceBuilder rdna(gfx11);
  for (std::uint64_t id = 0; id < 64; ++id)
    rdna.put(Kind::event, {{Field::id, id}, {Field::me, 3}, {Field::pipe, 2}, {Field::bottom_of_pipe, id % 2}});
  const ScanLog log = records_of(rdna);
  REQUIRE(kinds_of(log) == std::vector{cache_flush, cache_flush, cs_partial_flush, cache_flush, cache_flush,
                                       bottom_of_pipe, trace_flush});
  CHECK(log.events[2] == Event{cs_partial_flush, {16 + 6 * 7}, {0}, {1, 2}, true, true});
  constexpr std::array<std::uint64_t, 7> ids{0x04, 0x06, 0x07, 0x14, 0x16, 0x28, 0x36};
  for (std::size_t at = 0; at < ids.size(); ++at)
    CHECK((log.events[at].offset.value == 16 + 6 * ids[at] && log.events[at].bottom_of_pipe == (at == 2)));

  TraceBuilder trace(gfx9);
  for (const std::uint64_t id : {0x14U, 0x107U, 0x07U})
    trace.put(Kind::reg_cs_priv, {{Field::address, 0x7F}, {Field::data, id}});
  trace.put(Kind::event, {{Field::id, 7}});
  CHECK(records_of(trace).events == std::vector{Event{cs_partial_flush, {2 * (18 + 12)}, {0}, {1, 0}}});
}

TEST_CASE("status events") {
  using enum EventKind;
  const auto kinds = [](Generation generation, std::uint64_t word) {
    TraceBuilder trace(generation);
    must(trace.tokens.raw(word, 16));
    return kinds_of(records_of(trace));
  };
  CHECK(kinds(gfx9, 0xC000'A000'8000'4000) == std::vector{packet_loss, stall_begin, stall_end, save_context});
  CHECK(kinds(gfx9, 0xE000'6000).empty());
  CHECK(kinds(gfx10, 0xFF0051) ==
        std::vector{packet_loss, save_context, stall_begin, stall_end, didt_stall_begin, didt_stall_end, gc_rinse});
  CHECK(kinds(gfx11, 0x290051) == std::vector{save_context, stall_end, spm_sample});
  CHECK(kinds(gfx1250, 0x014851) == std::vector{stall_end, didt_stall_end, gc_rinse});
  CHECK(kinds(gfx11, 0x101) == std::vector{packet_loss});
  CHECK(kinds(gfx11, 0x301).empty());
  CHECK(kinds(gfx12, 0x301) == std::vector{packet_loss});
  CHECK(kinds(gfx12, 0x181).empty());

  std::string names;  // By AMD's numbers, with a star for those that come down a queue.
  for (std::uint8_t number = 1; number <= 17; ++number)
    names.append(name(EventKind{number})).append(is_pipeline_event(EventKind{number}) ? "* " : " ");
  CHECK(names ==
        "cs_partial_flush* bottom_of_pipe* save_context unknown cache_flush* packet_loss code_object_load "
        "code_object_unload stall_begin stall_end trace_flush* didt_stall_begin didt_stall_end unknown unknown "
        "gc_rinse spm_sample ");
}

TEST_CASE("markers as ROCm sends them") {
  for (const Generation generation : all_generations) {
    TraceBuilder trace(generation);
    const auto send_load = [&] { send(trace, {0x204, 0xE4400000, 0x304, 0x793A, 0x104, 0x2761F1, 0x404, 0, 4, 0xE}); };
    send_load();
    CHECK(entry_at(trace, 0x793A'E440'0100) == Pc{0x793A'E440'0100, 0});  // Not enabled yet.
    // The version word, a second enable word, an unassigned type with its payload, and headers that take none.
    send(trace, {0x434F5200, 0x00080201, 0x434F5200, 0x804, 0x204, 0x704, 0x1104, 5, 0x186A0006, 0x40106, 0x206});
    send_load();
    send_load();  // The id is live: nothing happens.
    CHECK(entry_at(trace, 0x793A'E440'0000) == Pc{0, 3});
    CHECK(entry_at(trace, 0x793A'E467'6100) == Pc{0x276100, 3});
    CHECK(entry_at(trace, 0x793A'E467'6200).code_object_id == 0);
    send(trace, {4, 0x11, 4, 0xD});  // Unloads of an id that is not live, and of this one.
    CHECK(entry_at(trace, 0x793A'E440'0000).code_object_id == 0);

    const ScanLog log = records_of(trace);
    REQUIRE(kinds_of(log) == std::vector{EventKind::code_object_load, EventKind::code_object_unload});
    for (const Event& event : log.events) CHECK(event.code_object == CodeObject{3, 0x793A'E440'0000, 0x2761F1, true});
    CHECK(log.counter_intervals == std::vector{0x40U});
  }
}

TEST_CASE("the highest bits of a marker's opcode, type, data and short id count") {
  TraceBuilder trace(gfx12);
  send(trace, {0x434F5200, 0x1186, 0x2906, 0x8000'0106, 0x104, 0x1000, 4, 0x8000'0000});
  CHECK(trace.state.agent_info(AgentInfo::counter_interval, 0xF'FFFF));
  CHECK(trace.state.agent_info(AgentInfo::counter_interval, 0x10'0000) == fail(Cause::number_out_of_range));
  const ScanLog log = records_of(trace);
  CHECK(log.counter_intervals == std::vector{0x8'0000U, 0xF'FFFFU});
  CHECK(log.events.at(0).code_object == CodeObject{0x2000'0000, 0, 0x1000, false});
}

TEST_CASE("which register tokens carry user data") {
  for (const Generation generation : all_generations) {
    TraceBuilder trace(generation);
    must(trace.state.enable_markers());
    // A read on gfx9; a write with the compute flag on the others.
    trace.put(Kind::reg, {{generation == gfx9 ? Field::privileged : Field::compute, 1},
                          {Field::address, 0xC342},
                          {Field::data, 0x1106}});
    CHECK(records_of(trace).counter_intervals.size() == (generation == gfx10 ? 1 : 0));
  }
}

TEST_CASE("payloads are staged in their own token's queue") {
  TraceBuilder trace(gfx12);
  must(trace.state.enable_markers());
  must(trace.state.load({0x1'0000'0002, 0x1000, 0x1000}, {1, 1}));
  send(trace, {0x204});
  send(trace, {0x8000}, marker_register, {1, 1});
  send(trace, {4, 5 << 2U});  // Queue (0, 0) has staged no size.
  send(trace, {4, 6 << 2U}, marker_register, {1, 1});
  CHECK(entry_at(trace, 0x1100) == Pc{0x100, 0x1'0000'0002});
  CHECK(entry_at(trace, 0x8100) == Pc{0x100, 6});
  const std::vector<Event> events = records_of(trace).events;
  CHECK((events.size() == 2 && events.back().queue == Queue{1, 1}));
}

TEST_CASE("sizes that repeat their low half, and overlaps, with and without AMD's mistakes") {
  TraceBuilder trace(gfx9);
  must(trace.state.enable_markers());
  must(trace.state.load({1, 0x10000, 0x1000'0000'1000}));
  must(trace.state.load({2, 0x20000, 0x2000'0000'2000}));
  CHECK(entry_at(trace, 0x10100) == Pc{0x100, 1});
  CHECK(entry_at(trace, 0x20100) == Pc{0x100, 2});
  CHECK(entry_at(trace, 0x10100, {.quirks = {.marker_sizes_as_written = true}}) == Pc{0x10100, 0});
  CHECK(entry_at(trace, 0x20100, {.quirks = {.marker_sizes_as_written = true, .first_overlap_wins = true}}) ==
        Pc{0x10100, 1});
}

TEST_CASE("the code-object map") {
  TestMemory memory;
  CodeObjectMap map(memory);
  const auto add = [&](const CodeObject& object) { return map.load(object, false, 4); };
  const auto ids = [&] {
    std::vector<std::uint64_t> list;
    must(map.for_each([&](const CodeObject& object) -> Result<> { return list.push_back(object.id), Result<>{}; }));
    return list;
  };
  CHECK(add({0, 100, 10}) == false);
  CHECK(add({1, 100, 0}) == false);
  CHECK(add({9, 110, 10, true}) == true);
  CHECK(add({1, 100, 10, true}) == true);
  CHECK(add({5, 120, 10}) == true);
  CHECK(add({7, ~std::uint64_t{5}, 100}) == true);  // Its end saturates.
  CHECK(ids() == std::vector<std::uint64_t>{9, 1, 5, 7});
  CHECK(map.resolve(99) == Pc{99, 0});
  CHECK(map.resolve(109) == Pc{9, 1});
  CHECK(map.resolve(110) == Pc{0, 9});
  CHECK(map.resolve(~std::uint64_t{0}) == Pc{5, 7});
  CHECK(add({8, 500, 10}) == fail(Cause::too_many_code_objects));

  const std::uint64_t revision = map.revision();
  CHECK(add({2, 119, 2}) == true);
  CHECK(ids() == std::vector<std::uint64_t>{1, 7, 2});
  CHECK(!map.unload(9));  // It was evicted; what now lies at its address stays.
  CHECK(map.unload(1) == CodeObject{1, 100, 10, true});
  CHECK(map.revision() != revision);
  CHECK(map.resolve(101) == Pc{101, 0});

  // Objects marked from the start are remembered, and of those the later wins too.
  CHECK(map.resolve_late({101, 0}) == Pc{1, 1});
  CHECK(map.resolve_late({101, 4}) == Pc{101, 4});
  CHECK(map.resolve_late({120, 0}) == Pc{120, 0});
  CHECK(add({3, 0, 105, true}) == true);
  CHECK(map.resolve_late({101, 0}) == Pc{101, 3});
  CHECK(map.resolve_late({107, 0}) == Pc{107, 0});
  CHECK(map.resolve_late({}) == Pc{});
  for (const std::uint64_t id : {10U, 11U}) {
    CHECK(add({id, 1000 * id, 1, true}) == true);
    map.unload(id);
  }
  CHECK(add({12, 12'000, 1, true}) == fail(Cause::too_many_code_objects));
}

TEST_CASE("where the first of two overlapping objects wins, it does so for late markers after its unload too") {
  TestMemory memory;
  CodeObjectMap map(memory);
  must(map.load({1, 100, 10, true}, true, 4));
  map.unload(1);
  must(map.load({2, 105, 10, true}, true, 4));
  CHECK(map.resolve(106) == Pc{1, 2});
  CHECK(map.resolve_late({106, 0}) == Pc{6, 1});
}

TEST_CASE("a copy of the map has its order of loading, its late markers and its revision") {
  TestMemory memory;
  CodeObjectMap map(memory);
  // The last overlaps the two before it.
  for (const CodeObject& object : {CodeObject{5, 900, 10}, {1, 100, 10, true}, {2, 110, 10, true}, {3, 105, 10, true}})
    must(map.load(object, false, 4));
  CodeObjectMap copy(memory);
  must(copy.assign(map));
  std::uint64_t ids = 0;
  must(copy.for_each([&](const CodeObject& object) -> Result<> { return ids = 10 * ids + object.id, Result<>{}; }));
  CHECK((ids == 53 && copy.revision() == map.revision()));
  CHECK((copy.unload(3) && copy.unload(5) && copy.revision() != map.revision() && !copy.is_blank()));
  CHECK((copy.resolve_late({101, 0}) == Pc{101, 0} && copy.resolve_late({111, 0}) == Pc{6, 3}));
  map.clear();
  CHECK((map.is_blank() && !map.unload(5)));
}

TEST_CASE("a load that fails leaves the map consistent") {
  fail_each_allocation([](Memory& memory) -> Result<> {
    CodeObjectMap map(memory);
    for (std::uint64_t id = 1; id < 9; ++id) {
      const Result<bool> loaded = map.load({id, 100 * id, 10, true}, false, 100);
      CHECK(map.resolve(100 * id).code_object_id == (loaded ? id : 0));
      if (!loaded) CHECK(!map.unload(id));
      TRY(loaded);
    }
    CodeObjectMap copy(memory);
    const Result<> copied = copy.assign(map);
    CHECK(copy.size() == (copied ? 8 : 0));
    return copied;
  });
}

TEST_CASE("gfx9's realtime packets") {
  const auto readings = [](std::initializer_list<std::uint32_t> words, Generation generation = gfx9) {
    TraceBuilder trace(generation);
    send(trace, {5, 1, 1, 1}, realtime_register);  // Not enabled yet.
    must(trace.state.enable_markers());
    for (const std::uint32_t word : words) {
      send(trace, {word}, realtime_register);
      send(trace, {5}, realtime_register + 1);  // Another register has no part in them.
    }
    std::vector<std::uint64_t> values;
    for (const RealtimePair& pair : records_of(trace).realtime) values.push_back(pair.realtime);
    return values;
  };
  using Values = std::vector<std::uint64_t>;
  CHECK(readings({5, 0x6B9D6E72, 0x1FE5, 0x6B9D6F02}) == Values{35070213451522});
  CHECK(readings({5, 0xFFFFFFF0, 1, 2, 5, 7, 1, 7}) == Values{0x2'0000'0002, 0x1'0000'0007});
  CHECK(readings({5, 1, 1, 1}, gfx11).empty());
  // A packet of another kind, whose payload looks like an opener, and a realtime packet that is longer than usual.
  CHECK(readings({0x1009, 5, 0x4005, 0, 0, 9, 5, 5, 0, 0, 8}) == Values{9, 8});
}

TEST_CASE("a driver's marker has the length of its kind") {
  struct Row {
    std::uint32_t first, second, words;
  };
  // 0 words: the queue loses track. A label's second word is its length in bytes.
  for (const Row& row : std::initializer_list<Row>{
           {0x7FFF'FFF0, 0, 3}, {0x8000'0000, 0, 6}, {1, 0, 4},     {2, 0, 3},      {3, 0, 2},        {4, 0, 2},
           {6, 0, 1},           {7, 0, 0},           {8, 0, 1},     {9, 0, 2},      {10, 0, 0},       {11, 0, 0},
           {12, 0, 3},          {13, 0, 0},          {15, 0, 0},    {0x1005, 0, 1}, {0x8'1005, 0, 2}, {0x2005, 4, 3},
           {0x2005, 5, 4},      {5, 65'536, 16'386}, {5, 65'537, 0}}) {
    DriverQueue queue;
    DriverWord last;
    std::uint32_t count = 0;
    for (; !last.is_last && count < 20'000; ++count)
      last = queue.take(marker_register + count % 2, count == 0 ? row.first : row.second).value();
    CAPTURE(row.first);
    CHECK((last.kind == DriverMarker::lost ? 0 : count) == row.words);
  }
  CHECK(driver_bits::is_compute_pipeline.mask() == 0x80);
}

TEST_CASE("a driver's word on the wrong register fits no marker") {
  DriverQueue queue;
  CHECK(queue.take(realtime_register, 6).value().kind == DriverMarker::lost);
  CHECK(queue.take(marker_register, 3).value().kind == DriverMarker::barrier_begin);
  CHECK(queue.take(marker_register, 0).value().kind == DriverMarker::lost);
}

TEST_CASE("which events may draw, and which barriers wait for a draw") {
  const auto event = [](std::uint32_t number) {
    DriverQueue queue;
    send_marker(queue, {number << 7U, 0, 0});
    std::string text = queue.may_run_graphics() ? "may draw" : "no draw";
    queue.on_dispatch();
    return queue.may_run_graphics() ? "draws" : text;
  };
  for (const std::uint32_t number : {0U, 5U}) CHECK(event(number) == "draws");
  for (const std::uint32_t number : {6U, 7U, 19U, 20U, 30U, 31U}) CHECK(event(number) == "no draw");
  for (const std::uint32_t number : {8U, 0x7FFFU, 0x80'0006U}) CHECK(event(number) == "may draw");

  for (unsigned index = 7; index < 32; ++index) {
    DriverQueue queue;
    send_marker(queue, {0, 0, 0});
    send_marker(queue, {4U | 1U << index, 0});
    CHECK(queue.may_run_graphics() == (index != 27 && index != 29));
  }
}

TEST_CASE("whether a queue may run graphics after each of its markers, in a trace and in a cut from any word") {
  // The markers of a draw, a copy, a kernel, a kernel with dimensions, a barrier's begin, and its end after a wait;
  // a word of no marker; ROCm's enable word. L is a launch, and O one on another queue.
  constexpr std::string_view letters = "dcktbwxE";
  constexpr std::array first_words{0U, 8U << 7U, 6U << 7U, 1U << 31U, 3U | 1U << 27U, 4U | 1U << 27U, 7U, 0x434F5200U};
  constexpr std::array lengths{3U, 3U, 3U, 6U, 2U, 2U, 1U, 1U};
  constexpr Queue queue{1, 2};
  // After a step with a star it may.
  for (const std::string_view script :
       {"c*O*Lx*wx*", "kxtx", "c*k*L*b*w", "c*wkL", "c*Lkx*", "d*k*wc*L", "c*c*L*", "Exd", "d*E*L*"}) {
    TraceBuilder trace(gfx12);
    for (std::size_t at = 0; at < script.size(); ++at) {
      if (script[at] == '*') continue;
      if (script[at] == 'L' || script[at] == 'O') must(trace.state.launch(script[at] == 'L' ? queue : Queue{}, 1));
      const std::size_t kind = letters.find(script[at]);
      for (std::uint32_t word = 0; kind < letters.size() && word < lengths[kind]; ++word) {
        send(trace, {word == 0 ? first_words[kind] : 0}, marker_register + word % 2, queue);
        send(trace, {7}, marker_register - 1, queue);
      }
      for (std::uint64_t begin = 0; begin < trace.bytes().size(); begin += 16) {
        TestMemory memory;
        ScanLog log;
        Scanner scanner(memory, {});
        must(scanner.feed(cut(trace.bytes(), {{begin}}), true, log));
        const bool may = scanner.state.latched.driver_queues[queue.index()].may_run_graphics();
        CHECK_MESSAGE(may == script.substr(at + 1).starts_with('*'), script);
      }
    }
  }
}

TEST_CASE("a replayed queue goes on in the middle of its open marker") {
  DriverQueue original;
  send_marker(original, {0, 0, 0});
  send_marker(original, {0x2005, 8, 0x6463'6261});  // A label that lacks the second of its two words of text.
  DriverQueue copy;
  must(original.replay(true, [&](std::uint32_t address, std::uint32_t word) -> Result<> {
    CHECK(copy.take(address, word).value().kind != DriverMarker::lost);
    return {};
  }));
  const DriverWord last = copy.take(realtime_register, 0).value();
  CHECK(last.kind == DriverMarker::label);
  CHECK(last.index == 3);
  CHECK(last.is_last);
  CHECK(copy.may_run_graphics());
}

TEST_CASE("waves are paired with the latest dispatch of their queue") {
  TestMemory memory;
  WavePairing pairing(memory);
  const WavePlace corner{1, 15, 3, 31};
  CHECK(corner.index() == WavePlace::count - 1);
  CHECK(!pairing.remove(corner));
  pairing.on_dispatch({.index = 4, .queue = {1, 2}});
  CHECK(pairing.latest_dispatch({1, 2}) == 4);
  CHECK(pairing.latest_dispatch({0, 2}) == no_dispatch);
  must(pairing.put(corner, {4}));
  must(pairing.put({}, {5}));
  CHECK(*pairing.find(corner) == WaveOrigin{4});
  CHECK(pairing.find({1, 15, 3, 30}) == nullptr);
  must(pairing.put(corner, {6}));
  CHECK(pairing.running_count() == 2);
  CHECK(pairing.remove(corner) == WaveOrigin{6});
  CHECK(!pairing.remove(corner));
  CHECK(pairing.running_count() == 1);

  const auto meanings = [](Generation generation) {
    TraceBuilder trace(generation);
    for (std::uint64_t count = 64; count < 78; ++count)
      trace.put(Kind::wave_start, {{Field::count, count}, {Field::me, 1}});
    std::string letters;
    for (const Token& token : tokens_of(trace.bytes())) {
      if (token.kind != Kind::wave_start) continue;
      letters += "LSR?-"[static_cast<int>(start_meaning(token))];
      CHECK(queue_of(token) == Queue{1, 0});
    }
    return letters;
  };
  CHECK(meanings(gfx9) == "L?????????????");
  CHECK(meanings(gfx12) == "LLSSRRSSRRRRLL");
  CHECK(meanings(gfx1250) == "LLSSRRSSRRRR--");
}

TEST_CASE("gfx1250's reserved start counts end at 89") {
  TraceBuilder trace(gfx1250);
  for (const std::uint64_t count : {89U, 90U}) trace.put(Kind::wave_start, {{Field::count, count}});
  const std::vector<Token> tokens = tokens_of(trace.bytes());
  CHECK(start_meaning(tokens.at(1)) == StartMeaning::reserved);
  CHECK(start_meaning(tokens.at(2)) == StartMeaning::launch);
}

TEST_CASE("the readings of WAVE_START_EXT have names") {
  CHECK(parse_extension_reading(std::string("trailing")) == ExtensionReading::trailing_bytes);
  CHECK(parse_extension_reading(std::string("alloc")) == ExtensionReading::alloc_bit);
  CHECK(parse_extension_reading(std::string("both")) == fail(Cause::unknown_extension_reading));
}
