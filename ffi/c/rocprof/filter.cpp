#include "ffi/c/rocprof/filter.hpp"

#include <cstring>

namespace wavescan::rocprof {
namespace {

using Request = rocprofiler_thread_trace_decoder_record_request_t;

/// Development revisions of AMD's library have this type. Its layout has not settled.
constexpr std::size_t marker_type = 11;

std::uint32_t flags_allowed(std::size_t type) {
  const bool is_pooled =
      type == record::occupancy || type == record::shader_data || type == record::realtime || type == marker_type;
  return is_pooled ? std::uint32_t{ROCPROFILER_THREAD_TRACE_DECODER_RECORD_REQUEST_FLAGS_IMMEDIATE} : 0;
}

}  // namespace

std::expected<Filter, Status> Filter::read(const rocprofiler_thread_trace_decoder_record_filter_t* from) {
  Filter filter;
  if (from == nullptr) return filter;
  const std::unexpected invalid(status::invalid_argument);
  if (from->size < sizeof(*from) || from->record_count > marker_type + 1) return invalid;
  if (from->records == nullptr && from->record_count != 0) return invalid;

  // No revision has a request of anything like this size: the field was not set.
  constexpr std::uint64_t largest_request = 4096;
  std::bitset<marker_type + 1> seen;
  filter.passed_.reset();
  const auto* next = static_cast<const std::byte*>(static_cast<const void*>(from->records));
  for (std::uint64_t count = 0; count < from->record_count; ++count) {
    Request request{};
    // SAFETY: the caller vouches for `record_count` requests, each as long as its first field says.
    std::memcpy(&request.size, next, sizeof(request.size));
    if (request.size < sizeof(request) || request.size > largest_request) return invalid;
    std::memcpy(&request, next, sizeof(request));
    next += request.size;

    const std::size_t type = request.type;
    if (type > marker_type || seen[type] || (request.flags & ~flags_allowed(type)) != 0) return invalid;
    seen[type] = true;
    if (type == marker_type) continue;
    filter.passed_[type] = true;
    filter.single_[type] = request.flags != 0;
  }
  if (seen[marker_type]) return std::unexpected(status::not_implemented);
  return filter;
}

Wanted Filter::wanted() const {
  return {.dispatches = passes(record::dispatch),
          .events = passes(record::event),
          .occupancy = passes(record::occupancy),
          .waves = passes(record::info),  // Only a wave that is built can be reported as incomplete.
          .instructions = passes(record::wave),
          .realtime = passes(record::realtime) || passes(record::frequency),
          .shader_data = passes(record::shader_data),
          .other_simd = passes(record::other_simd),
          .perf_samples = passes(record::perf_sample)};
}

}  // namespace wavescan::rocprof
