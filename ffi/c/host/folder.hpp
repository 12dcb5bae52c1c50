// The handle of a folder, and the way in which every question to it is answered.
#pragma once

#include "ffi/c/host/edge.hpp"
#include "host/capture/folder.hpp"
#include "host/capture/selector.hpp"

struct wavescan_folder : wavescan::host::Folder {
  wavescan_folder(wavescan::host::Manifest manifest, wavescan::host::FolderOptions options);

  [[nodiscard]] const wavescan::host::TraceFile& file_at(std::uint64_t index) const;
  /// WAVESCAN_NONE for a trace that is missing.
  [[nodiscard]] std::uint64_t index_of(const wavescan::host::TraceFile& trace) const;

  std::vector<const wavescan::host::TraceFile*> files;  ///< The traces that are not missing.
};

namespace wavescan::ffi {

[[nodiscard]] host::Selector selector_of(const wavescan_choice* given);

using Question = FunctionRef<void(wavescan_folder&, const RecordCallback&, host::Diagnostics&)>;

/// The messages of what `ask` found follow its records, even if it fails, and decide `complete`.
wavescan_status answer(wavescan_folder* folder, wavescan_records_callback callback, void* context, bool* complete,
                       wavescan_error* error, Question ask);

}  // namespace wavescan::ffi
