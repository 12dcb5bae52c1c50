// The writers of tokens and of state, run by a script: what they accept reads back with the times that they meant.
// The input is a generation, and then steps of a call and the eight bytes of its argument.
#include "fuzz/support/input.hpp"
#include "tests/support/scan_log.hpp"
#include "tests/support/synthetic_writers.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

constexpr std::size_t step_size = 9;

class Script {
 public:
  Script(Memory& memory, Generation generation) : generation_(generation), tokens_(memory, generation) {}

  Result<> run(Bytes steps, bool with_clock) {
    TRY(tokens_.header(plain_header(generation_)));
    if (with_clock && generation_ == Generation::gfx9) TRY(tokens_.start_clock(1000));
    TRY(state_.enable_markers());
    for (; steps.size() >= step_size; steps = steps.subspan(step_size)) {
      const Result<> done = step(std::to_integer<unsigned>(steps[0]), load<std::uint64_t>(steps, 1), with_clock);
      if (!done && done.error().kind() != ErrorKind::invalid_argument) return done;
    }
    return {};
  }

  void check_reading() const {
    const ScanLog log = scan(tokens_.bytes());
    ensure(std::ranges::equal(log.dispatches, launches_, {}, &Dispatch::time) && log.unknown_tokens.empty());
  }

 private:
  Result<> step(unsigned call, std::uint64_t value, bool with_clock) {
    const auto word = wrapping_cast<std::uint32_t>(value);
    const Queue queue{static_cast<std::uint8_t>(call / 16 % 2), static_cast<std::uint8_t>(call / 32 % 4)};
    switch (call % 16) {
      // Without its clock, gfx9 spends a token on each 1,020 cycles.
      case 0: return tokens_.wait(with_clock ? word : word % 20'000);
      case 1: return tokens_.pad(value % 8 * 2);
      case 2: return state_.write(queue, static_cast<Register>(value % register_count), word);
      case 3: return state_.load({.id = value % 5, .address = value, .size = word}, queue);
      case 4: return state_.unload(value % 5, queue);
      case 5: return state_.agent_info(AgentInfo::counter_interval, word);
      case 6: return state_.event(queue, EventId::cs_partial_flush);
      case 7: return tokens_.put(Kind::wave_end, {{static_cast<Field>(value % field_names.size()), value >> 56U}});
      case 8:
        TRY(tokens_.put(Kind::wave_start_ext));
        return tokens_.table().has_extensions() ? tokens_.extension(wrapping_cast<std::uint8_t>(value)) : Result<>{};
      case 9: return tokens_.put(Kind::new_pc, {{Field::pc, value}});
      default:
        TRY(state_.launch(queue, 1));
        launches_.push_back(tokens_.time());
        return {};
    }
  }

  Generation generation_;
  SyntheticTokens tokens_;
  SyntheticState state_{tokens_};
  std::vector<Cycles> launches_;
};

}  // namespace

WAVESCAN_FUZZ(input) {
  if (input.empty()) return;
  Random random = choices_for(input);
  const auto first = std::to_integer<std::size_t>(input[0]);
  TestMemory memory(budget_for(random, 400));
  Script script(memory, all_generations[first % all_generations.size()]);
  const Result<> written = script.run(input.subspan(1), first >= 128);
  if (!written) return ensure(written.error().cause == Cause::budget_exceeded);
  script.check_reading();
}
