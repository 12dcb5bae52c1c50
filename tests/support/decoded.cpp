#include "tests/support/decoded.hpp"

#include <map>
#include <tuple>
#include <utility>

#include "core/stitch/decoder.hpp"
#include "tests/support/chunks.hpp"

namespace wavescan::support {
namespace {

using Call = Records::Call;

class Keeper final : public DecodeListener {
 public:
  explicit Keeper(Decoded& records) : kept_(records) {}

  Result<> on_header(const Header& header) override {
    kept_.generation = header.generation;
    return note(Call::header);
  }
  Result<> on_dispatch(const Dispatch& dispatch) override {
    kept_.dispatches.push_back(dispatch);
    return {};
  }
  Result<> on_event(const Event& event) override {
    kept_.events.push_back(event);
    return {};
  }
  Result<> on_occupancy(gsl::span<const Occupancy> list) override {
    return keep(Call::occupancy, kept_.occupancy, list);
  }
  Result<> on_realtime(gsl::span<const RealtimePair> list) override {
    return keep(Call::realtime, kept_.realtime, list);
  }
  Result<> on_shader_data(gsl::span<const ShaderData> list) override {
    return keep(Call::shader_data, kept_.shader_data, list);
  }
  Result<> on_other_simd(gsl::span<const OtherSimdInstruction> list) override {
    return keep(Call::other_simd, kept_.other_simd, list);
  }
  Result<> on_perf_samples(gsl::span<const PerfSample> list) override {
    return keep(Call::perf, kept_.perf_samples, list);
  }
  Result<> on_wave(const Wave& wave) override {
    KeptWave& joined = unfinished_[wave.number];
    ensure(wave.instructions_before == joined.instructions.size() && !(wave.goes_on && wave.instructions.empty()));
    Cycles reached = wave.begin_time;
    for (const TimelineEntry& entry : joined.timeline) reached = reached + entry.duration;
    ensure(wave.timeline.empty() || wave.timeline_start == reached);
    joined.instructions.insert(joined.instructions.end(), wave.instructions.begin(), wave.instructions.end());
    joined.timeline.insert(joined.timeline.end(), wave.timeline.begin(), wave.timeline.end());
    const std::uint64_t without_pc = joined.wave.instructions_without_pc + wave.instructions_without_pc;
    joined.wave = wave;
    joined.wave.instructions_without_pc = without_pc;
    joined.wave.instructions = {};
    joined.wave.timeline = {};
    kept_.pieces += wave.goes_on ? 1 : 0;
    if (wave.goes_on) return {};
    kept_.waves.push_back(std::move(unfinished_.extract(wave.number).mapped()));
    return note(Call::wave);
  }
  Result<> on_notice(Notice notice) override {
    kept_.notices.push_back(notice);
    return note(Call::notice);
  }
  Result<> on_realtime_frequency(std::uint64_t hertz) override {
    kept_.realtime_hertz = hertz;
    return note(Call::hertz);
  }

 private:
  Result<> note(Call call, std::size_t count = 1) {
    kept_.calls.emplace_back(call, count);
    return {};
  }

  template <class Record>
  Result<> keep(Call call, std::vector<Record>& to, gsl::span<const Record> list) {
    ensure(!list.empty());
    to.insert(to.end(), list.data(), list.data() + list.size());
    return note(call, list.size());
  }

  Decoded& kept_;
  std::map<std::uint64_t, KeptWave> unfinished_;
};

std::int64_t number(std::uint64_t value) { return wrapping_cast<std::int64_t>(value); }

void put_row(std::string& out, std::initializer_list<std::int64_t> numbers) {
  char separator = '[';
  for (const std::int64_t each : numbers) (out += std::exchange(separator, ',')) += std::to_string(each);
  out += ']';
}

void put(std::string& out, const TimelineEntry& r) { put_row(out, {std::to_underlying(r.state), r.duration}); }
void put(std::string& out, const Instruction& r) {
  put_row(out, {number(r.time.value), std::to_underlying(r.category()), r.stall(), r.duration, number(r.pc.address),
                number(r.pc.code_object_id)});
}
void put(std::string& out, const Occupancy& r) {
  put_row(out, {number(r.time.value), r.cu, r.simd, r.slot, r.start, number(r.entry.address),
                number(r.entry.code_object_id)});
}
void put(std::string& out, const RealtimePair& r) { put_row(out, {number(r.time.value), number(r.realtime)}); }
void put(std::string& out, const ShaderData& r) {
  put_row(out, {number(r.time.value), r.value, r.cu, r.simd, r.slot, (r.immediate ? 1 : 0) + (r.privileged ? 2 : 0)});
}
void put(std::string& out, const OtherSimdInstruction& r) {
  constexpr std::int64_t size_of_amd_record = 24;
  put_row(out, {size_of_amd_record, number(r.time.value), r.cycles, r.cu, std::to_underlying(r.category)});
}
void put(std::string& out, const PerfSample& r) {
  put_row(out, {number(r.time.value), r.counters[0], r.counters[1], r.counters[2], r.counters[3], r.cu, r.bank});
}
void put(std::string& out, Notice notice) { out += std::to_string(std::to_underlying(notice)); }
void put(std::string& out, std::uint64_t value) { out += std::to_string(value); }
void put(std::string& out, const KeptWave& kept);

template <class Record>
void put_list(std::string& out, const std::vector<Record>& all, std::size_t first, std::size_t count) {
  out += '[';
  for (std::size_t i = first; i < first + count; ++i) {
    if (i != first) out += ',';
    put(out, all[i]);
  }
  out += ']';
}

void put(std::string& out, const KeptWave& kept) {
  const auto field = [&](const char* opening, std::int64_t value) { (out += opening) += std::to_string(value); };
  field(R"({"cu":)", kept.wave.cu);
  field(R"(,"simd":)", kept.wave.simd);
  field(R"(,"wave_id":)", kept.wave.slot);
  field(R"(,"contexts":)", kept.wave.contexts);
  field(R"(,"begin_time":)", number(kept.wave.begin_time.value));
  field(R"(,"end_time":)", number(kept.wave.end_time.value));
  put_list(out += R"(,"timeline":)", kept.timeline, 0, kept.timeline.size());
  put_list(out += R"(,"instructions":)", kept.instructions, 0, kept.instructions.size());
  out += '}';
}

}  // namespace

bool KeptWave::operator==(const KeptWave& other) const {
  const auto fields = [](const Wave& w) {
    return std::tie(w.cu, w.simd, w.slot, w.contexts, w.tags, w.has_start, w.has_end, w.lost_tokens, w.begin_time,
                    w.end_time, w.dispatch, w.entry, w.instructions_without_pc, w.stitch_failure);
  };
  return fields(wave) == fields(other.wave) && instructions == other.instructions && timeline == other.timeline;
}

Decoded decode(Bytes trace, const DecodeSettings& settings) {
  Decoded decoded;
  Keeper keeper(decoded);
  TestMemory own_memory;
  Memory& memory = settings.memory != nullptr ? *settings.memory : own_memory;
  Decoder decoder(memory, settings.options, settings.wanted, keeper, settings.source, settings.backend);
  Random random(trace.size() + settings.longest_chunk);
  const auto feed = [&](Bytes chunk, bool last) { return decoder.feed(chunk, last); };
  decoded.result =
      settings.longest_chunk == 0 ? feed(trace, true) : feed_in_chunks(trace, settings.longest_chunk, random, feed);
  decoded.verdict = decoder.verdict();
  decoded.vector_records = decoder.vector_records();
  decoded.peak_memory = memory.peak();
  return decoded;
}

std::string as_json_lines(const Records& records) {
  std::string out;
  std::array<std::size_t, 9> printed{};
  for (const auto& entry : records.calls) {
    const auto line = [&](const char* type, const auto& all) {
      ((out += R"({"type":")") += type) += R"(","records":)";
      std::size_t& first = printed[std::to_underlying(entry.first)];
      put_list(out, all, first, entry.second);
      first += entry.second;
    };
    switch (entry.first) {
      case Call::header:
        out += R"({"type":"gfxip","value":)";
        out += std::to_string(std::min(9 + std::to_underlying(records.generation), 12));
        break;
      case Call::wave: line("wave", records.waves); break;
      case Call::occupancy: line("occupancy", records.occupancy); break;
      case Call::realtime: line("realtime", records.realtime); break;
      case Call::shader_data: line("shaderdata", records.shader_data); break;
      case Call::other_simd: line("other_simd", records.other_simd); break;
      case Call::perf: line("perfevent", records.perf_samples); break;
      case Call::notice: line("info", records.notices); break;
      case Call::hertz: line("rt_frequency", std::vector{records.realtime_hertz}); break;
    }
    out += "}\n";
  }
  return out;
}

Listing listing_of(Memory& memory, std::string_view text) {
  return must(Listing::parse(memory, gsl::as_bytes(gsl::span(text.data(), text.size()))));
}

}  // namespace wavescan::support
