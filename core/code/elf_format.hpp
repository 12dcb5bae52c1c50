// Where the fields of an ELF64 code object lie. The reader and the writer share this.
#pragma once

#include <algorithm>

#include "core/base/bytes.hpp"

namespace wavescan::elf {

template <std::unsigned_integral T>
struct Member {
  std::size_t at = 0;

  [[nodiscard]] T get(Bytes record) const { return load<T>(record, at); }
  void put(MutableBytes record, T value) const {
    std::ranges::copy(to_bytes(value), record.subspan(at, sizeof(T)).begin());
  }
};
using Byte = Member<std::uint8_t>;
using Half = Member<std::uint16_t>;
using Word = Member<std::uint32_t>;
using Long = Member<std::uint64_t>;

namespace header {
inline constexpr std::size_t bytes = 64;
inline constexpr Word magic{0};
inline constexpr Byte word_size{4}, byte_order{5}, ident_version{6}, os_abi{7}, abi_version{8};
inline constexpr Half type{16}, machine{18};
inline constexpr Word version{20};
inline constexpr Long sections_at{40};
inline constexpr Word flags{48};
inline constexpr Half own_size{52}, section_size{58}, section_count{60}, names_section{62};
}  // namespace header

namespace section {
inline constexpr std::size_t bytes = 64;
inline constexpr Word name{0}, type{4};
inline constexpr Long flags{8}, address{16}, offset{24}, size{32};
inline constexpr Word link{40}, info{44};
inline constexpr Long entry_size{56};
}  // namespace section

namespace symbol {
inline constexpr std::size_t bytes = 24;
inline constexpr Word name{0};
inline constexpr Byte info{4};
inline constexpr Half section{6};
inline constexpr Long value{8}, size{16};
}  // namespace symbol

namespace descriptor {
inline constexpr Word lds_bytes{0}, scratch_bytes{4}, argument_bytes{8};
inline constexpr Long entry_offset{16};
inline constexpr Word rsrc3{44}, rsrc1{48}, rsrc2{52};
inline constexpr Half properties{56};
}  // namespace descriptor

inline constexpr std::uint32_t magic = 0x464C457F;
inline constexpr std::uint8_t class_64 = 2, little_endian = 1, abi_hsa = 64, code_object_version_5 = 3;
inline constexpr std::uint16_t shared_object = 3, amdgpu = 224;
inline constexpr std::uint32_t program_bits = 1, symbol_table = 2, string_table = 3, no_bits = 8, dynamic_symbols = 11;
inline constexpr std::uint64_t allocated = 2, executable = 4;
inline constexpr std::uint8_t object_symbol = 1, function_symbol = 2, global_symbol = 0x10;

}  // namespace wavescan::elf
