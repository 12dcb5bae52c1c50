// Joins the lanes of a block into one walk. Compiled once per SIMD target, from simd.cpp alone.
//
// Each lane has guessed where its first token starts, and has stored its state before each tile as a *checkpoint*. The
// job holds the true position. The lanes are joined in order:
//
//   1. If a lane's checkpoint equals the job's state, the lane is right from there on. Its reported tokens are used.
//   2. That ends at the lane's first irregular token (see plan.hpp), or else at the lane's end.
//   3. Wherever the lane is not known to be right, the scalar walk takes the job to a later checkpoint.
//
// So a wrong guess costs time, but never changes the result. In this file a *step* is a position within a lane, in
// nibbles. Step 0 is the nibble before the lane's first byte, so odd steps lie on whole bytes.

template <bool Times>
class LaneJoiner {
 public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the two arrays are filled as far as they are used.
  HWY_INLINE LaneJoiner(ScanJob& job, LaneBlock block, LaneOutput output)
      : job_(job), block_(block), output_(output), first_start_(job.plan.rules.table->unit_nibbles() - 1U) {}

  /// The nibbles left to the scalar walk because of tokens that the lean look-up gets wrong and the complete one does
  /// not.
  [[nodiscard]] std::size_t walked_needlessly() const { return walked_needlessly_; }

  HWY_INLINE void join(std::size_t lane, std::uint64_t flagged_tiles) {
    lane_ = lane;
    first_step_ = 2 * (block_.start + lane * block_.lane_bytes()) - 1;
    if (flagged_tiles == 0 && is_true(0)) [[likely]] {
      hand_over_at_end(offset_at(0));
    } else {
      join_tiles(flagged_tiles);
    }
  }

 private:
  static constexpr std::size_t eager_slots = 2;
  static constexpr std::size_t step_bound = std::bit_ceil(lane_tiles * tile_steps);
  static constexpr std::size_t reach = step_bound / 2 + 9;

  struct Checkpoint {
    std::size_t position;
    bool extension_open;
  };

  WAVESCAN_STAGE void join_tiles(std::uint64_t flagged_tiles) {
    bool listed = false;
    met_hard_token_ = false;
    // Where guesses keep failing, each walk is twice as long as the one before.
    for (std::size_t tile = 0, repair_tiles = 1; tile < block_.tiles && !job_.stopped; repair_tiles *= 2) {
      if (is_true(tile)) {
        if (!std::exchange(listed, true)) {
          const std::uint64_t ahead = flagged_tiles >> tile << tile;
          list_reports(Times || ahead == 0 ? ahead : emit_plain(ahead));
        }
        const std::size_t followed_from = std::exchange(tile, follow(tile));
        if (tile > followed_from) repair_tiles = 1;
        if (tile == block_.tiles) return;
      }
      tile = std::min(tile + repair_tiles, block_.tiles);
      const std::size_t stop = first_step_ + tile * tile_steps;
      const std::size_t length = saturating_subtract(stop, job_.position);
      job_.unsaved += length;
      if (met_hard_token_) walked_needlessly_ += length;
      walk(job_, stop);
    }
  }

  [[nodiscard]] HWY_INLINE Checkpoint checkpoint(std::size_t tile) const {
    const auto state = wrapping_cast<std::int8_t>(output_.checkpoints()[tile * width + lane_]);
    const std::size_t first_start = first_step_ + tile * tile_steps + first_start_;
    return {first_start + static_cast<std::size_t>(-(state >> 2)), (state & lane_state::extension) != 0};
  }

  [[nodiscard]] HWY_INLINE bool is_true(std::size_t tile) const {
    const Checkpoint guess = checkpoint(tile);
    return guess.position == job_.position && guess.extension_open == job_.extension_open;
  }

  /// Reads the running sum of deltas that a lane has stored.
  struct Sums {
    LaneOutput output;
    std::size_t lane;

    [[nodiscard]] HWY_INLINE std::uint64_t before_tile(std::size_t tile) const { return before_group(2 * tile); }

    /// Up to and including the token at `step`.
    [[nodiscard]] HWY_INLINE std::uint64_t through(std::size_t step) const {
      const std::size_t row = step % step_bound / 2;
      return before_group(row / rows_per_sum) + output.sums()[row * width + lane % width];
    }

    [[nodiscard]] HWY_INLINE std::uint64_t before_group(std::size_t group) const {
      const std::size_t own = lane % 2 * width + lane % width / 2 * 2;
      return load<std::uint16_t>(gsl::as_bytes(output.totals()), 2 * group * width + own);
    }
  };

  [[nodiscard]] HWY_INLINE Sums sums() const { return {output_, lane_}; }

  HWY_INLINE void list_reports(std::uint64_t tiles) {
    const auto bitmaps = gsl::as_bytes(output_.bitmaps());
    const std::size_t lane = lane_ % width;
    std::size_t count = 0;
    for (; tiles != 0; tiles &= tiles - 1) {
      const auto tile = static_cast<std::size_t>(std::countr_zero(tiles)) % LaneOutput::most_tiles;
      const auto bitmap = load<std::uint32_t>(bitmaps, 4 * (tile * width + lane));
      count = list_bits<eager_slots>(bitmap, tile * tile_steps, steps_, count);
    }
    step_count_ = count;
    next_step_ = 0;
  }

  /// The lane's input, from its first step on. The extent is fixed, so the compiler can prove that each step is inside.
  [[nodiscard]] HWY_INLINE gsl::span<const std::byte, reach> lane_input() {
    const Bytes rest = job_.bytes.subspan(first_step_ / 2);
    if (rest.size() >= reach) return rest.first<reach>();
    last_lane_.fill({});
    // SAFETY: `rest` has just been found shorter than the array.
    std::memcpy(last_lane_.data(), rest.data(), rest.size());
    return last_lane_;
  }

  /// The number to add to the lane's sums of deltas to get the job's `elapsed`. The job must stand at the checkpoint of
  /// `tile`. Whatever the lane summed before that checkpoint cancels out, even if its guess was wrong there.
  [[nodiscard]] HWY_INLINE std::uint64_t offset_at(std::size_t tile) const {
    return Times ? wrapping_subtract(job_.elapsed, sums().before_tile(tile)) : 0;
  }

  /// Uses the lane's results from `tile` on, and moves the job to the lane's first irregular token or to its end.
  /// Returns the tile in which the job then stands.
  HWY_INLINE std::size_t follow(std::size_t tile) {
    std::uint64_t offset = offset_at(tile);
    while (next_step_ < step_count_ && steps_[next_step_] < tile * tile_steps) ++next_step_;
    if (next_step_ < step_count_) offset = emit(offset);
    if (next_step_ == step_count_) {
      hand_over_at_end(offset);
      return block_.tiles;
    }

    const ScanPlan& plan = job_.plan;
    const std::size_t step = steps_[next_step_];
    const std::uint64_t first_bits = load_at_nibble(job_.bytes, first_step_ + step);
    if (!plan.lanes.complete.irregular[first_bits & 0xFFU]) met_hard_token_ = true;
    const std::uint64_t counted = plan.lanes.wide_delta[first_bits % 16] ? 0 : plan.rules.table->delta(first_bits);
    hand_over({first_step_ + step, false},
              Times ? wrapping_subtract(wrapping_add(offset, sums().through(step)), counted) : 0);
    return step / tile_steps;
  }

  /// A faster `list_reports` and `emit` for a scan without times, made for runs of register writes. It takes tiles as
  /// long as each reports one or two regular tokens that start on whole bytes. Returns the tiles that are left.
  ///
  /// It reads the lowest and the highest bit of a tile's bitmap, so it need not branch on how many are set. 0x0002'0002
  /// gives the tokens at steps 1 and 17. 0x0000'0200 gives the token at step 9 twice, and the second is dropped.
  WAVESCAN_STAGE std::uint64_t emit_plain(std::uint64_t tiles) {
    constexpr std::uint32_t half_bytes = 0x5555'5555;
    const StepLookup& lookup = block_.complete ? job_.plan.lanes.complete : job_.plan.lanes.lean;
    const ScanRules& rules = job_.plan.rules;
    job_.make_room(2 * lane_tiles);
    const auto matches = job_.matches;
    const auto bitmaps =
        part<4 * ((LaneOutput::most_tiles - 1) * width + 1)>(gsl::as_bytes(output_.bitmaps()), 4 * (lane_ % width));
    const auto input = lane_input();
    const std::uint64_t origin = job_.origin.value + first_step_ + 1;
    std::size_t count = job_.match_count;
    for (; tiles != 0; tiles &= tiles - 1) {
      const auto tile = static_cast<std::size_t>(std::countr_zero(tiles)) % LaneOutput::most_tiles;
      const auto bitmap = load<std::uint32_t>(bitmaps, 4 * tile * width);
      if ((bitmap & half_bytes) != 0) [[unlikely]]
        break;
      // The bitmap of a flagged tile is never 0.
      const std::size_t first_row = tile * tile_rows + static_cast<unsigned>(__builtin_ctz(bitmap)) % 32 / 2;
      const std::size_t last_row = tile * tile_rows + (static_cast<unsigned>(__builtin_clz(bitmap)) ^ 31U) % 32 / 2;
      const auto first_bits = load<std::uint64_t>(input, first_row + 1);
      const auto last_bits = load<std::uint64_t>(input, last_row + 1);
      if (std::popcount(bitmap) > 2) [[unlikely]]
        break;
      if (rules.is_idle_write(first_bits) && rules.is_idle_write(last_bits)) continue;
      if (lookup.irregular[first_bits & 0xFFU] || lookup.irregular[last_bits & 0xFFU]) [[unlikely]]
        break;
      if (rules.is_match(first_bits)) matches[count++] = {first_bits, {origin + 2 * first_row}};
      if (last_row != first_row && rules.is_match(last_bits)) matches[count++] = {last_bits, {origin + 2 * last_row}};
    }
    job_.match_count = count;
    return tiles;
  }

  /// Gives the job the matches among the listed tokens, up to the first irregular token. Returns `offset` plus the
  /// deltas of those tokens that the lane counted as 0.
  WAVESCAN_STAGE std::uint64_t emit(std::uint64_t offset) {
    const ScanPlan& plan = job_.plan;
    const LaneTables& tables = plan.lanes;
    const StepLookup& at_low = block_.complete ? tables.complete : tables.lean;
    const StepLookup& at_high = block_.complete ? tables.complete : tables.lean_high;
    const gsl::span<const std::uint16_t> steps = gsl::span(steps_).first(step_count_).subspan(next_step_);
    job_.make_room(steps.size());
    const gsl::span<Match> matches = job_.matches.subspan(job_.match_count, steps.size());
    const auto input = lane_input();
    const std::uint64_t origin = job_.origin.value + first_step_;
    std::size_t count = 0;
    std::size_t index = 0;
    for (; index < steps.size(); ++index) {
      const std::size_t step = steps[index] % step_bound;
      std::uint64_t first_bits = load<std::uint64_t>(input, step / 2 + 1);
      if (step % 2 == 0) [[unlikely]] {
        first_bits = load_whole_at_nibble(input, step + 1);
        if (at_high.irregular[first_bits & 0xFFU]) break;
      } else if (at_low.irregular[first_bits & 0xFFU]) [[unlikely]] {
        break;
      }
      // Every token is written, and only a match is counted. A branch here could not be predicted.
      Match& match = matches[count];
      match.first_bits = first_bits;
      match.offset = {origin + step};
      if constexpr (Times) offset = wrapping_add(offset, tables.uncounted[first_bits & 0xFFU].of(first_bits));
      match.elapsed = Times ? offset : 0;
      count += plan.rules.is_match(first_bits) ? 1U : 0U;
    }
    if constexpr (Times) {
      const Sums own = sums();
      for (Match& match : matches.first(count))
        match.elapsed = wrapping_add(match.elapsed, own.through(match.offset.value - origin));
    }
    job_.match_count += count;
    next_step_ += index;
    return offset;
  }

  HWY_INLINE void hand_over(Checkpoint state, std::uint64_t elapsed) {
    job_.position = state.position;
    job_.extension_open = state.extension_open;
    job_.elapsed = elapsed;
  }

  HWY_INLINE void hand_over_at_end(std::uint64_t offset) {
    hand_over(checkpoint(block_.tiles), Times ? wrapping_add(offset, sums().before_tile(block_.tiles)) : 0);
  }

  ScanJob& job_;
  LaneBlock block_;
  LaneOutput output_;
  std::size_t first_start_;  ///< The first step of a tile at which a token can start.
  std::size_t lane_ = 0;
  std::size_t first_step_ = 0;   ///< The position of the lane's first step.
  bool met_hard_token_ = false;  ///< In this lane.
  std::size_t walked_needlessly_ = 0;
  /// The steps at which the lane reports a token: at most one per row.
  std::array<std::uint16_t, lane_tiles * tile_rows + eager_slots> steps_;
  std::size_t step_count_ = 0;
  std::size_t next_step_ = 0;
  std::array<std::byte, reach> last_lane_;  ///< A copy of a lane that lies too near the end of the window.
};

/// Returns false if it gave up part of the way, since the lean look-up was leaving too much to the scalar walk.
template <bool Times>
WAVESCAN_STAGE bool scan_block(ScanJob& job, LaneBlock block, LaneOutput output) {
  if (job.plan.rules.table->unit_nibbles() == 2) {
    run_block<true, true, Times>(job, block, output);
  } else if (block.complete) {
    run_block<false, true, Times>(job, block, output);
  } else {
    run_block<false, false, Times>(job, block, output);
  }
  LaneJoiner<Times> joiner(job, block, output);
  for (std::size_t lane = 0; lane < width; ++lane) {
    joiner.join(lane, output.flagged_tiles(lane));
    if (job.stopped || joiner.walked_needlessly() > width * tile_steps) return false;
  }
  return true;
}

/// Returns false if it gave up, since the scalar walk would be faster.
bool scan_lanes(ScanJob& job, std::size_t stop, Scratch scratch) {
  constexpr std::size_t complete_run = 64;  // Blocks, before the lean look-up is tried again.
  const bool whole_bytes = job.plan.rules.table->unit_nibbles() == 2;
  // Every token that starts before this byte is complete, and its first 64 bits can be loaded.
  const std::size_t end = std::min(stop / 2, saturating_subtract<std::size_t>(job.bytes.size(), 9));
  std::size_t complete_blocks = 0;
  std::size_t start = 0;
  for (BackendReview review(job); !job.stopped;) {
    // A block starts where the block before ended. If that block was given up, it starts at the job's position.
    if (start == 0) start = next_aligned(job.bytes, std::max(warm_up, job.position / 2 + 1), block_size);
    const LaneBlock block{start, std::min(saturating_subtract(end, start) / (width * tile_rows), lane_tiles),
                          whole_bytes || complete_blocks > 0};
    if (block.tiles == 0) break;
    if (review.walk_is_faster(job.position)) return false;
    walk(job, 2 * start - 1);
    const bool done =
        job.plan.with_times ? scan_block<true>(job, block, {scratch}) : scan_block<false>(job, block, {scratch});
    complete_blocks = done ? saturating_subtract<std::size_t>(complete_blocks, 1) : complete_run;
    start = done ? block.end() : 0;
  }
  return true;
}
