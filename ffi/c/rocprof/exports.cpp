// The functions of the ABI: they check their arguments, and hand the work on.
#include <cstring>
#include <limits>

#include "ffi/c/rocprof/delivery.hpp"
#include "ffi/c/rocprof/environment.hpp"
#include "ffi/c/rocprof/parse.hpp"

using namespace wavescan;
using namespace wavescan::rocprof;

namespace {

Status with_handle(rocprof_trace_decoder_handle_t number, FunctionRef<Status(Handle&)> work) {
  return guarded([&] {
    const std::shared_ptr<Handle> handle = find_handle(number);
    return handle ? work(*handle) : status::invalid_argument;
  });
}

Status change_settings(rocprof_trace_decoder_handle_t number, FunctionRef<void(Settings&)> edit) {
  return with_handle(number, [&](Handle& handle) {
    handle.change(edit);
    return status::success;
  });
}

}  // namespace

const char* rocprof_trace_decoder_get_info_string(rocprofiler_thread_trace_decoder_info_t info) {
  switch (info) {
    case ROCPROFILER_THREAD_TRACE_DECODER_INFO_NONE: return "NONE";
    case ROCPROFILER_THREAD_TRACE_DECODER_INFO_DATA_LOST:
      return "Data Lost: the hardware dropped part of the trace; trace fewer SIMDs or counters.";
    case ROCPROFILER_THREAD_TRACE_DECODER_INFO_STITCH_INCOMPLETE:
      return "Stitch Incomplete: some instructions have no PC, as their code is missing or is not what ran.";
    case ROCPROFILER_THREAD_TRACE_DECODER_INFO_WAVE_INCOMPLETE:
      return "Wave incomplete: the trace ends before some of its waves do; a larger buffer may hold them.";
    case ROCPROFILER_THREAD_TRACE_DECODER_INFO_LAST: return "INFO_LAST";
  }
  return "INFO_UNKNOWN";
}

const char* rocprof_trace_decoder_get_status_string(Status value) {
#define WAVESCAN_NAME_OF(constant) \
  case constant: return #constant
  switch (value) {
    WAVESCAN_NAME_OF(ROCPROFILER_THREAD_TRACE_DECODER_STATUS_SUCCESS);
    WAVESCAN_NAME_OF(ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR);
    WAVESCAN_NAME_OF(ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_OUT_OF_RESOURCES);
    WAVESCAN_NAME_OF(ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_INVALID_ARGUMENT);
    WAVESCAN_NAME_OF(ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_INVALID_SHADER_DATA);
    WAVESCAN_NAME_OF(ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_NOT_IMPLEMENTED);
    WAVESCAN_NAME_OF(ROCPROFILER_THREAD_TRACE_DECODER_STATUS_LAST);
  }
#undef WAVESCAN_NAME_OF
  return "STATUS_UNKNOWN";
}

Status rocprof_trace_decoder_get_version(rocprof_trace_decoder_version_t* version) {
  if (version == nullptr) return status::invalid_argument;
  std::memset(version, 0, sizeof(*version));
  version->size = sizeof(*version);
  version->major = ROCPROF_TRACE_DECODER_VERSION_MAJOR;
  version->minor = ROCPROF_TRACE_DECODER_VERSION_MINOR;
  version->patch = ROCPROF_TRACE_DECODER_VERSION_PATCH;
  return status::success;
}

Status rocprof_trace_decoder_create_handle(rocprof_trace_decoder_handle_t* handle) {
  if (handle == nullptr) return status::invalid_argument;
  *handle = {};
  return guarded([&] {
    const std::optional<host::ChunkOptions> options = options_from_environment();
    if (!options) return status::error;
    *handle = add_handle(std::make_shared<Handle>(*options));
    return status::success;
  });
}

Status rocprof_trace_decoder_destroy_handle(rocprof_trace_decoder_handle_t handle) {
  return guarded([&] {
    const std::shared_ptr<Handle> removed = remove_handle(handle);
    if (!removed) return status::invalid_argument;
    removed->stream.close();
    return status::success;
  });
}

Status rocprof_trace_decoder_codeobj_load(rocprof_trace_decoder_handle_t handle, uint64_t load_id, uint64_t load_addr,
                                          uint64_t load_size, const void* data, uint64_t data_size) {
  const std::optional<Bytes> file = bytes_at(data, data_size);
  const bool wraps = load_size > std::numeric_limits<uint64_t>::max() - load_addr;
  if (!file || file->empty() || load_size == 0 || wraps) return status::invalid_argument;
  return with_handle(handle, [&](Handle& found) {
    std::shared_ptr<const LoadedObject> object = load_object(load_addr, *file);
    if (!object) return status::error;
    found.load(load_id, std::move(object));
    return status::success;
  });
}

Status rocprof_trace_decoder_codeobj_unload(rocprof_trace_decoder_handle_t handle, uint64_t load_id) {
  return with_handle(handle, [&](Handle& found) { return found.unload(load_id) ? status::success : status::error; });
}

Status rocprof_trace_decoder_set_isa_callback(rocprof_trace_decoder_handle_t handle,
                                              rocprof_trace_decoder_isa_callback_t callback, void* userdata) {
  return change_settings(handle, [&](Settings& settings) { settings.isa = {callback, userdata}; });
}

Status rocprof_trace_decoder_set_se_data_callback(rocprof_trace_decoder_handle_t handle,
                                                  rocprof_trace_decoder_se_data_callback_t callback, void* userdata) {
  return change_settings(handle, [&](Settings& settings) { settings.data = {callback, userdata}; });
}

Status rocprof_trace_decoder_set_record_filter(rocprof_trace_decoder_handle_t handle,
                                               const rocprofiler_thread_trace_decoder_record_filter_t* filter) {
  return with_handle(handle, [&](Handle& found) {
    const std::expected<Filter, Status> read = Filter::read(filter);
    if (!read) return read.error();
    found.change([&](Settings& settings) { settings.filter = *read; });
    return status::success;
  });
}

Status rocprof_trace_decoder_parse_data(rocprof_trace_decoder_se_data_callback_t se_data_callback,
                                        rocprof_trace_decoder_trace_callback_t trace_callback,
                                        rocprof_trace_decoder_isa_callback_t isa_callback, void* userdata) {
  if (se_data_callback == nullptr || trace_callback == nullptr || isa_callback == nullptr) {
    return status::invalid_argument;
  }
  return guarded([&] {
    const std::optional<host::ChunkOptions> options = options_from_environment();
    if (!options) return status::error;
    const Settings settings{.isa = {isa_callback, userdata}, .data = {se_data_callback, userdata}};
    return parse(options->trace, options->backend, settings, {}, nullptr, {trace_callback, userdata});
  });
}

Status rocprof_trace_decoder_parse(rocprof_trace_decoder_handle_t handle, const void* data, uint64_t data_size,
                                   rocprof_trace_decoder_trace_callback_t trace_callback, void* userdata) {
  if (trace_callback == nullptr) return status::invalid_argument;
  return with_handle(handle, [&](Handle& found) {
    const Settings settings = found.settings();
    const bool is_lent = settings.data.function != nullptr;
    const std::optional<Bytes> trace = is_lent || data == nullptr ? Bytes{} : bytes_at(data, data_size);
    if (!trace) return status::invalid_argument;
    if (!is_lent && trace->empty()) return status::success;

    const bool uses_code = settings.isa.function == nullptr && settings.filter.passes(record::wave);
    const LoadedCode code = uses_code ? found.code() : LoadedCode{};
    Memory memory(free_store, default_memory_budget);
    ElfSource built_in(memory);
    if (!add_all(code, built_in)) return status::out_of_resources;
    return parse(found.trace_options, found.backend, settings, *trace, uses_code ? &built_in : nullptr,
                 {trace_callback, userdata});
  });
}

Status rocprof_trace_decoder_quick_scan(rocprof_trace_decoder_handle_t handle, uint64_t chunk_index, const void* data,
                                        uint64_t data_size, rocprof_trace_decoder_trace_callback_t trace_callback,
                                        void* userdata) {
  // This is how clients ask whether the library can scan.
  if (chunk_index == 0 && (data == nullptr || data_size == 0)) return status::success;
  const std::optional<Bytes> chunk = bytes_at(data, data_size);
  if (!chunk || chunk_index == std::numeric_limits<uint64_t>::max() ||
      (trace_callback == nullptr && data_size > header_size) || (chunk_index == 0 && data_size < header_size)) {
    return status::invalid_argument;
  }
  return with_handle(handle, [&](Handle& found) {
    Memory memory(free_store, default_memory_budget);
    Delivery delivery(memory, {trace_callback, userdata}, found.settings().filter, found.backend);
    return delivery.status_after(found.stream.scan(chunk_index, *chunk, delivery));
  });
}

Status rocprof_trace_decoder_build_standalone(rocprof_trace_decoder_handle_t handle, uint64_t chunk_index,
                                              const void* data, uint64_t data_size, uint64_t offset_begin,
                                              uint64_t offset_end, void* data_out, uint64_t* size_out) {
  const std::optional<Bytes> chunk = bytes_at(data, data_size);
  if (!chunk || size_out == nullptr || (data_out == nullptr && *size_out != 0) ||
      (chunk_index == 0 && data_size < header_size)) {
    return status::invalid_argument;
  }
  return with_handle(handle, [&](Handle& found) {
    // SAFETY: the client vouches for `*size_out` bytes at `data_out`.
    const MutableBytes out(static_cast<std::byte*>(data_out), std::min(*size_out, max_stream_size.value));
    const Result<std::size_t> size = found.stream.cut(chunk_index, *chunk, {offset_begin}, {offset_end}, out);
    if (!size) return status_of(size.error());
    *size_out = *size;
    return *size <= out.size() ? status::success : status::out_of_resources;
  });
}
