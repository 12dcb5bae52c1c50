#include "bench/decode_peer.hpp"

#include <dlfcn.h>

#include <cstdio>

#include "tests/support/list_maker.hpp"
#include "tests/support/must.hpp"
#include "tests/support/rocprof/wave_arrays.hpp"

namespace wavescan::bench {
namespace {

enum Status : int { success = 0, out_of_resources = 2, invalid_argument = 3 };
constexpr int wave_record = 3;

using PeerWave = rocprofiler_thread_trace_decoder_wave_t;

struct Call {
  Bytes trace;
  const Listing& listing;
  DecodeListener* listener;
  support::ListMaker list_of;
};

std::uint64_t lend_trace(const std::byte** data, std::uint64_t* size, Call* call) {
  *data = call->trace.data();
  return *size = std::exchange(call->trace, {}).size();
}

int take_records(int type, const void* records, std::uint64_t count, Call* call) {
  if (type != wave_record || call->listener == nullptr) return success;
  for (const PeerWave& wave : gsl::span(static_cast<const PeerWave*>(records), count)) {
    std::vector<TimelineEntry> timeline = rocprof::timeline_of(wave);
    std::vector<Instruction> instructions = rocprof::instructions_of(wave);
    support::must(call->listener->on_wave({.begin_time = Cycles{} + wave.begin_time,
                                           .end_time = Cycles{} + wave.end_time,
                                           .timeline = timeline,
                                           .instructions = call->list_of(instructions)}));
  }
  return success;
}

int give_instruction(char* text, std::uint64_t* instruction_size, std::uint64_t* text_size, Pc pc, Call* call) {
  const std::optional<InstructionText> line = call->listing.find(pc);
  if (!line) return invalid_argument;
  if (std::exchange(*text_size, line->text.size()) < line->text.size()) return out_of_resources;
  line->text.copy(text, line->text.size());
  *instruction_size = line->size;
  return success;
}

}  // namespace

std::optional<Peer> Peer::load(const std::string& library) {
  Peer peer;
  if (void* const handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    peer.parse_data_ = dlsym(handle, "rocprof_trace_decoder_parse_data");
  }
  if (peer.parse_data_ != nullptr) return peer;
  std::fprintf(stderr, "cannot use the peer: %s\n", dlerror());
  return std::nullopt;
}

int Peer::decode(Bytes trace, const Listing& listing, DecodeListener* listener) const {
  using ParseData = int(decltype(&lend_trace), decltype(&take_records), decltype(&give_instruction), Call*);
  Call call{trace, listing, listener};
  return reinterpret_cast<ParseData*>(parse_data_)(lend_trace, take_records, give_instruction, &call);
}

}  // namespace wavescan::bench
