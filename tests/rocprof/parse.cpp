// The drop-in's handles and strings, and its full decode.
#include <doctest/doctest.h>
#include <pthread.h>

#include <algorithm>
#include <stdexcept>

#include "core/code/elf_writer.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/rocprof/client.hpp"
#include "tests/support/wave_script.hpp"

using namespace wavescan;
using namespace wavescan::rocprof;
using namespace wavescan::support;

namespace {

struct Kernel {
  explicit Kernel(Generation generation = Generation::gfx12) : run(run_kernel(generation, 1)) {}
  KernelRun run;
  TestMemory memory;
  Listing listing = listing_of(memory, run.listing);
};

std::vector<std::uint32_t> infos_of(const Client& client) {
  std::vector<std::uint32_t> infos;
  for (const Batch& batch : client.of_type(record::info)) infos.push_back(batch.at<std::uint32_t>(0));
  return infos;
}

/// With the values that AMD's fields can hold.
Decoded saturated(Decoded all) {
  const auto clamp = [](std::int64_t& duration) {
    duration = std::clamp<std::int64_t>(duration, INT32_MIN, INT32_MAX);
  };
  for (KeptWave& kept : all.waves) {
    for (TimelineEntry& entry : kept.timeline) clamp(entry.duration);
    for (Instruction& record : kept.instructions) {
      clamp(record.duration);
      record.set_stall(std::min<std::int64_t>(record.stall(), 0xFF'FFFF));
    }
  }
  return all;
}

using IsaBody = FunctionRef<Status(char*, std::uint64_t&, std::uint64_t&, AbiPc)>;

Status parse_with(Bytes trace, Client& client, IsaBody body) {
  const auto forward = [](char* text, std::uint64_t* memory_size, std::uint64_t* size, AbiPc pc, void* userdata) {
    return (*static_cast<IsaBody*>(userdata))(text, *memory_size, *size, pc);
  };
  const OwnedHandle handle;
  ensure(rocprof_trace_decoder_set_isa_callback(handle.value, forward, &body) == status::success);
  return handle.parse(trace, client);
}

}  // namespace

TEST_CASE("strings and the version are those that clients look for") {
  const auto status_text = [](unsigned value) {
    return std::string(rocprof_trace_decoder_get_status_string(static_cast<Status>(value)));
  };
  const auto info_text = [](unsigned value) {
    return std::string(
        rocprof_trace_decoder_get_info_string(static_cast<rocprofiler_thread_trace_decoder_info_t>(value)));
  };
  CHECK(status_text(0) == "ROCPROFILER_THREAD_TRACE_DECODER_STATUS_SUCCESS");
  CHECK(status_text(4) == "ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_INVALID_SHADER_DATA");
  CHECK(status_text(5) == "ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_NOT_IMPLEMENTED");
  CHECK(status_text(6) == "ROCPROFILER_THREAD_TRACE_DECODER_STATUS_LAST");
  CHECK(status_text(0xFFFFFFFF) == "STATUS_UNKNOWN");
  CHECK(info_text(0) == "NONE");
  CHECK(info_text(1).starts_with("Data Lost:"));
  CHECK(info_text(2).starts_with("Stitch Incomplete:"));
  CHECK(info_text(3).starts_with("Wave incomplete:"));
  CHECK(info_text(4) == "INFO_LAST");
  CHECK(info_text(5) == "INFO_UNKNOWN");

  rocprof_trace_decoder_version_t version;
  std::memset(&version, 0xFF, sizeof(version));
  CHECK(rocprof_trace_decoder_get_version(&version) == status::success);
  CHECK(copy_of(gsl::as_bytes(gsl::span(&version, 1))) ==
        from_hex("1800000000000000 00000000 02000000 02000000 00000000"));
  CHECK(rocprof_trace_decoder_get_version(nullptr) == status::invalid_argument);
}

TEST_CASE("a handle that was never made, or is gone, is refused everywhere, and its value is not used again") {
  CHECK(rocprof_trace_decoder_create_handle(nullptr) == status::invalid_argument);
  const ByteVector trace = Kernel().run.trace;
  OwnedHandle handle;
  const std::uint64_t gone = handle.value.handle;
  CHECK(rocprof_trace_decoder_destroy_handle(handle.value) == status::success);
  CHECK(OwnedHandle().value.handle == gone + 1);
  for (const std::uint64_t value : {gone, std::uint64_t{0}, ~std::uint64_t{0}}) {
    handle.value.handle = value;
    Client client;
    CHECK(rocprof_trace_decoder_destroy_handle(handle.value) == status::invalid_argument);
    CHECK(rocprof_trace_decoder_codeobj_load(handle.value, 1, 1, 1, trace.data(), 64) == status::invalid_argument);
    CHECK(rocprof_trace_decoder_codeobj_unload(handle.value, 1) == status::invalid_argument);
    CHECK(rocprof_trace_decoder_set_isa_callback(handle.value, nullptr, nullptr) == status::invalid_argument);
    CHECK(rocprof_trace_decoder_set_se_data_callback(handle.value, nullptr, nullptr) == status::invalid_argument);
    CHECK(handle.filter({}) == status::invalid_argument);
    CHECK(handle.parse(trace, client) == status::invalid_argument);
    CHECK(handle.scan(0, trace) == status::invalid_argument);
    CHECK(handle.cut(0, trace, 0, 8) == std::unexpected(status::invalid_argument));
    CHECK(rocprof_trace_decoder_quick_scan(handle.value, 0, nullptr, 0, nullptr, nullptr) == status::success);
  }
}

TEST_CASE("code objects are checked, replaced and unloaded") {
  TestMemory elf_memory;
  ByteVector elf = copy_of(must(write_elf(elf_memory, 0x4C, 0, ByteVector(8), {})).span());
  const OwnedHandle handle;
  const auto load = [&](std::uint64_t address, std::uint64_t size, Bytes file) {
    return rocprof_trace_decoder_codeobj_load(handle.value, 7, address, size, file.data(), file.size());
  };
  CHECK(load(0x1000, 0x100, {}) == status::invalid_argument);
  CHECK(load(0x1000, 0, elf) == status::invalid_argument);
  CHECK(load(~std::uint64_t{0}, 2, elf) == status::invalid_argument);
  CHECK(load(0x1000, 0x100, Bytes(elf).first(63)) == status::error);
  CHECK(rocprof_trace_decoder_codeobj_unload(handle.value, 7) == status::error);
  CHECK(load(0x1000, 0x100, elf) == status::success);
  CHECK(load(0x2000, 0x100, elf) == status::success);
  CHECK(rocprof_trace_decoder_codeobj_unload(handle.value, 7) == status::success);
  CHECK(rocprof_trace_decoder_codeobj_unload(handle.value, 7) == status::error);
  elf[18] = std::byte{62};  // x86-64.
  CHECK(load(0x1000, 0x100, elf) == status::error);
}

TEST_CASE("loaded code objects give PCs, by their id or by their address") {
  // s_mov_b32 s0, 0; v_mov_b32 v0, 1.5; s_nop 0; s_endpgm.
  const ByteVector code = from_hex("800080BE FF02007E0000C03F 000080BF 000081BF");
  TestMemory memory;
  const Buffer<std::byte> elf = must(write_elf(memory, 0x4C, 0x100, code, {}));
  for (const bool has_marker : {true, false}) {
    WaveScript trace(Generation::gfx9);
    must(trace.state.enable_markers());
    if (has_marker) must(trace.state.load({.id = 9, .address = 0xF00, .size = 0x1000}));
    trace.start();
    for (const Category category : {Category::salu, Category::valu, Category::immediate}) trace.run(category);
    trace.end();

    const OwnedHandle handle;
    const auto third_pc = [&] {
      Client client;
      CHECK(handle.parse(trace.bytes(), client) == status::success);
      return client.of_type(record::wave).at(0).instructions.at(2).pc;
    };
    CHECK(rocprof_trace_decoder_codeobj_load(handle.value, 9, 0xF00, 0x1000, elf.span().data(), elf.size()) ==
          status::success);
    CHECK(third_pc() == (has_marker ? Pc{0x10C, 9} : Pc{0x100C, 0}));
    CHECK(rocprof_trace_decoder_codeobj_unload(handle.value, 9) == status::success);
    CHECK(third_pc() == Pc{});
  }
}

TEST_CASE("parse_data and parse give the core's records, with every PC, on each generation") {
  using enum Generation;
  for (const Generation generation : all_generations) {
    CAPTURE(name(generation));
    Kernel kernel(generation);
    Random random(3);
    for (const ByteVector& trace : {kernel.run.trace, random_trace(generation, 3000, random)}) {
      Client client{{trace}, &kernel.listing};
      CHECK(client.parse_data() == status::success);
      const bool same =
          as_json_lines(client.records()) == as_json_lines(saturated(decode(trace, {.source = &kernel.listing})));
      CHECK(same);
      CHECK(client.batches.at(0).count == 0);

      const OwnedHandle handle;
      Client code{.listing = &kernel.listing};
      Client direct;
      CHECK(rocprof_trace_decoder_set_isa_callback(handle.value, Client::disassemble, &code) == status::success);
      CHECK(handle.parse(trace, direct) == status::success);
      CHECK(direct.batches == client.batches);

      Client lender{{trace}};
      Client lent;
      CHECK(rocprof_trace_decoder_set_se_data_callback(handle.value, Client::lend, &lender) == status::success);
      CHECK(handle.parse({}, lent) == status::success);
      CHECK(lent.batches == client.batches);
    }
    Client client{{kernel.run.trace}, &kernel.listing};
    CHECK(client.parse_data() == status::success);
    CHECK(client.records().waves.size() == 6);
    for (const KeptWave& kept : client.records().waves) {
      CHECK(std::ranges::equal(kept.instructions, kernel.run.pcs[kept.wave.slot], {}, &Instruction::pc));
    }
  }
}

TEST_CASE("the fields that came with 0.2 lie where AMD's do") {
  TraceBuilder trace(Generation::gfx12);
  must(trace.state.enable_markers());
  must(trace.state.load({.id = 0x1'0000'0005, .address = 0x4'0000, .size = 0x1000}));
  trace.wait(0x20);
  const Queue queue{1, 2};
  const NibbleOffset launch = trace.dispatch(queue, {0x4'0300, {16, 4, 2}, 0x0003, 0x1'0009});
  trace.put(Kind::wave_start_ext, {{Field::me, 1}, {Field::pipe, 2}, {Field::wave, 3}, {Field::workgroup, 9}});
  trace.wait(0x10);
  trace.end_wave({.slot = 3});
  must(trace.tokens.pad(0));
  const NibbleOffset flush = trace.put(Kind::event, {{Field::id, 0x14}, {Field::bottom_of_pipe, 1}, {Field::me, 1}});
  const ByteVector bytes = trace.bytes();
  Client client{{bytes}};
  REQUIRE(client.parse_data() == status::success);

  const auto with_offset = [](std::string_view before, NibbleOffset at, std::string_view after = {}) {
    ByteVector record = from_hex(before);
    append(record, to_bytes(at.byte().value));
    append(record, from_hex(after));
    return record;
  };
  CHECK(client.batches[0].at<std::uint64_t>(0) == 12);
  CHECK(client.of_type(record::dispatch).at(0).bytes ==
        with_offset("5000000000000000 2000000000000000 01 02 0400 08000000 20000000 80000000 00040000"
                    "10000000 04000000 02000000 0000000000000000",
                    launch, "0003000000000000 0500000001000000"));
  const std::vector<Batch> events = client.of_type(record::event);
  CHECK(events.at(0).at<AbiEvent>(0).type == 7);
  CHECK(events.at(0).at<std::uint64_t>(3) == 0x1'0000'0005);
  CHECK(events.at(1).bytes ==
        with_offset("2800000000000000 3000000000000000 05000000 01 00 0300 0000000000000000", flush));
  CHECK(copy_of(Bytes(client.of_type(record::wave).at(0).bytes).first(32)) ==
        from_hex("00 00 03 00 12 09 00 00 4000000000000000 2000000000000000 3000000000000000"));
  CHECK(copy_of(Bytes(client.of_type(record::occupancy).at(0).bytes).first(32)) ==
        from_hex("0003000000000000 0500000001000000 2000000000000000 00 00 00 03 23130000"));
}

TEST_CASE("what does not fit AMD's fields saturates") {
  WaveScript trace(Generation::gfx12);
  trace.start();
  for (const std::uint64_t cycles : {0xFF'FFFEUL, 17'000'004UL, 0x1'0000'0005UL, 3UL}) {
    trace.stalled();
    trace.wait(cycles);
    trace.inst(0);
  }
  for (int round = 0; round < 150; ++round) {
    trace.start_with_count(66, {.slot = 1});
    trace.start_with_count(68, {.slot = 1});
  }
  const ByteVector bytes = trace.bytes();
  Client client{.traces = {bytes}};
  REQUIRE(client.parse_data() == status::success);
  const Records records = client.records();
  CHECK(instructions_of(records.waves.at(0)) ==
        "salu 0 16777214 16777215; salu 16777214 16777215 17000005; salu 33777218 16777215 2147483647; "
        "salu 4328744519 3 4");
  CHECK(timeline_of(records.waves.at(0)) == "stall 2147483647");
  CHECK(records.waves.at(1).wave.contexts == 255);
}

TEST_CASE("each backend lays out a wave alike, wherever a number in it is too large") {
  Kernel kernel;
  std::vector<ByteVector> traces{kernel.run.trace};
  for (const std::uint64_t large : {0xFF'FFFEUL, 0x100'0000UL, 0x8000'0000UL, 0x1'0000'0005UL}) {
    for (std::uint64_t place = 0; place < 19; ++place) {
      WaveScript trace(Generation::gfx12);
      trace.start();
      for (std::uint64_t index = 0; index < 19; ++index) {
        trace.wait(5);
        trace.stalled();
        trace.wait(index == place ? large : 1 + index);
        trace.inst(0);
      }
      traces.push_back(trace.bytes());
    }
  }
  for (const ByteVector& trace : traces) {
    const auto expected = as_json_lines(saturated(decode(trace, {.source = &kernel.listing})));
    for (const ScanBackend backend : all_backends) {
      if (!can_run(backend)) continue;
      CAPTURE(name(backend));
      const Setting selected("WAVESCAN_SIMD", std::string(name(backend)).c_str());
      Client client{{trace}, &kernel.listing};
      REQUIRE(client.parse_data() == status::success);
      const bool same = as_json_lines(client.records()) == expected;
      CHECK(same);
    }
  }
}

TEST_CASE("of several traces in one call, each is delivered before the next is asked for, and some records come once") {
  const auto damaged = [](Generation generation) {
    TraceBuilder trace(generation);
    must(trace.state.enable_markers());
    must(trace.state.agent_info(AgentInfo::realtime_khz, 100'000));
    trace.lose_packets();
    trace.start_wave({});
    return trace.bytes();
  };
  const ByteVector first = damaged(Generation::gfx11);
  const ByteVector second = damaged(Generation::gfx9);
  Client client{{first, second}};
  std::vector<std::size_t> lent_at_wave;
  client.then = [&] {
    if (client.batches.back().type == record::wave) lent_at_wave.push_back(client.traces_lent);
    return status::success;
  };
  CHECK(client.parse_data() == status::success);
  CHECK(lent_at_wave == std::vector<std::size_t>{1, 2});
  REQUIRE(client.of_type(record::gfxip).size() == 1);
  CHECK(client.batches[0].at<std::uint64_t>(0) == 11);
  CHECK(client.of_type(record::frequency).size() == 1);
  CHECK(infos_of(client) == std::vector<std::uint32_t>{3, 1, 1});
}

TEST_CASE("what is no trace ends the call, and the records before it stand") {
  const ByteVector good = Kernel().run.trace;
  // Too short, text, a gfx9 header alone, and a header of version 6.
  for (const char* const bad : {"11800f00", "68656c6c6f20776f", "11800f0000000000", "1103000000000000"}) {
    const ByteVector bytes = from_hex(bad);
    Client client{{good, bytes, good}};
    CHECK(client.parse_data() == status::invalid_shader_data);
    CHECK(client.traces_lent == 2);
    CHECK(client.of_type(record::wave).size() == 6);
  }
  const ByteVector idle = from_hex("11800f0000000000 0000000000000000");
  Client client{{idle, {}, good}};
  CHECK(client.parse_data() == status::success);
  CHECK(client.batches.size() == 1);

  CHECK(rocprof_trace_decoder_parse_data(nullptr, Client::receive, Client::disassemble, &client) == 3);
  CHECK(rocprof_trace_decoder_parse_data(Client::lend, nullptr, Client::disassemble, &client) == 3);
  CHECK(rocprof_trace_decoder_parse_data(Client::lend, Client::receive, nullptr, &client) == 3);
  const OwnedHandle handle;
  CHECK(rocprof_trace_decoder_parse(handle.value, good.data(), good.size(), nullptr, nullptr) == 3);
  CHECK(rocprof_trace_decoder_parse(handle.value, nullptr, 9, Client::receive, &client) == status::success);
  Client without_code;
  CHECK(handle.parse(good, without_code) == status::success);
  CHECK(without_code.of_type(record::wave).at(0).instructions.at(0).pc == Pc{});
  CHECK(client.batches.size() == 1);
}

TEST_CASE("a callback ends the call with its status or an exception, and may change or destroy the handle") {
  const Kernel kernel;
  Client refusing{{kernel.run.trace, kernel.run.trace}};
  refusing.then = [&] { return refusing.batches.size() == 3 ? static_cast<Status>(77) : status::success; };
  CHECK(refusing.parse_data() == 77);
  CHECK(refusing.batches.size() == 3);
  CHECK(refusing.traces_lent == 1);

  Client throwing{{kernel.run.trace}, nullptr, []() -> Status { throw std::runtime_error("no"); }};
  CHECK(throwing.parse_data() == status::error);
  Client client;
  CHECK(parse_with(kernel.run.trace, client, [](auto&&...) -> Status { throw 1; }) == status::error);

  const OwnedHandle handle;
  Client meddling{.listing = &kernel.listing, .then = [&] {
                    handle.filter({});
                    rocprof_trace_decoder_destroy_handle(handle.value);
                    return status::success;
                  }};
  rocprof_trace_decoder_set_isa_callback(handle.value, Client::disassemble, &meddling);
  CHECK(handle.parse(kernel.run.trace, meddling) == status::success);
  CHECK(meddling.of_type(record::wave).size() == 6);
}

TEST_CASE("a thread may exit inside a callback, as Python's daemon threads do") {
  const Kernel kernel;
  Client client{{kernel.run.trace}};
  const auto work = [](void* userdata) -> void* {
    const auto leave = [](std::uint8_t**, std::uint64_t*, void* result) -> std::uint64_t { pthread_exit(result); };
    rocprof_trace_decoder_parse_data(leave, Client::receive, Client::disassemble, userdata);
    return nullptr;
  };
  pthread_t thread{};
  void* result = nullptr;
  REQUIRE(pthread_create(&thread, nullptr, work, &client) == 0);
  REQUIRE(pthread_join(thread, &result) == 0);
  CHECK(result == &client);
}

TEST_CASE("the ISA callback gets a clear buffer, more room once, and is not trusted") {
  const Kernel kernel;
  Client plain{{kernel.run.trace}, &kernel.listing};
  REQUIRE(plain.parse_data() == status::success);

  Client roomy;
  Client code{.listing = &kernel.listing};
  CHECK(parse_with(kernel.run.trace, roomy, [&](char* text, std::uint64_t& bytes, std::uint64_t& size, AbiPc pc) {
          ensure(size >= 256 && bytes == 0 && std::string_view(text, size) == std::string(size, '\0'));
          if (std::exchange(size, 1000) < 1000) return status::out_of_resources;
          const Status answer = Client::disassemble(text, &bytes, &size, pc, &code);
          size = ~std::uint64_t{0};
          return answer;
        }) == status::success);
  CHECK(roomy.batches == plain.batches);

  // It never has enough room; it wants too much; it says nothing; it knows nothing.
  for (const auto& way : {std::tuple{status::out_of_resources, 300UL, 2},
                          {status::out_of_resources, ~0UL, 1},
                          {status::success, 256UL, 1},
                          {status::error, 0UL, 1}}) {
    Client client;
    int calls = 0;
    CHECK(parse_with(kernel.run.trace, client, [&](char*, std::uint64_t&, std::uint64_t& size, AbiPc) {
            ++calls;
            size = std::get<1>(way);
            return std::get<0>(way);
          }) == status::success);
    CHECK(calls == 6 * std::get<2>(way));
    CHECK(infos_of(client) == std::vector<std::uint32_t>{2});
    CHECK(client.of_type(record::wave).size() == 6);
  }
}

TEST_CASE("answers about code objects are kept from trace to trace, and those about bare addresses are not") {
  const Kernel kernel;
  Client once{{kernel.run.trace}, &kernel.listing};
  Client twice{{kernel.run.trace, kernel.run.trace}, &kernel.listing};
  CHECK(once.parse_data() == status::success);
  CHECK(twice.parse_data() == status::success);
  CHECK(twice.asked == once.asked);
  CHECK(twice.of_type(record::wave).at(6) == once.of_type(record::wave).at(0));

  TraceBuilder trace(Generation::gfx12);
  trace.dispatch({}, {.entry = 0x1000});
  trace.start_wave({});
  trace.put(Kind::valu_inst);
  trace.end_wave({});
  const ByteVector bare = trace.bytes();
  TestMemory memory;
  const Listing listing = listing_of(memory, "1000\t0\t4\tv_mov_b32 v0, 0\n1004\t0\t0\ts_endpgm\n");
  Client client{{bare, bare}, &listing};
  CHECK(client.parse_data() == status::success);
  CHECK(std::ranges::count(client.asked, Pc{0x1000, 0}) == 2);
}

TEST_CASE("a filter chooses the records, and a bad one leaves the old in place") {
  Random random(5);
  const OwnedHandle handle;
  Client code;
  rocprof_trace_decoder_set_isa_callback(handle.value, Client::disassemble, &code);
  std::array<bool, record::type_count> met{};
  for (const Generation generation : {Generation::gfx9, Generation::gfx12}) {
    TraceBuilder builder(generation);
    must(builder.state.enable_markers());
    must(builder.state.agent_info(AgentInfo::realtime_khz, 100'000));
    builder.dispatch({});
    must(builder.tokens.pad(0));
    ByteVector trace = builder.bytes();
    append(trace, Bytes(random_trace(generation, 5000, random)).subspan(header_size));
    Client all;
    CHECK(rocprof_trace_decoder_set_record_filter(handle.value, nullptr) == status::success);
    CHECK(handle.parse(trace, all) == status::success);
    for (std::uint32_t number = 0; number < record::type_count; ++number) {
      CAPTURE(number);
      const auto type = static_cast<RecordType>(number);
      Client some;
      CHECK(handle.filter({{sizeof(Request), type, 0}}) == status::success);
      CHECK(handle.parse(trace, some) == status::success);
      CHECK(some.batches == all.of_type(type));
      met[number] = met[number] || !some.batches.empty();
    }
  }
  CHECK(std::ranges::count(met, true) == 11);

  // Without waves no disassembler is needed. Requests may be larger than ours.
  const ByteVector trace = Kernel().run.trace;
  rocprof_trace_decoder_set_isa_callback(handle.value, nullptr, nullptr);
  const std::array<Request, 4> spaced{{{32, record::occupancy, 1}, {}, {32, record::dispatch, 0}, {}}};
  rocprofiler_thread_trace_decoder_record_filter_t filter{sizeof(filter), spaced.data(), 2};
  CHECK(rocprof_trace_decoder_set_record_filter(handle.value, &filter) == status::success);

  filter.size = 16;
  CHECK(rocprof_trace_decoder_set_record_filter(handle.value, &filter) == status::invalid_argument);
  filter = {sizeof(filter), nullptr, 1};
  CHECK(rocprof_trace_decoder_set_record_filter(handle.value, &filter) == status::invalid_argument);
  CHECK(handle.filter({{8, record::wave, 0}}) == status::invalid_argument);
  CHECK(handle.filter({{16, record::wave, 1}}) == status::invalid_argument);
  CHECK(handle.filter({{16, record::realtime, 2}}) == status::invalid_argument);
  CHECK(handle.filter({{16, record::wave, 0}, {16, record::wave, 0}}) == status::invalid_argument);
  CHECK(handle.filter({{16, static_cast<RecordType>(12), 0}}) == status::invalid_argument);
  CHECK(handle.filter({{16, static_cast<RecordType>(11), 0}}) == status::not_implemented);

  Client client;
  CHECK(handle.parse(trace, client) == status::success);
  CHECK(client.batches.size() == 1 + 12);
  CHECK(client.of_type(record::occupancy).size() == 12);
  Client scanned;
  CHECK(handle.filter({}) == status::success);
  CHECK(handle.scan(0, trace, scanned) == status::success);
  CHECK(scanned.batches.empty());
}

TEST_CASE("WAVESCAN_COMPAT brings back the mistakes of 0.1.6, and a setting that makes no sense is an error") {
  WaveScript trace(Generation::gfx11, {{Field::dp_rate, 6}});
  trace.start();
  trace.inst(15);  // Double precision.
  const ByteVector bytes = trace.bytes();
  const auto duration = [&] {
    Client client{{bytes}};
    ensure(client.parse_data() == status::success);
    return client.records().waves.at(0).instructions.at(0).duration;
  };
  CHECK(duration() == 32);
  {
    const Setting compatible("WAVESCAN_COMPAT", "0.1.6");
    CHECK(duration() == 16);
  }
  for (const char* const variable : {"WAVESCAN_COMPAT", "WAVESCAN_SIMD"}) {
    const Setting wrong(variable, "0.1.5");
    rocprof_trace_decoder_handle_t handle{9};
    CHECK(rocprof_trace_decoder_create_handle(&handle) == status::error);
    CHECK(handle.handle == 0);
    CHECK(Client{{bytes}}.parse_data() == status::error);
  }
}
