// A PM4 packet as one line of text.
#include "core/packet/pm4.hpp"
#include "core/packet/pm4_format.hpp"

namespace wavescan {
namespace {

void write_register_write(RegisterWrite write, RegisterMap registers, TextWriter& text) {
  registers.write_name(write.address, text);
  text.put("=0x").hex(write.value, 8);
  std::string_view separator = " (";
  static_cast<void>(registers.read_fields(write.address, write.value, [&](const PacketField& field) -> Result<> {
    if (field.value != 0) write_field(field, text.put(std::exchange(separator, " ")));
    return {};
  }));
  if (separator == " ") text.put(")");
}

}  // namespace

Result<> write_pm4_text(const Pm4Packet& packet, RegisterMap registers, Buffer<char>& out) {
  TextWriter text(out);
  std::string_view separator;
  const auto item = [&]() -> TextWriter& { return text.put(std::exchange(separator, " ")); };
  if (packet.is_padding) item().decimal(packet.bytes.size()).put(" zero bytes");
  if (packet.type() == Pm4Type::command && !packet.has_known_opcode())
    item().put("opcode=0x").hex(pm4::opcode.get(packet.bytes));
  bool shown_as_write = false;
  TRY(read_register_writes(packet, [&](RegisterWrite write) {
    shown_as_write = true;
    write_register_write(write, registers, item());
    return text.status();
  }));
  TRY(read_fields(packet, registers, [&](const PacketField& field) {
    const bool is_register = field.notation == Notation::register_address;
    if (shown_as_write && (is_register || field.name == pm4::copy_value.name)) return text.status();
    if (is_register) {
      registers.write_name(static_cast<std::uint32_t>(field.value), item().put(field.name).put("="));
    } else {
      write_field(field, item());
    }
    return text.status();
  }));
  const Bytes raw = raw_body(packet);
  for (std::size_t at = 0; at < raw.size(); at += 4) item().hex(load<std::uint32_t>(raw, at), 8);
  return text.status();
}

}  // namespace wavescan
