#include "host/export/html/pieces.hpp"

#include "host/export/html/budget.hpp"
#include "host/export/html/encoding.hpp"

namespace wavescan::host::html {
namespace {

constexpr std::size_t longest_run = 256;
constexpr std::size_t cached_places = 1U << 14U;

}  // namespace

WavePacker::WavePacker(Folder& folder, const TraceFile& trace, std::size_t weight)
    : waves(budget::waves / weight), detail(budget::detail / weight), folder_(folder), trace_(trace) {}

void WavePacker::add(const Wave& wave, const StateCycles& states) {
  const std::uint64_t begin = moment(wave.begin_time);
  if (wave.is_first_piece() && waves.wants(begin))
    rests_[wave.number] = {.serial = wave.number + 1, .state_time = begin};
  const auto found = rests_.find(wave.number);
  if (found == rests_.end()) return;
  Rest& rest = found->second;
  add_states(wave, rest);
  add_instructions(wave, rest);
  if (wave.goes_on) return;
  const std::optional<std::uint64_t> number = folder_.number_in_folder(trace_, wave.dispatch);
  waves.add(begin, varints({rest.serial, begin, life_of(wave), wave.simd, wave.slot, wave.is_complete() ? 1U : 0U,
                            number ? *number + 1 : 0, wave.instructions_before + wave.instructions.size(), states[0],
                            states[1], states[2], states[3]}));
  rests_.erase(found);
}

void WavePacker::add(const MarkerSpan& span, std::size_t row) {
  const std::uint64_t begin = moment(span.scope.begin);
  if (!detail.wants(begin)) return;
  detail.add(begin,
             varints({span.wave.simd * 256U + span.wave.slot, begin, 2, saturating_subtract(moment(span.end), begin),
                      moment(span.wave.begin_time), span.around.size(), row, std::to_underlying(span.ending)}));
}

void WavePacker::add_states(const Wave& wave, Rest& rest) {
  std::uint64_t& time = rest.state_time;
  if (!detail.wants(time) || time > period.end) return;
  rest.states.insert(rest.states.end(), wave.timeline.begin(), wave.timeline.end());
  gsl::span<const TimelineEntry> left = rest.states;
  while (left.size() > (wave.goes_on ? longest_run : 0) && detail.wants(time)) {
    const gsl::span<const TimelineEntry> run = left.first(std::min(left.size(), longest_run));
    left = left.subspan(run.size());
    const std::uint64_t begin = time;
    std::string bytes = varints({rest.serial, begin, 1, run.size()});
    for (const TimelineEntry& entry : run) {
      protozero::add_varint_to_buffer(&bytes, 4 * cycles_of(entry) + state_index(entry));
      time += cycles_of(entry);
    }
    if (period.meets(begin, time)) detail.add(begin, std::move(bytes), 2 * rest.serial);
  }
  rest.states.erase(rest.states.begin(), rest.states.end() - std::ssize(left));
}

void WavePacker::add_instructions(const Wave& wave, Rest& rest) {
  if (!rest.takes_instructions) return;
  rest.instructions.insert(rest.instructions.end(), wave.instructions.begin(), wave.instructions.end());
  gsl::span<const Instruction> left = rest.instructions;
  std::uint64_t& time = rest.run_time;
  while (left.size() > (wave.goes_on ? longest_run : 0)) {
    time = std::max(time, moment(left[0].time));  // A wave's runs must keep their order.
    rest.takes_instructions = detail.wants(time) && time <= period.end;
    if (!rest.takes_instructions) return;
    if (left.size() > longest_run && moment(left[longest_run].time) < period.begin) {
      left = left.subspan(longest_run);
    } else {
      detail.add(time, pack_run(left, rest.serial), 2 * rest.serial + 1);
    }
  }
  rest.instructions.erase(rest.instructions.begin(), rest.instructions.end() - std::ssize(left));
}

std::string WavePacker::pack_run(gsl::span<const Instruction>& instructions, std::uint64_t serial) {
  const Pc first = resolved(instructions[0].pc);
  const std::uint64_t begin = moment(instructions[0].time);
  std::uint64_t address = first.address;
  auto finish = static_cast<std::int64_t>(begin);
  std::array<std::array<std::int64_t, 4>, 16> latest{};
  std::string bytes;
  std::size_t count = 0;
  for (; count < std::min(instructions.size(), longest_run); ++count) {
    const Instruction& instruction = instructions[count];
    const Pc pc = resolved(instruction.pc);
    if (pc.code_object_id != first.code_object_id) break;
    const auto time = static_cast<std::int64_t>(moment(instruction.time));
    const std::int64_t stall = instruction.stall();
    const std::array<std::int64_t, 4> fields{wrapping_cast<std::int64_t>(wrapping_subtract(pc.address, address)),
                                             wrapping_subtract(time, finish), stall,
                                             wrapping_subtract(instruction.duration, stall)};
    address = pc.address;
    finish = wrapping_add(time, instruction.duration);

    const unsigned category = std::to_underlying(instruction.category());
    unsigned head = category;
    const std::size_t head_position = bytes.size();
    bytes += '\0';
    for (unsigned field = 0; field < fields.size(); ++field) {
      if (std::exchange(latest[category][field], fields[field]) == fields[field]) continue;
      head |= 16U << field;
      protozero::add_varint_to_buffer(&bytes, protozero::encode_zigzag64(fields[field]));
    }
    bytes[head_position] = static_cast<char>(head);
  }
  instructions = instructions.subspan(count);
  return varints({serial, begin, 0, count, first.code_object_id, first.address}) + bytes;
}

Pc WavePacker::resolved(Pc pc) {
  if (pc.code_object_id != 0 || pc.address == 0) return pc;
  places_.resize(cached_places);
  auto& [address, place] = places_[pc.address / 4 % cached_places];
  if (std::exchange(address, pc.address) != pc.address) place = folder_.resolve(trace_.capture, pc).pc;
  return place;
}

}  // namespace wavescan::host::html
