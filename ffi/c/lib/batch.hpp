// Gathers records of one kind, so that a callback hears of many at a time and memory does not grow with the chunk.
#pragma once

#include "core/base/buffer.hpp"
#include "ffi/c/lib/edge.hpp"

namespace wavescan::ffi {

/// Who wants which records.
struct Receiver {
  std::uint64_t kinds = 0;
  wavescan_records_callback on_records = nullptr;
  void* context = nullptr;

  /// `offered` are the kinds that the handle can give.
  [[nodiscard]] Result<> check(std::uint64_t offered) const {
    if (kinds >= 2 * std::uint64_t{WAVESCAN_PC_SAMPLES}) return fail(Cause::unknown_request);
    if ((kinds & ~offered) != 0) return fail(Cause::records_not_offered);
    return kinds != 0 && on_records == nullptr ? fail(Cause::null_argument) : Result<>{};
  }
};

/// Padding would hand out memory that was never written, so a record may have none.
template <class Record>
  requires std::has_unique_object_representations_v<Record>
class Batch {
 public:
  Batch(Memory& memory, const Receiver& receiver, wavescan_record_kind kind)
      : receiver_(receiver), kind_(kind), records_(memory) {}

  [[nodiscard]] bool wanted() const { return (receiver_.kinds & kind_) != 0; }

  [[nodiscard]] Result<> add(const Record& record) {
    if (!wanted()) return {};
    if (records_.size() == capacity) [[unlikely]] {
      TRY(flush());
    }
    return records_.push(record);
  }

  [[nodiscard]] Result<> flush() {
    if (records_.empty()) return {};
    const wavescan_records batch{kind_, records_.span().data(), records_.size(), sizeof(Record)};
    const int answer = receiver_.on_records(receiver_.context, &batch);
    records_.clear();
    return go_on_if_zero(answer);
  }

  [[nodiscard]] static constexpr std::size_t arena_size() { return Buffer<Record>::arena_to_push(capacity); }

 private:
  /// A full batch is still in the second-level cache when the callback reads it.
  static constexpr std::size_t capacity = 2048;

  Receiver receiver_;
  std::uint64_t kind_;
  Buffer<Record> records_;
};

/// Ends a `feed` that had this outcome. Records from before an error are delivered too, unless a callback said stop.
template <class... Batches>
[[nodiscard]] Result<> flush_after(const Result<>& outcome, Batches&... batches) {
  if (!outcome && outcome.error().cause == Cause::stopped_by_caller) return outcome;
  Result<> flushed;
  static_cast<void>((... && (flushed = batches.flush()).has_value()));
  return outcome ? flushed : outcome;
}

}  // namespace wavescan::ffi
