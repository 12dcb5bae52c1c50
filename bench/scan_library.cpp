#include "bench/scan_library.hpp"

#include <dlfcn.h>
#include <rocprof_trace_decoder/rocprof_trace_decoder.h>

#include <cstdio>
#include <cstdlib>

#include "tests/support/must.hpp"

namespace wavescan::bench {
namespace {

constexpr auto success = ROCPROFILER_THREAD_TRACE_DECODER_STATUS_SUCCESS;

rocprofiler_thread_trace_decoder_status_t receive(rocprofiler_thread_trace_decoder_record_type_t type, void* records,
                                                  std::uint64_t count, void* kept) {
  if (kept == nullptr) return success;
  const std::size_t size = type == ROCPROFILER_THREAD_TRACE_DECODER_RECORD_DISPATCH
                               ? sizeof(rocprofiler_thread_trace_decoder_dispatch_t)
                               : sizeof(rocprofiler_thread_trace_decoder_event_t);
  support::append(*static_cast<support::ByteVector*>(kept), Bytes(static_cast<std::byte*>(records), count * size));
  return success;
}

}  // namespace

ScanLibrary::ScanLibrary(const std::string& path) {
  if (void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    create_ = dlsym(library, "rocprof_trace_decoder_create_handle");
    destroy_ = dlsym(library, "rocprof_trace_decoder_destroy_handle");
    scan_ = dlsym(library, "rocprof_trace_decoder_quick_scan");
  }
  if (create_ != nullptr && destroy_ != nullptr && scan_ != nullptr) return;
  std::fprintf(stderr, "cannot scan with %s: %s\n", path.c_str(), dlerror());
  std::exit(3);
}

void ScanLibrary::scan(Bytes trace, std::vector<std::byte>* records) const {
  rocprof_trace_decoder_handle_t handle{};
  support::ensure(reinterpret_cast<decltype(&rocprof_trace_decoder_create_handle)>(create_)(&handle) == success);
  const auto quick_scan = reinterpret_cast<decltype(&rocprof_trace_decoder_quick_scan)>(scan_);
  support::ensure(quick_scan(handle, 0, trace.data(), trace.size(), receive, records) == success);
  reinterpret_cast<decltype(&rocprof_trace_decoder_destroy_handle)>(destroy_)(handle);
}

}  // namespace wavescan::bench
