#include "ffi/c/lib/arena.hpp"

#include "ffi/c/lib/scanner.hpp"

using namespace wavescan;
using namespace wavescan::ffi;

namespace {

std::size_t arena_of_scan(const Settings& settings) {
  // A scan leaves part of a token for the next chunk or, on gfx9, all that follows an unanswered TIME_RESET.
  const std::optional<GpuTarget>& target = settings.trace.target;
  const bool may_look_ahead = !target || traits_of(target->generation()).has_clock_resets;
  const std::size_t left_over = longest_token_nibbles + (may_look_ahead ? settings.trace.limits.clock_lookahead : 0);
  constexpr std::size_t scratch_alignment = 64;
  return ChunkJoiner::arena_size(left_over) + CodeObjectMap::arena_size(settings.trace.limits.code_objects) +
         arena_block(match_batch_size * sizeof(Match)) +
         (settings.backend != ScanBackend::scalar ? arena_block(scratch_size + scratch_alignment) : 0);
}

}  // namespace

wavescan_status wavescan_arena_sizes(const wavescan_options* options, uint64_t cuts, wavescan_arenas* sizes,
                                     wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    const Settings settings = TRY(read_settings(options));
    // No machine has room for more, and below this no sum overflows.
    constexpr std::size_t largest_count = std::size_t{1} << 48U;
    const Limits& limits = settings.trace.limits;
    if (cuts > largest_count || limits.code_objects > largest_count || limits.clock_lookahead > largest_count)
      return fail(Cause::budget_exceeded);

    const std::size_t scan = arena_of_scan(settings);
    const std::size_t scanner = scan + arena_block(sizeof(wavescan_scanner)) + Batch<wavescan_dispatch>::arena_size() +
                                Batch<wavescan_event>::arena_size();
    return write_sized(
        {.scanner = scanner,
         .scanner_with_extents = scanner + ExtentTracker::arena_size() + Batch<wavescan_extent>::arena_size(),
         .locator = scan + locator_arena_size(),
         .cutter = scan + cutter_arena_size(cuts)},
        sizes);
  });
}
