// The full decode of 64 MB inputs on one core, PCs included, beside a peer's; and the decoder's memory as they grow.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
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

constexpr std::size_t input_size = 64'000'000;
constexpr int timed_runs = 3;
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

double peak_megabytes(const DecodeInput& input, Listing& listing, std::size_t size) {
  TestMemory memory;
  Tally tally(false);
  Decoder decoder(memory, compatible, all_records, tally, &listing);
  repeat_waves(input.trace, size, [&](Bytes chunk) { must(decoder.feed(chunk, false)); });
  must(decoder.feed({}, true));
  return static_cast<double>(memory.peak()) / 1e6;
}

/// Prints a row. Returns whether every PC was found, and the peer gave the same waves.
bool measure(const DecodeInput& input, const Peer& drop_in, const std::optional<Peer>& peer, bool with_memory) {
  TestMemory listing_memory;
  Listing listing = listing_of(listing_memory, input.listing);
  ByteVector trace;
  repeat_waves(input.trace, input_size, [&](Bytes chunk) { append(trace, chunk); });
  trace.resize(trace.size() + 16);  // AMD's decoder reads the last few tokens only if padding follows.

  const auto decode_with = [&](const Wanted& wanted, Tally& tally) {
    TestMemory memory;
    must(Decoder(memory, compatible, wanted, tally, &listing).feed(trace, true));
  };
  const auto ours = [&](Tally& tally) { decode_with(all_records, tally); };
  const auto waves_only = [&](Tally& tally) { decode_with({.occupancy = true, .waves = true}, tally); };
  const auto theirs = [&](Tally& tally) {
    ensure(peer->decode(trace, listing, tally.thorough ? &tally : nullptr) == 0);
  };
  const auto as_drop_in = [&](Tally& tally) {
    ensure(drop_in.decode(trace, listing, tally.thorough ? &tally : nullptr) == 0);
  };
  Tally our_waves(true);
  Tally drop_in_waves(true);
  Tally their_waves(true);
  ours(our_waves);
  as_drop_in(drop_in_waves);
  ensure(drop_in_waves.digest == our_waves.digest);
  if (peer) theirs(their_waves);

  // In turns, so that a change in the machine's load falls on all alike.
  std::array<double, 4> best{1e9, 1e9, 1e9, 1e9};
  for (int run = 0; run < timed_runs; ++run) {
    best[0] = std::min(best[0], seconds_for(ours));
    best[1] = std::min(best[1], seconds_for(waves_only));
    if (peer) best[2] = std::min(best[2], seconds_for(theirs));
    best[3] = std::min(best[3], seconds_for(as_drop_in));
  }
  const double megabytes = static_cast<double>(trace.size()) / 1e6;
  std::printf("%-44s %6.0f %8.0f %10.0f %7.0f", input.name.c_str(), megabytes / best[0],
              static_cast<double>(our_waves.instructions) / 1e6 / best[0], megabytes / best[1], megabytes / best[3]);
  if (with_memory) {
    std::printf(" %8.1f %9.1f", peak_megabytes(input, listing, input_size),
                peak_megabytes(input, listing, 10 * input_size));
  }
  const bool same = !peer || their_waves.digest == our_waves.digest;
  if (peer)
    std::printf(" %9.1f %5.1fx %6.1fx  %s", megabytes / best[2], best[2] / best[0], best[2] / best[3],
                same ? "same" : "DIFFERENT");
  if (our_waves.without_pc != 0) std::printf("  %zu WITHOUT A PC", our_waves.without_pc);
  std::printf("\n");
  std::fflush(stdout);
  return same && our_waves.without_pc == 0;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  std::optional<Peer> peer;
  std::string only;
  bool with_memory = true;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const bool has_value = i + 1 < arguments.size();
    if (arguments[i] == "--peer" && has_value) {
      if (!(peer = Peer::load(arguments[++i]))) return 3;
    } else if (arguments[i] == "--only" && has_value) {
      only = arguments[++i];
    } else if (arguments[i] == "--no-memory") {
      with_memory = false;
    } else {
      std::fprintf(stderr, "usage: bench_decode [--peer LIBRARY] [--only PART-OF-A-NAME] [--no-memory]\n");
      return 2;
    }
  }

  setenv("WAVESCAN_COMPAT", "0.1.6", 1);
  const std::optional<Peer> drop_in = Peer::load(WAVESCAN_DROP_IN);
  if (!drop_in) return 3;

  const std::vector<DecodeInput> inputs = decode_inputs();
  std::printf(
      "Decoding 64 MB in compatibility mode, with PCs: thread CPU time, best of %d. Speeds in MB/s, memory in MB.\n",
      timed_runs);
  std::printf("%-44s %6s %8s %10s %7s%s%s\n", "input", "speed", "Minst/s", "waves only", "drop-in",
              with_memory ? " at 64 MB at 640 MB" : "", peer ? "      peer  ratio drop-in  waves" : "");
  bool all_right = std::ranges::any_of(inputs, [&](const DecodeInput& input) { return input.name.contains(only); });
  if (!all_right) std::fprintf(stderr, "no input's name contains that\n");
  for (const DecodeInput& input : inputs) {
    if (input.name.contains(only)) all_right = measure(input, *drop_in, peer, with_memory) && all_right;
  }
  return all_right ? 0 : 1;
}
