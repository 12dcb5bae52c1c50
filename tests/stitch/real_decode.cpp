// The decoder on hardware traces, against the recorded answers of AMD's release 0.1.6.
#include <doctest/doctest.h>

#include <algorithm>
#include <map>

#include "tests/support/decoded.hpp"
#include "tests/support/real_data.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// Empty if the texts are equal, or else the place where they first differ.
std::string first_difference(const std::string& ours, const std::string& theirs) {
  if (ours == theirs) return "";
  const auto at = static_cast<std::size_t>(std::ranges::mismatch(ours, theirs).in1 - ours.begin());
  const std::size_t from = saturating_subtract(at, 100);
  return "ours:   " + ours.substr(from, 200) + "\ntheirs: " + theirs.substr(from, 200);
}

struct NamedQuirk {
  const char* name;
  bool Quirks::* flag;
};
#define QUIRK(flag) \
  NamedQuirk { #flag, &Quirks::flag }
constexpr std::array every_quirk{QUIRK(chip_guessed_from_header), QUIRK(marker_sizes_as_written),
                                 QUIRK(first_overlap_wins),       QUIRK(barrier_wait_counts_as_execution),
                                 QUIRK(gfx11_fp64_rate_ignored),  QUIRK(barrier_lookahead_skips_records),
                                 QUIRK(bvh_stack_is_lds),         QUIRK(scalar_memory_never_immediate),
                                 QUIRK(wrong_code_tolerated)};
static_assert(every_quirk.size() == sizeof(Quirks));

/// The listing of this capture has raw addresses, because release 0.1.6 misreads its markers.
struct FlashMlaCode final : InstructionSource {
  explicit FlashMlaCode(const Listing& raw) : listing(raw) {}
  Result<std::optional<InstructionText>> read(Pc pc) override {
    return listing.find(pc.code_object_id == 10 ? Pc{0x7F4C'ED42'0000 + pc.address} : pc);
  }
  const Listing& listing;
};

}  // namespace

TEST_SUITE("real") {
  TEST_CASE("in compatibility mode every real trace gives the recorded answer, whole or in chunks") {
    const std::vector<RealTrace> traces = real_traces();
    for (const RealTrace& trace : traces) {
      CAPTURE(trace.name);
      TestMemory memory;
      Listing listing = listing_of(memory, *read_text(trace.folder() + "/isa.tsv"));
      const ByteVector bytes = trace.bytes();
      DecodeSettings settings{.options = {.quirks = quirks_of_0_1_6}, .source = &listing};
      const Decoded whole = decode(bytes, settings);
      CHECK(whole.result.has_value());
      const std::string ours = as_json_lines(whole) + R"({"type":"status","value":0})" + "\n";
      CHECK(first_difference(ours, *read_text(trace.stem + ".expected.jsonl")) == "");

      settings.longest_chunk = 300;
      const Decoded pieces = decode(bytes, settings);
      CHECK(static_cast<const Records&>(pieces) == whole);
      CHECK(pieces.verdict == whole.verdict);
    }
    CHECK((traces.empty() || traces.size() == 200));
  }

  TEST_CASE("by default every instruction has a PC, and the answers differ from 0.1.6's through known quirks only") {
    std::map<std::string, std::string> differences;
    std::uint64_t left_by_0_1_6 = 0;
    const std::vector<RealTrace> traces = real_traces();
    for (const RealTrace& trace : traces) {
      CAPTURE(trace.name);
      TestMemory memory;
      const Listing listing = listing_of(memory, *read_text(trace.folder() + "/isa.tsv"));
      FlashMlaCode code(listing);
      const ByteVector bytes = trace.bytes();
      const auto decode_with = [&](const Quirks& quirks) {
        const Wanted wanted{
            .occupancy = true, .instructions = true, .realtime = true, .other_simd = true, .perf_samples = true};
        return decode(bytes, {.options = {.quirks = quirks}, .wanted = wanted, .source = &code});
      };
      const Decoded right = decode_with({});
      const Decoded old = decode_with(quirks_of_0_1_6);
      CHECK(right.verdict.instructions_without_pc == 0);
      CHECK(right.verdict.is_complete());
      CHECK(right.verdict.ignored_code_objects == 0);
      CHECK(right.verdict.unlisted_instructions == 0);
      CHECK(right.verdict.stitch_guesses == StitchGuesses{});
      left_by_0_1_6 += old.verdict.instructions_without_pc;
      if (static_cast<const Records&>(right) == old) continue;

      // A quirk is to blame if it changes either answer by itself, and together they explain the whole difference.
      Quirks blamed;
      for (const auto& [name, flag] : every_quirk) {
        Quirks alone;
        Quirks others = quirks_of_0_1_6;
        std::swap(alone.*flag, others.*flag);
        if (static_cast<const Records&>(decode_with(alone)) == right &&
            static_cast<const Records&>(decode_with(others)) == old)
          continue;
        blamed.*flag = true;
        differences[trace.name] += (differences[trace.name].empty() ? "" : " ") + std::string(name);
      }
      CHECK(static_cast<const Records&>(decode_with(blamed)) == old);
    }
    if (traces.empty()) return;
    CHECK(left_by_0_1_6 == 1391);
    const std::map<std::string, std::string> expected{
        {"gfx1100/custom_lds_sync-39e391/se1", "barrier_wait_counts_as_execution"},
        {"gfx1100/custom_lds_sync-8ba7aa/se1", "barrier_wait_counts_as_execution"},
        {"gfx1100/custom_wave_sync-06bb0f/se1", "barrier_wait_counts_as_execution"},
        {"gfx1100/custom_wave_sync-a62927/se0", "barrier_wait_counts_as_execution"},
        {"gfx1100/custom_wave_sync-a62927/se1", "barrier_wait_counts_as_execution"},
        {"gfx1100/discover_ops-283a8b/se1", "gfx11_fp64_rate_ignored"},
        {"gfx1100/discover_ops-804ed3/se1", "gfx11_fp64_rate_ignored"},
        {"gfx1100/discover_ops-86f6e3/se1", "gfx11_fp64_rate_ignored"},
        {"gfx1200/discover_ops-9bb1d8/se1", "bvh_stack_is_lds scalar_memory_never_immediate wrong_code_tolerated"},
        {"gfx1201/custom_wave_sync-1f48b9/se0", "barrier_lookahead_skips_records wrong_code_tolerated"},
        {"gfx1201/custom_wave_sync-1f48b9/se1", "barrier_lookahead_skips_records wrong_code_tolerated"},
        {"gfx1201/custom_wave_sync-98c36e/se0", "barrier_lookahead_skips_records wrong_code_tolerated"},
        {"gfx1201/custom_wave_sync-98c36e/se1", "barrier_lookahead_skips_records wrong_code_tolerated"},
        {"gfx1201/discover_ops-74c1a9/se1", "scalar_memory_never_immediate wrong_code_tolerated"},
        {"gfx1201/discover_ops-d098e4/se1", "scalar_memory_never_immediate wrong_code_tolerated"},
        {"gfx942/rocprofv2-flash_mla/se7", "marker_sizes_as_written first_overlap_wins"},
    };
    CHECK(differences == expected);
  }
}
