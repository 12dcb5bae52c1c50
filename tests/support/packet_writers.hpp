// Synthetic PM4 and AQL packets.
#pragma once

#include <initializer_list>

#include "core/packet/aql.hpp"

namespace wavescan::support {

struct FieldSetting {
  const FieldLayout& field;
  std::uint64_t value = 0;
};

/// Fills `packet`, whose size gives the count, with a command that has these fields and is otherwise zero.
[[nodiscard]] Result<> encode_pm4(Opcode opcode, std::initializer_list<FieldSetting> fields, MutableBytes packet);

/// A packet with its type, its vendor format and these fields set, and all else zero. `kind` is not an unknown one.
[[nodiscard]] Result<AqlPacket> make_aql(AqlKind kind, std::initializer_list<FieldSetting> fields = {});

/// The packet that runs the PM4 stream of `size` bytes at the GPU address `address`, as aqlprofile makes it: the
/// barrier bit, the fence scopes and the completion signal are left to the caller.
[[nodiscard]] Result<AqlPacket> make_aql_for_pm4(std::uint64_t address, std::uint64_t size, Generation generation);

}  // namespace wavescan::support
