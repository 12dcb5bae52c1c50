// Lost packets and unassigned prefixes: how many, and where the first few are.
#pragma once

#include <string>
#include <vector>

#include "core/base/units.hpp"

namespace wavescan::host {

struct FaultLog {
  struct Places {
    static constexpr std::size_t kept = 10;
    std::uint64_t count = 0;
    std::vector<ByteOffset> first;

    /// Never allocates, so it is safe in a callback.
    void add(NibbleOffset offset) noexcept {
      if (++count <= kept) first.push_back(offset.byte());
    }
    Places() { first.reserve(kept); }
  };

  Places lost_packets;
  Places unknown_tokens;

  [[nodiscard]] bool empty() const { return lost_packets.count == 0 && unknown_tokens.count == 0; }
  /// A printable line for each fault that was kept, and for the rest of each kind.
  [[nodiscard]] std::vector<std::string> describe(std::string_view name) const;
};

}  // namespace wavescan::host
