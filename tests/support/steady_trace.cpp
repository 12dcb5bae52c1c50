#include "tests/support/steady_trace.hpp"

#include <deque>

namespace wavescan::support {
namespace {

Header steady_header(Generation generation, Random& random) {
  Header header = plain_header(generation);
  for (const Field field : {Field::dp_rate, Field::exclude_barrier_wait, Field::trans2}) {
    header.word |= header.table().bits(Kind::header, field).put(random.below(8));
  }
  return header;
}

class SteadyWriter {
 public:
  SteadyWriter(Generation generation, Random& random)
      : trace_(steady_header(generation, random)),
        random_(random),
        slots_(random.between(1, is_gfx9() ? 10 : 20)),
        simds_(is_gfx9() ? random.between(1, 4) : 1),
        life_(std::uint64_t{20} << random.below(10)),
        calm_(random.between(2, 12)) {}

  ByteVector write(const Steadiness& shape) {
    trace_.dispatch({});
    trace_.wait(100);
    for (std::size_t step = 0; step < shape.steps; ++step) {
      if (shape.oddity != 0 && random_.one_in(shape.oddity)) do_something_odd();
      const WavePlace place = any_place();
      bool& is_running = running_[place.simd][place.slot];
      if (!is_running || (random_.one_in(life_) && answers_[place.simd][place.slot].empty())) {
        is_running ? trace_.end_wave(place) : trace_.start_wave(place);
        is_running = !is_running;
      }
      if (random_.one_in(100)) random_.one_in(2) ? trace_.start_wave({.cu = 1}) : trace_.end_wave({.cu = 1});
      if (random_.one_in(8 * calm_)) trace_.wait(4 * random_.below(200));
      is_gfx9() ? tick() : run_rdna(place.slot);
    }
    must(trace_.tokens.pad(32));
    return trace_.bytes();
  }

 private:
  [[nodiscard]] bool is_gfx9() const { return trace_.generation() == Generation::gfx9; }

  WavePlace any_place() {
    return {.simd = static_cast<std::uint8_t>(random_.below(simds_)),
            .slot = static_cast<std::uint8_t>(random_.below(slots_))};
  }

  std::uint64_t any(Kind kind, Field field) { return random_.next() & trace_.tokens.table().bits(kind, field).max(); }

  /// gfx9: each SIMD's ISSUE token, among the INST tokens that answer earlier ones.
  void tick() {
    std::uint64_t delta = 1;
    for (std::uint64_t simd = 0; simd < simds_; ++simd) {
      if (random_.one_in(2)) answer(simd, delta);
      std::uint64_t codes = 0;
      for (std::uint64_t slot = 0; slot < slots_; ++slot) {
        if (!running_[simd][slot] || random_.below(slots_ + 1) > 1) continue;
        const std::uint64_t code = random_.one_in(calm_) ? 1 : random_.one_in(calm_) ? 3 : 2;
        constexpr std::array<std::uint8_t, 16> types{5, 5, 5, 5, 28, 18, 1, 17, 0, 16, 2, 3, 14, 6, 12, 13};
        if (code == 2) answers_[simd][slot].push_back(random_.one_in(8 * calm_) ? 15 : random_.pick(types));
        codes |= code << 2 * slot;
      }
      if (codes != 0)
        trace_.put(Kind::issue, {{Field::delta, std::exchange(delta, 0)}, {Field::simd, simd}, {Field::slots, codes}});
      answer(simd, delta);
    }
    trace_.wait(4 * delta);
  }

  void answer(std::uint64_t simd, std::uint64_t& delta) {
    for (std::uint64_t slot = 0; slot < slots_; ++slot) {
      std::deque<std::uint8_t>& waiting = answers_[simd][slot];
      if (waiting.empty() || (waiting.size() < 3 && random_.one_in(3))) continue;
      trace_.put(Kind::inst, {{Field::delta, std::exchange(delta, 0)},
                              {Field::simd, simd},
                              {Field::wave, slot},
                              {Field::op, waiting.front()}});
      waiting.pop_front();
    }
  }

  void run_rdna(std::uint8_t slot) {
    const FieldValue delta{Field::delta, random_.below(4)};
    const FieldValue mask{
        Field::mask, (random_.one_in(4) ? random_.next() : 1U << slot) % (1U << std::min<std::uint64_t>(slots_, 16))};
    const bool has_halves = trace_.generation() != Generation::gfx1250;
    constexpr std::array<std::uint8_t, 12> types{0, 1, 3, 4, 9, 10, 10, 11, 19, 35, 41, 82};
    if (random_.one_in(calm_)) {
      trace_.put(Kind::wave_ready, {delta, mask});
    } else if (random_.one_in(calm_)) {
      random_.one_in(2) ? trace_.put(Kind::immediate, {delta, mask})
                        : trace_.put(Kind::imm_one, {delta, {Field::wave, slot}});
    } else if (random_.one_in(2)) {
      trace_.put(Kind::inst, {delta,
                              {Field::wave, slot},
                              {Field::op, random_.pick(types)},
                              has_halves ? FieldValue{Field::upper_half, random_.one_in(8)} : FieldValue{Field::tp}});
    } else if (has_halves) {
      trace_.put(Kind::valu_inst, {delta, {Field::wave, slot}, {Field::upper_half, random_.one_in(8)}});
    } else {
      trace_.put(Kind::inst, {delta, {Field::wave, slot}, {Field::op, 10}});
      trace_.put(Kind::valu_inst, {{Field::code, random_.below(4)}});
    }
    if (random_.one_in(2)) trace_.put(Kind::nop);
  }

  void do_something_odd() {
    const WavePlace place = any_place();
    const TokenTable& table = trace_.tokens.table();
    const auto put_for_wave = [&](Kind kind, FieldValue own) {
      std::vector<FieldValue> fields{own, {Field::wave, place.slot}};
      if (is_gfx9()) fields.push_back({Field::simd, place.simd});
      must(trace_.tokens.put(kind, fields));
    };
    const auto inst = [&](std::uint64_t op) { put_for_wave(Kind::inst, {Field::op, op}); };
    switch (random_.below(10)) {
      case 0:
      case 1: trace_.wait(((std::uint64_t{16} << random_.below(32)) + 4 * random_.below(5) - 8)); break;
      case 2:
      case 3: {
        const Kind kind = random_.pick(table.formats()).kind;
        if (kind == Kind::header) return must(trace_.tokens.header(steady_header(trace_.generation(), random_)));
        trace_.put_random(kind, random_);
        if (kind == Kind::wave_start_ext && table.has_extensions() && random_.one_in(2)) {
          must(trace_.tokens.extension(wrapping_cast<std::uint8_t>(random_.next())));
        }
        break;
      }
      case 4:
        if (!is_gfx9() || answers_[place.simd][place.slot].empty()) return inst(any(Kind::inst, Field::op));
        answers_[place.simd][place.slot].back() =
            static_cast<std::uint8_t>(random_.one_in(2) ? random_.between(19, 24) : random_.below(32));
        break;
      case 5:
        inst(is_gfx9() ? 7 : random_.one_in(2) ? 5 : 117);
        put_for_wave(Kind::new_pc, {Field::pc, random_.between(0x400, 0x600)});
        break;
      case 6:
        trace_.put(Kind::wave_start,
                   {{Field::simd, place.simd}, {Field::wave, place.slot}, {Field::count, random_.between(64, 75)}});
        break;
      case 7: running_[place.simd][place.slot] = !running_[place.simd][place.slot]; break;
      case 8:  // A flood in one cycle.
        for (std::uint64_t left = random_.between(60, 70); left > 0; --left) inst(is_gfx9() ? 5 : 0);
        break;
      default: must(trace_.tokens.raw(random_.next(), table.unit_nibbles() * random_.between(1, 3)));
    }
  }

  TraceBuilder trace_;
  Random& random_;
  std::uint64_t slots_;
  std::uint64_t simds_;
  std::uint64_t life_;
  std::uint64_t calm_;
  std::array<std::array<bool, 32>, 4> running_{};
  std::array<std::array<std::deque<std::uint8_t>, 32>, 4> answers_;  ///< gfx9: the types of the pending issues.
};

}  // namespace

ByteVector steady_trace(Generation generation, const Steadiness& shape, Random& random) {
  return SteadyWriter(generation, random).write(shape);
}

}  // namespace wavescan::support
