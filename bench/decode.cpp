// The full decode on one core, PCs included, beside peers; and the decoder's memory as they grow.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <string_view>

#include "bench/decode_inputs.hpp"
#include "bench/decode_peer.hpp"
#include "bench/timing.hpp"
#include "core/stitch/decoder.hpp"
#include "tests/support/decoded.hpp"

using namespace wavescan;
using namespace wavescan::bench;
using namespace wavescan::support;

namespace {

constexpr TraceOptions compatible{.quirks = quirks_of_0_1_6};

/// While timing it only counts. Otherwise it reads every byte of every wave, so that two decoders can be compared.
struct Tally final : DecodeListener {
  explicit Tally(bool reads_all) : thorough(reads_all) {}

  Result<> on_wave(const Wave& wave) override {
    instructions += wave.instructions.size();
    if (!thorough) return {};
    without_pc += static_cast<std::size_t>(std::ranges::count(wave.instructions, Pc{}, &Instruction::pc));
    const auto mix = [&](auto number) {
      digest = wrapping_add(wrapping_multiply(digest, 31), wrapping_cast<std::size_t>(number));
    };
    mix(wave.begin_time.value);
    mix(wave.end_time.value);
    for (const TimelineEntry& entry : wave.timeline) {
      mix(std::to_underlying(entry.state));
      mix(entry.duration);
    }
    for (const Instruction& record : wave.instructions) {
      for (const std::uint64_t word :
           {record.category_and_stall, record.time.value, record.pc.address, record.pc.code_object_id})
        mix(word);
      mix(record.duration);
    }
    return {};
  }

  bool thorough;
  std::size_t instructions = 0;
  std::size_t without_pc = 0;
  std::size_t digest = 0;
};

double seconds_for(FunctionRef<void(Tally&)> decode) {
  Tally tally(false);
  const double start = thread_seconds();
  decode(tally);
  return thread_seconds() - start;
}

struct Settings {
  std::vector<Peer> peers;
  std::string only;
  std::size_t size = 64'000'000;
  int runs = 5;
  ScanBackend backend = best_backend();
  bool with_memory = true;
  std::string folder;  ///< If given, the inputs are written there and not timed.
};

double peak_megabytes(const DecodeInput& input, Listing& listing, std::size_t size) {
  TestMemory memory;
  Tally tally(false);
  Decoder decoder(memory, compatible, all_records, tally, &listing);
  repeat_waves(input.trace, size, [&](Bytes chunk) { must(decoder.feed(chunk, false)); });
  must(decoder.feed({}, true));
  return static_cast<double>(memory.peak()) / 1e6;
}

/// Prints a row. Returns whether every PC was found, and each library gave the same waves.
bool measure(const DecodeInput& input, const Peer& drop_in, const Settings& settings) {
  TestMemory listing_memory;
  Listing listing = listing_of(listing_memory, input.listing);
  ByteVector trace;
  repeat_waves(input.trace, settings.size, [&](Bytes chunk) { append(trace, chunk); });
  trace.resize(trace.size() + 16);  // AMD's decoder reads the last few tokens only if padding follows.

  std::vector<std::function<void(Tally&)>> contenders;
  const auto add_core = [&](const Wanted& wanted) {
    contenders.emplace_back([&, wanted](Tally& tally) {
      TestMemory memory;
      must(Decoder(memory, compatible, wanted, tally, &listing, settings.backend).feed(trace, true));
    });
  };
  const auto add_library = [&](const Peer& library) {
    contenders.emplace_back(
        [&](Tally& tally) { ensure(library.decode(trace, listing, tally.thorough ? &tally : nullptr) == 0); });
  };
  add_core({.occupancy = true, .waves = true});
  add_core(all_records);
  add_library(drop_in);
  std::ranges::for_each(settings.peers, add_library);

  Tally ours(true);
  contenders[1](ours);
  bool are_same = true;
  for (const auto& library : gsl::span(contenders).subspan(2)) {
    Tally theirs(true);
    library(theirs);
    are_same = are_same && theirs.digest == ours.digest;
  }

  // In turns, so that a change in the machine's load falls on all alike.
  std::vector<double> best(contenders.size(), 1e9);
  for (int run = 0; run < settings.runs; ++run) {
    for (std::size_t index = 0; index < best.size(); ++index)
      best[index] = std::min(best[index], seconds_for(contenders[index]));
  }
  const double megabytes = static_cast<double>(trace.size()) / 1e6;
  std::printf("%-44s %10.0f %7.0f %7.0f %7.2f", input.name.c_str(), megabytes / best[0], megabytes / best[1],
              megabytes / best[2], best[2] * 1e9 / static_cast<double>(ours.instructions));
  for (const double seconds : gsl::span(best).subspan(3))
    std::printf(" %7.1f %6.2fx", megabytes / seconds, seconds / best[2]);
  if (settings.with_memory) {
    std::printf(" %6.1f %7.1f", peak_megabytes(input, listing, settings.size),
                peak_megabytes(input, listing, 10 * settings.size));
  }
  if (!are_same) std::printf("  DIFFERENT WAVES");
  if (ours.without_pc != 0) std::printf("  %zu WITHOUT A PC", ours.without_pc);
  std::printf("\n");
  std::fflush(stdout);
  return are_same && ours.without_pc == 0;
}

/// As NAME.att and NAME.tsv, for the benchmarks of the command.
void write_input(const DecodeInput& input, const Settings& settings) {
  std::string name = input.name;
  std::ranges::replace(name, '/', ' ');
  write_repeated(input.trace, settings.size, settings.folder + "/" + name + ".att");
  ensure((std::ofstream(settings.folder + "/" + name + ".tsv") << input.listing).good());
}

std::optional<Settings> read_arguments(const std::vector<std::string>& arguments) {
  Settings settings;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const bool has_value = i + 1 < arguments.size();
    if (arguments[i] == "--peer" && has_value) {
      const std::optional<Peer> peer = Peer::load(arguments[++i]);
      if (!peer) return std::nullopt;
      settings.peers.push_back(*peer);
    } else if (arguments[i] == "--only" && has_value) {
      settings.only = arguments[++i];
    } else if (arguments[i] == "--megabytes" && has_value) {
      settings.size = std::stoul(arguments[++i]) * 1'000'000;
    } else if (arguments[i] == "--runs" && has_value) {
      settings.runs = std::stoi(arguments[++i]);
    } else if (arguments[i] == "--backend" && has_value) {
      settings.backend = must(parse_backend(arguments[++i]));
    } else if (arguments[i] == "--write" && has_value) {
      settings.folder = arguments[++i];
    } else if (arguments[i] == "--no-memory") {
      settings.with_memory = false;
    } else {
      return std::nullopt;
    }
  }
  return settings;
}

}  // namespace

int main(int argc, char** argv) {
  const std::optional<Settings> settings = read_arguments({argv + 1, argv + argc});
  if (!settings) {
    std::fprintf(stderr,
                 "usage: bench_decode [--peer LIBRARY]... [--only PART-OF-A-NAME] [--megabytes N] [--runs N] "
                 "[--backend NAME] [--no-memory] [--write FOLDER]\n");
    return 2;
  }
  std::vector<DecodeInput> inputs = decode_inputs();
  std::erase_if(inputs, [&](const DecodeInput& input) { return !input.name.contains(settings->only); });
  if (inputs.empty()) std::fprintf(stderr, "no input's name contains that\n");
  if (!settings->folder.empty()) {
    for (const DecodeInput& input : inputs) write_input(input, *settings);
    return 0;
  }
  const std::string backend(name(settings->backend));
  setenv("WAVESCAN_COMPAT", "0.1.6", 1);
  setenv("WAVESCAN_SIMD", backend.c_str(), 1);
  const std::optional<Peer> drop_in = Peer::load(WAVESCAN_DROP_IN);
  if (!drop_in) return 3;

  std::printf(
      "Decoding %zu MB with %s in compatibility mode, with PCs: thread CPU time, best of %d. Speeds in MB/s, memory in "
      "MB.\n",
      settings->size / 1'000'000, backend.c_str(), settings->runs);
  std::printf("%-44s %10s %7s %7s %7s", "input", "waves only", "columns", "drop-in", "ns/inst");
  for (std::size_t peer = 1; peer <= settings->peers.size(); ++peer) std::printf("  peer %zu   ratio", peer);
  std::printf("%s\n", settings->with_memory ? " memory  at 10x" : "");
  bool all_right = !inputs.empty();
  for (const DecodeInput& input : inputs) all_right = measure(input, *drop_in, *settings) && all_right;
  return all_right ? 0 : 1;
}
