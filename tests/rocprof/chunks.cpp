// The chunk protocol on one thread: framing, snapshots and cuts.
#include <doctest/doctest.h>

#include <algorithm>

#include "ffi/c/rocprof/chunks/chunked_stream.hpp"
#include "tests/support/captures.hpp"
#include "tests/support/rocprof/client.hpp"
#include "tests/support/scan_log.hpp"
#include "tests/support/token_list.hpp"

using namespace wavescan;
using namespace wavescan::rocprof;
using namespace wavescan::support;

namespace {

constexpr std::array every_generation{Generation::gfx9, Generation::gfx10, Generation::gfx11, Generation::gfx12,
                                      Generation::gfx1250};

/// Ends of chunks, some of them empty. On gfx9 a token that straddles is lost, so there they lie between tokens.
std::vector<std::size_t> random_ends(Bytes trace, std::size_t longest, Random& random) {
  const std::vector<Token> tokens = tokens_of(trace);
  std::vector<std::size_t> ends;
  for (std::size_t end = header_size; end + 40 < trace.size(); end += random.below(random.one_in(3) ? 4 : longest)) {
    const Token& next = *std::ranges::lower_bound(tokens, first_nibble({end}), {}, &Token::offset);
    if (next.generation() == Generation::gfx9) end = next.offset.byte().value;
    ends.push_back(end);
  }
  return ends;
}

std::vector<AbiDispatch> dispatches_of(const Client& client) {
  std::vector<AbiDispatch> dispatches;
  for (const Batch& batch : client.of_type(record::dispatch)) dispatches.push_back(batch.at<AbiDispatch>(0));
  return dispatches;
}

/// The registers of a dispatch at 0x4000, and the token that launches it.
std::pair<ByteVector, std::size_t> lone_dispatch(Generation generation) {
  TraceBuilder trace(generation);
  const NibbleOffset launch = trace.dispatch({}, {.entry = 0x4000});
  return {trace.bytes(), launch.byte().value};
}

}  // namespace

TEST_CASE("chunks split anywhere give the dispatches and pipeline events of the whole, and its cuts") {
  for (const Generation generation : every_generation) {
    CAPTURE(name(generation));
    const Capture capture = synthetic_capture(generation, 2, {.dispatches = 12});
    const std::vector<Token> tokens = tokens_of(capture.bytes);
    const OwnedHandle handle;
    Client whole;
    REQUIRE(handle.scan(0, capture.bytes, whole) == status::success);
    REQUIRE(whole.batches.size() == 24);  // No code-object events, and no GFXIP.
    for (std::size_t index = 0; index < 12; ++index) {
      const auto dispatch = whole.batches[2 * index].at<AbiDispatch>(0);
      const Capture::Launched& launched = capture.dispatches[index];
      CHECK(dispatch.time == 0);
      CHECK(dispatch.byte_offset == launched.offset.byte().value);
      CHECK(Pc{dispatch.entry_point.address, dispatch.entry_point.code_object_id} == launched.entry);
      CHECK(whole.batches[2 * index + 1].at<AbiEvent>(0).type == ROCPROF_TRACE_DECODER_EVENT_CS_PARTIAL_FLUSH);
    }

    Random random(7);
    for (const std::size_t longest : {30U, 700U}) {
      const std::vector<ByteVector> chunks =
          split_as_profiler(capture.bytes, random_ends(capture.bytes, longest, random));
      std::size_t start = 0;
      std::size_t next = 0;
      for (std::size_t index = 0; index < chunks.size(); start += chunks[index++].size()) {
        const ByteVector& chunk = chunks[index];
        Client client;
        REQUIRE(handle.scan(index, chunk, client) == status::success);
        for (const Batch& batch : client.batches) {
          Batch expected = whole.batches.at(next++);
          const std::size_t word = expected.type == record::dispatch ? 7 : 4;
          const auto offset = to_bytes(saturating_subtract(expected.at<std::uint64_t>(word), start));
          std::ranges::copy(offset, &expected.bytes[8 * word]);
          CHECK(batch == expected);
        }
        if (chunk.size() < 25) continue;

        // A cut from 0 begins with the token that straddles into the chunk.
        const std::size_t begin = random.one_in(2) ? 0 : random.below(chunk.size() - 12);
        const std::size_t end = random.between(begin + 1, chunk.size() - 12);
        const auto straddler = std::ranges::upper_bound(tokens, first_nibble({start}), {}, &Token::end);
        const std::size_t from = begin == 0 ? std::min(start, straddler->offset.byte().value) : start + begin;
        const ByteVector expected = cut(capture.bytes, {{from}, ByteOffset{start + end}});
        CHECK(handle.cut(index, chunk, begin, end) == expected);
      }
      CHECK(next == 24);
    }
  }
}

TEST_CASE("a cut to the end of a chunk takes the next chunk's bytes, and on gfx9 a straddling token is dropped") {
  for (const Generation generation : every_generation) {
    CAPTURE(name(generation));
    auto [trace, launch] = lone_dispatch(generation);
    const ByteVector token = copy_of(Bytes(trace).subspan(launch));
    append(trace, token);
    const std::vector<ByteVector> chunks = split_as_profiler(trace, {8, launch + 2});
    const OwnedHandle handle;
    Client client;
    for (std::size_t index = 0; index < 3; ++index) CHECK(handle.scan(index, chunks[index], client) == status::success);
    const std::size_t count = generation == Generation::gfx9 ? 1 : 2;
    REQUIRE(client.batches.size() == count);
    CHECK(dispatches_of(client)[0].byte_offset == 0);
    CHECK(dispatches_of(client)[0].entry_point.address == 0x4000);

    ByteVector joined = handle.cut(1, chunks[1], chunks[1].size() - 2, chunks[1].size()).value();
    append(joined, chunks[2]);
    const ScanLog log = scan(joined);
    REQUIRE(log.dispatches.size() == count);
    CHECK(log.dispatches[0].entry == Pc{0x4000, 0});
  }
}

TEST_CASE("an unknown prefix in a chunk's last byte is in no cut of the next chunk") {
  const ByteVector first = from_hex("1101000000000000 41");
  const ByteVector second = from_hex("020000 18");
  const OwnedHandle handle;
  Client client;
  CHECK(handle.scan(0, first, client) == status::success);
  CHECK(handle.scan(1, second, client) == status::success);
  CHECK(handle.cut(0, first, 8, 9) == first);
  CHECK(handle.cut(1, second, 0, 4) == from_hex("1101000000000000 40 020000 18"));
}

TEST_CASE("a chunk that starts with the header restarts the framing, and keeps the registers") {
  for (const Generation generation : every_generation) {
    CAPTURE(name(generation));
    const auto [trace, launch] = lone_dispatch(generation);
    ByteVector restart = copy_of(Bytes(trace).first(8));
    append(restart, Bytes(trace).subspan(launch));
    const OwnedHandle handle;
    Client client;
    CHECK(handle.scan(0, Bytes(trace).first(launch + 2), client) == status::success);
    CHECK(handle.scan(1, restart, client) == status::success);
    REQUIRE(client.batches.size() == 1);
    CHECK(dispatches_of(client)[0].byte_offset == 8);
    CHECK(dispatches_of(client)[0].entry_point.address == 0x4000);

    const ByteVector expected = cut(trace, {{launch}});
    for (const std::size_t begin : {0U, 3U, 8U}) CHECK(handle.cut(1, restart, begin, restart.size()) == expected);
    ByteVector context = copy_of(Bytes(expected).first(expected.size() - (trace.size() - launch)));
    context.resize(context.size() + 16);
    CHECK(handle.cut(1, restart, 2, 8) == context);
  }
}

TEST_CASE("quick_scan checks its arguments first, and a bad header fails the stream until the next chunk 0") {
  const ByteVector trace = lone_dispatch(Generation::gfx12).first;
  const OwnedHandle handle;
  CHECK(rocprof_trace_decoder_quick_scan(handle.value, 1, nullptr, 4, Client::receive, nullptr) == 3);
  CHECK(rocprof_trace_decoder_quick_scan(handle.value, 1, trace.data(), 9, nullptr, nullptr) == 3);
  CHECK(rocprof_trace_decoder_quick_scan(handle.value, 0, trace.data(), ~0UL, Client::receive, nullptr) == 3);
  CHECK(handle.scan(~std::uint64_t{0}, trace) == status::invalid_argument);
  CHECK(handle.scan(0, Bytes(trace).first(7)) == status::invalid_argument);

  for (const auto& [header, expected] :
       {std::pair{"68656c6c6f20776f", status::invalid_shader_data}, {"1103000000000000", status::not_implemented}}) {
    CHECK(handle.scan(0, trace) == status::success);
    CHECK(handle.scan(0, from_hex(header)) == expected);
    CHECK(handle.scan(1, trace) == expected);
    CHECK(handle.scan(9, trace) == expected);
    CHECK(handle.cut(0, from_hex(header), 0, 8).error() == expected);
    CHECK(handle.cut(1, trace, 0, 8) == std::unexpected(status::invalid_argument));
  }
  CHECK(rocprof_trace_decoder_quick_scan(handle.value, 0, trace.data(), 8, nullptr, nullptr) == status::success);
  CHECK(handle.scan(0, {}) == status::success);  // The probe leaves the stream alone.
  CHECK(rocprof_trace_decoder_quick_scan(handle.value, 1, nullptr, 0, nullptr, nullptr) == status::success);
  Client client;
  CHECK(handle.scan(2, Bytes(trace).subspan(8), client) == status::success);
  CHECK(client.batches.size() == 1);
}

TEST_CASE("a fault in a chunk withholds none of the records before it, and fails the chunks after it at once") {
  ByteVector trace = lone_dispatch(Generation::gfx12).first;
  append(trace, to_bytes(plain_header(Generation::gfx11).word));
  const OwnedHandle handle;
  Client client;
  CHECK(handle.scan(0, Bytes(trace).first(8)) == status::success);
  CHECK(handle.scan(1, Bytes(trace).subspan(8), client) == status::invalid_shader_data);
  CHECK(client.batches.size() == 1);
  CHECK(handle.scan(2, {}) == status::invalid_shader_data);
  CHECK(handle.scan(1, {}) == status::success);
  CHECK(handle.scan(2, {}) == status::success);
}

TEST_CASE("the next snapshot is there before the first callback, which may scan, cut and refuse") {
  const Capture capture = synthetic_capture(Generation::gfx11, 1);
  const std::vector<ByteVector> chunks = split_as_profiler(capture.bytes, {capture.dispatches[3].offset.byte().value});
  const OwnedHandle handle;
  Client later;
  Client client{.then = [&] {
    CHECK(handle.scan(1, chunks[1], later) == status::success);
    CHECK(handle.cut(1, chunks[1], 0, 1).has_value());
    return status::error;
  }};
  CHECK(handle.scan(0, chunks[0], client) == status::error);
  CHECK(client.batches.size() == 1);
  Client again;
  CHECK(handle.scan(1, chunks[1], again) == status::success);
  CHECK(again.batches.size() == 6);
  CHECK(again.batches == later.batches);
}

TEST_CASE("build_standalone checks its range without adding, and writes nothing unless all fits") {
  const auto [trace, launch] = lone_dispatch(Generation::gfx12);
  const OwnedHandle handle;
  for (const auto& [begin, end] : {std::pair{9UL, 9UL}, {10UL, 9UL}, {~0UL - 3, ~0UL}, {0UL, trace.size() + 1}}) {
    CHECK(handle.cut(0, trace, begin, end) == std::unexpected(status::invalid_argument));
  }
  CHECK(handle.cut(0, Bytes(trace).first(7), 0, 7) == std::unexpected(status::invalid_argument));
  CHECK(handle.cut(1, trace, 0, 8) == std::unexpected(status::invalid_argument));
  CHECK(handle.cut(0, trace, 0, trace.size()) == trace);

  const ByteVector expected = cut(trace, {{launch}});
  const ByteVector untouched(expected.size() + 1, std::byte{0xAA});
  ByteVector out = untouched;
  std::uint64_t size = expected.size() - 1;
  const Bytes data = trace;
  const auto build = [&, begin = launch](const void* from, void* to, std::uint64_t* room) {
    return rocprof_trace_decoder_build_standalone(handle.value, 0, from, data.size(), begin, data.size(), to, room);
  };
  CHECK(build(nullptr, out.data(), &size) == status::invalid_argument);
  CHECK(build(trace.data(), nullptr, &size) == status::invalid_argument);
  CHECK(build(trace.data(), out.data(), nullptr) == status::invalid_argument);
  CHECK(build(trace.data(), out.data(), &size) == status::out_of_resources);
  CHECK(size == expected.size());
  CHECK(out == untouched);
  size = out.size();
  CHECK(build(trace.data(), out.data(), &size) == status::success);
  CHECK(out.back() == std::byte{0xAA});
  out.resize(size);
  CHECK(out == expected);
}

TEST_CASE("the latest 1024 snapshots are held, and chunk 0 discards them") {
  const ByteVector trace = lone_dispatch(Generation::gfx11).first;
  const Bytes tokens = Bytes(trace).subspan(8);
  const OwnedHandle handle;
  CHECK(handle.scan(0, trace) == status::success);
  for (std::uint64_t index = 1; index < 1024; ++index) REQUIRE(handle.scan(index, tokens) == status::success);
  CHECK(handle.scan(1, tokens) == status::success);
  CHECK(handle.scan(1024, tokens) == status::success);
  CHECK(handle.scan(1, tokens) == status::invalid_argument);
  CHECK(handle.cut(1, tokens, 0, 1) == std::unexpected(status::invalid_argument));
  CHECK(handle.cut(2, tokens, 0, 1).has_value());
  CHECK(handle.cut(1025, tokens, 0, 1).has_value());
  CHECK(handle.scan(0, trace) == status::success);
  CHECK(handle.cut(2, tokens, 0, 1) == std::unexpected(status::invalid_argument));
}

TEST_CASE("snapshots share their code objects until these change, and then the oldest make room") {
  TraceBuilder trace(Generation::gfx12);
  must(trace.state.enable_markers());
  for (std::uint64_t id = 1; id <= 100; ++id) must(trace.state.load({id, id << 20U, 0x1000}));
  const ByteVector first = trace.bytes();
  host::ChunkedStream stream({.snapshots = {.bytes = 50'000}});
  IdleScanListener idle;
  const ByteVector zeros(8);
  must(stream.scan(0, first, idle));
  for (std::uint64_t index = 1; index <= 20; ++index) must(stream.scan(index, zeros, idle));
  CHECK(stream.cut(1, zeros, {0}, {8}, {}).has_value());
  for (std::uint64_t index = 21; index <= 40; ++index) {
    const std::size_t from = trace.bytes().size();
    must(trace.state.unload(index));
    must(stream.scan(index, Bytes(trace.bytes()).subspan(from), idle));
  }
  CHECK(stream.cut(30, zeros, {0}, {8}, {}).error().cause == Cause::snapshot_not_held);
  CHECK(stream.cut(41, zeros, {0}, {8}, {}) == 8 + 8 + 80 * 112 + 96 + 8);
}

TEST_CASE("records that are too many to hold come from a second pass") {
  for (const Generation generation : {Generation::gfx9, Generation::gfx12}) {
    const Capture capture = synthetic_capture(generation, 3, {.dispatches = 600});
    const auto chunks = split_as_profiler(capture.bytes, {capture.dispatches[2].offset.byte().value});
    std::array<ScanLog, 2> logs;
    host::ChunkedStream roomy({});
    host::ChunkedStream tight({.most_record_bytes = 700});
    for (std::size_t index = 0; index < 2; ++index) {
      must(roomy.scan(index, chunks[index], logs[0]));
      must(tight.scan(index, chunks[index], logs[1]));
    }
    CHECK(logs[0].dispatches.size() == 600);
    CHECK(logs[0].same_records(logs[1]));
  }
}
