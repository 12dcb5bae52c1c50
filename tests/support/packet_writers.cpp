#include "tests/support/packet_writers.hpp"

#include "core/packet/pm4_format.hpp"

namespace wavescan::support {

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

Result<AqlPacket> make_aql(AqlKind kind, std::initializer_list<FieldSetting> fields) {
  // The type and the vendor format, by AqlKind.
  constexpr std::array<std::pair<std::uint8_t, std::uint8_t>, 10> codes{
      {{1, 0}, {2, 0}, {3, 0}, {4, 0}, {5, 0}, {0, 1}, {0, 2}, {0, 3}, {0, 0xFE}, {0, 0}}};
  const auto [type, vendor_format] = codes.at(static_cast<std::size_t>(kind));
  AqlPacket packet;
  TRY(aql::type.place.set(packet.bytes, type));
  TRY(aql::vendor_format.place.set(packet.bytes, vendor_format));
  for (const auto& [field, value] : fields) TRY(field.place.set(packet.bytes, value));
  return packet;
}

Result<AqlPacket> make_aql_for_pm4(std::uint64_t address, std::uint64_t size, Generation generation) {
  if (address % 4 != 0) return fail(Cause::number_out_of_range);
  if (!is_stream_size(size)) return fail(Cause::bad_stream_size);
  AqlPacket packet = TRY(make_aql(AqlKind::pm4_indirect_buffer, {{aql::remaining_dwords, aql::dwords_after_pm4}}));
  TRY(encode_pm4(Opcode::indirect_buffer,
                 {{pm4::indirect_address, address},
                  {pm4::indirect_dwords, size / 4},
                  {pm4::indirect_valid, 1},
                  {pm4::indirect_cache_policy, generation >= Generation::gfx12 ? 3U : 1U}},
                 MutableBytes(packet.bytes).subspan(aql::pm4_offset, aql::pm4_size)));
  return packet;
}

}  // namespace wavescan::support
