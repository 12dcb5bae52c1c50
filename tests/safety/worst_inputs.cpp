#include "tests/safety/worst_inputs.hpp"

#include "core/cut/locator.hpp"
#include "core/stitch/decoder.hpp"

namespace wavescan::support {
namespace {

class RepeatedCode final : public InstructionSource {
 public:
  explicit RepeatedCode(gsl::span<const std::string_view> lines) : lines_(lines) {}
  Result<std::optional<InstructionText>> read(Pc pc) override {
    ++reads;
    return InstructionText{lines_[pc.address / 4 % lines_.size()], 4};
  }

  std::uint64_t reads = 0;

 private:
  gsl::span<const std::string_view> lines_;
};

class DeafListener final : public DecodeListener {};

class DeafSink final : public CutSink {
 public:
  Result<> write(std::size_t /*range*/, Bytes /*piece*/) override { return {}; }
  Result<> close(std::size_t /*range*/) override { return {}; }
};

void feed_all(Bytes trace, FunctionRef<Result<>(Bytes, bool)> feed) {
  constexpr std::size_t chunk = 4093;
  for (; trace.size() > chunk; trace = trace.subspan(chunk)) must(feed(trace.first(chunk), false));
  must(feed(trace, true));
}

void launch_only(WaveScript& trace) { must(trace.state.launch({}, 1)); }

void start_once(WaveScript& trace, std::uint64_t round, std::uint8_t slots = 1) {
  for (std::uint8_t slot = 0; round == 0 && slot < slots; ++slot) trace.start({.slot = slot});
}

/// A wave of one instruction, at an address where no wave has been.
void wave_in_new_code(WaveScript& trace, std::uint64_t round, double /*part*/) {
  must(trace.state.write({}, Register::program_low, static_cast<std::uint32_t>((round + 1) << 12U)));
  trace.start();
  trace.run(Category::valu);
  trace.run(Category::valu);
  trace.end();
}

}  // namespace

ByteVector WorstInput::trace(std::size_t size) const {
  WaveScript script = generation == Generation::gfx12 ? WaveScript(generation, {{Field::exclude_barrier_wait, 1}})
                                                      : WaveScript(generation);
  must(script.state.enable_markers());
  for (std::uint64_t round = 0; script.tokens.bytes().size() < size; ++round)
    write(script, round, static_cast<double>(script.tokens.bytes().size()) / static_cast<double>(size));
  return script.bytes();
}

std::uint64_t WorstInput::run(Bytes trace, Memory& memory) const {
  if (job == Job::scan) {
    Locator locator(memory, {Selection::Unit::dispatches, 0}, {});
    feed_all(trace, [&](Bytes chunk, bool last) { return locator.feed(chunk, last); });
    DeafSink sink;
    Scanner scanner(memory, {.times = ScanTimes::exact, .interest = Interest::state_and_waves});
    feed_all(trace, [&](Bytes chunk, bool last) { return scanner.feed(chunk, last, sink); });
    Cutter cutter(memory, {});
    must(cutter.add({{trace.size() / 2}}));
    feed_all(trace, [&](Bytes chunk, bool last) { return cutter.feed(chunk, last, sink); });
    return 0;
  }
  RepeatedCode source(code);
  DeafListener listener;
  Decoder decoder(memory, {}, all_records, listener, job == Job::stitch ? &source : nullptr);
  feed_all(trace, [&](Bytes chunk, bool last) { return decoder.feed(chunk, last); });
  return source.reads;
}

std::vector<WorstInput> worst_inputs() {
  using enum WorstInput::Job;
  using enum Generation;
  using Round = std::uint64_t;
  return {
      {"nothing but dispatches", scan, gfx9, [](WaveScript& trace, Round, double) { launch_only(trace); }},
      {"dispatches whose waves never end", scan, gfx11,
       [](WaveScript& trace, Round round, double) {
         launch_only(trace);
         trace.start({.cu = static_cast<std::uint8_t>(round % 8), .slot = static_cast<std::uint8_t>(round / 8 % 16)});
       }},
      {"code objects in falling order, then displaced", scan, gfx12,
       [](WaveScript& trace, Round round, double part) {
         const std::uint64_t address = (std::uint64_t{1} << 40U) - 4096 * round;
         must(trace.state.load({round + 1, address, part < 0.9 ? 4096 : UINT32_MAX, true}));
       }},
      {"a clock reset that is never answered", scan, gfx9,
       [](WaveScript& trace, Round round, double) {
         if (round == 0) trace.put(Kind::misc, {{Field::type, std::to_underlying(Gfx9Misc::time_reset)}});
         must(trace.tokens.pad(64));
       }},
      {"nothing but clock resets", scan, gfx9,
       [](WaveScript& trace, Round, double) {
         trace.put(Kind::misc, {{Field::type, std::to_underlying(Gfx9Misc::time_reset)}});
       }},
      {"a wave start that is extended for ever", scan, gfx12,
       [](WaveScript& trace, Round round, double) {
         if (round == 0) trace.put(Kind::wave_start_ext);
         must(trace.tokens.extension(0xFF));
       }},
      {"long tokens that frame alike from every nibble", scan, gfx10,
       [](WaveScript& trace, Round, double) { must(trace.tokens.raw(0x9999999999999999, 16)); }},

      {"issues that are all withdrawn at the end", decode, gfx9,
       [](WaveScript& trace, Round round, double part) {
         start_once(trace, round);
         constexpr std::uint64_t message = 15;
         part < 0.66 ? trace.issued() : trace.inst(message);
       }},
      {"stalls without an issue", decode, gfx9,
       [](WaveScript& trace, Round round, double part) {
         start_once(trace, round);
         part < 0.5 ? trace.stalled() : trace.run(Category::valu);
       }},
      {"counter samples between changes of their interval", decode, gfx9,
       [](WaveScript& trace, Round round, double) {
         trace.wait(64);
         trace.put(Kind::perf);
         if (round % 64 == 63) must(trace.state.agent_info(AgentInfo::counter_interval, 4));
       }},
      {"waves that bury one another in a slot", decode, gfx11,
       [](WaveScript& trace, Round, double part) { part < 0.5 ? trace.start() : trace.end(); }},
      {"ready tokens that overtake their whole cycle", decode, gfx11,
       [](WaveScript& trace, Round round, double) {
         start_once(trace, round, 16);
         trace.put(Kind::wave_ready, {{Field::mask, 0xFFFF}});
       }},
      {"sixteen instructions a token", decode, gfx12,
       [](WaveScript& trace, Round round, double) {
         start_once(trace, round, 16);
         trace.put(Kind::immediate, {{Field::mask, 0xFFFF}, {Field::delta, 1}});
       }},
      {"losses with every slot in use", decode, gfx1250,
       [](WaveScript& trace, Round round, double) {
         start_once(trace, round, 16);
         trace.lose_packets();
       }},

      {"code that never leaves a token", stitch, gfx11, wave_in_new_code, {"s_delay_alu instid0(VALU_DEP_1)"}},
      {"code that never matches", stitch, gfx9, wave_in_new_code, {"s_nop 0"}},
      {"a jump to a new place at every instruction",
       stitch,
       gfx11,
       [](WaveScript& trace, Round round, double) {
         start_once(trace, round);
         trace.run(Category::salu);
         trace.jump_target(0x1000 + (round * 0x9E3779B1 % (1U << 24U) << 12U));
       },
       {"s_setpc_b64 s[0:1]"}},
      {"barrier waits that nothing settles",
       stitch,
       gfx12,
       [](WaveScript& trace, Round round, double) {
         start_once(trace, round);
         trace.run(Category::immediate);
       },
       {"s_barrier_wait 0xffff", "s_nop 0"}},
  };
}

}  // namespace wavescan::support
