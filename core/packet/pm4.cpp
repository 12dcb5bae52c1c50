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

/// The least and the greatest of (value & mask) are 0 and the mask.
std::optional<Problem> judge_comparison(std::uint64_t function, std::uint64_t mask, std::uint64_t reference) {
  const auto verdict = [](bool always, bool never) -> std::optional<Problem> {
    if (always) return Problem::wait_always_true;
    if (never) return Problem::wait_never_true;
    return std::nullopt;
  };
  const bool never_equal = (reference & ~mask) != 0;
  const bool always_equal = mask == 0 && reference == 0;
  switch (function) {
    case 0: return std::nullopt;  // It says "always", and means it.
    case 1: return verdict(mask < reference, reference == 0);
    case 2: return verdict(mask <= reference, false);
    case 3: return verdict(always_equal, never_equal);
    case 4: return verdict(never_equal, always_equal);
    case 5: return verdict(reference == 0, mask < reference);
    case 6: return verdict(false, mask <= reference);
    default: return Problem::invalid_condition;
  }
}

Result<> check_wait(const Pm4Packet& packet, RegisterMap registers, FindingSink sink) {
  const std::uint64_t mask = packet.get(pm4::wait_mask);
  const std::optional problem = judge_comparison(packet.get(pm4::wait_function), mask, packet.get(pm4::wait_reference));
  if (problem) TRY(sink({*problem, packet.place}));

  const std::optional<std::uint64_t> address = packet.find(pm4::wait_register);
  if (!address) return {};
  // aqlprofile drops the low two bits of the status register's offset, as if it were a byte address.
  if (registers.generation == Generation::gfx9 && *address == (gfx9_status_offset & ~3U))
    return sink({Problem::wait_on_wrong_register, packet.place});
  const RegisterField pending = registers.locate(Role::finish_pending);
  const std::uint64_t tested = mask & pending.bits.mask();
  if (*address == pending.address && tested != 0 && tested != pending.bits.mask())
    return sink({Problem::partial_finish_mask, packet.place});
  return {};
}

Result<> check_indirect_buffer(const Pm4Packet& packet, FindingSink sink) {
  const PacketPlace control = packet.place.plus(pm4::indirect_dwords.place.byte);
  if (packet.get(pm4::indirect_address) % 4 != 0)
    TRY(sink({Problem::unaligned_indirect_buffer, packet.place.plus(pm4::indirect_address.place.byte)}));
  if (packet.get(pm4::indirect_valid) == 0) TRY(sink({Problem::indirect_buffer_not_valid, control}));
  if (packet.get(pm4::indirect_dwords) == 0) TRY(sink({Problem::empty_indirect_buffer, control}));
  return {};
}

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

Pm4Type Pm4Packet::type() const { return is_padding ? Pm4Type::padding : static_cast<Pm4Type>(pm4::type.get(bytes)); }

Opcode Pm4Packet::opcode() const { return static_cast<Opcode>(pm4::opcode.get(bytes)); }

bool Pm4Packet::is(Opcode wanted) const { return opcode() == wanted && usable_format(*this) != nullptr; }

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
      field.meaning = registers.generation == Generation::gfx9 ? "THREAD_TRACE_FLUSH" : "THREAD_TRACE_DRAW";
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

Result<> write_pm4_text(const Pm4Packet& packet, RegisterMap registers, Buffer<char>& out) {
  TextWriter text(out);
  std::string_view separator;
  const auto item = [&]() -> TextWriter& { return text.put(std::exchange(separator, " ")); };
  if (packet.is_padding) item().decimal(packet.bytes.size()).put(" zero bytes");
  if (packet.type() == Pm4Type::command && find_format(packet) == nullptr)
    item().put("opcode=0x").hex(pm4::opcode.get(packet.bytes));
  TRY(read_register_writes(packet, [&](RegisterWrite write) {
    write_register_write(write, registers, item());
    return text.status();
  }));
  const bool shown_as_write = !register_run(packet).values.empty();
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

Result<> check_pm4(const Pm4Packet& packet, RegisterMap registers, FindingSink sink) {
  if (packet.type() != Pm4Type::command) return {};
  if (find_format(packet) == nullptr) return sink({Problem::unknown_opcode, packet.place});
  if (usable_format(packet) == nullptr) return sink({Problem::body_too_short, packet.place});
  if (packet.opcode() == Opcode::wait_reg_mem) return check_wait(packet, registers, sink);
  if (packet.opcode() == Opcode::indirect_buffer) return check_indirect_buffer(packet, sink);
  return {};
}

Result<> encode_pm4(Opcode opcode, std::initializer_list<FieldSetting> fields, MutableBytes packet) {
  if (packet.size() % 4 != 0 || packet.size() < 8) return fail(Cause::bad_stream_size);
  if (packet.size() / 4 - 2 >= pm4::count.max()) return fail(Cause::number_out_of_range);
  for (std::byte& byte : packet) byte = {};
  TRY(pm4::type.set(packet, static_cast<std::uint64_t>(Pm4Type::command)));
  TRY(pm4::count.set(packet, packet.size() / 4 - 2));
  TRY(pm4::opcode.set(packet, static_cast<std::uint64_t>(opcode)));
  for (const auto& [field, value] : fields) TRY(field.place.set(packet, value));
  return {};
}

}  // namespace wavescan
