// Whole dumps: what passes from one stream to the next, and what the listener hears.
#include <doctest/doctest.h>

#include <tuple>

#include "tests/packet/helpers.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// Notes a letter for each call, and fails the one with this number.
struct Quitter final : DumpListener {
  explicit Quitter(std::size_t last_call) : last(last_call) {}

  Result<> hear(char letter) {
    heard += letter;
    return heard.size() == last ? fail(Cause::stopped_by_caller) : Result<>{};
  }
  Result<> on_layout(const CommandLayout& /*layout*/) override { return hear('L'); }
  Result<> on_region(std::string_view /*name*/, Region /*region*/) override { return hear('R'); }
  Result<> on_aql(const AqlPacket& /*packet*/) override { return hear('A'); }
  Result<> on_pm4(const Pm4Packet& /*packet*/, Pm4Context /*context*/) override { return hear('p'); }
  Result<> on_finding(const Finding& /*finding*/) override { return hear('!'); }
  Result<> on_trace(const ThreadTrace& /*trace*/) override { return hear('T'); }

  std::size_t last;
  std::string heard;
};

}  // namespace

TEST_CASE("the listener hears of each thing in its turn, and of nothing after its own error") {
  // It selects an engine and starts a trace without a buffer, and holds a wait that cannot end.
  const Pm4Stream stream = Pm4Stream().select(1).set(0xC336, 0x02240000).raw({0xC0053C00, 1, 0x338, 0, 0, 1, 4});
  const std::array mapped{MappedMemory{0x1000, stream.bytes}};
  ByteVector queue = copy_of(must(make_aql_for_pm4(0x1000, 52, Generation::gfx9)).bytes);
  append(queue, must(make_aql(AqlKind::kernel_dispatch, {{aql::header, 0xFF02}, {aql::setup, 4}})).bytes);
  queue.resize(130);
  ByteVector buffer = Pm4Stream().raw({24, 512, 4, 0, 4, 4}).bytes;
  buffer.resize(1100);
  const std::string log = "[BARRIER_OR] " + text_of(must(make_aql(AqlKind::barrier_or))) + "[BARRIER_OR]";
  const Pm4Stream calls =
      Pm4Stream().raw({0xC0023F00, 2, 0, 0}).call(0x2000, 4).raw({0xC0002300, 0x01000001}).select(64);
  const std::tuple<Bytes, DumpKind, std::string> cases[]{{queue, DumpKind::aql, "App!p!!!A!!!!!!!!!!!!T!"},
                                                         {buffer, DumpKind::command_buffer, "LRpRpRpRp!"},
                                                         {gsl::as_bytes(gsl::span(log)), DumpKind::aql_log, "!A!!"},
                                                         {calls.bytes, DumpKind::pm4, "p!!!p!pp!!!"}};
  for (const auto& [dump, kind, all] : cases) {
    for (std::size_t last = 1; last <= all.size() + 1; ++last) {
      TestMemory memory;
      Quitter listener(last);
      const Result<> result =
          explain_dump(dump, kind, {.registers = {Generation::gfx9}, .mapped = mapped}, memory, listener);
      CHECK(listener.heard == all.substr(0, last));
      CHECK(result.has_value() == (last > all.size()));
    }
  }
}

TEST_CASE("a finding lies in the mapped copy that it concerns, or in a log at its packet's text") {
  const Pm4Stream stream = Pm4Stream().raw({0, 0x80000000, 0x40000000});
  const std::array mapped{MappedMemory{0x1000, stream.bytes}};
  const AqlPacket packet = must(make_aql_for_pm4(0x1004, 8, Generation::gfx9));
  const Explained inside(packet.bytes, DumpKind::aql, {.mapped = mapped});
  CHECK(inside.findings == std::vector{Finding{Problem::reserved_pm4_type, {{8}, 1}}});
  CHECK(inside.contexts.at(0).depth == 1);
  CHECK(fails_with(Explained(packet.bytes, DumpKind::aql, {.mapped = mapped, .limits = {.indirect_dwords = 1}}).result,
                   Cause::indirect_limit_reached, 4));
  const std::string log = "at " + text_of(must(make_aql_for_pm4(0x2000, 8, Generation::gfx9)));
  CHECK(Explained(gsl::as_bytes(gsl::span(log)), DumpKind::aql_log, {.mapped = mapped}).problems() ==
        "indirect_buffer_not_mapped@3");
}

TEST_CASE("a selection outlasts its stream, but is reported only there") {
  ByteVector buffer = Pm4Stream().raw({24, 0, 0, 0, 12, 36}).bytes;
  buffer.resize(256);
  append(buffer, Pm4Stream().select(3).bytes);
  buffer.resize(512);
  append(buffer, Pm4Stream().set(0xC336, 0).copy_out(0xC339, 8).bytes);
  buffer.resize(768);
  const Explained seen(buffer, DumpKind::command_buffer, {.registers = {Generation::gfx9}});
  CHECK((seen.problems() == "ends_without_broadcast@256" && seen.traces.at(0).where == EnginePlace{0, 3}));
}

TEST_CASE("the last of 64 engines of the last of 8 XCCs is followed") {
  const Pm4Stream stream = Pm4Stream().set(0xC336, 0).select(63).on_xccs(0x80, Pm4Stream().copy_out(0xC339, 8));
  const DumpOptions options{.registers = {Generation::gfx9}, .agent = must(Agent::create("gfx942", {8, 512, 512, 1}))};
  const Explained seen(stream.bytes, DumpKind::pm4, options);
  CHECK((seen.traces.size() == 1 && seen.traces.at(0).where == EnginePlace{7, 63}));
}

TEST_CASE("the generation is inferred from mapped memory too, whichever was assumed") {
  const Pm4Stream inner = Pm4Stream().set(0xD9EC, 1).set(0xD9E6, 1);
  const std::array mapped{MappedMemory{0x1000, inner.bytes}};
  const DumpOptions options{.registers = {Generation::gfx11}, .mapped = mapped, .limits = {.explained_traces = 0}};
  TestMemory memory;
  CHECK(infer_generation(Pm4Stream().call(0x1000, 24).bytes, DumpKind::pm4, options, memory) == Generation::gfx12);
}
