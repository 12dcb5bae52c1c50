#include "core/packet/register_map.hpp"

#include "core/packet/register_table.hpp"

namespace wavescan {
namespace {

using register_table::NamedBits;
using register_table::NamedRegister;

constexpr bool applies(unsigned generations, std::optional<Generation> generation) {
  const unsigned wanted = generation ? 1U << static_cast<unsigned>(*generation) : register_table::every;
  return (generations & wanted) == wanted;
}

const NamedRegister* find_register(std::uint32_t address, std::optional<Generation> generation) {
  for (const NamedRegister& row : register_table::registers) {
    if (address < row.address || address - row.address >= row.count * row.stride) continue;
    if ((address - row.address) % row.stride == 0 && applies(row.generations, generation)) return &row;
  }
  return nullptr;
}

/// By generation and role. Where a register has two addresses, the first is its own.
constexpr auto fields_by_role = [] {
  std::array<std::array<RegisterField, static_cast<std::size_t>(Role::none) + 1>, all_generations.size()> table{};
  for (const Generation generation : all_generations) {
    for (const NamedRegister& row : register_table::registers) {
      for (std::size_t index = 0; index < row.fields.size(); ++index) {
        const NamedBits& field = row.fields[index];
        RegisterField& slot = table[static_cast<std::size_t>(generation)][static_cast<std::size_t>(field.role)];
        if (field.role != Role::none && slot.bits.width == 0 &&
            applies(row.generations & field.generations, generation))
          slot = {row.address, field.bits};
      }
    }
  }
  return table;
}();

}  // namespace

bool RegisterMap::knows(std::uint32_t address) const { return find_register(address, generation) != nullptr; }

void RegisterMap::write_name(std::uint32_t address, TextWriter& text) const {
  const NamedRegister* const row = find_register(address, generation);
  if (row == nullptr) {
    text.put("0x").hex(address, 4);
    return;
  }
  std::string_view rest = row->name;
  text.put(take_until(rest, '#'));
  if (row->count > 1) text.decimal((address - row->address) / row->stride).put(rest);
}

Result<> RegisterMap::read_fields(std::uint32_t address, std::uint32_t value, FieldSink sink) const {
  const NamedRegister* const row = find_register(address, generation);
  if (row == nullptr) return {};
  for (const NamedBits& field : row->fields) {
    if (field.bits.width == 32 || !applies(field.generations, generation)) continue;
    const std::uint64_t part = field.bits.get(value);
    TRY(sink({field.name, part, part > 9 ? Notation::hex : Notation::decimal}));
  }
  return {};
}

RegisterField RegisterMap::locate(Role role) const {
  if (!generation) return {};
  return fields_by_role[static_cast<std::size_t>(*generation)][static_cast<std::size_t>(role)];
}

}  // namespace wavescan
