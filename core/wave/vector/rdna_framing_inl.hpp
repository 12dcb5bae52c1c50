// gfx10 and later: where tokens start. Compiled once per SIMD target, from routines.cpp alone.
//
// A stretch of input is cut into as many lanes as a vector has bytes, as in the scan. Each byte of a vector follows the
// tokens of its lane, a *row* at a time: the high nibble of one byte of input, and the low nibble of the next. At most
// one token other than a NOP starts in a row, and the row's byte is replaced by a mark (see token_mark):
//
//   row           a 3    0 0    0 e    1 8    2 3    0 0    0 0
//   token         . VALU . .    N EXEC . TIME . VALU . .    N N       N is a NOP; the two fillers pass 1 and 6 cycles
//   skip before   1      2      0      1      1      2      0
//   mark          listed -      -      -      listed -      -
//   filler time   0                           7
//
// A lane guesses where its first token starts, by beginning a tile early. RdnaFramer uses its marks only from where
// they agree with the true walk.

using Quad = std::array<ByteVector, 4>;

HWY_INLINE ByteVector splat_byte(std::uint8_t value) { return hn::Set(byte_tag, value); }

/// Two of the four rounds that transpose 16 by 16 bytes, on elements of type T.
template <class T>
HWY_INLINE Quad interleave_twice(Quad quad) {
  const hn::Repartition<T, Tag> d;
  const auto lower = [d](ByteVector a, ByteVector b) HWY_ATTR {
    return hn::BitCast(byte_tag, hn::InterleaveLower(d, hn::BitCast(d, a), hn::BitCast(d, b)));
  };
  const auto upper = [d](ByteVector a, ByteVector b) HWY_ATTR {
    return hn::BitCast(byte_tag, hn::InterleaveUpper(d, hn::BitCast(d, a), hn::BitCast(d, b)));
  };
  quad = {lower(quad[0], quad[2]), upper(quad[0], quad[2]), lower(quad[1], quad[3]), upper(quad[1], quad[3])};
  return {lower(quad[0], quad[2]), upper(quad[0], quad[2]), lower(quad[1], quad[3]), upper(quad[1], quad[3])};
}

/// A tile of one lane, and in a wider vector those of the lanes 16, 32 and 48 further on.
template <class D>
HWY_INLINE hn::Vec<D> load_tiles(D d, const TokenMarks& marks, std::size_t at) {
  constexpr std::size_t width = hn::MaxLanes(D());
  if constexpr (width == TokenMarks::tile) {
    return load(d, marks.rows, at);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_tiles(half, marks, at + width / 2 * TokenMarks::lane_rows), load_tiles(half, marks, at));
  }
}

template <class D>
HWY_INLINE void store_tiles(hn::Vec<D> tiles, D d, TokenMarks& marks, std::size_t at) {
  constexpr std::size_t width = hn::MaxLanes(D());
  if constexpr (width == TokenMarks::tile) {
    store(tiles, d, marks.rows, at);
  } else {
    const hn::Half<D> half;
    store_tiles(hn::LowerHalf(half, tiles), half, marks, at);
    store_tiles(hn::UpperHalf(half, tiles), half, marks, at + width / 2 * TokenMarks::lane_rows);
  }
}

/// Where each lane stands between two rows.
struct LaneWalk {
  ByteVector skip;  ///< The nibbles before its next token.
  ByteVector earlier_high;
  /// What fillers have passed since its last listed token, counted from `full`. So the top bit says that it is too
  /// much.
  ByteVector time;
  ByteVector steps_seen;

  /// Returns the row's marks.
  HWY_INLINE ByteVector take(const TokenSteps& steps, ByteVector row) {
    const hn::RebindToSigned<decltype(byte_tag)> signed_tag;
    const auto exceeds = [signed_tag](ByteVector a, ByteVector b) HWY_ATTR {
      return hn::RebindMask(byte_tag, hn::BitCast(signed_tag, a) > hn::BitCast(signed_tag, b));
    };
    const ByteVector low = row & splat_byte(15);
    const ByteVector high = hn::ShiftRight<4>(row);
    const auto is_early = exceeds(hn::Min(earlier_high, splat_byte(1)), skip);
    const ByteVector early = hn::VecFromMask(byte_tag, is_early);
    // The token's first two nibbles. Where no token starts, every table gives 0 for the first.
    const auto is_inside = exceeds(skip, splat_byte(1));
    const ByteVector first = choose(is_early, earlier_high, low | hn::VecFromMask(byte_tag, is_inside));
    const ByteVector second = choose(is_early, low, high);
    const auto by_first = [first](const NibbleTable& table)
                              HWY_ATTR { return hn::TableLookupBytesOr0(repeated(table), first); };
#if HWY_TARGET == HWY_AVX3_DL
    // Each row waits for the step of the one before. So both steps that it may have are looked up ahead of that.
    const Bytes by_byte = gsl::as_bytes(gsl::span(steps.by_byte));
    const ByteVector step = choose(is_early, from_256(by_byte, earlier_high | hn::ShiftLeft<4>(row)),
                                   hn::IfThenZeroElse(is_inside, from_256(by_byte, row)));
#else
    const auto by_both = [&](std::size_t index) HWY_ATTR {
      return by_first(steps.row_masks[index]) & hn::TableLookupBytes(repeated(steps.by_second[index]), second);
    };
    const ByteVector step = by_first(steps.by_first) | (by_both(0) | by_both(1)) | (by_both(2) | by_both(3));
#endif
    steps_seen = steps_seen | step;
    skip = hn::SaturatedSub(skip, splat_byte(2)) + early + hn::AndNot(splat_byte(TokenSteps::irregular), step);
    earlier_high = high;

    const ByteVector sum = time + by_first(steps.time_biases) + (by_first(steps.time_masks) & second);
    const ByteVector mark = (sum & splat_byte(token_mark::listed)) | (time ^ (early & splat_byte(token_mark::whole)));
    time = choose(exceeds(hn::Zero(byte_tag), sum), splat_byte(token_mark::full), sum);
    return mark;
  }
};

WAVESCAN_ROUTINE void mark_tokens(const TokenSteps& steps, TokenMarks& marks) {
  constexpr std::size_t pitch = TokenMarks::lane_rows;
  LaneWalk walk{splat_byte(1), hn::Zero(byte_tag), splat_byte(token_mark::full), hn::Zero(byte_tag)};
  std::array<Quad, 4> input{};
  std::array<Quad, 4> found{};
  for (std::size_t at = 0; at <= pitch; at += TokenMarks::tile) {
    WAVESCAN_UNROLLED
    for (std::size_t first = 0; first < 4; ++first) {
      const auto tiles = [&](std::size_t lane) HWY_ATTR { return load_tiles(byte_tag, marks, at + lane * pitch); };
      const Quad quad =
          interleave_twice<std::uint8_t>({tiles(first), tiles(first + 4), tiles(first + 8), tiles(first + 12)});
      WAVESCAN_UNROLLED
      for (std::size_t index = 0; index < 4; ++index) input[index][first] = quad[index];
    }
    WAVESCAN_NOT_UNROLLED
    for (std::size_t four = 0; four < 4; ++four) {
      Quad quad = interleave_twice<std::uint8_t>(input[four]);
      WAVESCAN_UNROLLED
      for (ByteVector& row : quad) row = walk.take(steps, row);
      quad = interleave_twice<std::uint8_t>(quad);
      WAVESCAN_UNROLLED
      for (std::size_t index = 0; index < 4; ++index) found[index][four] = quad[index];
    }
    if (at == 0) {
      store(walk.skip, byte_tag, marks.entries, 0);
      walk.time = splat_byte(token_mark::full);
      walk.steps_seen = hn::Zero(byte_tag);
      continue;
    }
    WAVESCAN_UNROLLED
    for (std::size_t four = 0; four < 4; ++four) {
      const Quad quad = interleave_twice<std::uint32_t>(found[four]);
      WAVESCAN_UNROLLED
      for (std::size_t index = 0; index < 4; ++index)
        store_tiles(quad[index], byte_tag, marks, at + (4 * four + index) * pitch);
    }
  }
  store(walk.skip, byte_tag, marks.exits, 0);
  store(walk.time - splat_byte(token_mark::full), byte_tag, marks.times_left, 0);
  store(walk.steps_seen, byte_tag, marks.steps_seen, 0);
}

/// For each row of `some`, in a lane: the row's number and the three numbers after it, a byte each.
HWY_INLINE ByteVector bytes_from(LaneBits some) {
  constexpr std::int32_t next_row = 0x0101'0101;
  constexpr std::int32_t row_0 = 0x0302'0100;
#if HWY_TARGET == HWY_AVX3_DL
  return hn::BitCast(byte_tag, compress(count_from(0) * splat(next_row) + splat(row_0), some));
#else
  alignas(4 * lanes) static constexpr auto sources = [] {
    std::array<std::array<std::int32_t, lanes>, 1U << lanes> all{};
    for (std::size_t bits = 0; bits < all.size(); ++bits) {
      for (std::size_t row = 0, to = 0; row < lanes; ++row) {
        if ((bits >> row & 1U) != 0) all[bits][to++] = row_0 + next_row * static_cast<std::int32_t>(row);
      }
    }
    return all;
  }();
  return hn::BitCast(byte_tag, load(sources[some.bits], 0));
#endif
}

WAVESCAN_ROUTINE std::size_t list_marked(const ListingJob& job, RdnaBlock& block, std::size_t count) {
  constexpr hn::FixedTag<std::int8_t, TokenMarks::tile> tile_tag;
  const auto input = job.input;
  const auto marks = job.marks;
  const std::size_t end = std::min(job.end_row, TokenMarks::lane_rows);
  std::size_t at = job.first_row / TokenMarks::tile * TokenMarks::tile;
  std::uint64_t wanted = wrapping_shift_left(~std::uint64_t{0}, job.first_row % TokenMarks::tile);
  // The second byte of a source is its row plus 1.
  Vector first_note = hn::ShiftLeft<token_note::row.low>(splat(job.number_of_row_0) + splat(at) - splat(1));
  for (; at < end; at += TokenMarks::tile) {
    const std::uint64_t listed = bits_of(tile_tag, load_input(tile_tag, marks, at) < hn::Zero(tile_tag)) & wanted;
    wanted = ~std::uint64_t{0};
    WAVESCAN_UNROLLED
    for (std::size_t row = 0; row < TokenMarks::tile; row += lanes) {
      const LaneBits some(listed >> row);
      const ByteVector sources = bytes_from(some);
      const auto pick = [&](Bytes from)
                            HWY_ATTR { return hn::BitCast(tag, from_one(load_table(from, at + row), sources)); };
      store(pick(input), block.token_words, count);
      store((pick(marks) & splat(0xFF)) + (hn::BitCast(tag, sources) & splat(0xFF00)) + first_note, block.notes, count);
      first_note = first_note + splat(token_note::row.put(lanes));
      count += count_of(some);
    }
  }
  return count;
}
