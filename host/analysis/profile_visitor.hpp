#pragma once

#include "core/profile/profile.hpp"
#include "host/capture/folder.hpp"
#include "host/capture/trace_visitor.hpp"
#include "host/sys/failure.hpp"

namespace wavescan::host {

/// Sums the chosen waves of one trace.
class ProfileVisitor : public TraceVisitor {
 public:
  ProfileVisitor(const Folder& folder, const TraceFile& trace)
      : memory_(heap, folder.options().memory_budget), profile_(memory_), path_(trace.path) {}

  void on_wave(const Wave& wave, std::optional<Cycles> earliest_open) final {
    check(profile_.add(wave, earliest_open), path_);
  }
  void on_other_wave(const Wave& wave, std::optional<Cycles> earliest_open) final {
    check(profile_.add(wave, earliest_open, false), path_);
  }

  /// After the last wave.
  void finish() { profile_.finish(); }
  [[nodiscard]] bool is_exposure_exact() const { return profile_.is_exposure_exact(); }

  /// With how many waves began there.
  void for_each_entry(FunctionRef<void(Pc, std::uint64_t)> visit) const {
    ExceptionBridge bridge;
    const auto guarded = [&](Pc entry, std::uint64_t waves) { return bridge.guard([&] { visit(entry, waves); }); };
    bridge.check(profile_.waves().for_each(guarded), path_);
  }

  void for_each_row(FunctionRef<void(const ProfileKey&, const Totals&)> visit) const {
    ExceptionBridge bridge;
    const auto guarded = [&](const ProfileKey& key, const Totals& totals) {
      return bridge.guard([&] { visit(key, totals); });
    };
    bridge.check(profile_.for_each_row(guarded), path_);
  }

 private:
  Memory memory_;
  Profile profile_;
  std::string_view path_;
};

}  // namespace wavescan::host
