// Work that a scan must be spared. Doing it would change no result, so only these tests notice.
#include <doctest/doctest.h>

#include <memory>
#include <string>

#include "core/scan/finder.hpp"
#include "tests/support/trace_builder.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// A search from the start of `bytes`, whose matches are dropped.
struct BareJob {
  BareJob(Generation generation, bool times, Bytes bytes)
      : job{scan_plan(generation, Interest::state, times), {}, bytes, {}, 0, 0, false, matches, drop} {}

  static constexpr auto drop = [](gsl::span<const Match> /*matches*/) { return true; };
  alignas(64) std::array<std::uint8_t, scratch_size> scratch;
  std::array<Match, match_batch_size> matches;
  ScanJob job;
};

}  // namespace

TEST_CASE("the fastest backend is chosen, and leaves little of an ordinary trace to the scalar walk") {
  std::string names;
  for (const ScanBackend backend : all_backends) {
    names.append(name(backend)).append(" ");
    CHECK((backend <= best_backend() || !can_run(backend)));
    CHECK((backend == ScanBackend::avx512 || wide_scan(backend) == nullptr));
  }
  CHECK(names == "scalar neon sse4 avx2 avx512 ");

  Random random(9);
  for (const Generation generation : all_generations) {
    CAPTURE(generation);
    TraceBuilder piece(generation);
    piece.run_instructions(150, 3, random);
    must(piece.tokens.pad(0));
    ByteVector data;
    while (data.size() < 8000) append(data, piece.tokens.bytes());
    const std::size_t stop = 2 * data.size();
    for (const bool times : {false, true}) {
      if (const SimdScan simd = simd_scan(best_backend())) {
        const auto bare = std::make_unique<BareJob>(generation, times, data);
        simd(bare->job, stop, bare->scratch);
        CHECK(bare->job.position + 2200 > stop);  // The widest backend takes 1 KiB at a time.
        CHECK(bare->job.unsaved < stop / 4);      // Some lanes guess wrong.
      }
      if (const WideScan wide = wide_scan(best_backend())) {
        const auto bare = std::make_unique<BareJob>(generation, times, data);
        wide(bare->job, stop);
        CHECK((times ? bare->job.position == 0 : bare->job.position + 70 > stop));
      }
    }
  }
}

TEST_CASE("a backend gives up after 16 KiB of which it saved less than a quarter") {
  const auto bare = std::make_unique<BareJob>(Generation::gfx9, true, Bytes{});
  ScanJob& job = bare->job;
  job.position = job.unsaved = 100;
  BackendReview review(job);
  // Register writes of 16 nibbles, 24,576 in all.
  for (Match& match : job.matches) match.first_bits = 0x02;
  const auto find_writes = [&] {
    for (int batch = 0; batch < 2; ++batch) {
      job.match_count = 768;
      job.flush();
    }
  };
  find_writes();
  CHECK(!review.walk_is_faster(100 + 32'768));
  find_writes();
  ++job.unsaved;
  CHECK(!review.walk_is_faster(100 + 65'535));
  CHECK(review.walk_is_faster(100 + 65'536));
  CHECK(job.unsaved == 0);
}
