// The handle of a folder, and the way in which every question to it is answered.
#pragma once

#include "ffi/c/host/edge.hpp"
#include "host/capture/folder.hpp"
#include "host/capture/selector.hpp"

struct wavescan_folder : wavescan::host::Folder {
  using Folder::Folder;

  [[nodiscard]] const wavescan::host::TraceFile& file_at(std::uint64_t index) const;
  /// WAVESCAN_NONE for a trace that is missing.
  [[nodiscard]] std::uint64_t index_of(const wavescan::host::TraceFile& trace) const;

  /// The traces that are not missing.
  std::vector<const wavescan::host::TraceFile*> files = find_files();

 private:
  [[nodiscard]] std::vector<const wavescan::host::TraceFile*> find_files() const;
};

namespace wavescan::ffi {

[[nodiscard]] inline std::optional<std::uint64_t> unless_none(std::uint64_t value) {
  return value != WAVESCAN_NONE ? std::optional(value) : std::nullopt;
}

[[nodiscard]] inline wavescan_records_callback or_ignore(wavescan_records_callback callback) {
  if (callback != nullptr) return callback;
  return [](void*, const wavescan_records*) { return 0; };
}

[[nodiscard]] host::Selector selector_of(const wavescan_choice* given);

using Question = FunctionRef<void(wavescan_folder&, const RecordCallback&, host::Diagnostics&)>;

/// The messages of what `ask` found follow its records, even if it fails, and decide `complete`.
wavescan_status answer(wavescan_folder* folder, wavescan_records_callback callback, void* context, bool* complete,
                       wavescan_error* error, Question ask);

}  // namespace wavescan::ffi
