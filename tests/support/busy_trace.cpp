#include "tests/support/busy_trace.hpp"

#include <utility>

namespace wavescan::support {
namespace {

Header busy_header(Generation generation, Random& random) {
  Header header = plain_header(generation);
  for (const Field field : {Field::dp_rate, Field::exclude_barrier_wait, Field::trans2}) {
    header.word |= header.table().bits(Kind::header, field).put(random.below(8));
  }
  return header;
}

class BusyWriter {
 public:
  BusyWriter(Generation generation, Random& random) : trace_(busy_header(generation, random)), random_(random) {}

  ByteVector write(std::size_t steps) {
    must(trace_.state.enable_markers());
    if (random_.one_in(2)) load_code();
    trace_.dispatch({});
    trace_.wait(100);
    for (std::size_t step = 0; step < steps; ++step) {
      const auto slot = static_cast<std::uint8_t>(random_.below(3));
      if (random_.one_in(12)) {
        change_lifetime(slot);
      } else if (random_.one_in(20)) {
        something_rare(slot);
      } else {
        is_gfx9() ? run_gfx9(slot) : run_rdna(slot);
      }
      if (random_.one_in(4)) trace_.wait(4 * random_.below(6));
    }
    must(trace_.tokens.pad(32));
    return trace_.bytes();
  }

 private:
  [[nodiscard]] bool is_gfx9() const { return trace_.generation() == Generation::gfx9; }

  void load_code() { must(trace_.state.load({.id = 5, .address = 0x800, .size = 0x4000, .from_start = true})); }

  void change_lifetime(std::uint8_t slot) {
    const WavePlace place{.cu = static_cast<std::uint8_t>(random_.one_in(4) ? 1 : 0), .slot = slot};
    bool& running = running_[place.cu][slot];
    if (random_.one_in(12)) running = !running;  // A start or an end goes missing.
    running ? trace_.end_wave(place) : trace_.start_wave(place, {.pipe = static_cast<std::uint8_t>(random_.one_in(8))});
    running = !running;
  }

  void something_rare(std::uint8_t slot) {
    switch (random_.below(12)) {
      case 0: trace_.lose_packets(); break;
      case 1:
        is_gfx9() ? trace_.put(Kind::misc, {{Field::type, std::to_underlying(Gfx9Misc::save_context)}})
                  : trace_.put(Kind::misc, {{Field::save_context, 1}});
        break;
      case 2:
      case 3: trace_.put(Kind::wave_start, {{Field::wave, slot}, {Field::count, random_.between(66, 75)}}); break;
      case 4: trace_.put(Kind::shader_data, {{Field::wave, slot}, {Field::data, random_.below(1000)}}); break;
      case 5: trace_.dispatch({}, {.entry = 0x100 * random_.between(0x10, 0x18)}); break;
      case 6: load_code(); break;
      case 7:
        if (is_gfx9()) {
          trace_.put(Kind::perf, {{Field::cu, random_.below(2)}, {Field::counter1, random_.between(1, 99)}});
        } else if (trace_.generation() != Generation::gfx10) {
          trace_.put(Kind::timestamp, {{Field::realtime, 1}, {Field::value, realtime_ += random_.below(3)}});
        }
        break;
      case 8:
        if (random_.one_in(4)) must(trace_.state.agent_info(AgentInfo::counter_interval, 40));
        break;
      default: trace_.put(Kind::new_pc, {{Field::wave, slot}, {Field::pc, random_.between(0x400, 0x600)}});
    }
  }

  void run_gfx9(std::uint8_t slot) {
    const auto issue = [&](std::uint64_t code) {
      trace_.put(Kind::issue, {{Field::delta, random_.below(2)}, {Field::slots, code << 2U * slot}});
    };
    const auto inst = [&](std::uint64_t type) {
      trace_.put(Kind::inst, {{Field::delta, random_.below(2)}, {Field::wave, slot}, {Field::op, type}});
    };
    constexpr std::array<std::uint8_t, 12> listed{5, 5, 5, 5, 5, 1, 1, 0, 14, 6, 13, 7};
    if (random_.one_in(4)) return issue(random_.one_in(2) ? 1 : 3);
    issue(2);
    if (random_.one_in(5)) return inst(random_.below(32));
    const bool two_pending = random_.one_in(4);
    if (two_pending) issue(2);
    if (random_.one_in(8)) issue(3);
    inst(random_.pick(listed));
    if (two_pending) inst(random_.pick(listed));
  }

  void run_rdna(std::uint8_t slot) {
    const FieldValue delta{Field::delta, random_.below(4)};
    constexpr std::array<std::uint8_t, 16> common{0, 0, 10, 10, 1, 3, 4, 5, 6, 9, 19, 35, 41, 79, 117, 117};
    const std::uint64_t any_type = random_.next() & trace_.tokens.table().bits(Kind::inst, Field::op).max();
    switch (random_.below(10)) {
      case 0:
      case 1: trace_.put(Kind::wave_ready, {delta, {Field::mask, random_.below(8)}}); break;
      case 2: trace_.put(Kind::immediate, {delta, {Field::mask, random_.below(8)}}); break;
      case 3: trace_.put(Kind::imm_one, {delta, {Field::wave, slot}}); break;
      case 4: trace_.put(Kind::inst, {delta, {Field::wave, slot}, {Field::op, any_type}}); break;
      case 5:
      case 6: trace_.put(Kind::inst, {delta, {Field::wave, slot}, {Field::op, random_.pick(common)}}); break;
      default:
        trace_.generation() == Generation::gfx1250
            ? trace_.put(Kind::valu_inst, {{Field::code, random_.below(8)}})
            : trace_.put(Kind::valu_inst, {delta, {Field::wave, slot}, {Field::upper_half, random_.one_in(8)}});
    }
    if (random_.one_in(2)) trace_.put(Kind::nop);
  }

  TraceBuilder trace_;
  Random& random_;
  std::array<std::array<bool, 3>, 2> running_{};
  std::uint64_t realtime_ = 1000;
};

}  // namespace

ByteVector busy_trace(Generation generation, std::size_t steps, Random& random) {
  return BusyWriter(generation, random).write(steps);
}

Result<std::optional<InstructionText>> RandomCode::read(Pc pc) {
  static constexpr auto common = std::to_array<std::string_view>(
      {"v_add_f32 v0, v1", "v_mov_b64 v[0:1], 0", "v_mfma_scale_f32_16x16x128_f8f6f4", "s_add_u32 s0, 1", "s_nop 0",
       "s_barrier_wait -1", "ds_read_b32 v0", "s_delay_alu 0", "exp mrt0", "flat_store_b32 v0", "scratch_load_b32 v0",
       "s_dcache_wb", "image_bvh_intersect_ray"});
  static constexpr auto rare = std::to_array<std::string_view>(
      {"s_waitcnt 0", "s_cbranch_scc0 65530", "s_branch 3", "global_load_dword v0", "s_load_dword s0", "s_endpgm"});
  Random random(seed_ ^ wrapping_multiply(pc.address, 0x1'0001) ^ pc.code_object_id);
  if (random.one_in(400)) return std::nullopt;
  return InstructionText{random.one_in(40) ? random.pick(rare) : random.pick(common), random.one_in(3) ? 8U : 4U};
}

}  // namespace wavescan::support
