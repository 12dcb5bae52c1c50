#include "cli/commands.hpp"
#include "cli/flag_values.hpp"
#include "cli/messages.hpp"
#include "cli/rows.hpp"
#include "core/base/heap.hpp"
#include "core/base/limits.hpp"
#include "core/sample/trap/checker.hpp"
#include "host/import/import.hpp"
#include "host/sys/input.hpp"
#include "host/text/text.hpp"

namespace wavescan::cli {
namespace {

/// Handlers have a few kilobytes.
constexpr std::size_t largest_handler = std::size_t{1} << 24U;
/// With fewer, some paths through a handler are never taken.
constexpr std::uint64_t fewest_rounds = 20, most_rounds = 1'000'000;

class TrapCheck final : public Command {
 public:
  TrapCheck() : Command("trap-check", "Check a gfx12 PC-sampling trap handler, without a GPU") {
    flags = {
        {"HANDLER", &path_, "", "The assembled handler: an ELF file or bare machine code"},
        {"--entry", &entry_, "ADDRESS", "Where it starts (default: its first function)"},
        {"--rounds", &rounds_, "N", "How many set-ups to try, each with 33 waves (default: 200)"},
        {"--seed", &seed_, "N", "Chooses the wave states and interleavings (default: 1)"},
        json_flag(json_),
    };
  }

  void run(host::Diagnostics& found) override {
    trap::CheckOptions options;
    if (seed_) options.seed = whole_number("--seed", *seed_);
    if (rounds_) options.rounds = whole_number("--rounds", *rounds_);
    if (options.rounds < fewest_rounds || options.rounds > most_rounds) {
      reject("--rounds", *rounds_, "a number from 20 to 1000000");
    }
    std::optional<std::uint64_t> entry;
    if (entry_) entry = whole_number("--entry", *entry_);

    const std::vector<std::byte> file = host::Input(host::import_given_file(path_)).read_all(largest_handler);
    Memory memory(heap, default_memory_budget);
    const trap::HandlerCode code = host::check(trap::find_handler(memory, file, entry), path_);
    const trap::CheckReport report = host::check(trap::check_handler(memory, code, options), path_);

    host::Output output;
    RowWriter rows(output, json_,
                   {{"address", "ADDRESS"}, {"kind", "BREACH"}, {"times", "TIMES"}, {"text", "WHAT HAPPENS"}});
    for (const trap::Finding& finding : report.findings.span()) {
      Buffer<char> sentence(memory);
      TextWriter text(sentence);
      describe(finding.breach, text);
      host::check(text.status(), path_);
      rows.add(
          {host::Address{finding.breach.address}, trap::name(finding.breach.kind), finding.times, as_text(sentence)});
    }
    rows.flush();
    say(path_ + ": " + host::counted(report.findings.size(), "breach", "breaches") + " in " +
        host::counted(report.waves, "simulated wave") + " (" + std::to_string(report.stored) + " stored, " +
        std::to_string(report.lost) + " lost, " + host::counted(report.signals, "signal") + ", " +
        host::counted(report.instructions, "instruction") + ")");
    if (!report.findings.empty()) found.add({host::Code::handler_breaches, path_});
  }

 private:
  std::string path_;
  std::optional<std::string> entry_;
  std::optional<std::string> rounds_;
  std::optional<std::string> seed_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> trap_check_command() { return std::make_unique<TrapCheck>(); }

}  // namespace wavescan::cli
