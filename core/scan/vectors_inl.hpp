// The vector operations that both backends share. Compiled once per SIMD target, from simd.cpp alone.
//
// A vector is one, two or four blocks of 16 bytes. The backends use only operations that stay within a block, so one
// source serves every width.

using Tag = hn::ScalableTag<std::uint8_t>;
using Vector = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;
constexpr Tag tag;
constexpr hn::RebindToSigned<Tag> signed_tag;
constexpr hn::Repartition<std::uint16_t, Tag> tag16;
constexpr hn::Repartition<std::uint64_t, Tag> tag64;

constexpr std::size_t width = hn::MaxLanes(tag);
constexpr std::size_t block_size = 16;
constexpr std::size_t blocks = width / block_size;

/// `Size` elements from `at` on, checked against `whole`.
template <std::size_t Size, class T, std::size_t Extent>
HWY_INLINE gsl::span<T, Size> part(gsl::span<T, Extent> whole, std::size_t at) {
  return whole.subspan(at, Size).template first<Size>();
}

HWY_INLINE Vector splat(std::uint8_t value) { return hn::Set(tag, value); }

template <std::size_t Extent>
HWY_INLINE Vector load_vector(gsl::span<std::uint8_t, Extent> from, std::size_t index) {
  // SAFETY: part() has checked a window of exactly one vector.
  return hn::LoadU(tag, part<width>(from, index * width).data());
}

template <std::size_t Extent>
HWY_INLINE void store_vector(Vector vector, gsl::span<std::uint8_t, Extent> to, std::size_t index) {
  // SAFETY: part() has checked a window of exactly one vector.
  hn::StoreU(vector, tag, part<width>(to, index * width).data());
}

/// Block i comes from byte `at + i * stride` of `from`.
template <class D = Tag, std::size_t Extent>
HWY_INLINE hn::Vec<D> gather_blocks(gsl::span<const std::uint8_t, Extent> from, std::size_t at, std::size_t stride) {
  constexpr std::size_t count = hn::MaxLanes(D()) / block_size;
  if constexpr (count == 1) {
    // SAFETY: the window is exactly one block. Where `at` has a known bound, this takes one check and part() two.
    return hn::LoadU(D(), from.first(at + block_size).template last<block_size>().data());
  } else {
    return hn::Combine(D(), gather_blocks<hn::Half<D>>(from, at + count / 2 * stride, stride),
                       gather_blocks<hn::Half<D>>(from, at, stride));
  }
}

/// The table in every block.
HWY_INLINE Vector load_table(const NibbleTable& table) {
  // SAFETY: the table is exactly one block.
  return hn::LoadDup128(tag, table.data());
}

/// `index` is below 16.
HWY_INLINE Vector look_up(Vector table, Vector index) { return hn::TableLookupBytes(table, index); }

HWY_INLINE Vector shift_right_4(Vector vector) {
  return hn::BitCast(tag, hn::ShiftRight<4>(hn::BitCast(tag16, vector)));
}

/// The input as the type that Highway loads.
HWY_INLINE gsl::span<const std::uint8_t> as_octets(Bytes bytes) {
  // SAFETY: the same extent, and unsigned char may alias anything.
  return {static_cast<const std::uint8_t*>(static_cast<const void*>(bytes.data())), bytes.size()};
}

enum class Cache : std::uint8_t { second_level = 2, first_level = 3 };

template <Cache Into>
HWY_INLINE void prefetch(gsl::span<const std::uint8_t> data, std::size_t at) {
  __builtin_prefetch(&data[at], 0, static_cast<int>(Into));
}

/// The same vector, which the compiler must have worked out by here. GCC otherwise puts off a long sum until its end,
/// with all the terms on the stack, and gathers the prefetches between them into one burst.
HWY_INLINE Vector settled(Vector vector) {
#if HWY_ARCH_X86
  __asm__ volatile("" : "+v"(vector.raw));
#endif
  return vector;
}

/// What has been stored is read from memory again. GCC would otherwise keep it in registers, and spill the tables.
HWY_INLINE void leave_in_memory() { __asm__ volatile("" ::: "memory"); }

/// The first byte from `at` on whose address is a multiple of `alignment`, so that loads do not straddle cache lines.
HWY_INLINE std::size_t next_aligned(Bytes bytes, std::size_t at, std::size_t alignment) {
  const std::size_t excess = (std::bit_cast<std::uintptr_t>(bytes.data()) % alignment + at) % alignment;
  return at + (alignment - excess) % alignment;
}

/// Appends `first + i` to `list` for each set bit i. The first `Eager` slots are written whether or not there are that
/// many bits, which spares the common cases a branch; the list has that much room to spare.
template <std::size_t Eager, std::size_t Size>
HWY_INLINE std::size_t list_bits(std::uint64_t bitmap, std::size_t first, std::array<std::uint16_t, Size>& list,
                                 std::size_t count) {
  const std::size_t end = count + static_cast<std::size_t>(std::popcount(bitmap));
  const auto list_some = [&]() HWY_ATTR {
    Expects(count <= Size - Eager);
    WAVESCAN_UNROLL
    for (std::size_t slot = 0; slot < Eager; ++slot) {
      // With a bit that is always there, since GCC would branch on an empty word.
      const int lowest = std::countr_zero(bitmap | std::uint64_t{1} << 63U);
      list[count++] = static_cast<std::uint16_t>(first + static_cast<std::size_t>(lowest));
      bitmap &= wrapping_subtract(bitmap, 1);
    }
  };
  list_some();
  while (count < end) [[unlikely]]
    list_some();
  return end;
}
