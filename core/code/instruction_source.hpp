// Where stitching learns what stands at an address.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/base/bytes.hpp"
#include "core/base/chips.hpp"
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

struct MachineCode {
  /// From an address to the end of its section. Empty if there is no code there.
  Bytes bytes;
  /// What it was compiled for, if its file says.
  const Chip* target = nullptr;
};

/// A source overrides one function or both. The bytes are asked for first, and the text only where there are none.
///
/// Nothing that a source answers is trusted, and an answer need only last until the next call. An address with neither
/// costs a wave its remaining PCs; an error ends the decode. One decoder asks for an address again only if it got no
/// answer.
class InstructionSource {
 public:
  [[nodiscard]] virtual Result<MachineCode> code_at(Pc /*pc*/) { return MachineCode{}; }
  [[nodiscard]] virtual Result<std::optional<InstructionText>> read(Pc /*pc*/) { return std::nullopt; }

 protected:
  ~InstructionSource() = default;
};

}  // namespace wavescan
