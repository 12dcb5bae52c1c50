// AQL: the 64-byte packets of an HSA queue.
#pragma once

#include <optional>

#include "core/base/target.hpp"
#include "core/packet/aql_format.hpp"
#include "core/packet/finding.hpp"
#include "core/packet/pm4.hpp"

namespace wavescan {

enum class AqlKind : std::uint8_t {
  invalid,  ///< An empty or consumed slot, which keeps its old body. Normal in the dump of a ring.
  kernel_dispatch,
  barrier_and,
  agent_dispatch,
  barrier_or,
  pm4_indirect_buffer,
  barrier_value,
  extended_dispatch,
  intercept_marker,
  unknown_vendor,
  unknown,
};

/// Static, and followed by a zero byte.
[[nodiscard]] std::string_view name(AqlKind kind);

/// What the meaning and the validity of a packet depend on.
struct AqlQueue {
  /// Vendor format 3 is a dispatch on a GPU, but something else on the queue of an NPU.
  bool on_gpu = true;
  std::uint32_t workgroup_limit = 1024;
};

/// Any 64 bytes are a packet. Whether it is a good one is for check_aql to say.
struct AqlPacket {
  std::array<std::byte, aql::packet_size> bytes{};
  PacketPlace place;

  [[nodiscard]] AqlKind kind(const AqlQueue& queue = {}) const;
  [[nodiscard]] std::uint64_t get(const FieldLayout& field) const { return field.place.get(bytes); }
  /// What a pm4_indirect_buffer holds. It points into this packet.
  [[nodiscard]] Pm4Packet inner_pm4() const;
};

/// Fails with `truncated_packet` if there are not 64 bytes at `at`.
[[nodiscard]] Result<AqlPacket> read_aql(Bytes data, ByteOffset at);

/// Every field that the packet's kind has, from the header on.
[[nodiscard]] Result<> read_fields(const AqlPacket& packet, const AqlQueue& queue, FieldSink sink);

/// Hands over everything that is wrong with the packet.
[[nodiscard]] Result<> check_aql(const AqlPacket& packet, const AqlQueue& queue, FindingSink sink);

}  // namespace wavescan
