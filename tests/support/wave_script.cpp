#include "tests/support/wave_script.hpp"

#include <cstdio>

namespace wavescan::support {
namespace {

constexpr std::uint64_t script_entry = Launch{}.entry;

Header script_header(Generation generation, std::initializer_list<FieldValue> fields) {
  Header header = plain_header(generation);
  for (const auto& [field, value] : fields) header.word |= header.table().bits(Kind::header, field).put(value);
  return header;
}

std::string in_hex(std::uint64_t value) {
  std::array<char, 17> digits{};
  std::snprintf(digits.data(), digits.size(), "%lx", value);
  return digits.data();
}

template <class Record, class Describe>
std::string joined(const std::vector<Record>& records, const char* separator, const Describe& describe) {
  std::string text;
  for (const Record& record : records) text.append(text.empty() ? "" : separator).append(describe(record));
  return text;
}

}  // namespace

WaveScript::WaveScript(Generation generation, std::initializer_list<FieldValue> header_fields)
    : TraceBuilder(script_header(generation, header_fields)) {
  dispatch({});
}

WaveScript& WaveScript::at(std::uint64_t time) {
  ensure(time >= tokens.time().value);
  wait(time - tokens.time().value);
  return *this;
}

void WaveScript::start_with_count(std::uint64_t count, WavePlace place) {
  put(Kind::wave_start, {{Field::cu, place.cu}, {Field::wave, place.slot}, {Field::count, count}});
}

void WaveScript::immediate(std::uint8_t slot) {
  generation() == Generation::gfx9 ? put(Kind::issue, {{Field::slots, 3U << 2U * slot}})
                                   : put(Kind::imm_one, {{Field::wave, slot}});
}

void WaveScript::stalled(std::uint8_t slot) {
  generation() == Generation::gfx9 ? put(Kind::issue, {{Field::slots, 1U << 2U * slot}})
                                   : put(Kind::wave_ready, {{Field::mask, 1U << slot}});
}

void WaveScript::run(Category category) {
  // By category: none, smem, salu, vmem, flat, lds, valu, jump, next, immediate, context, message, bvh.
  constexpr std::array<std::uint8_t, category_count> gfx9_types{0, 0, 1, 2, 14, 6, 5, 12, 13, 0, 29, 15, 0};
  constexpr std::array<std::uint8_t, category_count> rdna_types{0, 1, 0, 35, 30, 41, 18, 3, 4, 0, 6, 9, 118};
  wait(8);
  if (category == Category::immediate) return immediate();
  const bool is_gfx9 = generation() == Generation::gfx9;
  if (is_gfx9) issued();
  inst((is_gfx9 ? gfx9_types : rdna_types)[static_cast<std::size_t>(category)]);
}

Decoded WaveScript::decoded(const Quirks& quirks, const std::vector<std::string>& code) const {
  std::string text;
  for (std::size_t line = 0; line < code.size(); ++line) {
    if (!code[line].empty()) text += in_hex(script_entry + 4 * line) + "\t0\t4\t" + code[line] + '\n';
  }
  TestMemory memory;
  Listing listing = listing_of(memory, text);
  Decoded all = decode(bytes(), {.options = {.quirks = quirks}, .source = code.empty() ? nullptr : &listing});
  must(all.result);
  return all;
}

std::string instructions_of(const KeptWave& wave) {
  return joined(wave.instructions, "; ", [](const Instruction& r) {
    return std::string(name(r.category())) + ' ' + std::to_string(r.time.value) + ' ' + std::to_string(r.stall()) +
           ' ' + std::to_string(r.duration);
  });
}

std::string timeline_of(const KeptWave& wave) {
  return joined(wave.timeline, "; ",
                [](const TimelineEntry& r) { return std::string(name(r.state)) + ' ' + std::to_string(r.duration); });
}

std::string lines_of(const KeptWave& wave) {
  return joined(wave.instructions, " ", [](const Instruction& r) {
    return r.has_pc() ? std::to_string((r.pc.address - script_entry) / 4) : "?";
  });
}

std::string occupancy_of(const Records& records) {
  return joined(records.occupancy, "; ", [](const Occupancy& r) {
    return std::string(1, r.start ? '+' : '-').append(std::to_string(r.time.value)) + ' ' + std::to_string(r.cu) + '.' +
           std::to_string(r.simd) + '.' + std::to_string(r.slot) + ' ' + in_hex(r.entry.address);
  });
}

}  // namespace wavescan::support
