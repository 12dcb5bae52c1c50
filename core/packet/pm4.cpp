#include "core/packet/pm4.hpp"

#include "core/packet/pm4_format.hpp"

namespace wavescan {
namespace {

/// For each opcode, 1 + its place in the table, or 0.
constexpr auto format_numbers = [] {
  std::array<std::uint8_t, 256> numbers{};
  std::uint8_t number = 0;
  for (const pm4::Format& format : pm4::formats) numbers[static_cast<std::size_t>(format.opcode)] = ++number;
  return numbers;
}();

const pm4::Format* find_format(const Pm4Packet& packet) {
  if (packet.type() != Pm4Type::command) return nullptr;
  const std::size_t number = format_numbers[static_cast<std::size_t>(packet.opcode())];
  return number == 0 ? nullptr : &pm4::formats[number - 1];
}

/// Null too if the packet is too short for its format.
const pm4::Format* usable_format(const Pm4Packet& packet) {
  const pm4::Format* const format = find_format(packet);
  return format != nullptr && packet.dwords() >= format->least_dwords ? format : nullptr;
}

/// Values for registers, in a row in the packet.
struct RegisterRun {
  std::uint64_t first_register = 0;
  Bytes values;
  bool in_place = false;
};

RegisterRun register_run(const Pm4Packet& packet) {
  const Bytes bytes = packet.bytes;
  if (packet.type() == Pm4Type::register_write) return {pm4::first_register.get(bytes), bytes.subspan(4)};
  const pm4::Format* const format = usable_format(packet);
  if (format == nullptr) return {};
  if (format->register_space != 0) return {format->register_space + pm4::register_offset.get(bytes), bytes.subspan(8)};
  if (format->opcode == Opcode::write_data && pm4::write_register.exists_in(bytes))
    return {packet.get(pm4::write_register), bytes.subspan(16), packet.get(pm4::write_in_place) != 0};
  if (format->opcode == Opcode::copy_data && pm4::copy_value.exists_in(bytes) && pm4::copy_to_register.exists_in(bytes))
    return {packet.get(pm4::copy_to_register), bytes.subspan(8, packet.get(pm4::copy_64_bits) != 0 ? 8 : 4)};
  return {};
}

}  // namespace

Pm4Type Pm4Packet::type() const { return is_padding ? Pm4Type::padding : static_cast<Pm4Type>(pm4::type.get(bytes)); }

Opcode Pm4Packet::opcode() const { return static_cast<Opcode>(pm4::opcode.get(bytes)); }

bool Pm4Packet::is(Opcode wanted) const { return opcode() == wanted && usable_format(*this) != nullptr; }

bool Pm4Packet::has_known_opcode() const { return find_format(*this) != nullptr; }

std::string_view Pm4Packet::name() const {
  static constexpr std::array<std::string_view, 5> names{"TYPE_0", "UNKNOWN", "FILLER", "UNKNOWN", "PADDING"};
  const pm4::Format* const format = find_format(*this);
  return format != nullptr ? format->name : names[static_cast<std::size_t>(type())];
}

Pm4Reader::Pm4Reader(Bytes stream, PacketPlace origin) : stream_(stream), origin_(origin), zeros_from_(stream.size()) {
  while (zeros_from_ > 0 && stream[zeros_from_ - 1] == std::byte{}) --zeros_from_;
}

Result<Pm4Packet> Pm4Reader::next() {
  const std::size_t start = std::exchange(at_, stream_.size());
  Pm4Packet packet{stream_.subspan(start), origin_.plus(start)};
  if (packet.dwords() == 0) return fail(Cause::truncated_packet, packet.place.offset);
  packet.is_padding = start >= zeros_from_;
  const std::uint64_t count = pm4::count.get(packet.bytes);
  std::size_t dwords = count + 2;
  switch (packet.type()) {
    case Pm4Type::reserved: return fail(Cause::reserved_pm4_type, packet.place.offset);
    case Pm4Type::padding: dwords = packet.dwords(); break;
    case Pm4Type::filler: dwords = 1; break;
    case Pm4Type::command:
      if (packet.opcode() == Opcode::nop && count == pm4::count.max()) dwords = 1;
      break;
    case Pm4Type::register_write: break;
  }
  if (dwords > packet.dwords()) return fail(Cause::truncated_packet, packet.place.offset);
  packet.bytes = packet.bytes.first(4 * dwords);
  at_ = start + packet.bytes.size();
  return packet;
}

Result<> read_register_writes(const Pm4Packet& packet, FunctionRef<Result<>(RegisterWrite)> sink) {
  const RegisterRun run = register_run(packet);
  for (std::size_t index = 0; index < run.values.size() / 4; ++index) {
    const auto address = static_cast<std::uint32_t>(run.first_register + (run.in_place ? 0 : index));
    TRY(sink({address, load<std::uint32_t>(run.values, 4 * index)}));
  }
  return {};
}

Result<> read_fields(const Pm4Packet& packet, RegisterMap registers, FieldSink sink) {
  const pm4::Format* const format = usable_format(packet);
  if (format == nullptr) return {};
  TRY(read_fields(pm4::header_fields, packet.bytes, sink));
  return read_fields(format->fields, packet.bytes, [&](PacketField field) {
    if (field.value == pm4::flush_or_draw_event && field.name == pm4::event.name && registers.generation)
      field.meaning = registers.has_mask_settings() ? "THREAD_TRACE_FLUSH" : "THREAD_TRACE_DRAW";
    return sink(field);
  });
}

Bytes raw_body(const Pm4Packet& packet) {
  if (packet.type() != Pm4Type::command) return {};
  const pm4::Format* const format = usable_format(packet);
  if (format == nullptr) return packet.bytes.subspan(4);
  if (format->opcode != Opcode::copy_data && !register_run(packet).values.empty()) return {};
  std::size_t known = 4U * format->least_dwords;
  for (const FieldLayout& field : format->fields) {
    if (field.exists_in(packet.bytes)) known = std::max(known, (field.place.end() + 3) / 4 * 4);
  }
  return packet.bytes.subspan(known);
}

}  // namespace wavescan
