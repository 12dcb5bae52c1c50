// Each limit of docs/limits.md, at it and just past it, under a cap on memory and CPU time.
#include <doctest/doctest.h>

#include "host/sys/failure.hpp"
#include "host/sys/input.hpp"
#include "host/text/csv_reader.hpp"
#include "tests/packet/helpers.hpp"
#include "tests/safety/cpu_cap.hpp"
#include "tests/safety/worst_inputs.hpp"
#include "tests/support/scan_log.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

constexpr Limits defaults;
constexpr std::size_t mebibyte = std::size_t{1} << 20U;

Result<> explain_capped(const Pm4Stream& stream, const DumpOptions& options) {
  struct Deaf final : DumpListener {
  } listener;
  TestMemory memory(64 * mebibyte);
  return explain_dump(stream.bytes, DumpKind::pm4, options, memory, listener);
}

Pm4Stream repeated(const Pm4Stream& stream, std::size_t count) {
  Pm4Stream all;
  for (; count > 0; --count) append(all.bytes, stream.bytes);
  return all;
}

bool reads_as_csv(const std::string& text) {
  host::CsvReader reader({{"Name"}});
  std::size_t rows = 0;
  const auto count = [&](const host::CsvReader::Row& /*row*/) -> host::CsvResult<> {
    return ++rows, host::CsvResult<>{};
  };
  return reader.feed(gsl::as_bytes(gsl::span(text)), true, count).has_value() && rows == 1;
}

}  // namespace

TEST_CASE("the memory budget can be used to its last byte") {
  TestMemory memory(mebibyte);
  Buffer<std::byte> buffer(memory);
  CHECK(buffer.resize(mebibyte).has_value());
  CHECK(fails_with(buffer.push({}), Cause::budget_exceeded));
  CHECK(buffer.size() == mebibyte);
}

TEST_CASE("the limit on a stream's length") {
  TestMemory memory(0);
  ChunkJoiner joiner(memory);
  must(joiner.resume({max_stream_size.value - 1}, {}));
  const std::array byte{std::byte{}};
  const auto consume = [](const Window& window) -> Result<ByteOffset> { return window.end(); };
  CHECK(joiner.feed(byte, false, consume).has_value());
  CHECK(fails_with(joiner.feed(byte, false, consume), Cause::stream_too_long, max_stream_size.value));
}

TEST_CASE("the limit on code objects") {
  const CpuCap cap;
  TraceBuilder trace(Generation::gfx11);
  must(trace.state.enable_markers());
  must(trace.state.marker({}, MarkerType::size_low, 256));
  std::size_t at_limit = 0;
  for (std::uint32_t id = 1; id <= defaults.code_objects + 1; ++id) {
    at_limit = trace.tokens.bytes().size();
    must(trace.state.marker({}, MarkerType::address_low, id * 256));
    must(trace.state.marker({}, MarkerType::tail, static_cast<std::uint32_t>(marker_bits::short_id.put(id))));
  }
  const Bytes bytes = trace.tokens.bytes();
  TestMemory memory(64 * mebibyte);
  IdleScanListener listener;
  Scanner scanner(memory, {});
  CHECK(scanner.feed(bytes.first(at_limit), false, listener).has_value());
  CHECK(scanner.state.code_objects.size() == defaults.code_objects);
  CHECK(fails_with(scanner.feed(bytes.subspan(at_limit), true, listener), Cause::too_many_code_objects,
                   bytes.size() - 8));
}

TEST_CASE("the limit on the distance from a clock reset to its timestamp") {
  const CpuCap cap;
  const auto time_of_dispatch = [](std::size_t distance) {
    TraceBuilder trace(Generation::gfx9);
    const NibbleOffset reset = trace.put(Kind::misc, {{Field::type, std::to_underlying(Gfx9Misc::time_reset)}});
    trace.dispatch({});
    must(trace.tokens.pad(reset.byte().value + distance - trace.tokens.bytes().size()));
    trace.put(Kind::timestamp, {{Field::value, std::uint64_t{1} << 46U}});
    TestMemory memory(64 * mebibyte);
    ScanLog log;
    Scanner scanner(memory, {.times = ScanTimes::exact});
    for (Bytes rest = trace.tokens.bytes(); !rest.empty(); rest = rest.subspan(std::min(rest.size(), mebibyte)))
      must(scanner.feed(rest.first(std::min(rest.size(), mebibyte)), rest.size() <= mebibyte, log));
    return log.dispatches.at(0).time.value;
  };
  CHECK(time_of_dispatch(defaults.clock_lookahead) > UINT32_MAX);
  CHECK(time_of_dispatch(defaults.clock_lookahead + 2) == 0);
}

TEST_CASE("the limit on instruction addresses") {
  const CpuCap cap;
  struct AllValu final : InstructionSource {
    Result<std::optional<InstructionText>> read(Pc /*pc*/) override { return InstructionText{"v_nop", 4}; }
  } code;
  // The default takes gigabytes to reach.
  constexpr std::size_t limit = 50'000;
  const auto decode_lines = [&](std::size_t count) {
    WaveScript trace(Generation::gfx11);
    trace.start();
    for (; count > 0; --count) trace.run(Category::valu);
    TestMemory memory(64 * mebibyte);
    return decode(trace.bytes(),
                  {.options = {.limits = {.instruction_lines = limit}}, .source = &code, .memory = &memory});
  };
  CHECK(decode_lines(limit).verdict.instructions_with_pc == limit);
  CHECK(decode_lines(limit + 1).result.error().cause == Cause::too_many_instruction_lines);
}

TEST_CASE("the limit on the depth of indirect buffers") {
  const CpuCap cap;
  const auto explain_nested = [](std::size_t depth) {
    Pm4Stream calls;
    for (std::size_t level = 1; level < depth; ++level) calls.call(0x1000 + 16 * level, 16);
    calls.put(Opcode::nop, 4, {});
    const std::array mapped{MappedMemory{0x1000, calls.bytes}};
    return explain_capped(Pm4Stream().call(0x1000, 16), {.mapped = mapped});
  };
  CHECK(explain_nested(defaults.indirect_depth).has_value());
  CHECK(explain_nested(defaults.indirect_depth + 1).error().cause == Cause::indirect_limit_reached);
}

TEST_CASE("the limit on the dwords of indirect buffers") {
  const CpuCap cap;
  constexpr std::size_t dwords = 4096;
  const Pm4Stream filler = Pm4Stream().put(Opcode::nop, dwords, {});
  const std::array mapped{MappedMemory{0x1000, filler.bytes}};
  Pm4Stream calls = repeated(Pm4Stream().call(0x1000, 4 * dwords), defaults.indirect_dwords / dwords);
  CHECK(explain_capped(calls, {.mapped = mapped}).has_value());
  const std::size_t at_limit = calls.bytes.size();
  CHECK(fails_with(explain_capped(calls.call(0x1000, 4), {.mapped = mapped}), Cause::indirect_limit_reached, at_limit));
}

TEST_CASE("the limit on the thread traces of a dump") {
  const CpuCap cap;
  constexpr std::uint32_t trace_mode = 0xC336;
  const Pm4Stream start_and_stop = Pm4Stream().set(trace_mode, 0x02240000).set(trace_mode, 0);
  const DumpOptions options{.registers = {Generation::gfx9}};
  CHECK(explain_capped(repeated(start_and_stop, defaults.explained_traces), options).has_value());
  CHECK(explain_capped(repeated(start_and_stop, defaults.explained_traces + 1), options).error().cause ==
        Cause::too_many_traces);
}

TEST_CASE("the limits on a CSV file's rows and on the line of its header") {
  const CpuCap cap;
  using host::CsvReader;
  CHECK(reads_as_csv("Name\n" + std::string(CsvReader::longest_row - 1, 'x') + "\n"));
  CHECK(!reads_as_csv("Name\n" + std::string(CsvReader::longest_row, 'x') + "\n"));
  const auto with_header_at = [](std::size_t line) {
    std::string text;
    for (; line > 1; --line) text += "remark\n";
    return text + "Name\nx\n";
  };
  CHECK(reads_as_csv(with_header_at(CsvReader::last_header_line)));
  CHECK(!reads_as_csv(with_header_at(CsvReader::last_header_line + 1)));
}

TEST_CASE("the limit on a file that is read whole") {
  const CpuCap cap;
  const std::size_t size = host::Input(host::open_source("/proc/self/cmdline")).read_all(mebibyte).size();
  CHECK(host::Input(host::open_source("/proc/self/cmdline")).read_all(size).size() == size);
  CHECK_THROWS_AS(std::ignore = host::Input(host::open_source("/proc/self/cmdline")).read_all(size - 1), host::Failure);
}

TEST_CASE("the worst inputs take memory and lines of code in proportion to their size") {
  constexpr std::size_t size = 40'000;
  for (const WorstInput& input : worst_inputs()) {
    CAPTURE(std::string(input.name));
    const CpuCap cap;
    // Three bytes can make 768 bytes of records, and a buffer that doubles holds up to three times its contents.
    TestMemory memory(32 * mebibyte + 768 * size);
    const std::uint64_t lines_read = input.run(input.trace(size), memory);
    CHECK(lines_read <= (1U << 18U) + 16 * size);
    CHECK((lines_read != 0) == (input.job == WorstInput::Job::stitch));
  }
}
