// Whole captures are tested through the command, in tests/cli/test_rgp.py.
#include "core/container/rgp.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "core/container/md5.hpp"
#include "core/cut/context.hpp"
#include "core/scan/scanner.hpp"
#include "tests/support/decoded.hpp"
#include "tests/support/trace_builder.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

Bytes text_bytes(std::string_view text) { return gsl::as_bytes(gsl::span(text.data(), text.size())); }

void put_marker(TraceBuilder& trace, std::initializer_list<std::uint32_t> words) {
  std::uint32_t index = 0;
  for (const std::uint32_t word : words) must(trace.state.user_data({}, marker_register + index++ % 2, word));
}

std::vector<std::uint64_t> entries_of_waves(Bytes trace) {
  std::vector<std::uint64_t> entries;
  for (const Occupancy& record : decode(trace).occupancy) {
    if (record.start) entries.push_back(record.entry.address);
  }
  return entries;
}

ByteVector from_words(std::initializer_list<std::uint32_t> words) {
  ByteVector bytes;
  for (const std::uint32_t word : words) append(bytes, to_bytes(word));
  return bytes;
}

ByteVector resized(ByteVector bytes, std::size_t size) {
  bytes.resize(size);
  return bytes;
}

ByteVector patched(ByteVector bytes, std::size_t at, std::uint32_t word) {
  for (const std::byte byte : to_bytes(word)) bytes.at(at++) = byte;
  return bytes;
}

/// A chunk of a classic container, with index 0. `fields` follow its 16-byte header.
ByteVector chunk_of(std::uint32_t type, std::uint32_t size, std::initializer_list<std::uint32_t> fields = {}) {
  ByteVector chunk = from_words({type, 0, size, 0});
  append(chunk, from_words(fields));
  return resized(chunk, size);
}

/// A synthetic classic container, whose first chunk is at 56.
ByteVector classic(std::initializer_list<ByteVector> chunks) {
  ByteVector file = resized(from_words({0x5030'3042, 1, 6, 0, 56}), 56);
  for (const ByteVector& chunk : chunks) append(file, chunk);
  return file;
}

/// A synthetic RDF container of one chunk: its header is at 32, its 8 bytes of data at 56, and the index at 64.
ByteVector rdf(std::string_view chunk_name, std::uint32_t version) {
  ByteVector file = copy_of(text_bytes("AMD_RDF "));
  append(file, from_words({3, 0, 64, 0, 64, 0}));
  append(file, from_words({7, 3, 11, 0, 0, 5, 0, 0}));
  append(file, resized(copy_of(text_bytes(chunk_name)), 16));
  append(file, from_words({0, version, 32, 0, 24, 0, 56, 0, 8, 0, 0, 0}));
  return file;
}

std::string cause_and_place(const Error& error) {
  static constexpr std::array causes{"past_end",       "bad_field",   "unknown_version",
                                     "unpaired_trace", "gpu_too_old", "driver_error"};
  const std::size_t index = static_cast<std::size_t>(error.cause) - static_cast<std::size_t>(Cause::rgp_past_end);
  return std::string(causes.at(index)).append("@").append(std::to_string(error.offset.value));
}

/// "kind@offset+size field=value ...; " for each part, without fields that are 0, and "cause@offset; " for damage.
std::string listing(Bytes file) {
  static constexpr std::array kinds{"gpu", "trace", "code", "loads", "pipelines", "pipeline_code", "cpu", "clock_pair"};
  std::string text;
  const auto put = [&](const char* label, std::uint64_t value) {
    if (value != 0) text.append(label).append(std::to_string(value));
  };
  std::size_t calls = 0, failing_call = 0;
  const auto answer = [&]() -> Result<> {
    return ++calls == failing_call ? fail(Cause::stopped_by_caller) : Result<>{};
  };
  const auto read = [&](std::uint64_t offset, MutableBytes into) -> Result<> {
    std::copy_n(file.subspan(offset, into.size()).data(), into.size(), into.data());
    return answer();
  };
  const auto on_part = [&](const RgpPart& part) -> Result<> {
    text.append(kinds.at(static_cast<std::size_t>(part.kind))).append("@").append(std::to_string(part.offset));
    put("+", part.size);
    put(" rdf=", part.is_rdf ? 1 : 0);
    put(" compressed=", part.is_compressed ? 1 : 0);
    put(" gpu=", part.gpu);
    put(" engine=", part.engine);
    put(" cu=", part.traced_cu);
    put(" gfx9=", part.is_gfx9 ? 1 : 0);
    for (const std::uint64_t half : part.hash.value_or(RgpHash{})) put(" hash=", half);
    put(" record=", part.record_size);
    text += "; ";
    return answer();
  };
  const auto on_damage = [&](const Error& error) -> Result<> {
    text.append(cause_and_place(error)).append("; ");
    return answer();
  };
  const Result<> result = read_rgp(file.size(), {read, on_part, on_damage});
  std::string listed = result ? text : text.append("fails ").append(cause_and_place(result.error()));
  for (failing_call = calls; failing_call > 0; --failing_call) {
    calls = 0;
    if (read_rgp(file.size(), {read, on_part, on_damage}) || calls != failing_call) return "reads on after a failure";
  }
  return listed;
}

}  // namespace

TEST_CASE("MD5 gives the digests of RFC 1321") {
  CHECK(std::byteswap(md5_start({})) == 0xD41D8CD98F00B204);
  CHECK(std::byteswap(md5_start(text_bytes("abc"))) == 0x900150983CD24FB0);
  CHECK(std::byteswap(md5_start(text_bytes("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"))) ==
        0xD174AB98D277D9F5);
}

TEST_CASE("MD5 pads a message of any length around the end of a block") {
  const auto digest = [](std::size_t size) { return std::byteswap(md5_start(ByteVector(size, std::byte{'a'}))); };
  CHECK(digest(55) == 0xEF1772B6DFF9A122);
  CHECK(digest(56) == 0x3B0C8AC703F828B0);
  CHECK(digest(64) == 0x014842D480B57149);
  CHECK(digest(129) == 0xB325DC1C6F5E7A2B);
}

TEST_CASE("a hash in the metadata has integers of any width") {
  const std::string key = "..\xB7.internal_pipeline_hash\x92";
  CHECK(hash_in_metadata(text_bytes(key + "\x7F\xCD\x01\x02")) == RgpHash{0x7F, 0x102});
  CHECK(hash_in_metadata(text_bytes(key + "\xCF\x81\x02\x03\x04\x05\x06\x07\x08\xCC\xFF")) ==
        RgpHash{0x8102030405060708, 0xFF});
  CHECK(!hash_in_metadata(text_bytes(key + "\x05\xCE\x01")));
}

TEST_CASE("metadata without the key, or without two unsigned integers after it, has no hash") {
  const std::string key = "\xB7.internal_pipeline_hash\x92";
  for (const char* rest : {"", "\x05", "\x80\x05", "\x05\xCB................", "\x05\xD0................"})
    CHECK(!hash_in_metadata(text_bytes(key + rest)));
  CHECK(!hash_in_metadata(ByteVector(64)));
}

TEST_CASE("a classic container's header and chunk sizes") {
  CHECK(listing(classic({})) == "");
  CHECK(listing(resized(classic({}), 55)) == "fails past_end@55");
  CHECK(listing(patched(classic({}), 0, 0)) == "fails bad_field@0");
  CHECK(listing(patched(classic({}), 4, 2)) == "fails unknown_version@4");
  CHECK(listing(patched(classic({}), 16, 55)) == "fails bad_field@16");
  CHECK(listing(patched(classic({}), 16, 57)) == "fails bad_field@16");

  const ByteVector unknown_type = classic({chunk_of(128, 16)});
  CHECK(listing(unknown_type) == "");
  CHECK(listing(patched(unknown_type, 64, 15)) == "bad_field@56; ");
  CHECK(listing(patched(unknown_type, 64, 17)) == "past_end@56; ");
  CHECK(listing(resized(patched(unknown_type, 64, 15), 71)) == "past_end@56; ");
  CHECK(listing(patched(classic({chunk_of(6, 32), chunk_of(6, 32)}), 16, 88)) == "clock_pair@88+32 record=32; ");
}

TEST_CASE("a classic container's records and tables") {
  CHECK(listing(classic({chunk_of(0, 768), chunk_of(7, 112), chunk_of(6, 32)})) ==
        "gpu@56+464 record=464; cpu@824+96 record=96; clock_pair@936+32 record=32; ");
  CHECK(listing(classic({chunk_of(0, 463), chunk_of(7, 95), chunk_of(6, 31)})) == "");

  const auto table = [](std::uint32_t type, std::uint32_t room, std::uint32_t record, std::uint32_t count) {
    return listing(classic({chunk_of(type, 32 + room, {56, 0, record, count})}));
  };
  CHECK(table(10, 96, 48, 2) == "loads@88+96 record=48; ");
  CHECK(table(10, 79, 40, 2) == "bad_field@56; ");
  CHECK(table(10, 80, 39, 2) == "bad_field@56; ");
  CHECK(table(10, 0, 0, 0) == "");
  CHECK(table(10, 80, 0x10000, 0x10000) == "bad_field@56; ");
  CHECK(table(11, 88, 88, 1) == "pipelines@88+88 record=88; ");
  CHECK(table(11, 88, 87, 1) == "bad_field@56; ");
}

TEST_CASE("a classic container's traces go with the descriptions of their index") {
  const auto description = [](std::uint32_t version) { return chunk_of(1, 32, {3, version, 0, 5}); };
  const auto data = [](std::uint32_t offset, std::uint32_t size) { return chunk_of(2, 32, {offset, size}); };
  const auto last_index = [](const ByteVector& chunk) { return patched(chunk, 1, 255); };
  const std::string whole = "trace@112+8 engine=3 cu=5; ";
  for (const std::uint32_t version : {0U, 7U, 11U})
    CHECK(listing(classic({description(version), data(112, 8)})) == whole);
  CHECK(listing(classic({description(6), data(112, 8)})) == "trace@112+8 engine=3 cu=5 gfx9=1; ");
  CHECK(listing(classic({description(5), data(112, 8)})) == "gpu_too_old@88; ");
  CHECK(listing(classic({last_index(data(80, 8)), last_index(description(11))})) == "trace@80+8 engine=3 cu=5; ");
  CHECK(listing(classic({last_index(description(11)), data(112, 8)})) == "unpaired_trace@88; unpaired_trace@56; ");
  CHECK(listing(classic({description(11), data(112, 8), data(144, 8)})) == "bad_field@120; " + whole);

  // A part is cut short at the end of the file, and all parts together are no larger than the file.
  CHECK(listing(classic({description(11), data(112, 9)})) == "past_end@88; " + whole);
  CHECK(listing(classic({description(11), data(120, 1)})) == "past_end@88; ");
  CHECK(listing(classic({description(11), data(0, 120), chunk_of(6, 32)})) ==
        "clock_pair@120+32 record=32; trace@0+120 engine=3 cu=5; ");
  CHECK(listing(classic({description(11), data(0, 121), chunk_of(6, 32)})) ==
        "clock_pair@120+32 record=32; bad_field@88; ");
}

TEST_CASE("a classic container's code objects, padded or not") {
  constexpr std::uint32_t elf = 0x464C'457F;
  const ByteVector two = classic({chunk_of(9, 52, {56, 0, 52, 2, 8, elf, 0, 4, elf})});
  CHECK(listing(two) == "code@92+8; code@104+4; ");
  CHECK(listing(patched(two, 100, 3)) == "code@92+8; bad_field@100; ");
  CHECK(listing(patched(two, 100, 5)) == "code@92+8; bad_field@100; ");
  CHECK(listing(resized(two, 104)) == "past_end@56; code@92+8; past_end@100; ");
  CHECK(listing(resized(two, 105)) == "past_end@56; code@92+8; past_end@104; code@104+1; ");

  // As tinygrad writes two files of 5 bytes: each has the size 8, and what follows it comes 3 bytes early.
  CHECK(listing(classic({resized(chunk_of(9, 56, {56, 0, 56, 2, 8, elf}), 41), resized(from_words({8, elf}), 9),
                         chunk_of(10, 72, {106, 0, 40, 1})})) == "code@92+5; code@101+5; loads@138+40 record=40; ");
}

TEST_CASE("an RDF container's header and index") {
  const ByteVector file = rdf("AsicInfo", 3);
  const std::string part = "gpu@56+8 rdf=1 record=464; ";
  CHECK(listing(file) == part);
  CHECK(listing(resized(file, 31)) == "fails past_end@31");
  CHECK(listing(patched(file, 8, 2)) == "fails unknown_version@8");
  CHECK(listing(patched(file, 16, 65)) == "fails past_end@16");
  CHECK(listing(patched(file, 24, 65)) == "past_end@16; " + part);
  CHECK(listing(patched(file, 24, 63)) == "");
  CHECK(listing(resized(file, 32)) == "fails past_end@16");
}

TEST_CASE("an RDF container's chunks, by name and version") {
  CHECK(listing(rdf("CodeObject", 2)) == "code@56+8 rdf=1 hash=11 hash=21474836480; ");
  CHECK(listing(rdf("COLoadEvent", 3)) == "loads@56+8 rdf=1 record=40; ");
  CHECK(listing(rdf("PsoCorrelation", 3)) == "pipelines@56+8 rdf=1 record=96; ");
  CHECK(listing(rdf("COCorrelation", 4)) == "pipeline_code@56+8 rdf=1 record=40; ");
  CHECK(listing(rdf("ClockCalibration", 2)) == "clock_pair@56+8 rdf=1 record=24; ");
  for (const std::uint32_t step : {0U, 2U}) {  // The version before the known one, and the one after it.
    for (const ByteVector& file :
         {rdf("CodeObject", 1 + step), rdf("COLoadEvent", 2 + step), rdf("PsoCorrelation", 2 + step),
          rdf("COCorrelation", 3 + step), rdf("AsicInfo", 2 + step)})
      CHECK(listing(file) == "unknown_version@64; ");
    CHECK(listing(rdf("ClockCalibration", 1 + step)) == "");
  }
  CHECK(listing(rdf("ApiInfo", 2)) == "");
  CHECK(listing(rdf("TraceError", 1)) == "driver_error@64; ");
  for (const std::uint32_t version : {3U, 4U, 5U, 6U}) {
    CHECK(listing(rdf("SqttData", version)) ==
          (version == 4 || version == 5 ? "trace@56+8 rdf=1 gpu=7 engine=3 cu=5; " : "unknown_version@64; "));
  }

  const ByteVector trace = rdf("SqttData", 5);
  constexpr std::size_t compression = 64 + 16, header_offset = 64 + 24, header_bytes = 64 + 32;
  CHECK(listing(patched(trace, compression, 1)) == "trace@56+8 rdf=1 compressed=1 gpu=7 engine=3 cu=5; ");
  CHECK(listing(patched(trace, compression, 2)) == "unknown_version@64; ");
  for (const ByteVector& file : {trace, rdf("CodeObject", 2)})
    CHECK(listing(patched(file, header_bytes, 23)) == "bad_field@64; ");
  CHECK(listing(patched(trace, header_offset, 105)) == "past_end@64; ");
}

TEST_CASE("only a table of loads that gives its own offset can begin early, and by 3 bytes at most") {
  const auto followed_by = [](std::uint32_t type, std::uint32_t at, std::uint32_t given) {
    return listing(
        classic({resized(chunk_of(9, 44, {56, 0, 44, 1, 8}), at - 56), chunk_of(type, 72, {given, 0, 40, 1})}));
  };
  CHECK(followed_by(10, 100, 100) == "code@92+8; loads@132+40 record=40; ");
  CHECK(followed_by(10, 99, 99) == "code@92+7; loads@131+40 record=40; ");
  for (const std::string& listed : {followed_by(10, 96, 96), followed_by(10, 97, 100), followed_by(11, 97, 97)})
    CHECK(listed == "code@92+8; bad_field@100; ");
}

TEST_CASE("an RDF container's offsets and sizes have 64 bits, and its index any number of entries") {
  const ByteVector file = rdf("SqttData", 5);
  const std::string fields = " rdf=1 gpu=7 engine=3 cu=5";
  const std::string part = "trace@56+8" + fields + "; ";
  CHECK(listing(patched(file, 20, 1)) == "fails past_end@16");
  CHECK(listing(patched(file, 28, 1)) == "past_end@16; " + part);
  for (const std::size_t at : {64U + 28, 64U + 44}) CHECK(listing(patched(file, at, 1)) == "past_end@64; ");
  CHECK(listing(patched(file, 64 + 52, 1)) == "past_end@64; trace@56+72" + fields + "; ");
  CHECK(listing(patched(file, 64 + 24, 104)) == "trace@56+8 rdf=1 gpu=56; ");  // The header ends with the file.
  CHECK(listing(patched(file, 40, 6)) == "trace@56+8" + fields + " gfx9=1; ");
  CHECK(listing(patched(file, 40, 5)) == "gpu_too_old@64; ");
  ByteVector longer = patched(file, 24, 128);
  append(longer, Bytes(file).last(64));
  CHECK(listing(longer) == part + part);

  // A chunk that needs no header may say anything of it.
  for (const auto& [chunk, version] : {std::pair{"COLoadEvent", 3U},
                                       {"PsoCorrelation", 3U},
                                       {"COCorrelation", 4U},
                                       {"AsicInfo", 3U},
                                       {"ClockCalibration", 2U}})
    CHECK(listing(patched(patched(rdf(chunk, version), 64 + 24, 999), 64 + 32, 0)) == listing(rdf(chunk, version)));
}

TEST_CASE("a name can fill its field, and a GPU's version is not cut to its low byte") {
  const ByteVector record(464, std::byte{'a'});
  for (const bool is_rdf : {false, true})
    CHECK((read_rgp_gpu(record, is_rdf).name.size() == 256 && read_rgp_pipeline(record, is_rdf).name.size() == 64));
  CHECK(read_rgp_gpu(record, true).target == GpuTarget{255, 255, 255});
}

TEST_CASE("where the fields of each container's records lie") {
  // Each 32-bit word holds its own offset. Read as a name, the word at 152 is thus the one letter 152.
  ByteVector record;
  for (std::uint32_t at = 0; at < 464; at += 4) append(record, to_bytes(at));
  record = patched(patched(record, 0, 1), 104, 0x0005'000B);
  const auto wide = [](std::uint64_t at) { return (at + 4) << 32U | at; };
  constexpr std::uint64_t wide_first = 0x4'0000'0001;
  for (const bool is_rdf : {false, true}) {
    CAPTURE(is_rdf);
    const std::uint32_t id = is_rdf ? 1 : 0;
    const RgpGpu gpu = read_rgp_gpu(record, is_rdf);
    CHECK((gpu.id == id && gpu.name == (is_rdf ? "\xA0" : "\x98") && gpu.realtime_hz == wide(is_rdf ? 24 : 424)));
    CHECK((gpu.engines == (is_rdf ? 64U : 56U) && gpu.cus_per_engine == gpu.engines + 4));
    CHECK((is_rdf ? gpu.target == GpuTarget{11, 5, 108} : !gpu.target));
    const RgpLoad event = read_rgp_load(record, is_rdf);
    CHECK((event.gpu == id && event.is_unload && event.address == wide(8) && event.cpu_time == wide(32)));
    CHECK(event.code == RgpHash{wide(16), wide(24)});
    CHECK(!read_rgp_load(patched(record, is_rdf ? 4 : 0, 0), is_rdf).is_unload);
    const RgpClockPair pair = read_rgp_clock_pair(record, is_rdf);
    CHECK((pair.gpu == id && pair.cpu_time == wide(is_rdf ? 8 : 16) && pair.gpu_time == wide(is_rdf ? 16 : 24)));
    const RgpPipeline pipeline = read_rgp_pipeline(record, is_rdf);
    CHECK((pipeline.api_hash == (is_rdf ? wide(8) : wide_first) && pipeline.name == (is_rdf ? "\x20" : "\x18")));
    CHECK(pipeline.hash == (is_rdf ? RgpHash{wide(16), wide(24)} : RgpHash{wide(8), wide(16)}));
  }
  CHECK(read_rgp_cpu_hz(record) == wide(88));
  CHECK(read_rgp_pipeline_code(record)[0] == RgpHash{wide_first, wide(8)});
  CHECK(read_rgp_pipeline_code(record)[1] == RgpHash{wide(16), wide(24)});
  CHECK(copy_of(gfx9_prefix_for({.traced_cu = 17})) == from_hex("11 80 1f 01 00 00 00 00"));
}

TEST_CASE("a wave that may be a draw's has no kernel, in a cut as well") {
  constexpr std::uint32_t draw = 0, dispatch = 6U << 7U, copy = 8U << 7U, barrier_end = 4, end_of_pipe = 1U << 27U;
  for (const Generation generation : all_generations) {
    TraceBuilder trace(generation);
    std::uint8_t slot = 0;
    const auto wave = [&] { trace.start_wave({.cu = 1, .slot = slot++}); };
    const auto launch = [&](std::uint32_t event, std::uint64_t entry) {
      put_marker(trace, {event, 0, 0});
      trace.dispatch({}, {.entry = entry});
      wave();
    };
    put_marker(trace, {draw | 1U << 31U, 0, 0, 1, 1, 1});  // As tinygrad marks a dispatch.
    launch(dispatch, 0x1000);
    put_marker(trace, {draw, 0, 0});
    wave();
    launch(dispatch, 0x2000);  // The draw may still be running.
    put_marker(trace, {barrier_end, 0});
    wave();
    put_marker(trace, {barrier_end | end_of_pipe, 0});
    launch(copy, 0x3000);  // This copy is a dispatch, and the next is a draw.
    put_marker(trace, {copy, 0, 0});
    wave();
    CHECK(entries_of_waves(trace.bytes()) == std::vector<std::uint64_t>{0x1000, 0, 0, 0, 0x3000, 0});

    TestMemory memory;
    Scanner scanner(memory, {});
    IdleScanListener idle;
    must(scanner.feed(trace.bytes(), true, idle));
    TokenWriter cut(memory, generation);
    must(write_context(scanner.state, scanner.progress.reader, cut));
    must(cut.put(Kind::wave_start, {{Field::cu, 1}}));
    CHECK(entries_of_waves(cut.bytes()) == std::vector<std::uint64_t>{0});
  }
}
