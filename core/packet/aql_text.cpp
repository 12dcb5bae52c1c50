#include "core/packet/aql_text.hpp"

namespace wavescan {
namespace {

/// Literal text, and then a number. With a `repeat`, that many single bytes from the field's place on.
struct TextPiece {
  std::string_view before;
  FieldPlace field;
  unsigned base = 10;
  std::uint8_t repeat = 1;
};

constexpr TextPiece header_piece{", header=", aql::header.place};
constexpr TextPiece signal_after_list{"], completion_signal=", aql::completion_signal.place};

constexpr std::array vendor_pieces{header_piece, TextPiece{", pm4_commands=[", {2, 0, 8}, 16, 54}, signal_after_list};

constexpr std::array dispatch_pieces{
    header_piece,
    TextPiece{", dim=", aql::setup.place},
    TextPiece{", workgroup_size=[", aql::workgroup_size[0].place},
    TextPiece{", ", aql::workgroup_size[1].place},
    TextPiece{", ", aql::workgroup_size[2].place},
    TextPiece{"], grid_size=[", aql::grid_size[0].place},
    TextPiece{", ", aql::grid_size[1].place},
    TextPiece{", ", aql::grid_size[2].place},
    TextPiece{"], private_size=", aql::private_segment_size.place},
    TextPiece{", group_size=", aql::group_segment_size.place},
    TextPiece{", kernel_object=", aql::kernel_object.place, 16},
    TextPiece{", kern_arg=0x", aql::kernarg_address.place, 16},
    TextPiece{", completion_signal=", aql::completion_signal.place},
};

constexpr std::array barrier_pieces{
    header_piece,
    TextPiece{", dep_signals=[", aql::dep_signal[0].place},
    TextPiece{",", aql::dep_signal[1].place},
    TextPiece{",", aql::dep_signal[2].place},
    TextPiece{",", aql::dep_signal[3].place},
    TextPiece{",", aql::dep_signal[4].place},
    signal_after_list,
};

struct TextForm {
  std::string_view opening;
  gsl::span<const TextPiece> pieces;
};

/// By packet type.
constexpr std::array text_forms{
    TextForm{"[AQL_PM4_PKT", vendor_pieces},
    TextForm{"[Unprintable Packet of type HSA_PACKET_TYPE_INVALID"},
    TextForm{"[KERNEL_DISPATCH", dispatch_pieces},
    TextForm{"[BARRIER_AND", barrier_pieces},
    TextForm{"[Unprintable Packet of type HSA_PACKET_TYPE_AGENT_DISPATCH"},
    TextForm{"[BARRIER_OR", barrier_pieces},
};

FieldPlace nth_place(const TextPiece& piece, std::uint8_t index) {
  return {static_cast<std::uint8_t>(piece.field.byte + index), piece.field.low, piece.field.width};
}

/// On failure `text` begins at or just after what is wrong.
bool take_pieces(std::string_view& text, gsl::span<const TextPiece> pieces, AqlPacket& packet) {
  for (const TextPiece& piece : pieces) {
    for (std::uint8_t index = 0; index < piece.repeat; ++index) {
      if (!take_prefix(text, index == 0 ? piece.before : " ")) return false;
      const bool negative = piece.repeat > 1 && take_prefix(text, "-");
      const std::optional<std::uint64_t> value = take_number(text, piece.base);
      if (!value || (negative && *value > 0x80)) return false;
      if (!nth_place(piece, index).set(packet.bytes, negative ? 0x100 - *value : *value)) return false;
    }
  }
  return take_prefix(text, "]");
}

}  // namespace

Result<> write_aql_text(const AqlPacket& packet, Buffer<char>& out) {
  TextWriter text(out);
  const std::uint64_t type = packet.get(aql::type);
  if (type >= text_forms.size()) return text.put("[Unprintable Packet of type ").decimal(type).put("]").status();
  text.put(text_forms[type].opening);
  for (const TextPiece& piece : text_forms[type].pieces) {
    for (std::uint8_t index = 0; index < piece.repeat; ++index) {
      const std::uint64_t value = nth_place(piece, index).get(packet.bytes);
      text.put(index == 0 ? piece.before : " ");
      piece.base == 16 ? text.hex(value) : text.decimal(value);
    }
  }
  return text.put("]").status();
}

Result<> write_aql_fields(const AqlPacket& packet, const AqlQueue& queue, Buffer<char>& out) {
  TextWriter text(out);
  std::string_view separator;
  return read_fields(packet, queue, [&](const PacketField& field) {
    write_field(field, text.put(std::exchange(separator, " ")));
    return text.status();
  });
}

std::optional<std::size_t> find_aql_text(std::string_view log, std::size_t from) {
  for (std::size_t at = log.find('[', from); at != std::string_view::npos; at = log.find('[', at + 1)) {
    for (const TextForm& form : text_forms) {
      if (!form.pieces.empty() && after(log, at).starts_with(form.opening)) return at;
    }
  }
  return std::nullopt;
}

Result<AqlPacket> parse_aql_text(std::string_view text) {
  std::string_view rest = text;
  for (std::size_t type = 0; type < text_forms.size(); ++type) {
    const TextForm& form = text_forms[type];
    if (form.pieces.empty() || !take_prefix(rest, form.opening)) continue;
    AqlPacket packet;
    if (!take_pieces(rest, form.pieces, packet)) return fail(Cause::malformed_aql_text, {text.size() - rest.size()});
    if (packet.get(aql::type) != type) return fail(Cause::malformed_aql_text, {form.opening.size()});
    return packet;
  }
  return fail(Cause::malformed_aql_text);
}

}  // namespace wavescan
