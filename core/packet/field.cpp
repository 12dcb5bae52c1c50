#include "core/packet/field.hpp"

#include "core/base/arithmetic.hpp"

namespace wavescan {

Result<> FieldPlace::set(MutableBytes packet, std::uint64_t value) const {
  if (value > max() || end() > packet.size()) return fail(Cause::number_out_of_range);
  const auto word = to_bytes((load_padded(packet, byte) & ~(max() << low)) | value << low);
  for (std::size_t at = byte; at < end(); ++at) packet[at] = word[at - byte];
  return {};
}

bool FieldLayout::exists_in(Bytes packet) const {
  const std::uint64_t choice = selector.get(packet);
  return place.end() <= packet.size() && choice < 16 && (unsigned{selected_by} >> choice & 1U) != 0;
}

Result<> read_fields(gsl::span<const FieldLayout> layouts, Bytes packet, FieldSink sink) {
  for (const FieldLayout& layout : layouts) {
    if (!layout.exists_in(packet)) continue;
    PacketField field{layout.name, layout.place.get(packet), layout.notation};
    for (const ValueName& known : layout.value_names) {
      if (known.value == field.value) field.meaning = known.name;
    }
    TRY(sink(field));
  }
  return {};
}

void write_field(const PacketField& field, TextWriter& text) {
  text.put(field.name).put("=");
  if (!field.meaning.empty()) {
    text.put(field.meaning);
  } else if (field.notation == Notation::decimal) {
    text.decimal(field.value);
  } else if (field.notation == Notation::signed_decimal) {
    text.signed_decimal(wrapping_cast<std::int64_t>(field.value));
  } else {
    text.put("0x").hex(field.value);
  }
}

}  // namespace wavescan
