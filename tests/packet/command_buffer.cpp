// Command buffers, trace buffers, and the agents that they are made for.
#include <doctest/doctest.h>

#include "core/packet/agent.hpp"
#include "core/state/stream_state.hpp"
#include "core/token/reader.hpp"
#include "tests/packet/helpers.hpp"
#include "tests/support/token_list.hpp"
#include "tests/support/trace_builder.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

using Offsets = std::array<std::uint64_t, 4>;

Offsets offsets_of(const CommandLayout& layout) {
  return {layout.read().offset, layout.start().offset, layout.stop().offset, layout.total()};
}

ByteVector with_info(std::initializer_list<std::uint32_t> words, std::size_t size = 4096) {
  ByteVector buffer = Pm4Stream().raw(words).bytes;
  buffer.resize(size);
  return buffer;
}

constexpr std::byte untouched{0xEE};

}  // namespace

TEST_CASE("the builder lays buffers out as aqlprofile does") {
  CommandBufferBuilder counters;
  CHECK(must(counters.set_read(636)) == Region{256, 636});
  CHECK(must(counters.set_start(172)) == Region{1024, 172});
  CHECK(offsets_of(must(counters.finalize(216))) == Offsets{256, 1024, 1280, 1536});

  ByteVector buffer(1536);
  CommandBufferBuilder trace(buffer);
  CHECK(must(trace.add_prefix(3)) == Region{24, 3});
  CHECK(must(trace.add_prefix(253)) == Region{27, 253});
  must(trace.set_start(332));
  CHECK(offsets_of(must(trace.finalize(732))) == Offsets{512, 512, 1024, 1536});
  CHECK(buffer == with_info({280, 0, 0, 0, 332, 400}, 1536));
}

TEST_CASE("a double read is charged twice, and fetches its second copy the second time") {
  ByteVector buffer(1792);
  CommandBufferBuilder builder(buffer);
  CHECK(must(builder.set_double_read(300)) == std::array{Region{256, 300}, Region{768, 300}});
  must(builder.set_start(4));
  CHECK(offsets_of(must(builder.finalize(8))) == Offsets{256, 1280, 1536, 1792});
  CHECK(buffer == with_info({24, 1024, 300, 0, 4, 4}, 1792));
  for (const std::uint64_t offset : {256U, 768U, 768U}) CHECK(must(fetch_read(buffer)) == Region{offset, 300});
  CHECK(buffer == with_info({24, 1024, 300, 1, 4, 4}, 1792));
  std::string streams;
  const Explained seen(buffer, DumpKind::command_buffer);
  for (const auto& [stream, region] : seen.regions)
    streams.append(stream).append("@").append(std::to_string(region.offset)).append(" ");
  CHECK(streams == "read@256 second_read@768 start@1280 stop@1536 ");

  CommandBufferBuilder tight(MutableBytes(buffer).first(1280));
  must(tight.set_double_read(300));
  CHECK(fails_with(tight.set_read(4), Cause::step_out_of_order));
  CHECK(fails_with(tight.set_start(4), Cause::command_buffer_too_small));
  buffer = with_info({24, 8, 0, 0, 4, 4});
  CHECK(fails_with(fetch_read(buffer), Cause::no_double_read));
}

TEST_CASE("a layout fits exactly when its total does, and only padding and the info block are written") {
  Random random(2);
  for (int round = 0; round < 300; ++round) {
    const std::array sizes{random.below(600), 4 * random.below(200), 4 * random.below(200), 4 * random.between(1, 200)};
    const bool twice = random.one_in(2);
    const auto build = [&](CommandBufferBuilder builder) -> Result<CommandLayout> {
      TRY(builder.add_prefix(sizes[0]));
      twice ? static_cast<void>(TRY(builder.set_double_read(sizes[1])))
            : static_cast<void>(TRY(builder.set_read(sizes[1])));
      TRY(builder.set_start(sizes[2]));
      return builder.finalize(sizes[2] + sizes[3]);
    };
    const CommandLayout layout = must(build({}));
    ByteVector buffer(layout.total() + 1, untouched);
    CHECK(fails_with(build(CommandBufferBuilder(MutableBytes(buffer).first(layout.total() - 1))),
                     Cause::command_buffer_too_small));
    CHECK(buffer == ByteVector(buffer.size(), untouched));
    CHECK(must(build(CommandBufferBuilder(MutableBytes(buffer).first(layout.total())))) == layout);
    CHECK(must(import_command_buffer(buffer)) == layout);

    ByteVector expected = copy_of(Bytes(buffer).first(24));
    expected.resize(buffer.size());
    for (const Region& used : {layout.prefix(), layout.read(), layout.second_read(), layout.start(), layout.stop(),
                               Region{layout.total(), 1}})
      std::fill_n(expected.data() + used.offset, used.size, untouched);
    CHECK(buffer == expected);
  }
}

TEST_CASE("a step out of order or out of range is refused, and changes nothing") {
  ByteVector buffer(768);
  CommandBufferBuilder builder(buffer);
  CHECK(fails_with(builder.add_prefix(~0ULL), Cause::command_buffer_too_small));
  CHECK(fails_with(builder.set_read(6), Cause::bad_stream_size));
  CHECK((fails_with(builder.set_double_read(6), Cause::bad_stream_size) &&
         fails_with(builder.finalize(6), Cause::bad_stream_size)));
  CHECK(fails_with(builder.set_start(0xFFFFFF04), Cause::bad_stream_size));
  CHECK(fails_with(builder.set_start(1U << 22U), Cause::bad_stream_size));
  CHECK(fails_with(builder.set_start(516), Cause::command_buffer_too_small));
  must(builder.add_prefix(8));
  must(builder.set_read(0));
  CHECK(fails_with(builder.add_prefix(8), Cause::step_out_of_order));
  CHECK(fails_with(builder.set_double_read(4), Cause::step_out_of_order));
  must(builder.set_start(128));
  CHECK(fails_with(builder.set_start(128), Cause::step_out_of_order));
  CHECK(fails_with(builder.finalize(64), Cause::empty_stop_stream));
  CHECK(fails_with(builder.finalize(128), Cause::empty_stop_stream));
  CHECK(must(builder.finalize(132)) == CommandLayout{32, 0, 0, 0, 128, 4});
  CHECK(fails_with(builder.finalize(132), Cause::step_out_of_order));
  CHECK(fails_with(CommandBufferBuilder().add_prefix(0xFFFFFF01 - 24), Cause::command_buffer_too_small));
  CHECK(fails_with(CommandBufferBuilder(MutableBytes{}).finalize(4), Cause::command_buffer_too_small));
}

TEST_CASE("import trusts nothing in the info block") {
  const auto import = [](std::initializer_list<std::uint32_t> words, std::size_t size = 4096) {
    return import_command_buffer(with_info(words, size));
  };
  CHECK(import({24, 0, 0, 0, 4, 4}, 768));
  CHECK(fails_with(import({24, 0, 0, 0, 4, 4}, 767), Cause::truncated_command_buffer, 767));
  CHECK(fails_with(import({24, 0, 0, 0, 4, 4}, 23), Cause::truncated_command_buffer, 23));
  CHECK(fails_with(import({23, 0, 0, 0, 4, 4}), Cause::bad_info_block, 0));
  CHECK(fails_with(import({0xFFFFFF01, 0, 0, 0, 4, 4}), Cause::bad_info_block, 0));
  CHECK(fails_with(import({24, 2, 0, 0, 4, 4}), Cause::bad_info_block, 4));
  CHECK(fails_with(import({24, 512, 300, 0, 4, 4}), Cause::bad_info_block, 4));
  CHECK(fails_with(import({24, 512, 2, 0, 4, 4}), Cause::bad_info_block, 8));
  CHECK(fails_with(import({24, 512, 4, 2, 4, 4}), Cause::bad_info_block, 12));
  CHECK(fails_with(import({24, 0, 0, 0, 0x10000000, 4}), Cause::bad_info_block, 16));
  for (const std::uint32_t stop : {0U, 6U})
    CHECK(fails_with(import({24, 0, 0, 0, 4, stop}), Cause::bad_info_block, 20));
}

TEST_CASE("a command buffer that is cut short shows what is left") {
  ByteVector buffer = with_info({24, 0, 0, 0, 12, 24}, 256);
  append(buffer, Pm4Stream().broadcast().bytes);
  buffer.resize(512);
  append(buffer, Pm4Stream().broadcast().raw({0xC0017900}).bytes);
  CHECK(must(detect_dump(buffer)) == DumpKind::command_buffer);
  const Explained seen(buffer, DumpKind::command_buffer);
  CHECK((seen.regions.size() == 2 && seen.pm4.size() == 2 && seen.regions[1].second == Region{512, 24}));
  CHECK(seen.problems() == "truncated_packet@524 truncated_command_buffer@528");
}

TEST_CASE("a dump of a command buffer may end with its info block, before a stream, or at its total") {
  const auto summary = [](std::size_t size) {
    const ByteVector buffer = with_info({24, 0, 0, 0, 4, 4}, size);
    const Explained seen(buffer, DumpKind::command_buffer);
    CHECK(seen.result.has_value());
    return std::to_string(seen.regions.size()) + " " + seen.problems();
  };
  CHECK(summary(24) == "0 truncated_command_buffer@24");
  CHECK(summary(512) == "1 truncated_command_buffer@512");
  CHECK(summary(767) == "2 truncated_command_buffer@767");
  CHECK(summary(768) == "2 ");
}

TEST_CASE("a target's name is matched by its version, not by a prefix") {
  const auto family = [](std::string_view text) {
    return find_chip(text) != nullptr ? name(find_chip(text)->family) : "none";
  };
  CHECK(family("amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-") == "MI200");
  CHECK(family("gfx90c") == "GFX9");
  CHECK(family("gfx950") == "MI350");
  CHECK(family("gfx1201") == "GFX12");
  CHECK(family("gfx1250") == "GFX1250");
  for (const std::string_view other : {"gfx9-4-generic", "gfx11-generic", "gfx9421", "gfx999", "gfx1300", "gfx", ""})
    CHECK(family(other) == "none");
  CHECK(parse_known_target("gfx924") == fail(Cause::unknown_target));
  CHECK(parse_known_target("gfx942:xnack-") == GpuTarget{9, 4, 2});
  CHECK(find_chip("gfx90a")->target.version() == 90010);
  CHECK(find_chip_by_elf_machine(0x4F) == find_chip("gfx950"));
  for (const Chip& chip : known_chips())
    CHECK((find_chip(chip.name) == &chip && find_chip_by_elf_machine(chip.elf_machine) == &chip));
}

TEST_CASE("an agent is valid or is not made") {
  const AgentShape shape{8, 32, 304, 1, 0, 1280};
  const Agent agent = must(Agent::create("gfx942:xnack-", shape));
  CHECK((agent.name() == "gfx942:xnack-" && agent.shape() == shape && agent.target() == GpuTarget{9, 4, 2}));
  CHECK(must(Agent::create(std::string(63, 'x'), shape)).chip() == nullptr);
  for (const std::string& bad :
       {std::string(), std::string(64, 'x'), std::string("gfx942\0", 7), std::string("\x1b[2J"), std::string("\xff")})
    CHECK(fails_with(Agent::create(bad, shape), Cause::bad_agent_name));
  for (const AgentShape& bad : {AgentShape{0, 1, 1, 1}, AgentShape{1, 0, 1, 1}, AgentShape{1, 1, 0, 1},
                                AgentShape{1, 1, 1, 0}, AgentShape{8, 12, 1, 1}})
    CHECK(fails_with(Agent::create("gfx942", bad), Cause::bad_agent_counts));
}

TEST_CASE("an agent's name may have every printable ASCII character") {
  const AgentShape shape{1, 1, 1, 1};
  CHECK(must(Agent::create("a ~", shape)).name() == "a ~");
  for (const std::string_view bad : {"a\x1f", "a\x7f"})
    CHECK(fails_with(Agent::create(bad, shape), Cause::bad_agent_name));
}

TEST_CASE("a gfx950 agent makes a dispatch count LDS in blocks of 1280 bytes") {
  TraceBuilder trace(Generation::gfx9);
  trace.dispatch({}, {.rsrc2 = 3U << 15U});
  TokenList list(ExtensionReading::trailing_bytes, {});
  must(list.feed(trace.bytes(), true));
  const auto lds_bytes = [&](std::optional<GpuTarget> target) {
    struct Catcher final : StateListener {
      std::uint64_t lds_bytes = 0;
      Result<> on_dispatch(const Dispatch& dispatch) override {
        lds_bytes = dispatch.lds_bytes;
        return {};
      }
    } catcher;
    TestMemory memory;
    StreamState state(memory, {.target = target});
    must(state.start(*list.stream.header()));
    for (const Token& token : list.tokens) must(state.apply(token, catcher));
    return catcher.lds_bytes;
  };
  CHECK(lds_bytes({}) == 3 * 512);
  CHECK(lds_bytes(must(Agent::create("gfx950", {8, 32, 256, 1})).target()) == 3 * 1280);
}

TEST_CASE("a total may come within 256 bytes of 4 GiB, and a read is set only once") {
  CHECK(CommandBufferBuilder().add_prefix(0xFFFFFF00 - 24) == Region{24, 0xFFFFFF00 - 24});
  CHECK(must(read_info_block(with_info({0xFFFFFE00, 0, 0, 0, 0, 4}))).total() == 0xFFFFFF00);
  CHECK(fails_with(read_info_block(with_info({0xFFFFFE01, 0, 0, 0, 0, 4})), Cause::bad_info_block));
  CHECK(fails_with(CommandBufferBuilder().add_prefix(0x100000000 - 24), Cause::command_buffer_too_small));
  CommandBufferBuilder builder;
  must(builder.set_read(4));
  CHECK(fails_with(builder.set_read(4), Cause::step_out_of_order));
  CHECK(builder.finalize(8) == CommandLayout{24, 4, 0, 0, 0, 8});
  ByteVector cut = with_info({24, 512, 4, 0, 4, 4}, 1279);
  CHECK(fails_with(fetch_read(cut), Cause::truncated_command_buffer, 1279));
}
