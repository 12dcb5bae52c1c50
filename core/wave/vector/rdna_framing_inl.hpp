// gfx10 and later: where tokens start. Compiled once per SIMD target, from routines.cpp alone.
//
// A *window* has as many places, which are nibbles, as one permute reaches: 64 with AVX-512, and else 16. `next` holds
// for each place where the token after would start if one started there. Composing it with itself gives the start two
// tokens on, then four, and so on; a place outside the window stays where it is. With 8 places and an entry at 1:
//
//   place         0  1  2  3  4  5  6  7        starts
//   next          2  3  5  4  6  9  9  8        1 1 1 1 1 1 1 1    the entry in every lane
//   next twice    5  4  9  6  9  9  9  8        1 3 1 3 1 3 1 3    `next` applied in the odd lanes
//   four times    9  9  9  9  9  9  9  8        1 3 4 6 1 3 4 6    `next twice` in the lanes with bit 1
//                                               1 3 4 6 9 9 9 9    so tokens start at 1, 3, 4 and 6
//
// The next window's entry is 9 - 8. Only that depends on the window before, and nothing is guessed.

#if HWY_TARGET == HWY_AVX3_DL
constexpr std::size_t window_places = 64;
#else
constexpr std::size_t window_places = 16;
#endif
constexpr std::size_t vector_places = 4 * lanes;
constexpr std::size_t doublings = std::countr_zero(window_places);
/// They go through each step together, since one alone would wait for its own permutes.
constexpr std::size_t vectors_at_once = window_places == 64 ? 4 : 2;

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

constexpr std::size_t place_in_window(std::size_t index) { return index % window_places; }
constexpr std::size_t byte_in_lane(std::size_t index) { return index % 4; }
constexpr std::size_t lane_of_byte(std::size_t index) { return index / 4; }

#if HWY_TARGET == HWY_AVX3_DL

constexpr std::size_t outside_place(std::size_t index) { return window_places + index; }
constexpr std::size_t source_byte(std::size_t index) { return index / 8 * 4 + index % 8; }
constexpr std::size_t source_bit(std::size_t index) { return index % 8 * 4; }

HWY_INLINE ByteVector follow(ByteVector next, ByteVector places) {
  return from_two(next, byte_pattern<outside_place>(), places);
}

/// The 8 bits at each place.
HWY_INLINE ByteVector first_bytes(Bytes bytes, std::size_t at) {
  const ByteVector spread = from_one(load_input(byte_tag, bytes, at), byte_pattern<source_byte>());
  return {_mm512_multishift_epi64_epi8(byte_pattern<source_bit>().raw, spread.raw)};
}

HWY_INLINE ByteVector lengths_of(const TokenLengths& lengths, ByteVector first) {
  return from_256(gsl::as_bytes(gsl::span(lengths.by_byte)), first);
}

HWY_INLINE ByteVector enter(ByteVector entry, ByteVector /*exits*/) { return entry; }
HWY_INLINE ByteVector leave(ByteVector exit) { return exit; }

/// Adds the tokens at `starts`, but for the NOPs. `at` is the window's first byte, and `place` its first place.
HWY_INLINE std::size_t list_tokens(Bytes bytes, std::size_t at, std::size_t place, ByteVector starts, RdnaBlock& block,
                                   std::size_t count) {
  const ByteVector first = first_bytes(bytes, at);
  const ByteVector beyond = first_bytes(bytes, at + window_places / 2);
  const __mmask64 inside = _mm512_cmplt_epu8_mask(starts.raw, splat_byte(window_places).raw);
  const __mmask64 kept = _mm512_mask_test_epi8_mask(inside, from_one(first, starts).raw, splat_byte(15).raw);
  const ByteVector places{_mm512_mask_compress_epi8(starts.raw, kept, starts.raw)};
  const auto found = static_cast<std::size_t>(std::popcount(kept));
  const auto list = [&](std::size_t done) HWY_ATTR {
    const ByteVector four_times = from_one(places, byte_pattern<lane_of_byte>() + splat_byte(done));
    const ByteVector offsets = byte_pattern<byte_in_lane>() + byte_pattern<byte_in_lane>();
    store(hn::BitCast(tag, from_two(first, beyond, four_times + offsets)), block.token_words, count + done);
    store((hn::BitCast(tag, four_times) & splat(0xFF)) + splat(place), block.places, count + done);
  };
  list(0);
  list(lanes);
  for (std::size_t done = 2 * lanes; done < found; done += lanes) [[unlikely]]
    list(done);
  return count + found;
}

#else

HWY_INLINE ByteVector follow(ByteVector next, ByteVector places) {
  // An index with its top bit set gives 0, as on Arm does any above 15. A token's end lies after its start.
  const ByteVector index = HWY_ARCH_X86 ? places + splat_byte(0x70) : places;
  return hn::Max(hn::TableLookupBytesOr0(next, index), places);
}

/// 16 bytes from `at` on in the first half of a vector, and 16 from `at + step` in the second.
template <class D = decltype(byte_tag)>
HWY_INLINE hn::Vec<D> load_windows(Bytes bytes, std::size_t at, std::size_t step) {
  if constexpr (hn::MaxLanes(D()) == 16) {
    return load_input(D(), bytes, at);
  } else {
    return hn::Combine(D(), load_input(hn::Half<D>(), bytes, at + step), load_input(hn::Half<D>(), bytes, at));
  }
}

HWY_INLINE ByteVector high_nibbles(ByteVector bytes) { return hn::ShiftRight<4>(bytes); }

HWY_INLINE ByteVector first_bytes(Bytes bytes, std::size_t at) {
  const ByteVector whole = load_windows(bytes, at, window_places / 2);
  const ByteVector straddling = high_nibbles(whole) | hn::ShiftLeft<4>(hn::ShiftRightBytes<1>(byte_tag, whole));
  return hn::InterleaveLower(byte_tag, whole, straddling);
}

HWY_INLINE ByteVector lengths_of(const TokenLengths& lengths, ByteVector first) {
  const ByteVector low = first & splat_byte(15);
  const ByteVector high = high_nibbles(first);
  ByteVector found = hn::TableLookupBytes(repeated(lengths.by_low), low);
  WAVESCAN_UNROLLED
  for (std::size_t row = 0; row < lengths.by_high.size(); ++row) {
    const ByteVector by_high = hn::TableLookupBytes(repeated(lengths.by_high[row]), high);
    found = found | hn::IfThenElseZero(low == splat_byte(lengths.unclear_lows[row]), by_high);
  }
  return found;
}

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

/// Adds the tokens at `starts`. `at` is the first window's first byte, and `place` its first place.
HWY_INLINE std::size_t list_tokens(Bytes bytes, std::size_t at, std::size_t place, ByteVector starts, RdnaBlock& block,
                                   std::size_t count) {
  const hn::RebindToSigned<decltype(byte_tag)> signed_bytes;
  const std::uint64_t inside =
      bits_of(signed_bytes, hn::BitCast(signed_bytes, starts) < hn::Set(signed_bytes, std::int8_t{window_places}));
  WAVESCAN_UNROLLED
  for (std::size_t window = 0; window < vector_places / window_places; ++window) {
    ByteVector own = window == 0 ? starts : leave(starts);
#if HWY_TARGET == HWY_AVX2
    if (window == 0) own = hn::ConcatLowerLower(byte_tag, starts, starts);
#endif
    const ByteVector input = load_windows(bytes, at + window * window_places / 2, 0);
    const auto found = static_cast<std::size_t>(std::popcount(inside >> (window * window_places) & 0xFFFFU));
    const auto list = [&](std::size_t done) HWY_ATTR {
      const ByteVector four_times = hn::TableLookupBytes(own, byte_pattern<lane_of_byte>() + splat_byte(done));
      const ByteVector from = hn::ShiftRight<1>(four_times) + byte_pattern<byte_in_lane>();
      const Vector words = hn::BitCast(tag, hn::TableLookupBytes(input, from));
      const Vector places = hn::BitCast(tag, four_times) & splat(0xFF);
      store(hn::IfThenElse(hn::TestBit(places, splat(1)), hn::ShiftRight<4>(words), words), block.token_words,
            count + done);
      store(places + splat(place + window * window_places), block.places, count + done);
    };
    list(0);
    if constexpr (lanes == 4) list(lanes);
    for (std::size_t done = 8; done < found; done += lanes) [[unlikely]]
      list(done);
    count += found;
  }
  return count;
}

#endif

WAVESCAN_ROUTINE void frame_rdna(const TokenLengths& lengths, FramingJob& job, RdnaBlock& block) {
  constexpr std::size_t step = vectors_at_once * vector_places;
  static_assert(RdnaBlock::group % step == 0);
  std::size_t count = job.tokens;
  std::size_t place = job.place - job.place % 2;
  ByteVector entry = splat_byte(job.place % 2);
  for (; place < job.stop && count < RdnaBlock::enough_tokens; place += step) {
    const Bytes bytes = job.bytes.subspan((place - job.first_place) / 2).first(RdnaBlock::group_bytes);
    // By vector: the start 1, 2, 4 and more tokens on.
    std::array<std::array<ByteVector, doublings + 1>, vectors_at_once> on;  // NOLINT(*-member-init): filled next.
    WAVESCAN_UNROLLED
    for (std::size_t vector = 0; vector < vectors_at_once; ++vector) {
      const ByteVector own = lengths_of(lengths, first_bytes(bytes, vector * vector_places / 2));
      on[vector][0] = hn::Min(byte_pattern<place_in_window>() + own, splat_byte(TokenLengths::unknown));
    }
    WAVESCAN_UNROLLED
    for (std::size_t round = 0; round < doublings; ++round) {
      WAVESCAN_UNROLLED
      for (std::size_t vector = 0; vector < vectors_at_once; ++vector)
        on[vector][round + 1] = follow(on[vector][round], on[vector][round]);
    }

    std::array<ByteVector, vectors_at_once> starts;  // NOLINT(*-member-init): filled next.
    std::array<std::size_t, vectors_at_once> exits{};
    WAVESCAN_UNROLLED
    for (std::size_t vector = 0; vector < vectors_at_once; ++vector) {
      starts[vector] = enter(entry, on[vector][doublings]);
      entry = leave(follow(on[vector][doublings], starts[vector]) - splat_byte(window_places));
      exits[vector] = hn::GetLane(entry);
    }
    WAVESCAN_UNROLLED
    for (std::size_t round = 0; round < doublings; ++round) {
      const auto moves = hn::TestBit(byte_pattern<place_in_window>(), splat_byte(std::size_t{1} << round));
      WAVESCAN_UNROLLED
      for (std::size_t vector = 0; vector < vectors_at_once; ++vector) {
        starts[vector] = hn::IfThenElse(moves, follow(on[vector][round], starts[vector]), starts[vector]);
      }
    }
    WAVESCAN_UNROLLED
    for (std::size_t vector = 0; vector < vectors_at_once; ++vector) {
      count =
          list_tokens(bytes, vector * vector_places / 2, place + vector * vector_places, starts[vector], block, count);
      if (exits[vector] >= longest_token_nibbles) [[unlikely]] {
        job.tokens = count;
        job.is_stuck = true;
        return;
      }
    }
  }
  job.tokens = count;
  job.place = place + hn::GetLane(entry);
}
