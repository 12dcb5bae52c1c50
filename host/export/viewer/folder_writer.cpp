#include "host/export/viewer/folder_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "host/export/export.hpp"

namespace wavescan::host::viewer {
namespace {

constexpr std::string_view shader_data_stem = "shaderdata_";
constexpr std::string_view other_simd_stem = "other_simd_se";

std::string wave_file_name(const std::array<std::uint64_t, 3>& slot, std::size_t number) {
  return fmt::format("se{}_sm{}_sl{}_wv{}.json", slot[0], slot[1], slot[2], number);
}

std::string batch_file_name(std::string_view stem, std::uint64_t engine, std::size_t number) {
  return fmt::format("{}{}_{}.json", stem, engine, number);
}

void write_names(JsonFile& file, std::string_view key, std::initializer_list<std::string_view> names) {
  file.key(key).open('[');
  for (const std::string_view name : names) file.text(name);
  file.close(']');
}

unsigned major_version(Generation generation) {
  return generation == Generation::gfx1250 ? 12 : 9 + static_cast<unsigned>(generation);
}

void write_verdict(JsonFile& file, const std::vector<TraceCheck>& checks, Completeness verdict) {
  file.key("wavescan").open('{').key("traces").open('[');
  for (const TraceCheck& result : checks) {
    file.open('{').key("file").text(std::filesystem::path(result.trace->name).filename().native());
    file.key("findings").open('[');
    for (const std::string& finding : messages_to_export(result.diagnostics)) file.text(finding);
    file.close(']').key("verdict").text(name(result.completeness)).close('}');
  }
  file.close(']').key("verdict").text(name(verdict)).close('}');
}

}  // namespace

FolderWriter::FolderWriter(Destination& folder, CodeTable& code)
    : folder_(folder), code_(code), occupancy_(folder, "occupancy.json"), realtime_(folder, "realtime.json") {
  occupancy_.open('{');
  realtime_.open('{');
}

void FolderWriter::begin_engine(std::uint64_t engine, Generation generation) {
  end_engine();
  spool_ = {};
  engine_ = engine;
  generation_ = generation;
  occupancy_.key(engine).open('[');
}

void FolderWriter::end_engine() {
  if (engine_) occupancy_.close(']');
  if (std::exchange(has_realtime_, false)) realtime_.close(']');
  if (perf_samples_) {
    perf_samples_->close(']');
    perf_samples_->finish();
  }
  perf_samples_.reset();
}

void FolderWriter::add(const Wave& wave, LineFinder lines_of) {
  if (wave.goes_on) return spool_.keep(wave);
  const std::uint64_t count = wave.instructions_before + wave.instructions.size();
  if (count == 0 && wave.timeline.size() < 3) {
    notes.emplace("waves of which no instruction was traced are only in the occupancy");
    return;
  }
  const Slot slot{*engine_, wave.simd, wave.slot};
  std::vector<Interval>& earlier = waves_[slot];
  const Interval life{wave.begin_time, later(wave.begin_time, wave.end_time)};
  std::uint64_t with_pc = 0;
  WaveState state = WaveState::empty;
  spool_.for_each_piece(wave, [&](const Wave& piece) {
    for (const std::uint32_t each : piece.instructions.sites) with_pc += site::line(each) != 0 ? 1U : 0U;
    state = states_.add(piece, state);
  });

  JsonFile file(folder_, wave_file_name(slot, earlier.size()));
  file.open('{').key("duration").number(life.end - life.begin).key("name").text("SE" + std::to_string(*engine_));
  file.key("num_insts").number(count).key("num_stitched").number(with_pc);
  file.key("wave").open('{').key("begin").number(life.begin).key("cu").number(wave.cu).key("end").number(life.end);
  file.key("id").number(earlier.size()).key("instructions").open('[');
  spool_.for_each_piece(wave, [&](const Wave& piece) {
    const gsl::span<const Line> lines = lines_of(piece);
    for (std::size_t index = 0; index < lines.size(); ++index) {
      const Instruction instruction = piece.instructions[index];
      file.row(instruction.time, static_cast<unsigned>(instruction.category()), instruction.stall(),
               instruction.duration, lines[index]);
    }
  });
  file.close(']').key("simd").number(wave.simd).key("slot").number(wave.slot).key("timeline").open('[');
  spool_.for_each_piece(wave, [&](const Wave& piece) {
    for (const TimelineEntry& entry : piece.timeline) file.row(static_cast<int>(entry.state), entry.duration);
  });
  file.close(']').key("waitcnt").open('[');
  if (generation_ == Generation::gfx9) {
    write_waits(file, wave, lines_of);
  } else if (with_pc != 0) {
    notes.emplace(
        "wait arrows are written for gfx9 only; for later GPUs the viewer works them out itself, from release 0.2.0 "
        "on");
  }
  file.close(']').close('}');
  file.finish();
  earlier.push_back(life);
  spool_.forget(wave);
}

void FolderWriter::write_waits(JsonFile& file, const Wave& wave, LineFinder lines_of) {
  const auto write = [&](Line wait, const std::vector<Line>& operations) {
    file.open('[').number(wait).open('[');
    for (const Line operation : operations) file.row(operation, 0);
    file.close(']').close(']');
  };
  WaitArrows tracker;
  spool_.for_each_piece(wave, [&](const Wave& piece) {
    for (const Line line : lines_of(piece)) tracker.execute(line, code_.traits(line), write);
  });
}

std::size_t FolderWriter::add_kernel(std::string name) {
  kernels_.push_back(std::move(name));
  return kernels_.size() - 1;
}

void FolderWriter::add(const Occupancy& record, std::size_t kernel) {
  occupancy_.row(record.time, record.cu, record.simd, record.slot, record.start ? 1 : 0, kernel);
}

void FolderWriter::add(gsl::span<const RealtimePair> pairs) {
  if (!std::exchange(has_realtime_, true)) realtime_.key("SE" + std::to_string(*engine_)).open('[');
  for (const RealtimePair& pair : pairs) realtime_.row(pair.time, pair.realtime);
}

void FolderWriter::add(gsl::span<const PerfSample> samples) {
  if (!perf_samples_) {
    perf_samples_.emplace(folder_, "se" + std::to_string(*engine_) + "_perfcounter.json");
    perf_samples_->open('{').key("data").open('[');
  }
  for (const PerfSample& sample : samples) {
    const auto& [first, second, third, fourth] = sample.counters;
    perf_samples_->row(sample.time, first, second, third, fourth, sample.cu, sample.bank);
    counters_ = std::max(counters_, sample.counters.size() * (sample.bank + 1U));
  }
}

void FolderWriter::add(gsl::span<const ShaderData> records) {
  std::vector<Interval>& earlier = shader_data_[*engine_];
  const auto [first, last] = std::ranges::minmax(records, {}, &ShaderData::time);
  JsonFile file(folder_, batch_file_name(shader_data_stem, *engine_, earlier.size()));
  file.open('{').key("begin_time").number(first.time).key("end_time").number(last.time).key("records").open('[');
  for (const ShaderData& record : records) {
    const int flags = (record.immediate ? 1 : 0) | (record.privileged ? 2 : 0);
    file.row(record.time, record.value, record.cu, record.simd, record.slot, flags);
  }
  file.close(']').key("records_count").number(records.size());
  write_names(file, "records_schema", {"time", "value", "cu", "simd", "wave_id", "flags"});
  file.key("type").text("shaderdata");
  file.finish();
  earlier.push_back({first.time, last.time});
}

void FolderWriter::add(gsl::span<const OtherSimdInstruction> records) {
  std::vector<Interval>& earlier = other_simd_[*engine_];
  Interval span{records[0].time, records[0].time};
  for (const OtherSimdInstruction& record : records) {
    span = {std::min(span.begin, record.time), std::max(span.end, record.time + record.cycles)};
  }
  JsonFile file(folder_, batch_file_name(other_simd_stem, *engine_, earlier.size()));
  file.open('{').key("begin_time").number(span.begin).key("end_time").number(span.end).key("instructions").open('[');
  for (const OtherSimdInstruction& record : records) {
    file.row(record.time, record.cycles, static_cast<unsigned>(record.category));
  }
  file.close(']').key("instructions_count").number(records.size());
  write_names(file, "instructions_schema", {"time", "duration", "category"});
  file.key("type").text("OTHER_SIMD_INSTRUCTIONS").key("wgp").number(records[0].cu);
  file.finish();
  earlier.push_back(span);
}

void FolderWriter::finish(const std::vector<TraceCheck>& checks, Completeness verdict) {
  end_engine();
  occupancy_.key("dispatches").open('{');
  for (std::size_t kernel = 0; kernel < kernels_.size(); ++kernel) occupancy_.key(kernel).text(kernels_[kernel]);
  occupancy_.close('}').key("version").text(format_version);
  occupancy_.finish();
  realtime_.key("metadata").open('{').key("descriptor").text("[gfx_clock, realtime_clock]");
  realtime_.key("frequency").number(frequency_).close('}');
  realtime_.finish();
  states_.write(folder_);

  // The viewer shows nothing of the index, so a loss is also told at the top of the listing.
  const bool is_loss = verdict > Completeness::empty;
  if (is_loss && code_.size() == 0) code_.unknown();
  code_.write(folder_, is_loss ? " [not whole: " + std::string(name(verdict)) + ']' : "");
  write_index(checks, verdict);
}

void FolderWriter::write_index(const std::vector<TraceCheck>& checks, Completeness verdict) {
  JsonFile file(folder_, "filenames.json");
  // The viewer plots only the counters that have a name.
  file.open('{').key("counter_names").open('[');
  for (const std::string& counter : counter_names) file.text(counter);
  if (counter_names.empty() && has_counters()) {
    notes.emplace("only rocprofv3's ui_output folder says what the counters count, so they are named COUNTER_0 and on");
    for (std::size_t counter = 0; counter < counters_; ++counter) file.text("COUNTER_" + std::to_string(counter));
  }
  const unsigned major = major_version(generation_.value_or(Generation::gfx9));
  file.close(']').key("gfxip").number(major).key("gfxv").text(major == 9 ? "vega" : "navi");
  file.key("global_begin_time").number(0);
  write_batch_names(file, "other_simd_filenames", other_simd_stem, other_simd_);
  write_batch_names(file, "shaderdata_filenames", shader_data_stem, shader_data_);
  file.key("version").text(format_version);
  write_wave_names(file);
  write_verdict(file, checks, verdict);
  file.finish();
}

void FolderWriter::write_wave_names(JsonFile& file) const {
  file.key("wave_filenames").open('{');
  Slot previous{};
  std::size_t depth = 0;
  for (const auto& [slot, waves] : waves_) {
    const auto shared = std::ranges::mismatch(previous, slot).in1 - previous.begin();
    for (; std::cmp_greater(depth, shared); --depth) file.close('}');
    for (; depth < slot.size(); ++depth) file.key(slot[depth]).open('{');
    for (std::size_t number = 0; number < waves.size(); ++number) {
      file.key(number).open('[').text(wave_file_name(slot, number));
      file.number(waves[number].begin).number(waves[number].end).close(']');
    }
    previous = slot;
  }
  for (; depth > 0; --depth) file.close('}');
  file.close('}');
}

void FolderWriter::write_batch_names(JsonFile& file, std::string_view key, std::string_view stem,
                                     const Batches& batches) {
  if (batches.empty()) return;
  file.key(key).open('{');
  for (const auto& [engine, spans] : batches) {
    file.key(engine).open('[');
    for (std::size_t number = 0; number < spans.size(); ++number) {
      file.open('[').text(batch_file_name(stem, engine, number));
      file.number(spans[number].begin).number(spans[number].end).close(']');
    }
    file.close(']');
  }
  file.close('}');
}

}  // namespace wavescan::host::viewer
