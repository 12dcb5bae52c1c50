#include "tests/support/trace_builder.hpp"

#include <utility>

namespace wavescan::support {

TraceBuilder::TraceBuilder(const Header& header) : tokens(memory_, header.generation) {
  must(tokens.header(header));
  if (header.generation == Generation::gfx9) must(tokens.start_clock(0x1234'5678'9AB1));
}

NibbleOffset TraceBuilder::start_of_last(Kind kind) const {
  return {tokens.position().value - tokens.table().format(kind)->length / 4U};
}

NibbleOffset TraceBuilder::put(Kind kind, std::initializer_list<FieldValue> fields) {
  must(tokens.put(kind, fields));
  return start_of_last(kind);
}

NibbleOffset TraceBuilder::dispatch(Queue queue, const Launch& launch) {
  must(state.write(queue, Register::threads_x, launch.workgroup[0]));
  must(state.write(queue, Register::threads_y, launch.workgroup[1]));
  must(state.write(queue, Register::threads_z, launch.workgroup[2]));
  must(state.write(queue, Register::program_low, bits(39, 8).as<std::uint32_t>(launch.entry)));
  must(state.write(queue, Register::program_high, bits(47, 40).as<std::uint32_t>(launch.entry)));
  must(state.write(queue, Register::rsrc1, launch.rsrc1));
  must(state.write(queue, Register::rsrc2, launch.rsrc2));
  const bool is_gfx9 = generation() == Generation::gfx9;
  const std::uint64_t initiator = initiator_bits::launch.mask() | initiator_bits::wave32.put(launch.wave32 && !is_gfx9);
  must(state.launch(queue, static_cast<std::uint32_t>(initiator)));
  return start_of_last(is_gfx9 ? Kind::reg_cs : Kind::reg_init);
}

NibbleOffset TraceBuilder::start_wave(WavePlace place, Queue queue) {
  const std::uint64_t full_wave = generation() == Generation::gfx9 ? 64 : 127;
  return put(Kind::wave_start, {{Field::sa, place.sa},
                                {Field::cu, place.cu},
                                {Field::simd, place.simd},
                                {Field::wave, place.slot},
                                {Field::me, queue.me},
                                {Field::pipe, queue.pipe},
                                {Field::count, full_wave}});
}

NibbleOffset TraceBuilder::end_wave(WavePlace place) {
  return put(Kind::wave_end,
             {{Field::sa, place.sa}, {Field::cu, place.cu}, {Field::simd, place.simd}, {Field::wave, place.slot}});
}

NibbleOffset TraceBuilder::lose_packets() {
  if (generation() == Generation::gfx9)
    return put(Kind::misc, {{Field::type, std::to_underlying(Gfx9Misc::packet_lost)}});
  return put(generation() == Generation::gfx10 ? Kind::misc : Kind::timestamp, {{Field::packet_lost, 1}});
}

void TraceBuilder::put_random(Kind kind, Random& random) {
  const TokenFormat& format = *tokens.table().format(kind);
  std::vector<FieldValue> fields;
  if (format.delta.width != 0) fields.push_back({Field::delta, random.next() & format.delta.max()});
  for (const auto& [field, place] : format.fields.span()) fields.push_back({field, random.next() & place.max()});
  must(tokens.put(kind, fields));
}

void TraceBuilder::run_instructions(std::size_t count, std::uint8_t slot, Random& random) {
  for (std::size_t done = 0; done < count; ++done) {
    const std::uint64_t choice = random.below(8);
    if (generation() == Generation::gfx9) {
      constexpr std::uint64_t issued = 2;
      put(Kind::issue, {{Field::delta, 1}, {Field::slots, issued << (2U * slot)}});
      put(Kind::inst, {{Field::delta, random.below(2)}, {Field::wave, slot}, {Field::op, choice < 2 ? 1U : 5U}});
    } else if (choice == 0) {
      put(Kind::imm_one, {{Field::delta, random.between(1, 7)}, {Field::wave, slot}});
    } else if (choice == 1) {
      put(Kind::wave_ready, {{Field::delta, 1}, {Field::mask, std::uint64_t{1} << (slot % 16U)}});
      put(Kind::inst, {{Field::delta, random.between(1, 3)}, {Field::wave, slot}, {Field::op, 0}});
    } else if (generation() == Generation::gfx1250) {
      // VALU_INST belongs to the wave that last ran a VALU instruction, so the first must be a long one.
      if (done < 2 || choice == 2) put(Kind::inst, {{Field::delta, 1}, {Field::wave, slot}, {Field::op, 10}});
      put(Kind::valu_inst, {{Field::code, random.below(4)}});
    } else {
      put(Kind::valu_inst, {{Field::delta, random.between(1, 7)}, {Field::wave, slot}});
      if (tokens.position().is_high()) put(Kind::nop);
      put(Kind::alu_exec, {{Field::delta, random.below(4)}, {Field::unit, 2}});
    }
    if (random.one_in(16)) wait(4 * random.between(1, 40));
  }
}

ByteVector random_trace(Generation generation, std::size_t count, Random& random) {
  TraceBuilder trace(generation);
  const gsl::span<const TokenFormat> formats = trace.tokens.table().formats();
  for (std::size_t written = 0; written < count;) {
    const Kind kind = random.pick(formats).kind;
    if (kind == Kind::header) continue;
    trace.put_random(kind, random);
    if (kind == Kind::wave_start_ext && trace.tokens.table().has_extensions() && random.one_in(2)) {
      must(trace.tokens.extension(wrapping_cast<std::uint8_t>(random.next())));
    }
    ++written;
  }
  return trace.bytes();
}

}  // namespace wavescan::support
