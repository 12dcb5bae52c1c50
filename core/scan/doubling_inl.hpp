// The doubling kernel, for gfx9. Compiled once per SIMD target, from simd.cpp alone.
//
// Tokens start on 16-bit words and are 1 to 4 words long. A window is 16 words, with one byte of a block for each,
// which says where a token at that word would lead. Looking that table up in itself four times gives where each word
// leads after 16 tokens, which is always into the next window. This composes the true successor function for all four
// ways into a window, and picks the true way afterwards: there is no guess, and time depends only on the size and the
// hits.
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
/// As a token's length this leads nowhere, and sets `stopped_bit`.
constexpr std::uint8_t stopping_length = 0x50;
constexpr std::uint8_t stopped_bit = 0x40;

/// Paths only go forward, and one that has left the window looks up 0, so the maximum keeps it.
HWY_INLINE Vector follow_paths(Vector leads_to, Vector from) {
  return hn::Max(from, hn::TableLookupBytes(leads_to, from));
}

class Doubling {
 public:
  HWY_INLINE explicit Doubling(const WordTables& tables)
      : words_(load_table(tables.words)),
        hit_(load_table(tables.hit)),
        delta_mask_(load_table(tables.delta_mask)),
        misc_hit_(splat(tables.misc_hit)),
        ascending_(load_table({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})),
        low_bytes_first_(load_table({0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15})) {}

  /// Passes over a stretch that has no hit, and moves `entry`, the word of its first token, on to the next stretch.
  /// Returns false, changing nothing, if there is a hit.
  HWY_INLINE bool skip(Stretch stretch, std::size_t& entry) const {
    Vector exits = ascending_;
    Vector passed = hn::Zero(tag);
    WAVESCAN_UNROLL
    for (std::size_t index = 0; index < segment_windows; ++index) {
      const Words window = load_window(stretch, index);
      Vector leads_to =
          successors(hn::Max(look_up(words_, window.kinds), hn::And(hits(window), splat(stopping_length))));
      for (int round = 0; round < 4; ++round) leads_to = follow_paths(leads_to, leads_to);
      const Vector reached = look_up(leads_to, exits);
      passed = hn::Or(passed, reached);
      exits = hn::And(reached, splat(3));
    }
    const auto table = spill(hn::Or(exits, hn::And(passed, splat(stopped_bit))));
    std::size_t word = entry;
    for (std::size_t segment = 0; segment < blocks; ++segment) {
      word = table[segment * block_size + word];
      if (word >= stopped_bit) return false;
    }
    entry = word;
    return true;
  }

  /// Lists every token of a stretch, with no branch on the data, and adds the hits to the job. Returns their number.
  template <bool Times>
  HWY_INLINE std::size_t list(ScanJob& job, std::size_t start, Stretch stretch, std::size_t& entry,
                              Scratch scratch) const {
    const auto tables = scratch.first<segment_windows * tables_per_window * width>();
    Vector exits = ascending_;
    for (std::size_t index = 0; index < segment_windows; ++index) {
      const Words window = load_window(stretch, index);
      const auto own = part<tables_per_window * width>(tables, index * tables_per_window * width);
      store_vector(hits(window), own, hits_table);
      if constexpr (Times) store_vector(deltas(window), own, deltas_table);
      store_vector(exits, own, entries_table);
      Vector leads_to = successors(look_up(words_, window.kinds));
      WAVESCAN_UNROLL
      for (std::size_t round = 0; round < 4; ++round) {
        store_vector(leads_to, own, round);
        leads_to = follow_paths(leads_to, leads_to);
      }
      exits = hn::And(look_up(leads_to, exits), splat(3));
    }

    const auto exit_table = spill(exits);
    Vector entries = hn::Zero(tag);
    const Vector segment_of_lane = hn::And(hn::Iota(tag, 0), splat(0xF0));
    WAVESCAN_UNROLL
    for (std::size_t segment = 0; segment < blocks; ++segment) {
      const Mask own = hn::Eq(segment_of_lane, splat(static_cast<std::uint8_t>(segment * block_size)));
      entries = hn::IfThenElse(own, splat(static_cast<std::uint8_t>(entry)), entries);
      entry = exit_table[segment * block_size + entry];
    }

    // Each round puts between the starts known so far those halfway to the next. Byte k ends as the start of token k.
    std::array<std::uint64_t, segment_windows> hit_masks{};
    std::uint64_t any_hit = 0;
    auto total = hn::Zero(tag64);
    for (std::size_t index = 0; index < segment_windows; ++index) {
      const auto own = part<tables_per_window * width>(tables, index * tables_per_window * width);
      Vector starts = hn::Or(look_up(load_vector(own, entries_table), entries), splat(inside));
      WAVESCAN_UNROLL
      for (std::size_t round = 0; round < 4; ++round) {
        starts = hn::InterleaveLower(tag, starts, follow_paths(load_vector(own, 3 - round), starts));
      }
      store_vector(starts, own, starts_table);
      hit_masks[index] = mask_bits(hn::Ne(hn::TableLookupBytes(load_vector(own, hits_table), starts), hn::Zero(tag)));
      any_hit |= hit_masks[index];
      if constexpr (Times) {
        const Vector listed = hn::TableLookupBytes(load_vector(own, deltas_table), starts);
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
        job.elapsed = wrapping_add(
            job.elapsed, cycles_per_delta * block_total(gsl::as_bytes(gsl::span(totals)), segment * block_size));
      }
    }
    return any_hit == 0 ? 0 : emit<Times>(job, start, hit_masks, elapsed_before, tables);
  }

 private:
  /// The scratch of a window: where 1, 2, 4 and 8 tokens lead, then these. The last two reuse the first two's room.
  static constexpr std::size_t hits_table = 4, deltas_table = 5, entries_table = 6, starts_table = 0, totals_table = 1;
  static constexpr std::size_t tables_per_window = 7;
  static constexpr std::uint64_t cycles_per_delta = 4;

  struct Words {
    Vector low;
    Vector high;
    Vector kinds;
  };

  HWY_INLINE static std::array<std::uint8_t, width> spill(Vector vector) {
    std::array<std::uint8_t, width> lanes{};
    store_vector(vector, gsl::span(lanes), 0);
    return lanes;
  }

  /// The sum of the two 64-bit lanes of a block.
  HWY_INLINE static std::uint64_t block_total(Bytes stored, std::size_t at) {
    return load<std::uint64_t>(stored, at) + load<std::uint64_t>(stored, at + 8);
  }

  [[nodiscard]] HWY_INLINE Words load_window(Stretch stretch, std::size_t index) const {
    const std::size_t at = index * window_bytes;
    const auto front = hn::BitCast(tag64, look_up(gather_blocks(stretch, at, segment_bytes), low_bytes_first_));
    const auto back =
        hn::BitCast(tag64, look_up(gather_blocks(stretch, at + block_size, segment_bytes), low_bytes_first_));
    const Vector low = hn::BitCast(tag, hn::InterleaveLower(tag64, front, back));
    return {low, hn::BitCast(tag, hn::InterleaveUpper(tag64, front, back)), hn::And(low, splat(0xF))};
  }

  [[nodiscard]] HWY_INLINE Vector successors(Vector lengths) const {
    return hn::Add(lengths, hn::Or(ascending_, splat(inside)));
  }

  /// 0xFF at each word where a token would be a hit.
  [[nodiscard]] HWY_INLINE Vector hits(const Words& window) const {
    const Mask misc =
        hn::And(hn::Eq(window.kinds, hn::Zero(tag)), hn::Ne(hn::And(window.high, misc_hit_), hn::Zero(tag)));
    return hn::Or(look_up(hit_, window.kinds), hn::VecFromMask(tag, misc));
  }

  [[nodiscard]] HWY_INLINE Vector deltas(const Words& window) const {
    const Vector upper = hn::BitCast(tag, hn::ShiftLeft<4>(hn::BitCast(tag16, window.high)));
    const Vector both = hn::Or(hn::And(shift_right_4(window.low), splat(0x0F)), hn::And(upper, splat(0xF0)));
    return hn::And(both, look_up(delta_mask_, window.kinds));
  }

  /// The sum of bytes 0 to `last` of a block.
  HWY_INLINE static std::uint64_t sum_through(gsl::span<const std::uint8_t, block_size> block, std::size_t last) {
    constexpr hn::FixedTag<std::uint8_t, block_size> one_block;
    const auto kept =
        hn::IfThenElseZero(hn::FirstN(one_block, last + 1), gather_blocks<decltype(one_block)>(block, 0, 0));
    return hn::GetLane(hn::SumOfLanes(hn::FixedTag<std::uint64_t, 2>(), hn::SumsOf8(kept)));
  }

  template <bool Times, class Tables>
  HWY_INLINE static std::size_t emit(ScanJob& job, std::size_t start,
                                     const std::array<std::uint64_t, segment_windows>& hit_masks,
                                     const std::array<std::uint64_t, blocks>& elapsed_before, Tables tables) {
    // A hit's number is its window's within the stretch, times 16, plus its own among the window's tokens.
    constexpr std::size_t eager_slots = 4;
    constexpr std::size_t windows_per_bitmap = 4;
    std::array<std::uint16_t, stretch_bytes / 2 + eager_slots>
        numbers;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::size_t count = 0;
    WAVESCAN_UNROLL
    for (std::size_t window = 0; window < blocks * segment_windows; window += windows_per_bitmap) {
      std::uint64_t bitmap = 0;
      WAVESCAN_UNROLL
      for (std::size_t index = 0; index < windows_per_bitmap; ++index) {
        const std::uint64_t masks = hit_masks[(window + index) % segment_windows];
        bitmap |= (masks >> (window / segment_windows * window_words) & 0xFFFFU) << (index * window_words);
      }
      count = list_bits<eager_slots>(bitmap, window * window_words, numbers, count);
    }

    job.make_room(count);
    const gsl::span<Hit> hits = job.hits.subspan(job.hit_count, count);
    const auto bytes = part<stretch_bytes + 8>(job.bytes, start);
    const std::uint64_t origin = job.origin.value + 2 * start;
    job.hit_count += count;
    for (std::size_t index = 0; index < count; ++index) {
      const std::size_t token = numbers[index] % window_words;
      const std::size_t window = numbers[index] / window_words % (blocks * segment_windows);
      const std::size_t segment = window / segment_windows;
      const std::size_t own = window % segment_windows * tables_per_window * width + segment * block_size;
      const std::size_t at = window * window_bytes + 2 * (tables[own + starts_table * width + token] % window_words);
      std::uint64_t elapsed = 0;
      if constexpr (Times) {
        const std::uint64_t deltas = block_total(gsl::as_bytes(tables), own + totals_table * width) +
                                     sum_through(part<block_size>(tables, own + deltas_table * width), token);
        elapsed = wrapping_add(elapsed_before[segment], cycles_per_delta * deltas);
      }
      hits[index] = {load<std::uint64_t>(bytes, at), {origin + 2 * at}, elapsed};
    }
    return count;
  }

  Vector words_;
  Vector hit_;
  Vector delta_mask_;
  Vector misc_hit_;
  Vector ascending_;
  Vector low_bytes_first_;
};

template <bool Times>
HWY_NOINLINE void scan_stretches(ScanJob& job, std::size_t start, std::size_t end, Scratch scratch) {
  constexpr std::size_t prefetch_distance = 4096;
  const Doubling kernel(job.plan.words);
  const gsl::span<const std::uint8_t> input = as_octets(job.bytes);
  std::size_t entry = (job.position / 2 - start) / 2;
  bool listing = false;  // Hits come in bursts, during which skipping would be tried in vain.
  for (; start + stretch_bytes <= end && !job.stopped; start += stretch_bytes) {
    if (start + prefetch_distance + stretch_bytes <= input.size()) {
      const Stretch ahead = part<stretch_bytes>(input, start + prefetch_distance);
      WAVESCAN_UNROLL
      for (std::size_t line = 0; line < stretch_bytes; line += 64) prefetch(ahead, line);
    }
    const Stretch stretch = part<stretch_bytes>(input, start);
    if (Times || listing || !kernel.skip(stretch, entry))
      listing = kernel.list<Times>(job, start, stretch, entry, scratch) >= 2;
  }
  job.position = 2 * (start + 2 * entry);
}

void scan_words(ScanJob& job, std::size_t stop, Scratch scratch) {
  // Every token that starts before this byte is complete.
  const std::size_t end = std::min(stop / 2, saturating_subtract<std::size_t>(job.bytes.size(), 8));
  std::size_t start = next_aligned(job.bytes, job.position / 2, block_size);
  start += (start - job.position / 2) % 2;
  if (start + stretch_bytes > end) return;
  walk(job, 2 * start);
  if (job.stopped) return;
  job.plan.with_times ? scan_stretches<true>(job, start, end, scratch)
                      : scan_stretches<false>(job, start, end, scratch);
}
