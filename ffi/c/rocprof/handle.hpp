// What a handle stands for, and the table of those that exist.
#pragma once

#include <mutex>

#include "ffi/c/rocprof/chunks/chunked_stream.hpp"
#include "ffi/c/rocprof/filter.hpp"
#include "ffi/c/rocprof/loaded_code.hpp"

namespace wavescan::rocprof {

/// A call copies these as it begins, and holds no lock after that.
struct Settings {
  IsaCallback isa;
  DataCallback data;
  Filter filter;
};

class Handle {
 public:
  explicit Handle(const host::ChunkOptions& options)
      : trace_options(options.trace), backend(options.backend), stream(options) {}

  [[nodiscard]] Settings settings() const;
  void change(FunctionRef<void(Settings&)> edit);

  [[nodiscard]] LoadedCode code() const;
  void load(std::uint64_t id, std::shared_ptr<const LoadedObject> object);
  /// Returns whether it was loaded.
  bool unload(std::uint64_t id);

  const TraceOptions trace_options;
  const ScanBackend backend;
  host::ChunkedStream stream;

 private:
  mutable std::mutex mutex_;
  Settings settings_;
  LoadedCode code_;
};

/// A call shares the ownership of its handle, which thus outlives `remove_handle` for as long as the call needs it.
[[nodiscard]] rocprof_trace_decoder_handle_t add_handle(std::shared_ptr<Handle> handle);
/// These give null for a handle that does not exist.
[[nodiscard]] std::shared_ptr<Handle> find_handle(rocprof_trace_decoder_handle_t handle);
[[nodiscard]] std::shared_ptr<Handle> remove_handle(rocprof_trace_decoder_handle_t handle);

}  // namespace wavescan::rocprof
