// The lanes backend, for gfx10 and later. Compiled once per SIMD target, from simd.cpp alone.
//
// A block of input is cut into as many lanes as a vector has bytes, and each byte of the vector runs one countdown
// automaton down its lane (see lane_state). A lane cannot know where its first token starts, so it begins 32 bytes
// early: walks from a wrong place soon fall into step with the true one. lane_joining_inl.hpp then proves or repairs
// each guess.
//
// A row is one byte of every lane, and a tile is 16 rows. A row takes two steps, on (high nibble of the row before, low
// nibble) and on (low, high), so a tile covers the token starts from one nibble before its first byte.

constexpr std::size_t tile_rows = 16;
constexpr std::size_t tile_steps = 2 * tile_rows;
/// An odd number of cache lines, so that lanes fall into different cache sets. At most 64, for a word of flags.
constexpr std::size_t lane_tiles = 60;
constexpr std::size_t full_lane = lane_tiles * tile_rows;
constexpr std::size_t warm_up_tiles = 2;
constexpr std::size_t warm_up = warm_up_tiles * tile_rows;
/// Eight deltas of at most 19 fit a byte.
constexpr std::size_t rows_per_sum = 8;

/// What the automata leave behind. Each part is a number of vectors, with one byte per lane unless said otherwise.
struct LaneOutput {
  /// One tile for each bit of a 64-bit word of flags. With room for all 64, no look-up needs a bounds check.
  static constexpr std::size_t most_tiles = 64;
  static constexpr std::size_t states_at = tile_rows;
  static constexpr std::size_t flags_at = states_at + tile_steps + 1;
  static constexpr std::size_t checkpoints_at = flags_at + most_tiles / 8;
  static constexpr std::size_t bitmaps_at = checkpoints_at + most_tiles;
  static constexpr std::size_t totals_at = bitmaps_at + 4 * most_tiles;
  static constexpr std::size_t sums_at = totals_at + 4 * most_tiles;

  Scratch scratch;

  template <std::size_t At, std::size_t Vectors>
  [[nodiscard]] HWY_INLINE auto region() const {
    return scratch.subspan<At * width, Vectors * width>();
  }
  /// The current tile, half transposed: four vectors for each four rows.
  [[nodiscard]] HWY_INLINE auto quads() const { return region<0, tile_rows>(); }
  /// The state before each of its steps, and after the last.
  [[nodiscard]] HWY_INLINE auto states() const { return region<states_at, tile_steps + 1>(); }
  /// A bit per lane and tile: a reported token starts there. A vector for each 8 tiles; at the end of the block, two
  /// halves with 32 bits per lane.
  [[nodiscard]] HWY_INLINE auto flags() const { return region<flags_at, most_tiles / 8>(); }
  [[nodiscard]] HWY_INLINE std::uint64_t flagged_tiles(std::size_t lane) const {
    const auto halves = gsl::as_bytes(flags());
    return load<std::uint32_t>(halves, 4 * lane) | std::uint64_t{load<std::uint32_t>(halves, 4 * (width + lane))}
                                                       << 32U;
  }
  /// The state before each tile, and after the last.
  [[nodiscard]] HWY_INLINE auto checkpoints() const { return region<checkpoints_at, most_tiles>(); }
  /// 32 bits per lane and flagged tile: the steps at which reported tokens start.
  [[nodiscard]] HWY_INLINE auto bitmaps() const { return region<bitmaps_at, 4 * most_tiles>(); }
  /// 16 bits per lane, even lanes first: the sum of deltas before each group of 8 rows.
  [[nodiscard]] HWY_INLINE auto totals() const { return region<totals_at, 4 * most_tiles>(); }
  /// The sum of deltas within its group, after each row.
  [[nodiscard]] HWY_INLINE auto sums() const { return region<sums_at, most_tiles * tile_rows>(); }
};

using Quad = std::array<Vector, 4>;

template <std::size_t Extent>
HWY_INLINE Quad load_quad(gsl::span<std::uint8_t, Extent> from, std::size_t first) {
  return {load_vector(from, first), load_vector(from, first + 1), load_vector(from, first + 2),
          load_vector(from, first + 3)};
}

/// Two of the four rounds that transpose a tile.
HWY_INLINE Quad interleave_twice(Quad quad) {
  for (int round = 0; round < 2; ++round) {
    quad = {hn::InterleaveLower(tag, quad[0], quad[2]), hn::InterleaveUpper(tag, quad[0], quad[2]),
            hn::InterleaveLower(tag, quad[1], quad[3]), hn::InterleaveUpper(tag, quad[1], quad[3])};
  }
  return quad;
}

/// Takes 16 bytes of every lane through the first two rounds. The automata do the others as they go, so that neither
/// half runs out of registers. With a static extent the compiler proves all of the bounds checks.
template <std::size_t Extent>
HWY_INLINE void load_tile(gsl::span<const std::uint8_t, Extent> from, std::size_t lane_bytes, LaneOutput output) {
  WAVESCAN_UNROLL
  for (std::size_t first = 0; first < 4; ++first) {
    Quad quad{};
    WAVESCAN_UNROLL
    for (std::size_t index = 0; index < 4; ++index)
      quad[index] = gather_blocks(from, (first + 4 * index) * lane_bytes, tile_rows * lane_bytes);
    quad = interleave_twice(quad);
    WAVESCAN_UNROLL
    for (std::size_t index = 0; index < 4; ++index) store_vector(quad[index], output.quads(), 4 * index + first);
    leave_in_memory();
  }
}

WAVESCAN_STAGE void load_short_tile(gsl::span<const std::uint8_t> from, std::size_t lane_bytes, LaneOutput output) {
  load_tile(from, std::min(lane_bytes, full_lane), output);  // No lane is longer, but the compiler must know that.
}

/// Rows `first` to `first + 3` of the current tile.
HWY_INLINE Quad load_rows(LaneOutput output, std::size_t first) {
  return interleave_twice(load_quad(output.quads(), first));
}

HWY_INLINE hn::Vec<decltype(signed_tag)> as_signed(Vector vector) { return hn::BitCast(signed_tag, vector); }

HWY_INLINE Mask is_above(Vector state, std::int8_t bound) {
  return hn::RebindMask(tag, hn::Gt(as_signed(state), hn::Set(signed_tag, bound)));
}

/// Picks `starting` in the lanes whose state is not negative, and `otherwise` in the rest. Each state depends on the
/// state before, so this function's latency sets the backend's speed. On AVX-512 a shuffle, which gives 0 for a
/// negative index, and a bitwise select take half as long as a comparison through a mask register.
HWY_INLINE Vector where_token_starts(Vector state, Vector starting, Vector otherwise) {
#if HWY_TARGET == HWY_AVX3
  return hn::IfVecThenElse(hn::TableLookupBytes(load_table({0xFF, 0xFF, 0xFF, 0xFF}), state), starting, otherwise);
#else
  return hn::BitCast(tag, hn::IfNegativeThenElse(as_signed(state), as_signed(otherwise), as_signed(starting)));
#endif
}

/// As 32 bits per lane, from vector `index` of `to` on.
template <std::size_t Extent>
HWY_INLINE void store_by_lane(const Quad& planes, gsl::span<std::uint8_t, Extent> to, std::size_t index) {
  // SAFETY: part() has checked a window of exactly four vectors.
  hn::StoreInterleaved4(planes[0], planes[1], planes[2], planes[3], tag, part<4 * width>(to, index * width).data());
}

/// Clears the bits of idle writes (see ScanRules) that start on whole bytes, as far as their addresses lie in the tile.
/// On gfx12, a lane with the rows [09 80 7e 00] has a write to the compute register 0x7e, which is not tracked.
HWY_INLINE void drop_idle_writes(const ScanRules& rules, LaneOutput output, Quad& planes) {
  const Registers::WritePattern pattern = rules.writes();
  const auto misfit = [&](Vector bytes, unsigned index) HWY_ATTR {
    const auto own = [index](std::uint64_t word)
                         HWY_ATTR { return splat(wrapping_cast<std::uint8_t>(word >> 8 * index)); };
    return hn::Xor(hn::And(bytes, own(pattern.mask)), own(pattern.value));
  };
  const Vector by_low = load_table(rules.tracked_nibbles[0]);
  const Vector by_high = load_table(rules.tracked_nibbles[1]);
  const std::array quads{load_rows(output, 0), load_rows(output, 4), load_rows(output, 8), load_rows(output, 12)};
  WAVESCAN_UNROLL
  for (std::size_t row = 0; row + 3 < tile_rows; ++row) {
    const auto byte = [&](std::size_t index) HWY_ATTR { return quads[(row + index) / 4][(row + index) % 4]; };
    const Vector tracked = hn::And(look_up(by_low, hn::And(byte(2), splat(0xF))),
                                   look_up(by_high, hn::And(shift_right_4(byte(2)), splat(0xF))));
    const Vector telling = hn::Or(hn::Or(misfit(byte(0), 0), misfit(byte(1), 1)), hn::Or(tracked, misfit(byte(3), 3)));
    const Vector bit = splat(static_cast<std::uint8_t>(2U << (2 * (row % 4))));
    planes[row / 4] = hn::AndNot(hn::IfThenElseZero(hn::Eq(telling, hn::Zero(tag)), bit), planes[row / 4]);
  }
}

/// Goes over a tile's states again, to see at which steps the reported tokens start. A flag is still there at the end
/// of the row in which its token started, and no other token starts later in that row.
template <bool WholeBytes, bool Times>
WAVESCAN_STAGE void record_reports(const ScanRules& rules, LaneOutput output, std::size_t tile, std::uint8_t flags) {
  constexpr std::size_t rows_per_plane = 4;
  Quad planes{};
  WAVESCAN_UNROLL
  for (std::size_t row = 0; row < tile_rows; ++row) {
    const auto bit = static_cast<std::uint8_t>(1U << (2 * (row % rows_per_plane)));
    Vector start = hn::Zero(tag);
    if constexpr (!WholeBytes) start = hn::TableLookupBytes(splat(bit), load_vector(output.states(), 2 * row));
    start = hn::Max(start, hn::TableLookupBytes(splat(2 * bit), load_vector(output.states(), 2 * row + 1)));
    const Mask quiet = hn::Eq(hn::And(load_vector(output.states(), 2 * row + 2), splat(flags)), hn::Zero(tag));
    Vector& plane = planes[row / rows_per_plane];
    plane = settled(hn::Or(plane, hn::IfThenZeroElse(quiet, start)));
  }
  const auto quiet = [&]() HWY_ATTR {
    return hn::Eq(hn::Or(hn::Or(planes[0], planes[1]), hn::Or(planes[2], planes[3])), hn::Zero(tag));
  };
  // The joiner would drop them too, and is quicker at it unless many lanes have reports.
  if (!Times && hn::CountTrue(tag, quiet()) < width / 4 * 3) drop_idle_writes(rules, output, planes);
  store_by_lane(planes, output.bitmaps(), 4 * tile);
  const Vector flag = hn::IfThenZeroElse(quiet(), splat(static_cast<std::uint8_t>(1U << tile % 8)));
  store_vector(hn::Or(load_vector(output.flags(), tile / 8), flag), output.flags(), tile / 8);
}

/// The automata of all lanes. `WholeBytes` is for gfx1250, which takes one step per row.
template <bool WholeBytes, bool Complete, bool Times>
class Automata {
 public:
  static constexpr std::uint8_t report_flags =
      Complete ? lane_state::report : lane_state::report | lane_state::extension;

  HWY_INLINE explicit Automata(const LaneTables& tables)
      : base_(hn::Add(load_table((Complete ? tables.complete : tables.lean).base), advance_)),
        high_base_(hn::Add(load_table(tables.lean_high.base), advance_)),
        select_(load_table((Complete ? tables.complete : tables.lean).select)),
        second_part_(load_table(tables.second_part)),
        hopeful_second_part_(load_table(tables.hopeful_second_part)),
        hard_steps_{hn::Add(load_table(tables.hard_steps[0]), advance_),
                    hn::Add(load_table(tables.hard_steps[1]), advance_)},
        extension_steps_(load_table(tables.extension_steps)),
        delta_base_(load_table(tables.delta_base)),
        delta_masks_{load_table(tables.delta_masks[0]), load_table(tables.delta_masks[1]),
                     load_table(tables.delta_masks[2])},
        delta_extra_(load_table(tables.delta_extra)) {}

  /// Runs the tile in `output.quads()`, and returns whether a reported token starts in it. Meanwhile it prefetches
  /// as many bytes of `ahead` as it consumes: the lanes jump about too much for the hardware to do that.
  HWY_INLINE bool run_tile(LaneOutput output, std::size_t tile,
                           gsl::span<const std::uint8_t, tile_rows * width> ahead) {
    state_ = hn::AndNot(report_flags_, state_);
    store_vector(state_, output.checkpoints(), tile);
    store_vector(state_, output.states(), 0);
    Vector flags = hn::Zero(tag);
    Quad rows = load_rows(output, 0);
    WAVESCAN_UNROLL
    for (std::size_t group = 0; group < tile_rows / rows_per_sum; ++group) {
      if constexpr (Times) store_totals(output, 2 * tile + group);
      const auto sums = part<rows_per_sum * width>(output.sums(), (2 * tile + group) * rows_per_sum * width);
      Vector sum = hn::Zero(tag);
      WAVESCAN_UNROLL
      for (std::size_t index = 0; index < rows_per_sum; ++index) {
        const std::size_t row = group * rows_per_sum + index;
        if (index * width % 64 == 0) prefetch<Cache::first_level>(ahead, row * width);
        if (Times && row % 4 == 0 && row != 0) rows = load_rows(output, row);
        const Vector bytes = rows[row % 4];
        if (!Times && row % 4 == 3 && row + 1 < tile_rows) rows = load_rows(output, row + 1);
        const Vector delta = run_row(output, row, bytes, rows[(row + 1) % 4]);
        state_ = settled(state_);
        // From gfx10 to gfx12 a flag lasts for at least two rows.
        if (WholeBytes || row % 2 == 1) flags = settled(hn::Or(flags, state_));
        if constexpr (Times) store_vector(sum = settled(hn::Add(sum, delta)), sums, index);
      }
      const auto pairs = hn::BitCast(tag16, sum);
      even_total_ = hn::Add(even_total_, hn::And(pairs, hn::Set(tag16, 0xFF)));
      odd_total_ = hn::Add(odd_total_, hn::ShiftRight<8>(pairs));
    }
    return !hn::AllFalse(tag, is_above(hn::And(flags, report_flags_), 0));
  }

  HWY_INLINE void finish(LaneOutput output, std::size_t tiles) const {
    store_vector(hn::AndNot(report_flags_, state_), output.checkpoints(), tiles);
    if constexpr (Times) store_totals(output, 2 * tiles);
  }

 private:
  HWY_INLINE void store_totals(LaneOutput output, std::size_t group) const {
    store_vector(hn::BitCast(tag, even_total_), output.totals(), 2 * group);
    store_vector(hn::BitCast(tag, odd_total_), output.totals(), 2 * group + 1);
  }

  /// Returns the row's delta. At most one token other than a NOP starts in a row.
  HWY_INLINE Vector run_row(LaneOutput output, std::size_t row, Vector bytes, Vector next_bytes) {
    const Vector low = hn::And(bytes, nibble_);
    const Vector high = hn::And(shift_right_4(bytes), nibble_);
    // The nibbles of the token that starts in this row. Without one the first is 0, which reads as a NOP.
    Vector first = hn::Zero(tag);
    if constexpr (!Complete) {
      first = step(previous_high_, low, look_up(high_base_, previous_high_), first);
    } else if constexpr (!WholeBytes) {
      first = step(previous_high_, low, look_up_step(previous_high_, look_up(second_part_, low)), first);
    }
    const Vector second = WholeBytes ? high : where_token_starts(state_, high, low);
    store_vector(state_, output.states(), 2 * row + 1);
    // Hardware starts a TIMESTAMP on a whole byte, so its loss flag is the lowest bit of the next row. A tile's last
    // row cannot see the next row, and reports every TIMESTAMP.
    const Vector second_part = Times || Complete || row + 1 == tile_rows
                                   ? look_up(second_part_, high)
                                   : hn::Max(look_up(hopeful_second_part_, high), hn::And(next_bytes, report_));
    first = step(low, high, look_up_step(low, second_part), first);
    store_vector(state_, output.states(), 2 * row + 2);
    previous_high_ = high;

    const Vector mean = hn::AverageRound(hn::And(look_up(delta_masks_[0], first), second),
                                         hn::And(look_up(delta_masks_[1], first), second));
    const Vector extra = hn::And(look_up(delta_masks_[2], first), WholeBytes ? look_up(delta_extra_, second) : second);
    return hn::Add(hn::Add(look_up(delta_base_, first), extra), mean);
  }

  [[nodiscard]] HWY_INLINE Vector look_up_step(Vector first, Vector second_part) const {
    return hn::Add(look_up(base_, first), hn::And(look_up(select_, first), second_part));
  }

  /// `next` is the state after this step if a token starts here, by the look-up of the first nibble.
  /// Returns the first nibble to time it by, and in the other lanes `otherwise`.
  HWY_INLINE Vector step(Vector first, Vector second, Vector next, Vector otherwise) {
    Vector timed_as = first;
    if constexpr (Complete) {
      next = hn::IfThenElse(hn::Eq(first, splat(LaneTables::hard_nibbles[0])), look_up(hard_steps_[0], second), next);
      next = hn::IfThenElse(hn::Eq(first, splat(LaneTables::hard_nibbles[1])), look_up(hard_steps_[1], second), next);
      // No token is shorter than what is skipped in its place.
      const auto skip =
          hn::Min(as_signed(look_up(extension_steps_, first)), as_signed(hn::TableLookupBytes(is_extended_, state_)));
      next = hn::BitCast(tag, hn::Max(as_signed(next), skip));
      timed_as = hn::IfThenElseZero(hn::Eq(hn::BitCast(tag, skip), splat(LaneTables::not_skipped)), first);
    }
    timed_as = where_token_starts(state_, timed_as, otherwise);
    state_ = where_token_starts(state_, next, hn::Add(state_, advance_));
    return timed_as;
  }

  // These go through `settled`, or GCC would build each constant again for every tile.
  Vector advance_ = settled(splat(lane_state::per_nibble * (WholeBytes ? 2 : 1)));
  Vector nibble_ = settled(splat(0xF));
  Vector report_ = settled(splat(lane_state::report));
  Vector report_flags_ = settled(splat(report_flags));

  // The tables of steps have the first advance added.
  Vector base_;
  Vector high_base_;
  Vector select_;
  Vector second_part_;
  Vector hopeful_second_part_;
  std::array<Vector, 2> hard_steps_;
  Vector extension_steps_;
  /// By state: the least and the greatest of signed bytes.
  Vector is_extended_ = load_table({LaneTables::not_skipped, LaneTables::not_skipped, 0x7F, 0x7F});
  Vector delta_base_;
  std::array<Vector, 3> delta_masks_;
  Vector delta_extra_;

  Vector state_ = hn::Zero(tag);
  Vector previous_high_ = hn::Zero(tag);
  hn::Vec<decltype(tag16)> even_total_ = hn::Zero(tag16);
  hn::Vec<decltype(tag16)> odd_total_ = hn::Zero(tag16);
};

struct LaneBlock {
  std::size_t start;  ///< The first byte of lane 0, at least `warm_up`.
  std::size_t tiles;  ///< Per lane.
  bool complete;      ///< Which look-up it is run with.

  [[nodiscard]] std::size_t lane_bytes() const { return tiles * tile_rows; }
  [[nodiscard]] std::size_t end() const { return start + width * lane_bytes(); }
};

template <bool WholeBytes, bool Complete, bool Times>
WAVESCAN_STAGE void run_block(const ScanJob& job, LaneBlock block, LaneOutput output) {
  using Lanes = Automata<WholeBytes, Complete, Times>;
  const gsl::span<const std::uint8_t> input = as_octets(job.bytes);
  const std::size_t size = block.end() - block.start;
  const auto ahead = input.subspan(std::min(block.end(), input.size() - size), size);
  Lanes automata(job.plan.lanes);
  const auto flags = output.flags();
  for (std::size_t index = 0; index < flags.size() / width; ++index) store_vector(hn::Zero(tag), flags, index);
  for (std::size_t pass = 0; pass < warm_up_tiles + block.tiles; ++pass) {
    // What the warm-up stores as tile 0, the real tile 0 overwrites.
    const std::size_t tile = saturating_subtract(pass, warm_up_tiles) % LaneOutput::most_tiles;
    const auto from = input.subspan(block.start - warm_up + pass * tile_rows);
    if (block.tiles == lane_tiles) [[likely]] {
      load_tile(from.first<(width - 1) * full_lane + tile_rows>(), full_lane, output);
    } else {
      load_short_tile(from, block.lane_bytes(), output);
    }
    const bool reports = automata.run_tile(output, tile, part<tile_rows * width>(ahead, tile * tile_rows * width));
    if (reports && pass >= warm_up_tiles)
      record_reports<WholeBytes, Times>(job.plan.rules, output, tile, Lanes::report_flags);
  }
  automata.finish(output, block.tiles);
  for (const std::size_t half : {0U, 4U}) store_by_lane(load_quad(flags, half), flags, half);
}
