// PM4: the streams of dwords that the command processor runs.
#pragma once

#include <optional>

#include "core/packet/field.hpp"
#include "core/packet/finding.hpp"
#include "core/packet/pm4_opcode.hpp"
#include "core/packet/register_map.hpp"

namespace wavescan {

/// Whether an INDIRECT_BUFFER, which counts dwords in 20 bits, can run a stream of this many bytes.
[[nodiscard]] constexpr bool is_stream_size(std::uint64_t bytes) { return bytes % 4 == 0 && bytes < (1U << 22U); }

enum class Pm4Type : std::uint8_t {
  register_write = 0,
  reserved = 1,
  filler = 2,
  command = 3,
  padding,  ///< The zeros at the end of a stream, which would otherwise read as writes to register 0.
};

/// A view of one whole packet, header included.
struct Pm4Packet {
  Bytes bytes;
  PacketPlace place;
  bool is_padding = false;

  [[nodiscard]] Pm4Type type() const;
  [[nodiscard]] Opcode opcode() const;  ///< Of a command.
  [[nodiscard]] std::size_t dwords() const { return bytes.size() / 4; }
  [[nodiscard]] std::uint32_t dword(std::size_t index) const { return load<std::uint32_t>(bytes, 4 * index); }
  /// Whether it is this command, and long enough to be one.
  [[nodiscard]] bool is(Opcode wanted) const;
  [[nodiscard]] bool has_known_opcode() const;
  /// The opcode's name, or TYPE_0, FILLER, PADDING or UNKNOWN. Static, and followed by a zero byte.
  [[nodiscard]] std::string_view name() const;

  [[nodiscard]] std::uint64_t get(const FieldLayout& field) const { return field.place.get(bytes); }
  [[nodiscard]] std::optional<std::uint64_t> find(const FieldLayout& field) const {
    return field.exists_in(bytes) ? std::optional(get(field)) : std::nullopt;
  }
};

/// Cuts a stream into packets. A stream has no marks to resynchronise on, so an error is its end.
class Pm4Reader {
 public:
  /// `origin` is where the stream lies in its file.
  explicit Pm4Reader(Bytes stream, PacketPlace origin = {});

  [[nodiscard]] bool done() const { return at_ == stream_.size(); }
  /// Fails with `truncated_packet` or `reserved_pm4_type`.
  [[nodiscard]] Result<Pm4Packet> next();

 private:
  Bytes stream_;
  PacketPlace origin_;
  std::size_t at_ = 0;
  std::size_t zeros_from_;
};

struct RegisterWrite {
  std::uint32_t address = 0;  ///< In dwords.
  std::uint32_t value = 0;
};

/// The known values that a packet puts in registers, whichever of the four ways it uses.
[[nodiscard]] Result<> read_register_writes(const Pm4Packet& packet, FunctionRef<Result<>(RegisterWrite)> sink);

/// The fields of a known command that is long enough; of others, none.
[[nodiscard]] Result<> read_fields(const Pm4Packet& packet, RegisterMap registers, FieldSink sink);

/// The part of the body that is neither fields nor register values.
[[nodiscard]] Bytes raw_body(const Pm4Packet& packet);

/// Appends all that the packet says after its name: fields, register writes with their own fields, and raw dwords.
[[nodiscard]] Result<> write_pm4_text(const Pm4Packet& packet, RegisterMap registers, Buffer<char>& out);

/// Hands over what is wrong with the packet, taken alone.
[[nodiscard]] Result<> check_pm4(const Pm4Packet& packet, RegisterMap registers, FindingSink sink);

}  // namespace wavescan
