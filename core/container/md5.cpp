#include "core/container/md5.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"

namespace wavescan {
namespace {

using Md5State = std::array<std::uint32_t, 4>;
constexpr std::size_t md5_block = 64;

void add_block(Md5State& state, Bytes block) {
  static constexpr std::array<std::uint32_t, 64> sines{
      0xD76AA478, 0xE8C7B756, 0x242070DB, 0xC1BDCEEE, 0xF57C0FAF, 0x4787C62A, 0xA8304613, 0xFD469501,
      0x698098D8, 0x8B44F7AF, 0xFFFF5BB1, 0x895CD7BE, 0x6B901122, 0xFD987193, 0xA679438E, 0x49B40821,
      0xF61E2562, 0xC040B340, 0x265E5A51, 0xE9B6C7AA, 0xD62F105D, 0x02441453, 0xD8A1E681, 0xE7D3FBC8,
      0x21E1CDE6, 0xC33707D6, 0xF4D50D87, 0x455A14ED, 0xA9E3E905, 0xFCEFA3F8, 0x676F02D9, 0x8D2A4C8A,
      0xFFFA3942, 0x8771F681, 0x6D9D6122, 0xFDE5380C, 0xA4BEEA44, 0x4BDECFA9, 0xF6BB4B60, 0xBEBFBC70,
      0x289B7EC6, 0xEAA127FA, 0xD4EF3085, 0x04881D05, 0xD9D4D039, 0xE6DB99E5, 0x1FA27CF8, 0xC4AC5665,
      0xF4292244, 0x432AFF97, 0xAB9423A7, 0xFC93A039, 0x655B59C3, 0x8F0CCC92, 0xFFEFF47D, 0x85845DD1,
      0x6FA87E4F, 0xFE2CE6E0, 0xA3014314, 0x4E0811A1, 0xF7537E82, 0xBD3AF235, 0x2AD7D2BB, 0xEB86D391};
  static constexpr std::array<int, 16> turns{7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
  Md5State now = state;
  for (std::size_t step = 0; step < sines.size(); ++step) {
    const auto [a, b, c, d] = now;
    const std::size_t round = step / 16;
    const Md5State mixes{(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d, c ^ (b | ~d)};
    const std::array<std::size_t, 4> words{step, 5 * step + 1, 3 * step + 5, 7 * step};
    const auto sum = wrapping_cast<std::uint32_t>(std::uint64_t{a} + mixes[round] + sines[step] +
                                                  load<std::uint32_t>(block, words[round] % 16 * 4));
    const auto turn = static_cast<unsigned>(turns[round * 4 + step % 4]);
    now = {d, wrapping_add(b, wrapping_shift_left(sum, turn) | sum >> (32 - turn)), b, c};
  }
  for (std::size_t index = 0; index < state.size(); ++index) state[index] = wrapping_add(state[index], now[index]);
}

}  // namespace

std::uint64_t md5_start(Bytes data) {
  Md5State state{0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476};
  const std::uint64_t bit_count = data.size() * 8;
  for (; data.size() >= md5_block; data = data.subspan(md5_block)) add_block(state, data.first(md5_block));
  std::array<std::byte, 2 * md5_block> room{};
  MutableBytes tail = MutableBytes(room).first(data.size() + 9 <= md5_block ? md5_block : room.size());
  std::ranges::copy(data, tail.begin());
  tail[data.size()] = std::byte{0x80};
  std::ranges::copy(to_bytes(bit_count), tail.last(8).begin());
  for (; !tail.empty(); tail = tail.subspan(md5_block)) add_block(state, tail.first(md5_block));
  return std::uint64_t{state[1]} << 32U | state[0];
}

}  // namespace wavescan
