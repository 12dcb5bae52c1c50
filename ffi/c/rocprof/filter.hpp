// Which records a client wants.
#pragma once

#include <bitset>
#include <expected>

#include "core/wave/listener.hpp"
#include "ffi/c/rocprof/abi.hpp"

namespace wavescan::rocprof {

/// At first it lets everything through.
class Filter {
 public:
  /// Null gives the default.
  [[nodiscard]] static std::expected<Filter, Status> read(const rocprofiler_thread_trace_decoder_record_filter_t* from);

  [[nodiscard]] bool passes(RecordType type) const { return passed_[type]; }
  /// Whether a list is to be delivered record by record.
  [[nodiscard]] bool is_single(RecordType type) const { return single_[type]; }
  [[nodiscard]] Wanted wanted() const;

 private:
  std::bitset<record::type_count> passed_{(1U << record::type_count) - 1};
  std::bitset<record::type_count> single_;
};

}  // namespace wavescan::rocprof
