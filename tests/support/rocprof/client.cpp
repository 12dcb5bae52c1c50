#include "tests/support/rocprof/client.hpp"

#include <algorithm>
#include <bit>

#include "tests/support/rocprof/wave_arrays.hpp"
#include "tests/support/token_list.hpp"

namespace wavescan::rocprof {
namespace {

using namespace support;

Cycles cycles_of(std::int64_t time) { return {wrapping_cast<std::uint64_t>(time)}; }

void convert_record(const Batch& batch, std::size_t index, Records& to) {
  if (batch.type == record::occupancy) {
    const auto r = batch.at<rocprofiler_thread_trace_decoder_occupancy_t>(index);
    to.occupancy.push_back({{r.pc.address, r.pc.code_object_id}, {r.time}, 0, r.cu, r.simd, r.wave_id, r.start != 0});
  } else if (batch.type == record::perf_sample) {
    const auto r = batch.at<rocprofiler_thread_trace_decoder_perfevent_t>(index);
    to.perf_samples.push_back({cycles_of(r.time), {r.events0, r.events1, r.events2, r.events3}, r.CU, r.bank});
  } else if (batch.type == record::wave) {
    const auto r = batch.at<AbiWave>(index);
    const Wave wave{.cu = r.cu,
                    .simd = r.simd,
                    .slot = r.wave_id,
                    .contexts = r.contexts,
                    .begin_time = cycles_of(r.begin_time),
                    .end_time = cycles_of(r.end_time)};
    to.waves.push_back({wave, batch.instructions, batch.timeline});
  } else if (batch.type == record::info) {
    to.notices.push_back(static_cast<Notice>(batch.at<std::uint32_t>(index)));
  } else if (batch.type == record::shader_data) {
    const auto r = batch.at<rocprofiler_thread_trace_decoder_shaderdata_t>(index);
    to.shader_data.push_back({cycles_of(r.time), static_cast<std::uint32_t>(r.value), r.cu, r.simd, r.wave_id,
                              (r.flags & 1) != 0, (r.flags & 2) != 0});
  } else if (batch.type == record::realtime) {
    const auto r = batch.at<rocprofiler_thread_trace_decoder_realtime_t>(index);
    to.realtime.push_back({cycles_of(r.shader_clock), r.realtime_clock});
  } else if (batch.type == record::frequency) {
    to.realtime_hertz = batch.at<std::uint64_t>(index);
  } else if (batch.type == record::other_simd) {
    const auto r = batch.at<rocprofiler_thread_trace_decoder_inst_other_simd_t>(index);
    ensure(r.size == 24);
    to.other_simd.push_back({cycles_of(r.time), r.cycles, r.wgp, static_cast<Category>(r.category)});
  }
}

}  // namespace

std::uint64_t Client::lend(std::uint8_t** buffer, std::uint64_t* size, void* self) {
  auto& client = *static_cast<Client*>(self);
  if (client.traces_lent == client.traces.size()) return 0;
  const Bytes trace = client.traces[client.traces_lent++];
  *buffer = std::bit_cast<std::uint8_t*>(trace.data());
  *size = trace.size();
  return 1;
}

Status Client::receive(RecordType type, void* records, std::uint64_t count, void* self) {
  constexpr std::array<std::size_t, 11> sizes{0, 32, 24, 64, 4, 40, 24, 24, 8, 24, 80};
  auto& client = *static_cast<Client*>(self);
  Batch batch{type, count};
  if (type == record::gfxip) {
    append(batch.bytes, to_bytes(std::bit_cast<std::uintptr_t>(records)));
  } else {
    ensure(count != 0);
    append(batch.bytes, {static_cast<const std::byte*>(records), count * sizes[type]});
  }
  if (type == record::wave) {
    const auto wave = batch.at<AbiWave>(0);
    ensure(count == 1 && wave.size == 64);
    batch.timeline = timeline_of(wave);
    batch.instructions = instructions_of(wave);
    std::fill(batch.bytes.begin() + 48, batch.bytes.end(), std::byte{});
  }
  client.batches.push_back(std::move(batch));
  return client.then ? client.then() : status::success;
}

Status Client::disassemble(char* text, std::uint64_t* memory_size, std::uint64_t* size, AbiPc pc, void* self) {
  auto& client = *static_cast<Client*>(self);
  client.asked.push_back({pc.address, pc.code_object_id});
  const auto line = client.listing != nullptr ? client.listing->find(client.asked.back()) : std::nullopt;
  if (!line) return status::invalid_argument;
  if (std::exchange(*size, line->text.size()) < line->text.size()) return status::out_of_resources;
  line->text.copy(text, line->text.size());
  *memory_size = line->size;
  return status::success;
}

std::vector<Batch> Client::of_type(RecordType type) const {
  std::vector<Batch> chosen = batches;
  std::erase_if(chosen, [&](const Batch& batch) { return batch.type != type; });
  return chosen;
}

Records Client::records() const {
  using enum Records::Call;
  constexpr std::array calls{header, occupancy, perf, wave, notice, header, shader_data, realtime, hertz, other_simd};
  Records all;
  for (const Batch& batch : batches) {
    if (batch.type == record::event || batch.type == record::dispatch) continue;
    if (batch.type == record::gfxip) all.generation = static_cast<Generation>(batch.at<std::uint64_t>(0) - 9);
    all.calls.emplace_back(calls[batch.type], batch.count);
    for (std::size_t index = 0; index < batch.count; ++index) convert_record(batch, index, all);
  }
  return all;
}

std::expected<ByteVector, Status> OwnedHandle::cut(std::uint64_t index, Bytes chunk, std::uint64_t begin,
                                                   std::uint64_t end) const {
  ByteVector out;
  std::uint64_t size = 0;
  const auto build = [&] {
    return rocprof_trace_decoder_build_standalone(value, index, chunk.data(), chunk.size(), begin, end, out.data(),
                                                  &size);
  };
  if (const Status sizing = build(); sizing != status::out_of_resources) return std::unexpected(sizing);
  out.resize(size);
  if (const Status writing = build(); writing != status::success) return std::unexpected(writing);
  ensure(size == out.size());
  return out;
}

Status OwnedHandle::filter(const std::vector<Request>& requests) const {
  const rocprofiler_thread_trace_decoder_record_filter_t wanted{sizeof(wanted), requests.data(), requests.size()};
  return rocprof_trace_decoder_set_record_filter(value, &wanted);
}

std::vector<ByteVector> split_as_profiler(Bytes trace, const std::vector<std::size_t>& ends) {
  const bool is_gfx9 = must(detect_header(trace)).generation == Generation::gfx9;
  const std::vector<Token> tokens = is_gfx9 ? tokens_of(trace) : std::vector<Token>{};
  std::vector<ByteVector> chunks;
  std::size_t begin = 0;
  for (const std::size_t end : ends) {
    chunks.push_back(copy_of(trace.subspan(begin, saturating_subtract(end, begin))));
    const auto next = std::ranges::lower_bound(tokens, first_nibble({end}), {}, &Token::offset);
    begin = next == tokens.end() ? end : next->offset.byte().value;
  }
  chunks.push_back(copy_of(trace.subspan(begin)));
  return chunks;
}

}  // namespace wavescan::rocprof
