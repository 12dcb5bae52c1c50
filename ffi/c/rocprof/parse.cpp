#include "ffi/c/rocprof/parse.hpp"

#include "core/stitch/decoder.hpp"
#include "ffi/c/rocprof/callback_source.hpp"
#include "ffi/c/rocprof/delivery.hpp"

namespace wavescan::rocprof {

std::optional<Bytes> bytes_at(const void* data, std::uint64_t size) {
  if ((data == nullptr && size != 0) || size > max_stream_size.value) return std::nullopt;
  // SAFETY: the client vouches for `size` bytes at `data`.
  return Bytes(static_cast<const std::byte*>(data), size);
}

Status parse(const TraceOptions& options, ScanBackend backend, const Settings& settings, Bytes only,
             InstructionSource* built_in, TraceCallback receiver) {
  Memory memory(free_store, default_memory_budget);
  Delivery delivery(memory, receiver, settings.filter, backend);
  CallbackSource callback_source(memory, settings.isa);
  InstructionSource* const source = settings.isa.function != nullptr ? &callback_source : built_in;

  const auto decode = [&](Bytes trace) {
    // Clients know this one status for all that cannot be read, a header that is too new included.
    const Result<Header> header = detect_header(trace);
    if (!header || (header->is_prefix() && trace.size() == header_size)) {
      return status::invalid_shader_data;
    }
    // Too large for the stacks that some clients give their threads.
    const auto decoder =
        std::make_unique<Decoder>(memory, options, settings.filter.wanted(), delivery, source, backend);
    return delivery.status_after(decoder->feed(trace, true));
  };
  if (settings.data.function == nullptr) return only.empty() ? status::success : decode(only);

  for (;;) {
    std::uint8_t* data = nullptr;
    std::uint64_t size = 0;
    const bool lent = settings.data.function(&data, &size, settings.data.userdata) != 0;
    if (!lent || data == nullptr || size == 0) return status::success;
    const std::optional<Bytes> trace = bytes_at(data, size);
    if (const Status result = trace ? decode(*trace) : status::invalid_argument; result != status::success) {
      return result;
    }
  }
}

}  // namespace wavescan::rocprof
