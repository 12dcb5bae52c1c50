// Short names for the ABI's types, and the way from our errors to its statuses.
#pragma once

#include <rocprof_trace_decoder/rocprof_trace_decoder.h>

#include <exception>
#include <new>

#include "core/base/memory.hpp"

namespace wavescan::rocprof {

using Status = rocprofiler_thread_trace_decoder_status_t;
using RecordType = rocprofiler_thread_trace_decoder_record_type_t;

namespace status {
inline constexpr Status success = ROCPROFILER_THREAD_TRACE_DECODER_STATUS_SUCCESS;
inline constexpr Status error = ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR;
inline constexpr Status out_of_resources = ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_OUT_OF_RESOURCES;
inline constexpr Status invalid_argument = ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_INVALID_ARGUMENT;
inline constexpr Status invalid_shader_data = ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_INVALID_SHADER_DATA;
inline constexpr Status not_implemented = ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_NOT_IMPLEMENTED;
}  // namespace status

namespace record {
inline constexpr RecordType gfxip = ROCPROFILER_THREAD_TRACE_DECODER_RECORD_GFXIP;
inline constexpr RecordType occupancy = ROCPROFILER_THREAD_TRACE_DECODER_RECORD_OCCUPANCY;
inline constexpr RecordType perf_sample = ROCPROFILER_THREAD_TRACE_DECODER_RECORD_PERFEVENT;
inline constexpr RecordType wave = ROCPROFILER_THREAD_TRACE_DECODER_RECORD_WAVE;
inline constexpr RecordType info = ROCPROFILER_THREAD_TRACE_DECODER_RECORD_INFO;
inline constexpr RecordType event = ROCPROFILER_THREAD_TRACE_DECODER_RECORD_EVENT;
inline constexpr RecordType shader_data = ROCPROFILER_THREAD_TRACE_DECODER_RECORD_SHADERDATA;
inline constexpr RecordType realtime = ROCPROFILER_THREAD_TRACE_DECODER_RECORD_REALTIME;
inline constexpr RecordType frequency = ROCPROFILER_THREAD_TRACE_DECODER_RECORD_RT_FREQUENCY;
inline constexpr RecordType other_simd = ROCPROFILER_THREAD_TRACE_DECODER_RECORD_INST_OTHER_SIMD;
inline constexpr RecordType dispatch = ROCPROFILER_THREAD_TRACE_DECODER_RECORD_DISPATCH;
inline constexpr std::size_t type_count = ROCPROFILER_THREAD_TRACE_DECODER_RECORD_LAST;
}  // namespace record

template <class Function>
struct Callback {
  Function function = nullptr;
  void* userdata = nullptr;
};
using DataCallback = Callback<rocprof_trace_decoder_se_data_callback_t>;
using TraceCallback = Callback<rocprof_trace_decoder_trace_callback_t>;
using IsaCallback = Callback<rocprof_trace_decoder_isa_callback_t>;

/// The ABI has no allocator of its own, so a program that replaces operator new governs all of the library's memory.
inline constexpr Allocator free_store{
    .allocate = [](void* /*context*/, std::size_t size) { return ::operator new(size, std::nothrow); },
    .release = [](void* /*context*/, void* block, std::size_t /*size*/) { ::operator delete(block); },
};

[[nodiscard]] inline Status status_of(const Error& error) {
  switch (error.kind()) {
    case ErrorKind::invalid_argument: return status::invalid_argument;
    case ErrorKind::invalid_input: return status::invalid_shader_data;
    case ErrorKind::unsupported: return status::not_implemented;
    case ErrorKind::limit_exceeded:
    case ErrorKind::out_of_memory: return status::out_of_resources;
    case ErrorKind::stopped: break;
  }
  return status::error;
}

/// Turns an exception into a status. It stands around each function of the ABI, and around the callbacks too, since the
/// core cannot be unwound cleanly.
template <class Body>
[[nodiscard]] Status guarded(const Body& body) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return status::out_of_resources;
  } catch (...) {
    // pthread_exit unwinds with something that is no C++ exception, and aborts the process if that is swallowed.
    // Python ends its daemon threads so, inside callbacks.
    if (!std::current_exception()) throw;
    return status::error;
  }
}

}  // namespace wavescan::rocprof
