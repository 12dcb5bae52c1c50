#pragma once

#include "core/scan/totals.hpp"
#include "ffi/c/lib/batch.hpp"
#include "ffi/c/lib/handle.hpp"
#include "ffi/c/lib/records.hpp"

namespace wavescan::ffi {

class ScannerHandle : public Handle, ScanListener {
 public:
  ScannerHandle(const Settings& settings, const Receiver& receiver, std::uint64_t flags);

  [[nodiscard]] Result<> consume(Bytes chunk, bool last);
  [[nodiscard]] wavescan_scan_info info() const;
  [[nodiscard]] const Scanner& scanner() const { return scanner_; }

 private:
  [[nodiscard]] Result<> on_dispatch(const Dispatch& dispatch) override;
  [[nodiscard]] Result<> on_event(const Event& event) override;
  [[nodiscard]] Result<> on_unknown_token(const Token& token) override;
  [[nodiscard]] Result<> on_wave_token(const Token& token) override;
  [[nodiscard]] auto extent_sink() {
    return [this](const DispatchExtent& extent) { return extents_.add(to_c(extent)); };
  }

  Scanner scanner_;
  ExtentTracker tracker_;
  ScanTotals tally_;
  Batch<wavescan_dispatch> dispatches_;
  Batch<wavescan_event> events_;
  Batch<wavescan_extent> extents_;
};

}  // namespace wavescan::ffi

struct wavescan_scanner final : wavescan::ffi::ScannerHandle {
  using ScannerHandle::ScannerHandle;
};
