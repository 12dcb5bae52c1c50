// The doubling backend, for gfx9. Compiled once per SIMD target, from simd.cpp alone.
//
// Tokens start on 16-bit words and are 1 to 4 words long. A window is 16 words, with one byte of a block for each,
// which says where a token at that word would lead. Looking that table up in itself four times gives where each word
// leads after 16 tokens, which is always into the next window. This composes the true successor function for all four
// ways into a window, and picks the true way afterwards: there is no guess, and time depends only on the size and the
// matches.
//
// A stretch has one segment of 8 windows per block of the vector, so that windows are chained within a block.

constexpr std::size_t window_words = 16;
constexpr std::size_t window_bytes = 2 * window_words;
constexpr std::size_t segment_windows = 8;
constexpr std::size_t segment_bytes = segment_windows * window_bytes;
constexpr std::size_t stretch_bytes = blocks * segment_bytes;
using Stretch = gsl::span<const std::uint8_t, stretch_bytes>;

/// Word j of a window is `inside + j`, and of the next window `inside + 16 + j`. Those must look up as 0, which on x86
/// takes an index with its top bit set, and on Arm any index from 16 on.
constexpr std::uint8_t inside = HWY_ARCH_X86 ? 0x70 : 0;
/// A path that meets a match is sent this far or further, where no token leads.
constexpr std::uint8_t stopped = inside + WordTables::match_mark;

/// Paths only go forward, and one that has left the window looks up 0, so the maximum keeps it.
HWY_INLINE Vector follow_paths(Vector leads_to, Vector from) {
  return hn::Max(from, hn::TableLookupBytes(leads_to, from));
}

class Doubling {
 public:
  HWY_INLINE explicit Doubling(const WordTables& tables)
      : words_(load_table(tables.words)),
        match_(load_table(tables.match)),
        second_byte_match_(load_table(tables.second_byte_match)),
        delta_mask_(load_table(tables.delta_mask)) {}

  /// Passes over a stretch that has no match, and moves `entry`, the word of its first token, on to the next stretch.
  /// Returns false, changing nothing, if there is a match.
  HWY_INLINE bool skip(Stretch stretch, Stretch ahead, std::size_t& entry) const {
    const Vector lengths = hn::Or(words_, match_);
    Vector exits = ascending_;
    Vector furthest = hn::Zero(tag);
    WAVESCAN_UNROLL
    for (std::size_t index = 0; index < segment_windows; ++index) {
      const Words window = load_window(stretch, ahead, index);
      Vector leads_to = hn::SaturatedAdd(successors(lengths, window), second_byte_matches(window));
      for (int round = 0; round < 4; ++round) leads_to = follow_paths(leads_to, leads_to);
      const Vector reached = look_up(leads_to, exits);
      furthest = hn::Max(furthest, reached);
      exits = hn::And(reached, splat(3));
    }
    const auto exit_table = spill(exits);
    const auto furthest_table = spill(furthest);
    std::size_t word = entry;
    WAVESCAN_UNROLL
    for (std::size_t segment = 0; segment < blocks; ++segment) {
      if (way_in(furthest_table, segment, word) >= stopped) return false;
      word = way_in(exit_table, segment, word);
    }
    entry = word;
    return true;
  }

  /// Lists every token of a stretch, with no branch on the data, and adds the matches to the job. Returns their number.
  template <bool Times>
  HWY_INLINE std::size_t list(ScanJob& job, std::size_t start, Stretch stretch, Stretch ahead, std::size_t& entry,
                              Scratch scratch) const {
    const Tables tables = scratch.first<Tables::extent>();
    const Vector entries = chain_segments(tabulate<Times>(stretch, ahead, tables), entry);

    // Bit i of a word is set if a match starts at word i of four windows. The two words of a block are halves, to be
    // added.
    std::array<Vector64, segment_windows / windows_per_bitmap> bitmaps{hn::Zero(tag64), hn::Zero(tag64)};
    Vector64 total = hn::Zero(tag64);
    WAVESCAN_UNROLL
    for (std::size_t index = 0; index < segment_windows; ++index) {
      const auto own = tables_of(tables, index);
      // Each round puts between the starts known so far those halfway to the next. Byte k ends as that of token k.
      Vector starts = hn::Or(look_up(load_vector(own, entries_table), entries), splat(inside));
      WAVESCAN_UNROLL
      for (std::size_t round = 0; round < 4; ++round) {
        starts = hn::InterleaveLower(tag, starts, follow_paths(load_vector(own, 3 - round), starts));
      }
      const auto front = hn::SumsOf8(hn::TableLookupBytes(load_vector(own, front_matches_table), starts));
      const auto back = hn::SumsOf8(hn::TableLookupBytes(load_vector(own, back_matches_table), starts));
      const auto shift = static_cast<int>(index % windows_per_bitmap * window_words);
      Vector64& bitmap = bitmaps[index / windows_per_bitmap];
      bitmap = hn::Or(bitmap, hn::Or(hn::ShiftLeftSame(front, shift), hn::ShiftLeftSame(back, shift + 8)));
      if constexpr (Times) {
        const Vector listed = hn::TableLookupBytes(load_vector(own, deltas_table), starts);
        store_vector(starts, own, starts_table);
        store_vector(listed, own, deltas_table);
        store_vector(hn::BitCast(tag, total), own, totals_table);
        total = hn::Add(total, hn::SumsOf8(listed));
      }
    }

    std::array<std::uint64_t, blocks> elapsed_before{};
    if constexpr (Times) {
      const auto totals = spill(hn::BitCast(tag, total));
      for (std::size_t segment = 0; segment < blocks; ++segment) {
        elapsed_before[segment] = job.elapsed;
        job.elapsed = wrapping_add(job.elapsed, cycles_per_delta * block_total(totals, segment * block_size));
      }
    }
    if (hn::AllTrue(tag64, hn::Eq(hn::Or(bitmaps[0], bitmaps[1]), hn::Zero(tag64)))) return 0;
    const std::array spilled{spill(hn::BitCast(tag, bitmaps[0])), spill(hn::BitCast(tag, bitmaps[1]))};
    return emit<Times>(job, start, spilled, elapsed_before, tables);
  }

 private:
  // The scratch of a window: where 1, 2, 4 and 8 tokens lead, then these. The last two reuse the first two's room.
  static constexpr std::size_t front_matches_table = 4, back_matches_table = 5, deltas_table = 6, entries_table = 7;
  static constexpr std::size_t starts_table = 0, totals_table = 1;
  static constexpr std::size_t tables_per_window = 8;
  static constexpr std::size_t windows_per_bitmap = 4;
  static constexpr std::uint64_t cycles_per_delta = 4;

  using Vector64 = hn::Vec<decltype(tag64)>;
  using Spilled = std::array<std::uint8_t, width>;
  using Tables = gsl::span<std::uint8_t, segment_windows * tables_per_window * width>;

  struct Words {
    Vector low;
    Vector high;
    Vector kinds;
  };

  HWY_INLINE static gsl::span<std::uint8_t, tables_per_window * width> tables_of(Tables tables, std::size_t index) {
    return part<tables_per_window * width>(tables, index * tables_per_window * width);
  }

  HWY_INLINE static Spilled spill(Vector vector) {
    Spilled lanes{};
    store_vector(vector, gsl::span(lanes), 0);
    return lanes;
  }

  /// A segment's byte for one of the four ways into it. All four are loaded, so that no load waits for the one before.
  HWY_INLINE static std::size_t way_in(const Spilled& table, std::size_t segment, std::size_t word) {
    return load<std::uint32_t>(gsl::as_bytes(gsl::span(table)), segment * block_size) >> word % 4 * 8 & 0xFFU;
  }

  /// The sum of the two 64-bit lanes of a block.
  HWY_INLINE static std::uint64_t block_total(gsl::span<const std::uint8_t> stored, std::size_t at) {
    return load<std::uint64_t>(gsl::as_bytes(stored), at) + load<std::uint64_t>(gsl::as_bytes(stored), at + 8);
  }

  /// Window `index` of each segment. Prefetches as many bytes of `ahead`, in address order.
  [[nodiscard]] HWY_INLINE Words load_window(Stretch stretch, Stretch ahead, std::size_t index) const {
    for (std::size_t line = 0; line < 2 * width; line += 64)
      prefetch<Cache::second_level>(ahead, index * 2 * width + line);
    const std::size_t at = index * window_bytes;
    const auto front = hn::BitCast(tag64, look_up(gather_blocks(stretch, at, segment_bytes), low_bytes_first_));
    const auto back =
        hn::BitCast(tag64, look_up(gather_blocks(stretch, at + block_size, segment_bytes), low_bytes_first_));
    const Vector low = hn::BitCast(tag, hn::InterleaveLower(tag64, front, back));
    return {low, hn::BitCast(tag, hn::InterleaveUpper(tag64, front, back)), hn::And(low, splat(0xF))};
  }

  [[nodiscard]] HWY_INLINE Vector successors(Vector lengths, const Words& window) const {
    return hn::Add(look_up(lengths, window.kinds), hn::Or(ascending_, splat(inside)));
  }

  [[nodiscard]] HWY_INLINE Vector second_byte_matches(const Words& window) const {
    return hn::And(window.high, look_up(second_byte_match_, window.kinds));
  }

  [[nodiscard]] HWY_INLINE Vector deltas(const Words& window) const {
    const Vector upper = hn::BitCast(tag, hn::ShiftLeft<4>(hn::BitCast(tag16, window.high)));
    const Vector both = hn::Or(hn::And(shift_right_4(window.low), splat(0x0F)), hn::And(upper, splat(0xF0)));
    return hn::And(both, look_up(delta_mask_, window.kinds));
  }

  /// Stores each window's tables. Returns, for each way into a segment, the way out of it.
  template <bool Times>
  [[nodiscard]] HWY_INLINE Vector tabulate(Stretch stretch, Stretch ahead, Tables tables) const {
    Vector exits = ascending_;
    for (std::size_t index = 0; index < segment_windows; ++index) {
      const Words window = load_window(stretch, ahead, index);
      const auto own = tables_of(tables, index);
      const Mask quiet = hn::Eq(hn::Or(look_up(match_, window.kinds), second_byte_matches(window)), hn::Zero(tag));
      store_vector(hn::IfThenZeroElse(quiet, front_bits_), own, front_matches_table);
      store_vector(hn::IfThenZeroElse(quiet, back_bits_), own, back_matches_table);
      if constexpr (Times) store_vector(deltas(window), own, deltas_table);
      store_vector(exits, own, entries_table);
      Vector leads_to = successors(words_, window);
      WAVESCAN_UNROLL
      for (std::size_t round = 0; round < 4; ++round) {
        store_vector(leads_to, own, round);
        leads_to = follow_paths(leads_to, leads_to);
      }
      exits = hn::And(look_up(leads_to, exits), splat(3));
    }
    return exits;
  }

  /// Returns the true way into each segment, in every byte of its block, and moves `entry` on to the next stretch.
  HWY_INLINE static Vector chain_segments(Vector exits, std::size_t& entry) {
    const Spilled exit_table = spill(exits);
    const Vector block_of_lane = hn::And(hn::Iota(tag, 0), splat(0xF0));
    Vector entries = hn::Zero(tag);
    WAVESCAN_UNROLL
    for (std::size_t segment = 0; segment < blocks; ++segment) {
      const Mask own = hn::Eq(block_of_lane, splat(static_cast<std::uint8_t>(segment * block_size)));
      entries = hn::IfThenElse(own, splat(static_cast<std::uint8_t>(entry)), entries);
      entry = way_in(exit_table, segment, entry);
    }
    return entries;
  }

  /// The deltas of a segment, up to and including the token at `word` of the stretch.
  HWY_INLINE static std::uint64_t deltas_through(Tables tables, std::size_t word) {
    using OneBlock = hn::FixedTag<std::uint8_t, block_size>;
    const gsl::span<const std::uint8_t> own = tables_of(tables, word / window_words % segment_windows);
    const std::size_t block = word / (segment_bytes / 2) * block_size;
    const auto starts = gather_blocks<OneBlock>(own, starts_table * width + block, 0);
    const auto later = hn::Gt(starts, hn::Set(OneBlock(), static_cast<std::uint8_t>(inside + word % window_words)));
    const auto sums =
        hn::SumsOf8(hn::IfThenZeroElse(later, gather_blocks<OneBlock>(own, deltas_table * width + block, 0)));
    return block_total(own, totals_table * width + block) +
           hn::GetLane(hn::SumOfLanes(hn::FixedTag<std::uint64_t, 2>(), sums));
  }

  template <bool Times>
  HWY_INLINE static std::size_t emit(ScanJob& job, std::size_t start, const std::array<Spilled, 2>& bitmaps,
                                     const std::array<std::uint64_t, blocks>& elapsed_before, Tables tables) {
    constexpr std::size_t eager_slots = 4;
    constexpr std::size_t stretch_words = stretch_bytes / 2;
    std::array<std::uint16_t, stretch_words + eager_slots> words;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::size_t count = 0;
    WAVESCAN_UNROLL
    for (std::size_t index = 0; index < 2 * blocks; ++index) {
      const std::uint64_t bitmap = block_total(bitmaps[index % 2], index / 2 * block_size);
      count = list_bits<eager_slots>(bitmap, index * windows_per_bitmap * window_words, words, count);
    }

    job.make_room(count);
    const gsl::span<Match> matches = job.matches.subspan(job.match_count, count);
    const gsl::span<const std::uint16_t> listed = gsl::span(words).first(count);
    const auto bytes = part<stretch_bytes + 8>(job.bytes, start);
    const std::uint64_t origin = job.origin.value + 2 * start;
    job.match_count += count;
    for (std::size_t index = 0; index < count; ++index) {
      const std::size_t word = listed[index] % stretch_words;
      Match& match = matches[index];
      match.first_bits = load<std::uint64_t>(bytes, 2 * word);
      match.offset = {origin + 4 * word};
      match.elapsed = Times ? wrapping_add(elapsed_before[word / (segment_bytes / 2)],
                                           cycles_per_delta * deltas_through(tables, word))
                            : 0;
    }
    return count;
  }

  Vector words_;
  Vector match_;
  Vector second_byte_match_;
  Vector delta_mask_;
  Vector ascending_ = load_table({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15});
  Vector low_bytes_first_ = load_table({0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15});
  Vector front_bits_ = load_table({1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0});
  Vector back_bits_ = load_table({0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 64, 128});
};

template <bool Times>
WAVESCAN_STAGE bool scan_stretches(ScanJob& job, std::size_t start, std::size_t end, Scratch scratch) {
  constexpr std::size_t prefetch_distance = 8192;
  const Doubling backend(job.plan.words);
  const gsl::span<const std::uint8_t> input = as_octets(job.bytes);
  std::size_t entry = (job.position / 2 - start) / 2;
  bool listing = false;  // Matches come in bursts, during which skipping would be tried in vain.
  BackendReview review(job);
  bool pays = true;
  for (; start + stretch_bytes <= end && !job.stopped && pays; start += stretch_bytes) {
    const Stretch stretch = part<stretch_bytes>(input, start);
    const Stretch ahead = part<stretch_bytes>(input, std::min(start + prefetch_distance, input.size() - stretch_bytes));
    if (Times || listing || !backend.skip(stretch, ahead, entry)) {
      listing = backend.list<Times>(job, start, stretch, ahead, entry, scratch) >= 2;
      // Without times, this backend lists matches faster than the scalar walk however dense they are.
      if constexpr (Times) pays = !review.walk_is_faster(2 * start);
    }
  }
  job.position = 2 * (start + 2 * entry);
  return pays;
}

/// Returns false if it gave up, since the scalar walk would be faster.
bool scan_words(ScanJob& job, std::size_t stop, Scratch scratch) {
  // Every token that starts before this byte is complete.
  const std::size_t end = std::min(stop / 2, saturating_subtract<std::size_t>(job.bytes.size(), 8));
  std::size_t start = next_aligned(job.bytes, job.position / 2, block_size);
  start += (start - job.position / 2) % 2;
  if (start + stretch_bytes > end) return true;
  walk(job, 2 * start);
  if (job.stopped) return true;
  return job.plan.with_times ? scan_stretches<true>(job, start, end, scratch)
                             : scan_stretches<false>(job, start, end, scratch);
}
