// Where stitching learns what stands at an address.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/base/result.hpp"
#include "core/state/records.hpp"

namespace wavescan {

struct InstructionText {
  /// As LLVM prints it: the mnemonic first, no comment, and a branch's word offset last, in decimal.
  std::string_view text;
  /// Bytes to the next instruction. Less than 4 counts as 4, but nothing is asked for past an `s_endpgm` of size 0.
  std::uint64_t size = 0;
  constexpr bool operator==(const InstructionText&) const = default;
};

/// Nothing that a source answers is trusted.
class InstructionSource {
 public:
  /// The text need only last until the next call. None means that no instruction is known there, which costs a wave its
  /// remaining PCs; an error ends the decode. One decoder asks for an address again only if the answer was of no use.
  [[nodiscard]] virtual Result<std::optional<InstructionText>> read(Pc pc) = 0;

 protected:
  ~InstructionSource() = default;
};

}  // namespace wavescan
