// gfx10 and later: where tokens start. Compiled once per SIMD target, from routines.cpp alone.
//
// Over half of all tokens are *fillers*: a byte or less that only passes time. So framing goes by *steps*, each a token
// with up to four fillers behind it, and lists only the token and the time that its fillers pass.
//
// A *window* has as many places, which are nibbles, as one permute reaches: 64 with AVX-512, and else 16. `next` holds
// for each place where the step after would start if one started there. Composing it with itself gives the start two
// steps on, then four, and so on; a place outside the window stays where it is. With 8 places and an entry at 1:
//
//   place         0  1  2  3  4  5  6  7        starts
//   next          2  3  5  6  6  9  9  8        1 1 1 1    the entry in every lane
//   next twice    5  6  9  9  9  9  9  8        1 3 1 3    `next` applied in the odd lanes
//   four times    9  9  9  9  9  9  9  8        1 3 6 9    `next twice` in the lanes with bit 1
//
// So steps start at 1, 3 and 6, and the next window's entry is 9 - 8. Only that depends on the window before, and
// nothing is guessed.

constexpr std::size_t window_places = lanes == 16 ? 64 : 16;
constexpr std::size_t vector_places = 4 * lanes;
/// A window has at most half as many steps as places: see TokenLengths::unknown.
constexpr std::size_t doublings = std::countr_zero(window_places / 2);
/// They go through each stage together, since one alone would wait for its own permutes.
constexpr std::size_t vectors_at_once = 4;
/// The number of a window's first place. x86's 16-byte permute gives 0 for an index from 128 on, and Arm's from 16 on.
constexpr std::size_t first_place = HWY_ARCH_X86 && window_places == 16 ? 128 - window_places : 0;

HWY_INLINE ByteVector splat_byte(std::size_t value) { return hn::Set(byte_tag, static_cast<std::uint8_t>(value)); }

/// A vector whose byte i is `value(i)`.
template <auto value>
HWY_INLINE ByteVector byte_pattern() {
  static constexpr auto bytes = [] {
    std::array<std::uint8_t, vector_places> all{};
    for (std::size_t index = 0; index < all.size(); ++index) all[index] = static_cast<std::uint8_t>(value(index));
    return all;
  }();
  // SAFETY: `bytes` is exactly one vector.
  return hn::LoadU(byte_tag, bytes.data());
}

constexpr std::size_t own_place(std::size_t index) { return first_place + index % window_places; }
constexpr std::size_t byte_of_word(std::size_t index) { return index % 4 + 256 - first_place / 2; }
constexpr std::size_t window_start(std::size_t index) { return index % 4 == 0 ? index - index % window_places : 0; }
/// 0 in the lanes whose number within their window has the bit.
template <std::size_t Bit>
constexpr std::size_t unless_lane_has(std::size_t index) {
  return (index % window_places / 4 >> Bit & 1U) != 0 ? 0 : 255;
}

HWY_INLINE ByteVector low_nibbles(ByteVector bytes) { return bytes & splat_byte(15); }
HWY_INLINE ByteVector high_nibbles(ByteVector bytes) { return hn::ShiftRight<4>(bytes); }
HWY_INLINE ByteVector by_nibble(const NibbleTable& table, ByteVector nibbles) {
  return hn::TableLookupBytes(repeated(table), nibbles);
}

// What differs between the widths: `value_at` gives 0 outside the window; `window_bytes` gives each window its input;
// and `first_bytes` gives the 8 bits at each place.

#if HWY_TARGET == HWY_AVX3_DL

constexpr std::size_t outside_place(std::size_t index) { return window_places + index; }
constexpr std::size_t source_byte(std::size_t index) { return index / 8 * 4 + index % 8; }
constexpr std::size_t source_bit(std::size_t index) { return index % 8 * 4; }

HWY_INLINE ByteVector value_at(ByteVector values, ByteVector places) {
  return from_two(values, hn::Zero(byte_tag), places);
}
HWY_INLINE ByteVector follow(ByteVector next, ByteVector places) {
  return from_two(next, byte_pattern<outside_place>(), places);
}
HWY_INLINE ByteVector window_bytes(Bytes bytes, std::size_t at) { return load_input(byte_tag, bytes, at); }

HWY_INLINE ByteVector first_bytes(ByteVector input) {
  const ByteVector spread = from_one(input, byte_pattern<source_byte>());
  return {_mm512_multishift_epi64_epi8(byte_pattern<source_bit>().raw, spread.raw)};
}

HWY_INLINE ByteVector token_ends(const TokenLengths& lengths, ByteVector first) {
  const ByteVector own = from_256(gsl::as_bytes(gsl::span(lengths.by_byte)), first);
  return hn::Min(byte_pattern<own_place>() + own, splat_byte(2 * window_places - 1));
}

#else

HWY_INLINE ByteVector value_at(ByteVector values, ByteVector places) { return hn::TableLookupBytesOr0(values, places); }
HWY_INLINE ByteVector follow(ByteVector next, ByteVector places) { return hn::Max(value_at(next, places), places); }
HWY_INLINE ByteVector window_bytes(Bytes bytes, std::size_t at) { return load_overlapping(bytes, at); }

HWY_INLINE ByteVector first_bytes(ByteVector input) {
  const hn::Repartition<std::uint64_t, Tag> wide;
  const auto straddling = hn::ShiftRight<4>(hn::BitCast(wide, input)) |
                          hn::ShiftLeft<60>(hn::BitCast(wide, hn::ShiftRightBytes<8>(byte_tag, input)));
  return hn::InterleaveLower(byte_tag, input, hn::BitCast(byte_tag, straddling));
}

HWY_INLINE ByteVector token_ends(const TokenLengths& lengths, ByteVector first) {
  const ByteVector low = low_nibbles(first);
  ByteVector found = by_nibble(lengths.by_low, low);
  WAVESCAN_UNROLLED
  for (std::size_t row = 0; row < lengths.by_high.size(); ++row) {
    const ByteVector by_high = by_nibble(lengths.by_high[row], high_nibbles(first));
    found = found | (by_nibble(lengths.row_masks[row], low) & by_high);
  }
  return byte_pattern<own_place>() + found;
}

#endif

/// With two windows to a vector, the second is entered where the first is left.
HWY_INLINE ByteVector enter(ByteVector entry, [[maybe_unused]] ByteVector exits) {
#if HWY_TARGET == HWY_AVX2
  return hn::ConcatLowerLower(byte_tag, follow(exits, entry) - splat_byte(window_places), entry);
#else
  return entry;
#endif
}

HWY_INLINE ByteVector leave(ByteVector exit) {
#if HWY_TARGET == HWY_AVX2
  return hn::ConcatUpperUpper(byte_tag, exit, exit);
#else
  return exit;
#endif
}

/// By place, for a step that would start there.
struct Steps {
  std::array<ByteVector, doublings + 1> on;  ///< The start 1, 2, 4 and more steps on.
  ByteVector filler_time;
};

HWY_INLINE void find_steps(const TokenLengths& lengths, ByteVector first, Steps& steps) {
  const ByteVector low = low_nibbles(first);
  ByteVector skip = byte_pattern<own_place>() + by_nibble(lengths.filler_lengths, low);
  ByteVector time =
      (high_nibbles(first) & by_nibble(lengths.filler_masks, low)) + by_nibble(lengths.filler_biases, low);
  WAVESCAN_UNROLLED
  for (int round = 0; round < 2; ++round) {
    time = time + value_at(time, skip);
    skip = follow(skip, skip);
  }
  const ByteVector ends = token_ends(lengths, first);
  steps.on[0] = follow(skip, ends);
  steps.filler_time = value_at(time, ends);
}

/// A quarter as many steps of each window as it has places. Each start fills the four bytes of its lane.
struct StepLanes {
  HWY_INLINE StepLanes(ByteVector input, const Steps& steps, ByteVector starts, std::size_t place)
      : filler_times(hn::BitCast(tag, value_at(steps.filler_time, starts)) & splat(0xFF)) {
    const Vector own = hn::BitCast(tag, starts) & splat(0xFF);
    const ByteVector bytes = from_one(input, hn::ShiftRight<1>(starts) + byte_pattern<byte_of_word>());
    words = hn::BitCast(
        tag, hn::BitCast(unsigned_tag, bytes) >> hn::BitCast(unsigned_tag, hn::ShiftLeft<2>(own) & splat(4)));
    places = own + hn::BitCast(tag, byte_pattern<window_start>()) + splat(wrapping_subtract(place, first_place));
  }

  Vector words;
  Vector places;
  Vector filler_times;
};

HWY_INLINE std::uint64_t lanes_inside(ByteVector starts) {
  return bits_of(tag, (hn::BitCast(tag, starts) & splat(0xFF)) < splat(first_place + window_places));
}

template <std::size_t Window, class V>
HWY_INLINE void store_window(V all, auto& column, std::size_t at) {
  if constexpr (vector_places == window_places) {
    store(all, column, at);
  } else {
    const hn::Half<hn::DFromV<V>> half;
    store(Window == 0 ? hn::LowerHalf(half, all) : hn::UpperHalf(half, all), half, column, at);
  }
}

template <std::size_t Window>
HWY_INLINE std::size_t list_window(const StepLanes& steps, std::uint64_t inside, RdnaBlock& block, std::size_t count) {
  constexpr std::size_t width = window_places / 4;
  store_window<Window>(steps.words, block.token_words, count);
  store_window<Window>(steps.places, block.places, count);
  store_window<Window>(steps.filler_times, block.filler_times, count);
  return count + static_cast<std::size_t>(std::popcount(inside >> (Window * width) & ((1U << width) - 1)));
}

/// Adds the steps of a vector whose first place is `place`.
HWY_INLINE std::size_t list_steps(ByteVector input, const Steps& steps, ByteVector starts, std::size_t place,
                                  RdnaBlock& block, std::size_t count) {
  const StepLanes early(input, steps, starts, place);
  const std::uint64_t early_inside = lanes_inside(starts);
  const ByteVector late_starts = follow(steps.on[doublings - 1], starts);
  const std::uint64_t late_inside = lanes_inside(late_starts);
  count = list_window<0>(early, early_inside, block, count);
  if (late_inside == 0) [[likely]] {
    return vector_places == window_places ? count : list_window<1>(early, early_inside, block, count);
  }
  const StepLanes late(input, steps, late_starts, place);
  count = list_window<0>(late, late_inside, block, count);
  if (vector_places == window_places) return count;
  return list_window<1>(late, late_inside, block, list_window<1>(early, early_inside, block, count));
}

template <std::size_t Round = 0>
HWY_INLINE ByteVector spread_starts(const Steps& steps, ByteVector starts) {
  if constexpr (Round + 1 == doublings) {
    return starts;
  } else {
    const auto stays = hn::MaskFromVec(byte_pattern<unless_lane_has<Round>>());
    return spread_starts<Round + 1>(steps, hn::IfThenElse(stays, starts, follow(steps.on[Round], starts)));
  }
}

WAVESCAN_ROUTINE void frame_rdna(const TokenLengths& lengths, FramingJob& job, RdnaBlock& block) {
  constexpr std::size_t stride = vectors_at_once * vector_places;
  static_assert(RdnaBlock::group % stride == 0);
  const Bytes all = job.bytes;
  const std::size_t stop = job.stop;
  std::size_t count = job.tokens;
  std::size_t place = job.place - job.place % 2;
  ByteVector entry = splat_byte(first_place + job.place % 2);
  for (; place < stop && count < RdnaBlock::enough_tokens; place += stride) {
    const Bytes bytes = all.subspan(place / 2).first(RdnaBlock::group_bytes);
    std::array<Steps, vectors_at_once> steps{};
    WAVESCAN_UNROLLED
    for (std::size_t vector = 0; vector < vectors_at_once; ++vector)
      find_steps(lengths, first_bytes(window_bytes(bytes, vector * vector_places / 2)), steps[vector]);
    WAVESCAN_UNROLLED
    for (std::size_t round = 0; round < doublings; ++round) {
      WAVESCAN_UNROLLED
      for (Steps& each : steps) each.on[round + 1] = follow(each.on[round], each.on[round]);
    }

    std::array<ByteVector, vectors_at_once> starts{};
    std::array<std::size_t, vectors_at_once> exits{};
    WAVESCAN_UNROLLED
    for (std::size_t vector = 0; vector < vectors_at_once; ++vector) {
      const ByteVector entries = enter(entry, steps[vector].on[doublings]);
      entry = leave(follow(steps[vector].on[doublings], entries) - splat_byte(window_places));
      exits[vector] = hn::GetLane(entry);
      starts[vector] = spread_starts(steps[vector], entries);
    }
    WAVESCAN_UNROLLED
    for (std::size_t vector = 0; vector < vectors_at_once; ++vector) {
      count = list_steps(window_bytes(bytes, vector * vector_places / 2), steps[vector], starts[vector],
                         place + vector * vector_places, block, count);
      if (exits[vector] >= first_place + longest_token_nibbles) [[unlikely]] {
        job.tokens = count;
        job.is_stuck = true;
        return;
      }
    }
  }
  job.tokens = count;
  job.place = place + hn::GetLane(entry) - first_place;
}
