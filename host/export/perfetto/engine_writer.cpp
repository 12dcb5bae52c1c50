#include "host/export/perfetto/engine_writer.hpp"

#include "host/code/labels.hpp"
#include "host/export/perfetto/marker_slices.hpp"
#include "host/export/perfetto/wait_flows.hpp"
#include "host/export/wave_spool.hpp"
#include "host/text/text.hpp"

namespace wavescan::host::perfetto {
namespace {

// The order of an engine's tracks, below its verdict at rank 0. The second line has the order of a CU's tracks.
constexpr std::uint32_t dispatch_rank = 1, occupancy_rank = 2, instructions_rank = 3, cu_ranks = 4;
constexpr std::uint32_t simd_ranks = 0, counter_ranks = 256;

auto called(std::string_view label) {
  return [label] { return std::string(label); };
}

auto numbered(std::string_view label, unsigned number) {
  return [label, number] { return std::string(label) + ' ' + std::to_string(number); };
}

Argument if_known(Key key, std::optional<std::uint64_t> value) {
  return value ? Argument{key, *value} : Argument{key, Text{}};
}

class EngineWriter final : public TraceVisitor {
 public:
  EngineWriter(Folder& folder, const EngineJob& job, PacketWriter& packets, Track& engine)
      : folder_(folder), job_(job), capture_(job.selected.trace->capture), packets_(packets), engine_(engine) {}

  WrittenEngine run() {
    const Wanted wanted{.dispatches = true,
                        .occupancy = true,
                        .instructions = job_.with_instructions,
                        .perf_samples = true,
                        .no_timeline = true,
                        .markers = true};
    TraceCheck result = decode_selected(folder_, job_.selected, in_pieces(wanted), *this);
    for (auto& [place, slot] : slots_) end_wave(slot, result.verdict.end_time, true);
    if (pending_count_) write_count();
    for (const auto& [index, launch] : launches_) write_dispatch(launch);
    for (const auto& [number, counter] : counters_) {
      if (counter.value != 0) packets_.count(counter.track->id, counter.track->advance(extent_.last), 0);
    }
    if (waves_left_out_ != 0) {
      result.diagnostics.push_back({Code::dispatch_drawn_short, job_.selected.trace->name, {}, waves_left_out_});
    }
    return {std::move(result), extent_};
  }

 private:
  struct KernelLabel {
    Name brief;
    Text whole;
    Pc entry;
  };
  struct InstructionLabel {
    Name text;
    SourceLine line;
    std::optional<Text> source;  ///< It is named once the files of the whole wave are known.
    Text category;
    Pc pc;
    std::optional<InstructionTraits> traits;
  };
  struct Slot {
    Track* track = nullptr;
    std::optional<Occupancy> wave;
  };
  struct Launch {
    Dispatch dispatch;
    Cycles end;
    std::uint64_t waves = 0;
    std::uint64_t running = 0;
  };
  /// A wave whose last piece is still to come.
  struct LongWave {
    WaitFlows flows;  ///< It has seen the pieces before the first that is kept.
    bool is_kept = false;
    bool was_in_time = true;  ///< Its latest piece did not lie wholly after the selected range.
  };
  struct Counter {
    Track* track = nullptr;
    std::uint16_t value = 0;
  };

  Nanoseconds place_in_time(Cycles time) {
    const Nanoseconds shown = job_.clock.at(time);
    extent_.add({shown, shown});
    return shown;
  }

  Track& cu_track(std::uint8_t cu) {
    return engine_.child(cu_ranks + cu, [&] { return cu_name(cu, is_gfx9_); });
  }

  /// Each slot has two ranks below it: for its waves, and for their markers.
  Track& simd_track(std::uint8_t cu, std::uint8_t simd) {
    return cu_track(cu).child(simd_ranks + simd, numbered("SIMD", simd));
  }

  const KernelLabel& kernel_label(Pc entry) {
    const auto [label, is_new] = kernels_.try_emplace(entry);
    if (!is_new) return label->second;
    const CodeLocation location = folder_.resolve(capture_, entry);
    const Kernel* const kernel = folder_.kernel_at(capture_, location);
    if (kernel != nullptr && !kernel->name().empty()) {
      label->second = {packets_.name(short_kernel_name(kernel->name())), packets_.text(printable(kernel->name()))};
    } else {
      label->second.brief = packets_.name(label_of_entry(location.pc));
    }
    label->second.entry = location.pc;
    return label->second;
  }

  Argument number_of(std::uint64_t dispatch) {
    if (dispatch != latest_number_.first)
      latest_number_ = {dispatch, folder_.number_in_folder(*job_.selected.trace, dispatch)};
    return if_known("dispatch", latest_number_.second);
  }

  void begin_wave_slice(Track& track, Cycles time, Pc entry, std::uint64_t dispatch) {
    const Name label = kernel_label(entry).brief;
    packets_.begin(track.id, track.advance(place_in_time(time)), label, {number_of(dispatch), {"cycle", time.value}});
  }

  void end_slice(Track& track, Cycles begin, Cycles end, bool is_unfinished) {
    const Argument cycles{"cycles", saturating_subtract(end.value, begin.value)};
    const Nanoseconds time = track.advance(place_in_time(end));
    is_unfinished ? packets_.end(track.id, time, {cycles, {"unfinished", std::uint64_t{1}}})
                  : packets_.end(track.id, time, {cycles});
  }

  void on_header(const Header& header) override {
    generation_ = header.generation;
    is_gfx9_ = generation_ == Generation::gfx9;
  }

  void on_time_range(Cycles first, Cycles last) override {
    first_ = first;
    last_ = last;
  }

  // Dispatches. Each is held until its last wave has ended.

  void on_dispatch(const Dispatch& dispatch) override {
    // Only a long run of dispatches without waves reaches this.
    constexpr std::size_t most_held = std::size_t{1} << 17U;
    if (launches_.size() == most_held) {
      const Launch oldest = launches_.extract(launches_.begin()).mapped();
      write_dispatch(oldest);
      waves_left_out_ += oldest.running;
      written_early_until_ = oldest.dispatch.index + 1;
    }
    launches_.emplace(dispatch.index, Launch{dispatch, dispatch.time});
  }

  void write_dispatch(const Launch& launch) {
    const Dispatch& dispatch = launch.dispatch;
    if (launch.waves == 0 && dispatch.time < first_) return;
    const KernelLabel& label = kernel_label(dispatch.entry);
    const auto [x, y, z] = dispatch.workgroup;
    const Text workgroup = packets_.text(std::to_string(x) + 'x' + std::to_string(y) + 'x' + std::to_string(z));
    const Nanoseconds begin = place_in_time(dispatch.time);
    Track& track = engine_.row(dispatch_rank, called("Dispatches"), begin);
    packets_.begin(track.id, track.advance(begin), label.brief,
                   {number_of(dispatch.index),
                    {"kernel", label.whole},
                    {"cycle", dispatch.time.value},
                    {"waves", launch.waves},
                    {"workgroup", workgroup},
                    if_known("vgprs", dispatch.vgprs_are_known ? std::optional(dispatch.vgprs) : std::nullopt),
                    {"sgprs", std::uint64_t{dispatch.sgprs}},
                    if_known("lds_bytes", dispatch.lds_is_known ? std::optional(dispatch.lds_bytes) : std::nullopt),
                    {"code_object_id", label.entry.code_object_id},
                    {"address", Pointer{label.entry.address}}});
    end_slice(track, dispatch.time, launch.end, launch.running != 0);
  }

  // Waves on every CU, and their number.

  void on_occupancy(gsl::span<const Occupancy> records) override {
    for (const Occupancy& record : records) {
      Slot& slot = slots_[{record.cu, record.simd, record.slot}];
      end_wave(slot, record.time, record.start);
      if (record.start) begin_wave(slot, record);
    }
    std::erase_if(launches_, [&](const auto& entry) {
      const Launch& launch = entry.second;
      const bool is_over = launch.running == 0 && entry.first < launching_[launch.dispatch.queue.index()];
      if (is_over) write_dispatch(launch);
      return is_over;
    });
  }

  void begin_wave(Slot& slot, const Occupancy& record) {
    if (slot.track == nullptr)
      slot.track = &simd_track(record.cu, record.simd).child(2U * record.slot, numbered("Slot", record.slot));
    slot.wave = record;
    begin_wave_slice(*slot.track, record.time, record.entry, record.dispatch);
    count_waves(record.time, resident_ + 1);
    if (const auto launch = launches_.find(record.dispatch); launch != launches_.end()) {
      ++launch->second.waves;
      ++launch->second.running;
      std::uint64_t& latest = launching_[launch->second.dispatch.queue.index()];
      latest = std::max(latest, record.dispatch);
    } else if (record.dispatch < written_early_until_) {
      ++waves_left_out_;
    }
  }

  void end_wave(Slot& slot, Cycles time, bool is_unfinished) {
    if (!slot.wave) return;
    end_slice(*slot.track, slot.wave->time, time, is_unfinished);
    count_waves(time, resident_ - 1);
    if (const auto launch = launches_.find(slot.wave->dispatch); launch != launches_.end()) {
      launch->second.end = std::max(launch->second.end, time);
      if (!is_unfinished) --launch->second.running;
    }
    slot.wave.reset();
  }

  /// Of several changes at one time, only the last is written.
  void count_waves(Cycles time, std::uint64_t resident) {
    const Nanoseconds shown = place_in_time(time);
    if (pending_count_ && *pending_count_ < shown) write_count();
    pending_count_ = std::max(shown, pending_count_.value_or(0));
    resident_ = resident;
  }

  void write_count() {
    Track& track = engine_.child(occupancy_rank, called("Occupancy (waves)"), true);
    packets_.count(track.id, track.advance(*pending_count_), resident_);
  }

  void on_marker_span(const MarkerSpan& span) override {
    const MarkedWave& wave = span.wave;
    extent_.add({job_.clock.at(span.scope.begin), job_.clock.at(span.end)});
    markers_.add(span, [&](Nanoseconds time) -> Track& {
      return simd_track(wave.cu, wave.simd).row(2U * wave.slot + 1, numbered("Markers of slot", wave.slot), time);
    });
  }

  [[nodiscard]] std::string counter_name(unsigned number) const {
    const std::vector<std::string>& names = job_.counter_names();
    return number < names.size() ? printable(names[number]) : numbered("Counter", number)();
  }

  void on_perf_samples(gsl::span<const PerfSample> records) override {
    for (const PerfSample& sample : records) {
      const Nanoseconds time = place_in_time(sample.time);
      for (unsigned index = 0; index < sample.counters.size(); ++index) {
        const unsigned number = sample.bank * 4U + index;
        Counter& counter = counters_[{sample.cu, number}];
        if (std::exchange(counter.value, sample.counters[index]) == sample.counters[index]) continue;
        if (counter.track == nullptr) {
          counter.track =
              &cu_track(sample.cu).child(counter_ranks + number, [&] { return counter_name(number); }, true);
        }
        packets_.count(counter.track->id, counter.track->advance(time), counter.value);
      }
    }
  }

  // The traced waves again, with their instructions.

  InstructionLabel& instruction_label(const Instruction& instruction) {
    const auto [found, is_new] = instructions_.try_emplace({instruction.pc, instruction.category()});
    InstructionLabel& label = found->second;
    if (!is_new) return label;
    const std::string_view category = name(instruction.category());
    const std::optional<ShownInstruction> line =
        instruction.has_pc() ? folder_.instruction_at(capture_, instruction.pc) : std::nullopt;
    label.text = packets_.name(line ? printable(line->text) : std::string(category));
    if (line) {
      label.line = innermost(line->source);
      label.traits = line->traits;
    }
    job_.source_names.add(label.line.file);
    label.category = packets_.text(category);
    label.pc = folder_.resolve(capture_, instruction.pc).pc;
    return label;
  }

  [[nodiscard]] bool is_drawn(const Instruction& instruction) const {
    return instruction.finish() >= first_ && instruction.time <= last_;
  }

  void pass_over(const Instruction& instruction, const Wave& wave, WaitFlows& flows) const {
    if (instruction.time > last_) return;
    flows.step(instruction, wave.code != nullptr ? wave.code->traits_at(instruction.pc) : nullptr, false);
  }

  /// Only the pieces that have slices are kept, and the next, whose first instruction may cut the last slice short.
  void keep(const Wave& piece) {
    if (!long_waves_.contains(piece.number)) long_waves_.emplace(piece.number, LongWave{{packets_, generation_}});
    LongWave& wave = long_waves_.at(piece.number);
    const InstructionList& list = piece.instructions;
    const bool is_in_time = std::ranges::min(list.times) <= last_.value;
    const bool is_needed = std::exchange(wave.was_in_time, is_in_time) || is_in_time;
    if (!is_needed) return;
    wave.is_kept =
        wave.is_kept || std::any_of(list.begin(), list.end(), [&](const Instruction& each) { return is_drawn(each); });
    if (wave.is_kept) return spool_.keep(piece);
    for (const Instruction& instruction : list) pass_over(instruction, piece, wave.flows);
  }

  void on_wave(const Wave& wave, std::optional<Cycles> /*earliest_open*/) override {
    if (wave.goes_on) return keep(wave);
    const auto track_name = [&] {
      return cu_name(wave.cu, is_gfx9_) + " SIMD " + std::to_string(wave.simd) + " slot " + std::to_string(wave.slot);
    };
    const std::uint32_t rank = (wave.cu * 256U + wave.simd) * 256U + wave.slot;
    Track& track =
        engine_.child(instructions_rank, called("Instructions")).row(rank, track_name, place_in_time(wave.begin_time));
    begin_wave_slice(track, wave.begin_time, wave.entry, wave.dispatch);
    const Cycles end = std::max(wave.begin_time, wave.end_time);
    const auto earlier = long_waves_.extract(wave.number);
    WaitFlows flows = earlier ? earlier.mapped().flows : WaitFlows(packets_, generation_);
    if (earlier) spool_.for_each_piece(wave, [&](const Wave& piece) { static_cast<void>(labels_of(piece)); });
    std::optional<Cycles> slice_end;
    spool_.for_each_piece(wave, [&](const Wave& piece) { write_instructions(piece, end, track, flows, slice_end); });
    if (slice_end) packets_.end(track.id, track.advance(job_.clock.at(*slice_end)));
    end_slice(track, wave.begin_time, end, !wave.has_end);
    spool_.forget(wave);
  }

  /// Null for those that are not drawn.
  std::vector<InstructionLabel*> labels_of(const Wave& piece) {
    std::vector<InstructionLabel*> labels;
    for (const Instruction& each : piece.instructions)
      labels.push_back(is_drawn(each) ? &instruction_label(each) : nullptr);
    return labels;
  }

  /// `slice_end` is set while the slice of the latest instruction is open.
  void write_instructions(const Wave& piece, Cycles end, Track& track, WaitFlows& flows,
                          std::optional<Cycles>& slice_end) {
    const std::vector<InstructionLabel*> labels = labels_of(piece);
    for (std::size_t index = 0; index < labels.size(); ++index) {
      const Instruction instruction = piece.instructions[index];
      // Instructions can overlap, and slices cannot: each is shown up to the start of the next.
      if (slice_end) packets_.end(track.id, track.advance(job_.clock.at(std::min(*slice_end, instruction.time))));
      slice_end.reset();
      if (labels[index] == nullptr) {
        pass_over(instruction, piece, flows);
        continue;
      }
      InstructionLabel& label = *labels[index];
      if (!label.source) label.source = packets_.text(printable(job_.source_names.describe(label.line)));
      packets_.begin(
          track.id, track.advance(job_.clock.at(std::min(instruction.time, end))), label.text,
          {{"cycle", instruction.time.value},
           {"cycles", cycles_or_zero(instruction.duration)},
           {"stall", cycles_or_zero(instruction.stall())},
           {"category", label.category},
           instruction.has_pc() ? Argument{"address", Pointer{label.pc.address}} : Argument{"address", Text{}},
           {"source", *label.source}},
          &flows.step(instruction, label.traits ? &*label.traits : nullptr, true));
      slice_end = std::min(instruction.finish(), end);
    }
  }

  Folder& folder_;
  const EngineJob& job_;
  std::size_t capture_;
  PacketWriter& packets_;
  Track& engine_;
  Generation generation_ = Generation::gfx9;
  bool is_gfx9_ = true;
  Cycles first_;
  Cycles last_{std::numeric_limits<std::uint64_t>::max()};
  Extent extent_;
  std::pair<std::uint64_t, std::optional<std::uint64_t>> latest_number_{no_dispatch, std::nullopt};

  std::map<Pc, KernelLabel> kernels_;
  std::map<std::pair<Pc, Category>, InstructionLabel> instructions_;
  std::map<std::tuple<std::uint8_t, std::uint8_t, std::uint8_t>, Slot> slots_;
  std::map<std::pair<std::uint8_t, unsigned>, Counter> counters_;
  std::map<std::uint64_t, Launch> launches_;
  std::map<std::uint64_t, LongWave> long_waves_;  ///< By Wave::number.
  WaveSpool spool_;
  std::array<std::uint64_t, Queue::count> launching_{};  ///< The latest dispatch of each queue that has had a wave.
  std::uint64_t written_early_until_ = 0;  ///< The dispatches before this one may have been written too early.
  std::uint64_t waves_left_out_ = 0;
  MarkerSlices markers_{packets_, job_.clock};
  std::uint64_t resident_ = 0;
  std::optional<Nanoseconds> pending_count_;
};

}  // namespace

WrittenEngine write_engine(Folder& folder, const EngineJob& job, PacketWriter& packets, Track& engine) {
  WrittenEngine written = EngineWriter(folder, job, packets, engine).run();
  packets.forget_text();
  return written;
}

}  // namespace wavescan::host::perfetto
