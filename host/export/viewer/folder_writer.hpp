// The files of one viewer folder, from the records of one capture.
#pragma once

#include <array>
#include <map>

#include "core/wave/listener.hpp"
#include "host/capture/decode.hpp"
#include "host/export/viewer/code_table.hpp"
#include "host/export/viewer/wave_states.hpp"
#include "host/export/wave_spool.hpp"
#include "host/import/source_text.hpp"

namespace wavescan::host::viewer {

/// Takes the shader engines in turn, and writes their records as they come. Keys are sorted, as in rocprofv3's files.
class FolderWriter {
 public:
  /// Both outlive it.
  FolderWriter(Destination& folder, CodeTable& code);

  /// Each engine begins once.
  void begin_engine(std::uint64_t engine, Generation generation);

  /// Gives the row of each instruction of a wave or a piece.
  using LineFinder = FunctionRef<gsl::span<const Line>(const Wave&)>;
  /// A wave in pieces is written when its last one comes.
  void add(const Wave& wave, LineFinder lines_of);
  /// `kernel` is what `add_kernel` returned, or 0 if it is unknown.
  void add(const Occupancy& record, std::size_t kernel);
  void add(gsl::span<const RealtimePair> pairs);
  void add(gsl::span<const ShaderData> records);
  void add(gsl::span<const OtherSimdInstruction> records);
  void add(gsl::span<const PerfSample> samples);
  [[nodiscard]] std::size_t add_kernel(std::string name);
  void set_realtime_frequency(std::uint64_t hertz) { frequency_ = hertz; }

  /// `checks` are those of the capture's traces, and `verdict` is that of its selected part.
  void finish(const std::vector<TraceCheck>& checks, Completeness verdict);

  [[nodiscard]] bool has_counters() const { return counters_ != 0; }

  std::vector<std::string> counter_names;  ///< Those that are known. Set them before `finish`.
  std::set<std::string> notes;             ///< What the folder lacks.

 private:
  struct Interval {
    Cycles begin;
    Cycles end;
  };
  /// Of each file, by engine.
  using Batches = std::map<std::uint64_t, std::vector<Interval>>;
  using Slot = std::array<std::uint64_t, 3>;  ///< Engine, SIMD and slot.

  void end_engine();
  void write_waits(JsonFile& file, const Wave& wave, LineFinder lines_of);
  void write_index(const std::vector<TraceCheck>& checks, Completeness verdict);
  void write_wave_names(JsonFile& file) const;
  static void write_batch_names(JsonFile& file, std::string_view key, std::string_view stem, const Batches& batches);

  Destination& folder_;
  CodeTable& code_;
  WaveStates states_;
  WaveSpool spool_;
  JsonFile occupancy_;
  JsonFile realtime_;
  std::optional<JsonFile> perf_samples_;

  std::optional<std::uint64_t> engine_;
  std::optional<Generation> generation_;
  bool has_realtime_ = false;  ///< Of this engine.
  std::uint64_t frequency_ = 0;
  std::size_t counters_ = 0;
  std::vector<std::string> kernels_{"0 / 0x0"};
  std::map<Slot, std::vector<Interval>> waves_;
  Batches shader_data_;
  Batches other_simd_;
};

void write_snapshots(Destination& folder, CodeTable& code, SourceReader& reader);

}  // namespace wavescan::host::viewer
