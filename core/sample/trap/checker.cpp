#include "core/sample/trap/checker.hpp"

#include <algorithm>

#include "core/base/chips.hpp"
#include "core/base/ordered_map.hpp"
#include "core/code/elf.hpp"
#include "core/sample/consumer.hpp"
#include "core/sample/trap/watched_wave.hpp"

namespace wavescan::trap {
namespace {

constexpr std::size_t samples_per_round = 32;
constexpr std::uint32_t most_waves_at_once = 5;

DeviceSettings random_settings(std::uint64_t round, Dice& dice) {
  DeviceSettings settings{.sampling = round % 2 == 0 ? TrapCause::host_trap : TrapCause::stochastic,
                          .capacity = 1 + dice.below(Device::largest_capacity)};
  settings.watermark = 1 + dice.below(settings.capacity);
  settings.has_mailbox = !dice.one_in(5);
  settings.has_event = !dice.one_in(5);
  settings.has_stride = dice.one_in(3);
  // Often across a multiple of 4 GiB, where a forgotten carry shows.
  settings.base += std::uint64_t{dice.below(256)} << 32U;
  settings.base -= std::uint64_t{64} * dice.below(dice.one_in(2) ? settings.capacity + 2 : 1U << 20U);
  return settings;
}

class Round {
 public:
  Round(const HandlerCode& code, std::uint64_t index, Dice& dice, const BreachSink& sink, CheckReport& report)
      : code_(code), dice_(dice), sink_(sink), report_(report), device_(random_settings(index, dice)) {}

  /// `waves` has an empty place for each that may run at once.
  void run(gsl::span<std::optional<WatchedWave>> waves) {
    const std::uint32_t at_once = 1 + dice_.below(most_waves_at_once);
    const std::uint32_t host_slowness = 1U << dice_.below(7);
    std::size_t started = 0;
    for (std::size_t ended = 0; ended < samples_per_round;) {
      if (dice_.one_in(host_slowness)) run_host();
      std::optional<WatchedWave>& wave = waves[dice_.below(at_once)];
      if (!wave && started < samples_per_round) {
        wave.emplace(code_, device_, sink_, TrappedWave::random(device_.settings.sampling, dice_));
        ++started;
      }
      if (wave && run_wave(wave, 1 + dice_.below(40))) ++ended;
    }
    if (!is_spoiled_) check_signals();
    waves[0].emplace(code_, device_, sink_, TrappedWave::random(TrapCause::abort, dice_));
    run_wave(waves[0], Machine::most_steps + 1);
  }

 private:
  /// Returns whether it has ended, and then takes it away.
  bool run_wave(std::optional<WatchedWave>& wave, unsigned steps) {
    const Machine& machine = wave->machine();
    for (; steps != 0 && machine.state() == Machine::State::running; --steps) wave->step();
    if (machine.state() == Machine::State::running) return false;
    ++report_.waves;
    report_.instructions += machine.steps();
    if (wave->was_lost()) ++report_.lost;
    if (const std::optional<Commit>& commit = wave->commit()) {
      commits_[commit_count_++] = *commit;
      ++report_.stored;
      if (commit->signalled_at) ++report_.signals;
    }
    is_spoiled_ = is_spoiled_ || wave->is_derailed() || machine.state() == Machine::State::stuck;
    wave.reset();
    return true;
  }

  void run_host() {
    if (!device_.control()) return;
    if (dice_.one_in(32)) consumer_.flush();
    const std::size_t buffer = consumer_.buffer();
    // Only counts that keep the protocol reach the block, so the consumer finds nothing to refuse.
    const Result<ConsumerStep> step = consumer_.step(*device_.control(), [](Bytes) { return Result<>{}; });
    if (step && consumer_.buffer() != buffer) ++device_.fills[buffer];
  }

  void check_signals() {
    const gsl::span<const Commit> commits = gsl::span<const Commit>(commits_).first(commit_count_);
    const std::uint64_t watermark = device_.settings.watermark;
    for (const Commit& commit : commits) {
      bool follows_signal = false;
      bool has_successor = false;
      bool is_fill_signalled = false;
      for (const Commit& other : commits) {
        if (other.buffer != commit.buffer || other.fill != commit.fill) continue;
        follows_signal = follows_signal || (other.signalled_at && other.count < commit.count);
        has_successor = has_successor || other.count > commit.count;
        is_fill_signalled = is_fill_signalled || other.signalled_at;
      }
      if (!commit.signalled_at) {
        // Where the fill ends at the watermark, a signal that is late cannot be told from one that never comes.
        if (commit.count == watermark && !is_fill_signalled) {
          sink_({BreachKind::signal_missing, commit.address, has_successor ? 0U : 1U});
        }
      } else if (follows_signal) {
        sink_({BreachKind::signal_repeated, *commit.signalled_at});
      } else if (commit.count != watermark) {
        sink_({commit.count < watermark ? BreachKind::signal_early : BreachKind::signal_late, *commit.signalled_at});
      }
    }
  }

  const HandlerCode& code_;
  Dice& dice_;
  const BreachSink& sink_;
  CheckReport& report_;
  Device device_;
  SampleConsumer consumer_;
  std::array<Commit, samples_per_round> commits_{};
  std::size_t commit_count_ = 0;
  bool is_spoiled_ = false;
};

bool is_text(Bytes file) {
  return std::all_of(file.begin(), file.end(), [](std::byte byte) { return byte >= std::byte{'\t'}; }) &&
         as_text(file).contains("s_");
}

}  // namespace

Result<HandlerCode> find_handler(Memory& memory, Bytes file, std::optional<std::uint64_t> entry) {
  if (file.empty()) return fail(Cause::empty_input);
  HandlerCode code{file, 0, entry.value_or(0)};
  if (as_text(file).starts_with("\177ELF")) {
    const ElfFile elf = TRY(ElfFile::parse(memory, file));
    const Chip* const chip = find_chip_by_elf_machine(elf.machine());
    if (chip != nullptr && chip->family != Family::gfx12) return fail(Cause::handler_of_other_gpu);
    if (!entry && !elf.functions().empty()) code.entry = elf.functions()[0].address;
    const Section* const section = elf.section_at(code.entry);
    if (section == nullptr || !section->is_code) return fail(Cause::bad_handler_entry);
    code = {section->bytes, section->address, code.entry};
  } else if (is_text(file) || file.size() % 4 != 0) {
    return fail(Cause::handler_not_assembled);
  }
  if (code.entry - code.address >= code.bytes.size() || code.entry % 4 != 0) return fail(Cause::bad_handler_entry);
  return code;
}

Result<CheckReport> check_handler(Memory& memory, const HandlerCode& code, const CheckOptions& options) {
  CheckReport report(memory);
  OrderedMap<Breach, std::uint64_t> seen(memory);
  Result<> status;
  bool is_late = false;
  std::uint64_t doubtful = 0;
  Breach missing;
  const auto count = [&](const Breach& breach, std::uint64_t times) {
    const std::uint64_t* const before = seen.find(breach);
    if (status) status = seen.insert(breach, (before != nullptr ? *before : 0) + times);
  };
  const auto note = [&](const Breach& breach) {
    is_late = is_late || breach.kind == BreachKind::signal_late;
    if (breach.kind != BreachKind::signal_missing || breach.detail == 0) return count(breach, 1);
    missing = {breach.kind, breach.address};
    ++doubtful;
  };
  const BreachSink sink(note);

  Buffer<std::optional<WatchedWave>> waves(memory);
  TRY(waves.resize(most_waves_at_once));
  Dice dice(options.seed);
  for (std::uint64_t round = 0; round < options.rounds && status; ++round) {
    Round(code, round, dice, sink, report).run(waves.span());
  }
  if (doubtful != 0 && !is_late) count(missing, doubtful);
  TRY(status);
  TRY(seen.for_each([&](const Breach& breach, std::uint64_t times) { return report.findings.push({breach, times}); }));
  return report;
}

}  // namespace wavescan::trap
