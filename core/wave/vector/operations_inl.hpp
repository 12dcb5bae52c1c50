// Operations on vectors of 4, 8 or 16 numbers. Compiled once per SIMD target, from files of vector routines alone.
//
// The examples in these files have four lanes, with the first on the left.

using Tag = hn::ScalableTag<std::int32_t>;
using Vector = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;
constexpr Tag tag;
constexpr hn::RebindToUnsigned<Tag> unsigned_tag;
constexpr hn::Repartition<std::uint8_t, Tag> byte_tag;
using ByteVector = hn::Vec<decltype(byte_tag)>;
constexpr std::size_t lanes = hn::MaxLanes(tag);

using NibbleTable = std::array<std::uint8_t, 16>;

/// The address of `Count` elements from `at` on, once they have been checked to lie in `all`.
template <std::size_t Count>
HWY_INLINE auto* checked(auto&& all, std::size_t at) {
  Expects(all.size() >= Count && at <= all.size() - Count);
  // SAFETY: the line above.
  return WAVESCAN_UNCHECKED(all.data() + at);  // NOLINT(cppcoreguidelines-pro-bounds-pointer-arithmetic)
}

/// A vector of the type of `d` from the input.
template <class D>
HWY_INLINE hn::Vec<D> load_input(D d, Bytes bytes, std::size_t at) {
  const hn::Repartition<std::uint8_t, D> as_bytes;
  const void* const address = checked<hn::MaxLanes(as_bytes)>(bytes, at);
  // SAFETY: `checked` has seen a whole vector there, and unsigned char may alias anything.
  return hn::BitCast(d, hn::LoadU(as_bytes, static_cast<const std::uint8_t*>(address)));
}

template <class D>
HWY_INLINE hn::Vec<D> load(D d, const auto& column, std::size_t at) {
  // SAFETY: `checked` has seen a whole vector there.
  return hn::LoadU(d, checked<hn::MaxLanes(D())>(column, at));
}

template <std::size_t Size>
HWY_INLINE Vector load(const std::array<std::int32_t, Size>& column, std::size_t at) {
  return load(tag, column, at);
}

template <class D>
HWY_INLINE void store(hn::Vec<D> vector, D d, auto&& column, std::size_t at) {
  // SAFETY: `checked` has seen a whole vector there.
  hn::StoreU(vector, d, checked<hn::MaxLanes(D())>(column, at));
}

template <std::size_t Size>
HWY_INLINE void store(Vector vector, std::array<std::int32_t, Size>& column, std::size_t at) {
  store(vector, tag, column, at);
}

/// Stores each lane plus `base` in 64 bits.
template <class T>
HWY_INLINE void store_wide(Vector vector, std::uint64_t base, gsl::span<T> column, std::size_t at) {
  const hn::Repartition<std::int64_t, Tag> wide;
  const hn::Repartition<T, Tag> stored;
  const hn::Half<Tag> half;
  const auto offset = hn::Set(wide, wrapping_cast<std::int64_t>(base));
  const auto upper = hn::PromoteTo(wide, hn::UpperHalf(half, vector)) + offset;
  store(hn::BitCast(stored, upper), stored, column, at + lanes / 2);
  store(hn::BitCast(stored, hn::PromoteTo(wide, hn::LowerHalf(half, vector)) + offset), stored, column, at);
}

template <std::integral T>
HWY_INLINE Vector splat(T value) {
  return hn::Set(tag, wrapping_cast<std::int32_t>(value));
}

template <class M, class V>
HWY_INLINE V choose(M mask, V yes, V no) {
#if HWY_TARGET == HWY_AVX2 && !defined(__clang__)
  // GCC 12 would first compare the mask with 0.
  __asm__("vpblendvb %3, %2, %1, %0" : "=x"(no.raw) : "x"(no.raw), "xm"(yes.raw), "x"(mask.raw));
  return no;
#else
  return hn::IfThenElse(mask, yes, no);
#endif
}

/// `first`, `first + 1` and so on.
HWY_INLINE Vector count_from(std::size_t first) { return hn::Iota(tag, 0) + splat(first); }

/// The lanes from `at` on that lie before `end`.
HWY_INLINE Mask before(std::size_t at, std::size_t end) {
  const std::size_t count = std::min(end - at, lanes);
  if constexpr (lanes == 16) return hn::FirstN(tag, count);
  // Without mask registers, a load is cheaper than spreading a number over a vector.
  static constexpr auto ramp = [] {
    std::array<std::int32_t, 2 * lanes> all{};
    for (std::size_t index = 0; index < lanes; ++index) all[index] = -1;
    return all;
  }();
  return hn::MaskFromVec(load(ramp, lanes - count));
}

template <class D>
HWY_INLINE std::uint64_t bits_of([[maybe_unused]] D d, hn::Mask<D> mask) {
#if HWY_TARGET == HWY_AVX3_DL
  return mask.raw;
#else
  constexpr std::size_t count = hn::MaxLanes(D());
  using Word =
      std::conditional_t<count <= 8, std::uint8_t, std::conditional_t<count == 16, std::uint16_t, std::uint32_t> >;
  std::array<std::uint8_t, 8> bytes{};
  // SAFETY: no vector has more than 64 lanes.
  hn::StoreMaskBits(d, mask, bytes.data());
  return wavescan::load<Word>(gsl::as_bytes(gsl::span(bytes)), 0);
#endif
}

inline constexpr std::uint64_t all_lanes = (std::uint64_t{1} << lanes) - 1;

/// Some lanes, as the bits of a number.
struct LaneBits {
  HWY_INLINE explicit LaneBits(std::uint64_t set) : bits(set & all_lanes) {}
  HWY_INLINE LaneBits(Mask mask) : LaneBits(bits_of(tag, mask)) {}  // NOLINT(*-explicit-*): it says the same.

  std::uint64_t bits;
};

HWY_INLINE std::size_t count_of(LaneBits some) { return static_cast<std::size_t>(std::popcount(some.bits)); }

/// With zeros from the left.
HWY_INLINE Vector shift_right(Vector vector, Vector counts) {
  return hn::BitCast(tag, hn::BitCast(unsigned_tag, vector) >> hn::BitCast(unsigned_tag, counts));
}

/// How many of `last`, the lanes that a loop over `count` elements took in its last turn, lay behind those.
HWY_INLINE std::size_t surplus_of(LaneBits last, std::size_t count) {
  return count_of(LaneBits(last.bits >> (count + lanes - 1) % lanes >> 1U));
}

template <Bits Field>
HWY_INLINE Vector get(Vector vector) {
  const Vector shifted = hn::BitCast(tag, hn::ShiftRight<Field.low>(hn::BitCast(unsigned_tag, vector)));
  return Field.low + Field.width == 32 ? shifted : shifted & splat(Field.max());
}

template <Generation G, Kind K, Field F>
HWY_INLINE Vector get(Vector words) {
  return get<table_of<G>.bits(K, F)>(words);
}

/// The tokens of a kind, among those in which the bits of `zeros` are not set.
template <Generation G, Kind K>
HWY_INLINE Mask is_kind(Vector words, std::uint64_t zeros = 0) {
  constexpr Prefix first_bits = table_of<G>.format(K)->prefix;
  return (words & splat(first_bits.mask | zeros)) == splat(first_bits.value);
}

/// The table in every 16 bytes.
HWY_INLINE ByteVector repeated(const NibbleTable& table) {
  // SAFETY: the table has exactly 16 bytes.
  return hn::LoadDup128(byte_tag, table.data());
}

/// By the low nibble of each lane.
HWY_INLINE Vector look_up(const NibbleTable& table, Vector index) {
  const Vector bytes = (index & splat(15)) | splat(0x8080'8000U);
  return hn::BitCast(tag, hn::TableLookupBytesOr0(repeated(table), hn::BitCast(byte_tag, bytes)));
}

#if HWY_TARGET == HWY_AVX3_DL
// Bytes from one vector, from two, and from a table.
HWY_INLINE ByteVector from_two(ByteVector low, ByteVector high, ByteVector index) {
  return {_mm512_permutex2var_epi8(low.raw, index.raw, high.raw)};
}
HWY_INLINE ByteVector from_one(ByteVector table, ByteVector index) {
  return {_mm512_permutexvar_epi8(index.raw, table.raw)};
}
/// For `from_one`: the bytes from `at` on.
HWY_INLINE ByteVector load_table(Bytes bytes, std::size_t at) { return load_input(byte_tag, bytes, at); }
HWY_INLINE ByteVector from_128(Bytes table, ByteVector index) {
  return from_two(load_input(byte_tag, table, 0), load_input(byte_tag, table, 64), index);
}
HWY_INLINE ByteVector from_256(Bytes table, ByteVector index) {
  return {_mm512_mask_blend_epi8(_mm512_movepi8_mask(index.raw), from_128(table, index).raw,
                                 from_128(table.subspan(128), index).raw)};
}
#else
/// Within each 16 bytes.
HWY_INLINE ByteVector from_one(ByteVector table, ByteVector index) { return hn::TableLookupBytes(table, index); }

HWY_INLINE ByteVector load_table(Bytes bytes, std::size_t at) {
  const void* const address = checked<16>(bytes, at);
  // SAFETY: `checked` has seen 16 bytes there, and unsigned char may alias anything.
  return hn::LoadDup128(byte_tag, static_cast<const std::uint8_t*>(address));
}

/// The 16 bytes from `at` on, and in a vector of 32 those from `at + 8` on behind them.
template <class D = decltype(byte_tag)>
HWY_INLINE hn::Vec<D> load_overlapping(Bytes bytes, std::size_t at) {
  if constexpr (hn::MaxLanes(D()) == 16) {
    return load_input(D(), bytes, at);
  } else {
    return hn::Combine(D(), load_input(hn::Half<D>(), bytes, at + 8), load_input(hn::Half<D>(), bytes, at));
  }
}
#endif

HWY_INLINE Vector permute(Vector vector, Vector from) {
  return hn::TableLookupLanes(vector, hn::IndicesFromVec(tag, from));
}

/// The last lane in all.
HWY_INLINE Vector spread_last(Vector vector) {
#if HWY_TARGET == HWY_AVX2
  // Half the wait of one permute across the halves, on AMD's CPUs.
  return hn::ConcatUpperUpper(tag, hn::Broadcast<3>(vector), hn::Broadcast<3>(vector));
#else
  return permute(vector, splat(lanes - 1));
#endif
}

HWY_INLINE std::int32_t lane(Vector vector, std::size_t index) { return hn::GetLane(permute(vector, splat(index))); }

/// Moves the lanes up by `Count`, and the last of `earlier` in: [a b c d] after [w x y z] gives [z a b c].
template <int Count = 1>
HWY_INLINE Vector shift_in(Vector vector, Vector earlier) {
#if HWY_TARGET == HWY_AVX3_DL
  return {_mm512_alignr_epi32(vector.raw, earlier.raw, 16 - Count)};
#elif HWY_TARGET == HWY_AVX2
  const Vector middle = hn::ConcatLowerUpper(tag, vector, earlier);
  if constexpr (Count == 4) {
    return middle;
  } else {
    return hn::CombineShiftRightLanes<4 - Count>(tag, vector, middle);
  }
#else
  return hn::CombineShiftRightLanes<4 - Count>(tag, vector, earlier);
#endif
}

/// The same in a loop, where `vector` is the next turn's `earlier`. No function of the standard library may take or
/// return a vector: it is not compiled for this target, so unless it is inlined it expects the vector somewhere else.
HWY_INLINE Vector shift_on(Vector vector, Vector& earlier) {
  const Vector shifted = shift_in(vector, earlier);
  earlier = vector;
  return shifted;
}

#if HWY_TARGET == HWY_AVX2
// AVX2 moves lanes cheaply only within its halves, so each half goes first, and the lower one's last lane then joins.

/// [1 2 0 3] gives [1 3 3 6].
HWY_INLINE Vector running_sum(Vector vector) {
  vector = vector + hn::ShiftLeftLanes<1>(vector);
  vector = vector + hn::ShiftLeftLanes<2>(vector);
  return vector + hn::ConcatLowerLower(tag, hn::Broadcast<3>(vector), hn::Zero(tag));
}

/// [1 4 2 5] gives [1 4 4 5].
HWY_INLINE Vector running_max(Vector vector) {
  vector = hn::Max(vector, Vector{_mm256_shuffle_epi32(vector.raw, _MM_SHUFFLE(2, 2, 0, 0))});
  vector = hn::Max(vector, Vector{_mm256_shuffle_epi32(vector.raw, _MM_SHUFFLE(1, 1, 1, 0))});
  return hn::Max(vector, hn::ConcatLowerLower(tag, hn::Broadcast<3>(vector), vector));
}
#else
template <int Step = 1>
HWY_INLINE Vector running_sum(Vector vector) {
  if constexpr (Step >= lanes) {
    return vector;
  } else {
    return running_sum<2 * Step>(vector + shift_in<Step>(vector, hn::Zero(tag)));
  }
}

template <int Step = 1>
HWY_INLINE Vector running_max(Vector vector) {
  if constexpr (Step >= lanes) {
    return vector;
  } else {
    return running_max<2 * Step>(hn::Max(vector, shift_in<Step>(vector, splat(long_ago))));
  }
}
#endif

#if HWY_TARGET == HWY_AVX2
/// The numbers of the lanes of `mask`, side by side in the low three bits of each lane.
HWY_INLINE Vector sources_of(LaneBits mask) {
  static constexpr auto packed = [] {
    std::array<std::uint32_t, 256> rows{};
    for (std::uint32_t bits = 0; bits < rows.size(); ++bits) {
      for (std::uint32_t from = 0, to = 0; from < lanes; ++from) {
        if ((bits >> from & 1U) != 0) rows[bits] |= from << (4 * to++);
      }
    }
    return rows;
  }();
  return splat(packed[mask.bits]) >> hn::ShiftLeft<2>(hn::Iota(tag, 0));
}
#endif

/// The lanes of `mask` side by side, and other lanes behind them: [a b c d] with the mask [0 1 0 1] gives [b d . .].
HWY_INLINE Vector compress(Vector vector, LaneBits mask) {
#if HWY_TARGET == HWY_AVX3_DL
  // Zen 5 makes Highway's form, which zeroes the other lanes, wait for whatever its register held before.
  return {_mm512_mask_compress_epi32(vector.raw, static_cast<__mmask16>(mask.bits), vector.raw)};
#elif HWY_TARGET == HWY_AVX2
  return {_mm256_permutevar8x32_epi32(vector.raw, sources_of(mask).raw)};
#else
  // Highway's own copies its table to the stack at each call.
  static constexpr auto sources = [] {
    std::array<NibbleTable, 16> rows{};
    for (std::size_t bits = 0; bits < rows.size(); ++bits) {
      for (std::uint8_t from = 0, to = 0; from < 16; ++from) {
        if ((bits >> (from / 4U) & 1U) != 0) rows[bits][to++] = from;
      }
    }
    return rows;
  }();
  return hn::TableLookupBytes(vector, hn::BitCast(tag, repeated(sources[mask.bits])));
#endif
}

template <std::size_t Size>
HWY_INLINE void store_some(Vector vector, LaneBits mask, std::array<std::int32_t, Size>& column, std::size_t at) {
  store(compress(vector, mask), column, at);
}

/// Adds the numbers of the lanes of `mask`, counted from `first`, to the `count` that `column` has.
template <std::size_t Size>
HWY_INLINE std::size_t list_lanes(LaneBits mask, Vector first, std::array<std::int32_t, Size>& column,
                                  std::size_t count) {
#if HWY_TARGET == HWY_AVX2
  store((sources_of(mask) & splat(lanes - 1)) + first, column, count);
#else
  store_some(count_from(0) + first, mask, column, count);
#endif
  return count + count_of(mask);
}

/// By the five low bits of each lane.
HWY_INLINE Vector look_up(const std::array<NibbleTable, 2>& table, Vector index) {
  return choose(hn::TestBit(index, splat(16)), look_up(table[1], index), look_up(table[0], index));
}

HWY_INLINE std::uint32_t all_bits(Vector vector) {
  Column<0> all{};
  store(vector, all, 0);
  std::int32_t bits = 0;
  for (std::size_t index = 0; index < lanes; ++index) bits |= all[index];
  return wrapping_cast<std::uint32_t>(bits);
}

struct RecordLanes {
  Vector category;
  Vector start;
  Vector stall;
  Vector duration;
};

/// With one length, so that one check covers all four columns.
HWY_INLINE InstructionStore::Columns room_for(const RecordJob& job, std::size_t count) {
  Expects(count <= most_drained);
  const auto& [sites, times, stalls, durations] = job.records;
  const std::size_t size = count + lanes;
  return {sites.first(size), times.first(size), stalls.first(size), durations.first(size)};
}

HWY_INLINE void store_records(const RecordLanes& made, const InstructionStore::Columns& to, Cycles epoch,
                              std::size_t at) {
  store(hn::BitCast(unsigned_tag, made.category), unsigned_tag, to.sites, at);
  store_wide(made.start, epoch.value, to.times, at);
  store_wide(made.stall, 0, to.stalls, at);
  store_wide(made.duration, 0, to.durations, at);
}

/// Lists the timeline's entries for `count` pauses. `entries_of(at)` gives the three that each of those from `at` on
/// can have, with the state in the low bits, or else 0. They are stored in turn, and a second pass drops the zeros.
HWY_INLINE std::size_t list_entries(std::size_t count, RecordScratch& scratch, auto entries_of) {
  for (std::size_t at = 0; at < count; at += lanes) {
    const std::array<Vector, 3> three = entries_of(at);
    // SAFETY: `checked` has seen three whole vectors there.
    hn::StoreInterleaved3(three[0], three[1], three[2], tag, checked<3 * lanes>(scratch.entries, 3 * at));
  }
  store(hn::Zero(tag), scratch.entries, 3 * count);
  std::size_t kept = 0;
  for (std::size_t at = 0; at < 3 * count; at += lanes) {
    const Vector entries = load(scratch.entries, at);
    const Mask is_entry = entries != hn::Zero(tag);
    store_some(entries, is_entry, scratch.entries, kept);
    kept += count_of(is_entry);
  }
  return kept;
}

HWY_INLINE Vector entry_where(Mask mask, WaveState state, Vector cycles) {
  return hn::IfThenElseZero(mask, hn::ShiftLeft<state_bits>(cycles) | splat(std::to_underlying(state)));
}
