// A short stretch of a window, for loops in which the compiler can see that no load needs a check.
#pragma once

#include <algorithm>
#include <array>

#include "core/base/bytes.hpp"

namespace wavescan {

class Block {
 public:
  static constexpr std::size_t most_starts = 256;

  /// The stretch at the start of `rest`. It is copied only at the very end of a window.
  explicit Block(Bytes rest)  // NOLINT(cppcoreguidelines-pro-type-member-init): `tail_` is filled if it is used.
      : bytes_(rest.size() >= extent ? rest.first<extent>() : padded(rest)),
        starts_(std::min(most_starts, rest.size() - std::min(rest.size(), longest_token - 1))) {}
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  /// A token of up to 4 bytes that starts within this many lies wholly in the window.
  [[nodiscard]] std::size_t starts() const { return starts_; }

  /// The 64 bits at `at`, which is less than `starts()`.
  [[nodiscard]] std::uint64_t word(std::size_t at) const {
    return load<std::uint64_t>(Bytes(bytes_.data(), extent), at % most_starts);
  }

 private:
  static constexpr std::size_t longest_token = 4;
  static constexpr std::size_t extent = most_starts + sizeof(std::uint64_t);

  gsl::span<const std::byte, extent> padded(Bytes rest) {
    tail_.fill({});
    std::ranges::copy(rest, tail_.begin());
    return tail_;
  }

  std::array<std::byte, extent> tail_;
  gsl::span<const std::byte, extent> bytes_;
  std::size_t starts_;
};

}  // namespace wavescan
