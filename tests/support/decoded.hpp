// Runs the decoder, and keeps all that it delivers.
#pragma once

#include <string>
#include <vector>

#include "core/code/listing.hpp"
#include "core/scan/backend.hpp"
#include "core/state/options.hpp"
#include "core/wave/listener.hpp"
#include "core/wave/verdict.hpp"
#include "tests/support/must.hpp"

namespace wavescan::support {

/// Its spans are empty: the vectors take their place.
struct KeptWave {
  Wave wave;
  std::vector<Instruction> instructions;
  std::vector<TimelineEntry> timeline;
  bool operator==(const KeptWave& other) const;
};

struct Records {
  std::vector<KeptWave> waves;
  std::vector<Occupancy> occupancy;
  std::vector<RealtimePair> realtime;
  std::vector<ShaderData> shader_data;
  std::vector<OtherSimdInstruction> other_simd;
  std::vector<PerfSample> perf_samples;
  std::vector<Dispatch> dispatches;
  std::vector<Event> events;
  std::vector<Notice> notices;
  std::uint64_t realtime_hertz = 0;
  Generation generation{};

  enum class Call : std::uint8_t { header, wave, occupancy, realtime, shader_data, other_simd, perf, notice, hertz };
  /// The calls that AMD's 0.1.6 makes too, in order, each with its number of records.
  std::vector<std::pair<Call, std::size_t>> calls;

  bool operator==(const Records&) const = default;
};

struct Decoded : Records {
  Result<> result;
  Verdict verdict;
  std::size_t peak_memory = 0;
  std::uint64_t vector_records = 0;
  std::size_t pieces = 0;  ///< That another followed. `waves` has them joined.
};

struct DecodeSettings {
  TraceOptions options;
  Wanted wanted = all_records;
  InstructionSource* source = nullptr;
  /// If not 0, the trace is fed in pieces of random lengths up to this.
  std::size_t longest_chunk = 0;
  /// If null, from the heap.
  Memory* memory = nullptr;
  ScanBackend backend = best_backend();
};

Decoded decode(Bytes trace, const DecodeSettings& settings = {});

/// One JSON line per call, as the recorded answers of AMD's decoder have them, without the closing status.
std::string as_json_lines(const Records& records);

Listing listing_of(Memory& memory, std::string_view text);

}  // namespace wavescan::support
