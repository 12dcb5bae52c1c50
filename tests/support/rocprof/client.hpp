// A client of the drop-in, which keeps every byte that it is given.
#pragma once

#include <cstring>
#include <functional>

#include "ffi/c/rocprof/abi.hpp"
#include "tests/support/decoded.hpp"

namespace wavescan::rocprof {

using support::ByteVector;
using AbiDispatch = rocprofiler_thread_trace_decoder_dispatch_t;
using AbiEvent = rocprofiler_thread_trace_decoder_event_t;
using AbiPc = rocprofiler_thread_trace_decoder_pc_t;
using AbiWave = rocprofiler_thread_trace_decoder_wave_t;
using Request = rocprofiler_thread_trace_decoder_record_request_t;

/// One call of the trace callback.
struct Batch {
  RecordType type{};
  std::uint64_t count = 0;
  ByteVector bytes;  ///< Of GFXIP, the pointer's own. A wave's pointers are zeroed, and its arrays are kept below.
  std::vector<TimelineEntry> timeline;
  std::vector<Instruction> instructions;

  template <class Record>
  [[nodiscard]] Record at(std::size_t index) const {
    Record record;
    std::memcpy(&record, Bytes(bytes).subspan(index * sizeof(Record), sizeof(Record)).data(), sizeof(Record));
    return record;
  }
  bool operator==(const Batch&) const = default;
};

/// It is the `userdata` of all three callbacks.
struct Client {
  std::vector<Bytes> traces;
  const Listing* listing = nullptr;
  /// Runs after each batch is kept, and gives the callback's status.
  std::function<Status()> then;

  std::vector<Batch> batches;
  std::size_t traces_lent = 0;
  std::vector<Pc> asked;

  static std::uint64_t lend(std::uint8_t** buffer, std::uint64_t* size, void* self);
  static Status receive(RecordType type, void* records, std::uint64_t count, void* self);
  static Status disassemble(char* text, std::uint64_t* memory_size, std::uint64_t* size, AbiPc pc, void* self);

  Status parse_data() { return rocprof_trace_decoder_parse_data(lend, receive, disassemble, this); }
  [[nodiscard]] std::vector<Batch> of_type(RecordType type) const;
  /// What release 0.1.6 would have of the batches.
  [[nodiscard]] support::Records records() const;
};

class OwnedHandle {
 public:
  OwnedHandle() { support::ensure(rocprof_trace_decoder_create_handle(&value) == status::success); }
  OwnedHandle(const OwnedHandle&) = delete;
  OwnedHandle& operator=(const OwnedHandle&) = delete;
  ~OwnedHandle() { rocprof_trace_decoder_destroy_handle(value); }

  Status parse(Bytes trace, Client& client) const {
    return rocprof_trace_decoder_parse(value, trace.data(), trace.size(), Client::receive, &client);
  }
  Status scan(std::uint64_t index, Bytes chunk, Client& client) const {
    return rocprof_trace_decoder_quick_scan(value, index, chunk.data(), chunk.size(), Client::receive, &client);
  }
  Status scan(std::uint64_t index, Bytes chunk) const {
    Client client;
    return scan(index, chunk, client);
  }
  /// Asks for the size first.
  [[nodiscard]] std::expected<ByteVector, Status> cut(std::uint64_t index, Bytes chunk, std::uint64_t begin,
                                                      std::uint64_t end) const;
  Status filter(const std::vector<Request>& requests) const;

  rocprof_trace_decoder_handle_t value{};
};

/// Sets an environment variable until it goes.
struct Setting {
  Setting(const char* variable, const char* value) : name(variable) { setenv(name, value, 1); }
  ~Setting() { unsetenv(name); }
  const char* name;
};

/// A trace split at `ends` as the profiler does it: on gfx9 a chunk starts at its first whole token.
std::vector<ByteVector> split_as_profiler(Bytes trace, const std::vector<std::size_t>& ends);

}  // namespace wavescan::rocprof
