// Stitching against a source that says anything, anywhere. The input is lines of code, a zero byte, and a trace.
#include <set>

#include "fuzz/support/input.hpp"
#include "tests/support/decoded.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// The lines repeat through all of memory. The first letter of each gives its size, or says what to do instead.
/// After `#` come an ELF machine and machine code.
class HostileCode final : public InstructionSource {
 public:
  explicit HostileCode(Bytes text) : lines_(1) {
    for (const std::byte byte : text) {
      byte == std::byte{'\n'} ? static_cast<void>(lines_.emplace_back())
                              : lines_.back().push_back(static_cast<char>(byte));
    }
  }

  Result<MachineCode> code_at(Pc pc) override {
    const std::string& line = line_at(pc);
    if (line.size() < 3 || line[0] != '#') return MachineCode{};
    answered.insert(pc);
    text_ = std::vector<char>(line.begin() + 2, line.end());
    return MachineCode{gsl::as_bytes(gsl::span(text_)), find_code_target(static_cast<std::uint8_t>(line[1]))};
  }

  Result<std::optional<InstructionText>> read(Pc pc) override {
    const std::string& line = line_at(pc);
    if (line.empty()) return std::nullopt;
    if (line[0] == '!') return fail(Cause::stopped_by_caller);
    if (line[0] == '~') ++shift_;  // Later answers contradict earlier ones.
    answered.insert(pc);
    text_ = std::vector<char>(line.begin() + 1, line.end());  // So that ASan sees a text kept, or read past its end.
    const auto digit = static_cast<std::uint64_t>(line[0] & 0xF);
    return InstructionText{{text_.data(), text_.size()}, digit < 10 ? digit : UINT64_MAX - (digit - 10)};
  }

  std::set<Pc> answered;

 private:
  const std::string& line_at(Pc pc) const {
    ensure(pc != Pc{});
    return lines_[(pc.address / 4 + shift_) % lines_.size()];
  }

  std::vector<std::string> lines_;
  std::vector<char> text_;
  std::size_t shift_ = 0;
};

}  // namespace

std::size_t support::start_of_trace(Bytes input) {
  return static_cast<std::size_t>(std::ranges::find(input, std::byte{0}) - input.begin()) + 1;
}

WAVESCAN_FUZZ(input) {
  Random random = choices_for(input);
  const std::size_t split = start_of_trace(input) - 1;
  HostileCode code(input.first(split));
  const Bytes trace = input.subspan(std::min(split + 1, input.size()));
  DecodeSettings settings{.options = {.limits = {.instruction_lines = 3000}}, .wanted = {.instructions = true}};
  if (random.one_in(3)) settings.options.quirks = quirks_of_0_1_6;
  const Decoded bare = decode(trace, settings);
  settings.source = &code;
  const Decoded stitched = decode(trace, settings);

  // Code can only stop the decode by an error of its own or by the limit, and loses no wave and no record.
  if (stitched.result != bare.result) {
    const Cause cause = stitched.result.error().cause;
    ensure(cause == Cause::stopped_by_caller || cause == Cause::too_many_instruction_lines);
  } else {
    ensure(stitched.waves.size() == bare.waves.size());
  }
  for (std::size_t i = 0; i < stitched.waves.size(); ++i) {
    const std::vector<Instruction>& records = stitched.waves[i].instructions;
    const std::size_t traced = bare.waves.at(i).instructions.size();
    ensure(records.size() >= traced && records.size() <= (stitched.generation == Generation::gfx12 ? 2 : 1) * traced);
    for (const Instruction& record : records) ensure(!record.has_pc() || code.answered.contains(record.pc));
    // Code that does not fit leaves no mark.
    if (stitched.waves[i].wave.has_wrong_code() && !settings.options.quirks.wrong_code_tolerated) {
      ensure(records == bare.waves[i].instructions);
    }
  }
}
