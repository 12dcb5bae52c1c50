// Wrong calls, bad data and missing memory give a status.
#include <doctest/doctest.h>

#include <string_view>

#include "core/code/elf_writer.hpp"
#include "tests/c_api/client.hpp"
#include "tests/support/captures.hpp"
#include "tests/support/kernel_run.hpp"

#define RETURN_UNLESS_OK(call) \
  if (const wavescan_status status = (call); status != WAVESCAN_OK) return status

namespace wavescan::support {
namespace {

constexpr wavescan_status invalid = WAVESCAN_INVALID_ARGUMENT;

/// Uses every kind of handle on the trace, up to the first failure.
wavescan_status use_everything(const wavescan_options& options, Bytes trace, std::string_view code, Inbox& inbox,
                               wavescan_error* error) {
  constexpr std::size_t chunk_size = 301;
  OwnedScanner scanner;
  OwnedCutter cutter;
  const wavescan_scan_request scan_request = inbox.scan_request();
  const Bytes first = trace.first(trace.size() / 2 + 1);
  const Bytes rest = trace.subspan(first.size());
  RETURN_UNLESS_OK(wavescan_scanner_create(&options, &scan_request, scanner.reset(), error));
  RETURN_UNLESS_OK(wavescan_scanner_feed(scanner, first.data(), first.size(), false, error));
  RETURN_UNLESS_OK(wavescan_cutter_create(&options, Inbox::write, &inbox, cutter.reset(), error));
  RETURN_UNLESS_OK(wavescan_cutter_resume(cutter, scanner, error));
  RETURN_UNLESS_OK(feed_all(scanner, wavescan_scanner_feed, rest, chunk_size, error));
  for (std::size_t at = first.size(); at < first.size() + 9; ++at) {
    RETURN_UNLESS_OK(wavescan_cutter_add(cutter, at, WAVESCAN_NONE, error));
  }
  RETURN_UNLESS_OK(feed_all(cutter, wavescan_cutter_feed, rest, chunk_size, error));

  OwnedLocator locator;
  RETURN_UNLESS_OK(wavescan_locator_create(&options, WAVESCAN_UNIT_DISPATCHES, 0, 1, locator.reset(), error));
  RETURN_UNLESS_OK(feed_all(locator, wavescan_locator_feed, trace, chunk_size, error));

  OwnedListing listing;
  OwnedDecoder decoder;
  RETURN_UNLESS_OK(wavescan_listing_create(&options, code.data(), code.size(), listing.reset(), error));
  OwnedCode objects;
  RETURN_UNLESS_OK(wavescan_code_create(&options, objects.reset(), error));
  TestMemory memory;
  const Buffer<std::byte> elf = must(write_elf(memory, 0x4C, 0x100, ByteVector(8), {}));
  RETURN_UNLESS_OK(wavescan_code_add(objects, 99, 0x5000, elf.span().data(), elf.size(), error));
  wavescan_decode_request decode_request = inbox.decode_request(decode_kinds, listing);
  decode_request.code = objects;
  RETURN_UNLESS_OK(wavescan_decoder_create(&options, &decode_request, decoder.reset(), error));
  return feed_all(decoder, wavescan_decoder_feed, trace, chunk_size, error);
}

wavescan_status status_with(const wavescan_options& options, Bytes trace, std::string_view code = "") {
  Inbox inbox;
  return use_everything(options, trace, code, inbox, nullptr);
}

TEST_CASE("failing each allocation in turn gives a status and leaks nothing") {
  for (const Generation generation : {Generation::gfx9, Generation::gfx12}) {
    const KernelRun run = run_kernel(generation, 1, {.waves = 2});
    for (const ByteVector& trace : {run.trace, synthetic_capture(generation, 1, {.dispatches = 3}).bytes}) {
      Ledger counted;
      REQUIRE(status_with(counted.options(), trace, run.listing) == WAVESCAN_OK);
      CHECK(counted.requests > 40);
      for (std::size_t doomed = 0; doomed < counted.requests; ++doomed) {
        Ledger ledger{.doomed = doomed};
        Inbox inbox;
        wavescan_error error{};
        CAPTURE(doomed);
        REQUIRE(use_everything(ledger.options(), trace, run.listing, inbox, &error) == WAVESCAN_OUT_OF_MEMORY);
        REQUIRE((error.status == WAVESCAN_OUT_OF_MEMORY && error.message == std::string_view("out of memory")));
        REQUIRE(ledger.held == 0);
      }
    }
  }
}

TEST_CASE("a handle, itself included, never holds more than its budget") {
  const ByteVector trace = synthetic_capture(Generation::gfx11, 2).bytes;
  wavescan_status status = WAVESCAN_LIMIT_EXCEEDED;
  std::uint64_t budget = 1;
  for (; status == WAVESCAN_LIMIT_EXCEEDED; budget += budget / 4 + 1) {
    Ledger ledger;
    Inbox inbox;
    OwnedDecoder decoder;
    wavescan_options options = ledger.options();
    options.memory_budget = budget;
    const wavescan_decode_request request = inbox.decode_request();
    status = wavescan_decoder_create(&options, &request, decoder.reset(), nullptr);
    if (status == WAVESCAN_OK) status = feed_all(decoder, wavescan_decoder_feed, trace);
    CHECK(ledger.peak <= budget);
  }
  CHECK((status == WAVESCAN_OK && budget > 10'000));
}

TEST_CASE("options are checked, and take effect") {
  const ByteVector trace = synthetic_capture(Generation::gfx9, 3).bytes;
  const KernelRun run = run_kernel(Generation::gfx12, 3);
  constexpr std::size_t size = sizeof(wavescan_options);
  CHECK(status_with(
            {.struct_size = size, .target = "gfx950", .compat = "0.1.6", .wave_start_ext = "alloc", .simd = "scalar"},
            trace) == WAVESCAN_OK);
  CHECK(status_with({.struct_size = size, .target = "", .compat = "", .wave_start_ext = "", .simd = ""}, trace) ==
        WAVESCAN_OK);
  CHECK(status_with({.struct_size = size, .target = "gfx1201"}, trace) == invalid);
  CHECK(status_with({.struct_size = size, .target = "navi"}, trace) == invalid);
  CHECK(status_with({.struct_size = size, .compat = "0.1.7"}, trace) == invalid);
  CHECK(status_with({.struct_size = size, .wave_start_ext = "long"}, trace) == invalid);
  CHECK(status_with({.struct_size = size, .simd = "mmx"}, trace) == invalid);
  CHECK(status_with({.struct_size = size, .allocate = Ledger::allocate}, trace) == invalid);
  CHECK(status_with({.struct_size = size, .max_code_objects = 1}, trace) == WAVESCAN_LIMIT_EXCEEDED);
  CHECK(status_with({.struct_size = size, .max_instruction_lines = 3}, run.trace, run.listing) ==
        WAVESCAN_LIMIT_EXCEEDED);

  // With no TIMESTAMP near enough, the idle gaps go uncounted.
  Inbox patient;
  Inbox hasty;
  REQUIRE(use_everything({size}, trace, "", patient, nullptr) == WAVESCAN_OK);
  REQUIRE(use_everything({.struct_size = size, .max_clock_lookahead = 1}, trace, "", hasty, nullptr) == WAVESCAN_OK);
  CHECK(hasty.all<wavescan_dispatch>(WAVESCAN_DISPATCHES).back().time <
        patient.all<wavescan_dispatch>(WAVESCAN_DISPATCHES).back().time);
}

TEST_CASE("structs of newer programs, and sizes that no release has") {
  const ByteVector trace = synthetic_capture(Generation::gfx12, 4).bytes;
  for (const std::size_t never_set :
       {std::size_t{0}, sizeof(void*), std::size_t{13}, sizeof(wavescan_options) - 8, SIZE_MAX - 7})
    CHECK(status_with({.struct_size = never_set}, trace) == invalid);

  struct {
    wavescan_options known;
    std::uint64_t added;
  } options{{.struct_size = sizeof options}, 0};
  CHECK(status_with(options.known, trace) == WAVESCAN_OK);
  options.added = 1;
  CHECK(status_with(options.known, trace) == WAVESCAN_UNSUPPORTED);

  struct {
    wavescan_header known;
    std::uint64_t added;
  } out{{.struct_size = offsetof(wavescan_header, traced_cu), .traced_cu = 77}, 77};
  CHECK(wavescan_detect(trace.data(), trace.size(), &out.known, nullptr) == invalid);
  out.known.struct_size = sizeof out.known;
  REQUIRE(wavescan_detect(trace.data(), trace.size(), &out.known, nullptr) == WAVESCAN_OK);
  CHECK((out.known.generation == WAVESCAN_GFX12 && out.known.traced_cu == 0 && out.added == 77));
  out.known.struct_size = sizeof out;
  REQUIRE(wavescan_detect(trace.data(), trace.size(), &out.known, nullptr) == WAVESCAN_OK);
  CHECK((out.known.struct_size == sizeof out && out.known.traced_cu == 0 && out.added == 0));
}

TEST_CASE("the size of a pointer is refused in a request and in a result") {
  Inbox inbox;
  OwnedScanner scanner;
  wavescan_scan_request scan_request = inbox.scan_request();
  scan_request.struct_size = sizeof(void*);
  CHECK(wavescan_scanner_create(nullptr, &scan_request, scanner.reset(), nullptr) == invalid);

  OwnedDecoder decoder;
  const wavescan_decode_request request = inbox.decode_request();
  REQUIRE(wavescan_decoder_create(nullptr, &request, decoder.reset(), nullptr) == WAVESCAN_OK);
  wavescan_verdict stale{.struct_size = sizeof(void*), .complete = true};
  wavescan_error error{};
  CHECK(wavescan_decoder_verdict(decoder, &stale, &error) == invalid);
  CHECK(std::string_view(error.message).contains("struct_size"));
}

TEST_CASE("a cutter resumes only from a scanner that reads the trace as it does") {
  const ByteVector trace = synthetic_capture(Generation::gfx9, 4).bytes;
  Inbox inbox;
  OwnedScanner scanner;
  const wavescan_scan_request request = inbox.scan_request();
  REQUIRE(wavescan_scanner_create(nullptr, &request, scanner.reset(), nullptr) == WAVESCAN_OK);
  REQUIRE(wavescan_scanner_feed(scanner, trace.data(), 100, false, nullptr) == WAVESCAN_OK);
  const auto resumed_with = [&](wavescan_options options) {
    options.struct_size = sizeof options;
    OwnedCutter cutter;
    REQUIRE(wavescan_cutter_create(&options, Inbox::write, &inbox, cutter.reset(), nullptr) == WAVESCAN_OK);
    return wavescan_cutter_resume(cutter, scanner, nullptr);
  };
  CHECK(resumed_with({.target = "gfx950"}) == invalid);
  CHECK(resumed_with({.compat = "0.1.6"}) == invalid);
  CHECK(resumed_with({.wave_start_ext = "alloc"}) == invalid);
  CHECK(resumed_with({.max_code_objects = 5}) == invalid);
  CHECK(resumed_with({.max_clock_lookahead = 5}) == invalid);
  CHECK(resumed_with({.memory_budget = 1U << 20U, .wave_start_ext = "trailing", .simd = "scalar"}) == WAVESCAN_OK);
}

TEST_CASE("null pointers") {
  Inbox inbox;
  OwnedScanner scanner;
  OwnedLocator locator;
  OwnedCutter cutter;
  OwnedListing listing;
  OwnedDecoder decoder;
  wavescan_scan_request scan_request = inbox.scan_request();
  wavescan_decode_request decode_request = inbox.decode_request();
  wavescan_header header{.struct_size = sizeof header};
  wavescan_scan_info info{.struct_size = sizeof info};
  wavescan_verdict verdict{.struct_size = sizeof verdict};
  wavescan_instruction_text found{};
  std::uint64_t offset = 0;

  CHECK(wavescan_scanner_create(nullptr, nullptr, scanner.reset(), nullptr) == invalid);
  CHECK(wavescan_decoder_create(nullptr, nullptr, decoder.reset(), nullptr) == invalid);
  CHECK(wavescan_cutter_create(nullptr, nullptr, nullptr, cutter.reset(), nullptr) == invalid);
  CHECK(wavescan_listing_create(nullptr, nullptr, 1, listing.reset(), nullptr) == invalid);
  CHECK(wavescan_scanner_create(nullptr, &scan_request, nullptr, nullptr) == invalid);
  CHECK(wavescan_detect(nullptr, 8, &header, nullptr) == invalid);
  CHECK(wavescan_detect("12345678", 8, nullptr, nullptr) == invalid);
  CHECK(wavescan_scanner_feed(nullptr, "", 0, true, nullptr) == invalid);
  CHECK(wavescan_locator_feed(nullptr, "", 0, true, nullptr) == invalid);
  CHECK(wavescan_cutter_feed(nullptr, "", 0, true, nullptr) == invalid);
  CHECK(wavescan_decoder_feed(nullptr, "", 0, true, nullptr) == invalid);
  CHECK(wavescan_scanner_info(nullptr, &info, nullptr) == invalid);
  CHECK(wavescan_decoder_verdict(nullptr, &verdict, nullptr) == invalid);
  CHECK(wavescan_locator_range(nullptr, &offset, &offset, nullptr) == invalid);
  CHECK(wavescan_cutter_add(nullptr, 0, 1, nullptr) == invalid);
  CHECK(wavescan_listing_find(nullptr, 0, 0, &found) != 0);
  CHECK((!wavescan_locator_done(nullptr) && !wavescan_cutter_done(nullptr)));

  REQUIRE(wavescan_scanner_create(nullptr, &scan_request, scanner.reset(), nullptr) == WAVESCAN_OK);
  REQUIRE(wavescan_decoder_create(nullptr, &decode_request, decoder.reset(), nullptr) == WAVESCAN_OK);
  REQUIRE(wavescan_cutter_create(nullptr, Inbox::write, &inbox, cutter.reset(), nullptr) == WAVESCAN_OK);
  REQUIRE(wavescan_locator_create(nullptr, WAVESCAN_UNIT_CYCLES, 0, 1, locator.reset(), nullptr) == WAVESCAN_OK);
  CHECK(wavescan_scanner_info(scanner, nullptr, nullptr) == invalid);
  CHECK(wavescan_decoder_verdict(decoder, nullptr, nullptr) == invalid);
  CHECK(wavescan_locator_range(locator, nullptr, &offset, nullptr) == invalid);
  CHECK(wavescan_cutter_resume(cutter, nullptr, nullptr) == invalid);
  CHECK(wavescan_cutter_resume(nullptr, scanner, nullptr) == invalid);
  CHECK(wavescan_scanner_feed(scanner, nullptr, 1, false, nullptr) == invalid);
  CHECK(wavescan_scanner_feed(scanner, nullptr, 0, false, nullptr) == WAVESCAN_OK);
  CHECK((wavescan_scanner_info(scanner, &info, nullptr) == WAVESCAN_OK && info.size_bytes == 0));
  CHECK((wavescan_decoder_verdict(decoder, &verdict, nullptr) == WAVESCAN_OK && !verdict.complete));

  scan_request.on_records = nullptr;
  wavescan_scanner* replaced = scanner;
  CHECK(wavescan_scanner_create(nullptr, &scan_request, &replaced, nullptr) == invalid);
  CHECK(replaced == nullptr);
}

TEST_CASE("requests and ranges that cannot be met") {
  Inbox inbox;
  OwnedScanner scanner;
  const auto scan_status = [&](std::uint64_t kinds, std::uint64_t flags) {
    const wavescan_scan_request request = inbox.scan_request(kinds, flags);
    return wavescan_scanner_create(nullptr, &request, scanner.reset(), nullptr);
  };
  CHECK(scan_status(WAVESCAN_WAVES, 0) == invalid);
  CHECK(scan_status(1U << 30U, 0) == WAVESCAN_UNSUPPORTED);
  CHECK(scan_status(0, 1U << 30U) == WAVESCAN_UNSUPPORTED);

  const ByteVector trace = synthetic_capture(Generation::gfx9, 5).bytes;
  OwnedLocator locator;
  std::uint64_t offset = 0;
  CHECK(wavescan_locator_create(nullptr, 0, 0, 1, locator.reset(), nullptr) == WAVESCAN_UNSUPPORTED);
  CHECK(wavescan_locator_create(nullptr, WAVESCAN_UNIT_CYCLES, 1, 1, locator.reset(), nullptr) == invalid);
  REQUIRE(wavescan_locator_create(nullptr, WAVESCAN_UNIT_BYTES, 9, 20, locator.reset(), nullptr) == WAVESCAN_OK);
  std::array<std::uint64_t, 2> located{};
  CHECK(wavescan_locator_feed(locator, nullptr, 0, false, nullptr) == WAVESCAN_OK);
  CHECK(wavescan_locator_range(locator, located.data(), &located[1], nullptr) == WAVESCAN_OK);
  CHECK(located == std::array<std::uint64_t, 2>{9, 20});
  REQUIRE(wavescan_locator_create(nullptr, WAVESCAN_UNIT_DISPATCHES, 5, 7, locator.reset(), nullptr) == WAVESCAN_OK);
  CHECK(wavescan_locator_range(locator, &offset, &offset, nullptr) == invalid);
  REQUIRE(feed_all(locator, wavescan_locator_feed, trace) == WAVESCAN_OK);
  CHECK(wavescan_locator_range(locator, &offset, &offset, nullptr) == WAVESCAN_NO_MATCH);

  OwnedCutter cutter;
  wavescan_error error{};
  REQUIRE(scan_status(0, WAVESCAN_SCAN_NO_TIMES) == WAVESCAN_OK);
  REQUIRE(wavescan_scanner_feed(scanner, trace.data(), 100, false, nullptr) == WAVESCAN_OK);
  REQUIRE(wavescan_cutter_create(nullptr, Inbox::write, &inbox, cutter.reset(), nullptr) == WAVESCAN_OK);
  CHECK(wavescan_cutter_resume(cutter, scanner, nullptr) == invalid);
  CHECK(wavescan_cutter_add(cutter, WAVESCAN_NONE, WAVESCAN_NONE, nullptr) == invalid);
  REQUIRE(wavescan_cutter_add(cutter, 100, WAVESCAN_NONE - 1, nullptr) == WAVESCAN_OK);
  REQUIRE(scan_status(0, 0) == WAVESCAN_OK);
  CHECK(wavescan_cutter_resume(cutter, scanner, nullptr) == invalid);
  CHECK(feed_all(cutter, wavescan_cutter_feed, trace, 500, &error) == invalid);
  CHECK(error.offset == trace.size());
  CHECK(!wavescan_cutter_done(cutter));
}

TEST_CASE("bad data gives its offset, after the records before it, and the error stays") {
  const Capture capture = synthetic_capture(Generation::gfx11, 6);
  ByteVector mixed = capture.bytes;
  append(mixed, synthetic_capture(Generation::gfx12, 6).bytes);
  Inbox inbox;
  OwnedScanner scanner;
  const wavescan_scan_request request = inbox.scan_request();
  REQUIRE(wavescan_scanner_create(nullptr, &request, scanner.reset(), nullptr) == WAVESCAN_OK);
  for (int attempt = 0; attempt < 2; ++attempt) {
    wavescan_error error{};
    CHECK(feed_all(scanner, wavescan_scanner_feed, mixed, SIZE_MAX, &error) == WAVESCAN_INVALID_INPUT);
    CHECK(error.offset == capture.bytes.size());
    CHECK(std::string_view(error.message).contains("another version"));
    CHECK(inbox.all<wavescan_dispatch>(WAVESCAN_DISPATCHES).size() == capture.dispatches.size());
  }

  wavescan_header header{.struct_size = sizeof header};
  for (std::size_t size = 0; size < 8; ++size) {
    const ByteVector shorter = copy_of(Bytes(mixed).first(size));
    CHECK(wavescan_detect(shorter.data(), size, &header, nullptr) == WAVESCAN_INVALID_INPUT);
  }
  OwnedListing listing;
  wavescan_error error{};
  const std::string_view code = "100\t1\t4\ts_nop 0\nxyz\t1\t4\ts_endpgm\n";
  CHECK(wavescan_listing_create(nullptr, code.data(), code.size(), listing.reset(), &error) == WAVESCAN_INVALID_INPUT);
  CHECK(error.offset == code.find("xyz"));
}

TEST_CASE("any callback can stop the work, and none follows it") {
  const KernelRun run = run_kernel(Generation::gfx11, 7);
  for (std::size_t stop_at = 1;; ++stop_at) {
    std::size_t calls = 0;
    Inbox inbox{.answer = [&] { return ++calls == stop_at ? -1 : 0; }};
    const wavescan_status status = use_everything({sizeof(wavescan_options)}, run.trace, run.listing, inbox, nullptr);
    if (calls < stop_at) break;
    REQUIRE((status == WAVESCAN_STOPPED && calls == stop_at));
  }
  OwnedDecoder decoder;
  const wavescan_decode_request request{
      .struct_size = sizeof request,
      .flags = WAVESCAN_DECODE_COUNT_INSTRUCTIONS,
      .find_code = [](void*, std::uint64_t, std::uint64_t, wavescan_instruction_text*) { return 1; }};
  REQUIRE(wavescan_decoder_create(nullptr, &request, decoder.reset(), nullptr) == WAVESCAN_OK);
  CHECK(feed_all(decoder, wavescan_decoder_feed, run.trace) == WAVESCAN_STOPPED);
}

TEST_CASE("a callback cannot feed or destroy its own handle, and a finished stream takes no more") {
  const ByteVector trace = synthetic_capture(Generation::gfx12, 8).bytes;
  OwnedDecoder decoder;
  std::size_t refusals = 0;
  Inbox inbox{.answer = [&] {
    CHECK(wavescan_decoder_feed(decoder, trace.data(), trace.size(), true, nullptr) == invalid);
    CHECK(wavescan_decoder_destroy(decoder) == invalid);
    ++refusals;
    return 0;
  }};
  const wavescan_decode_request request = inbox.decode_request();
  REQUIRE(wavescan_decoder_create(nullptr, &request, decoder.reset(), nullptr) == WAVESCAN_OK);
  CHECK(feed_all(decoder, wavescan_decoder_feed, trace) == WAVESCAN_OK);
  CHECK(refusals != 0);
  CHECK(wavescan_decoder_feed(decoder, nullptr, 0, false, nullptr) == invalid);
  wavescan_verdict verdict{.struct_size = sizeof verdict};
  CHECK((wavescan_decoder_verdict(decoder, &verdict, nullptr) == WAVESCAN_OK && verdict.complete));
}

}  // namespace
}  // namespace wavescan::support
