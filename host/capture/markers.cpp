#include "host/capture/markers.hpp"

namespace wavescan::host {
namespace {

/// What the passes over one trace share.
struct MarkerContext {
  Folder& folder;
  const TraceFile& trace;
  Memory memory{heap, folder.options().memory_budget};
  MarkerDelays delays{memory};
  bool has_seen_all_delays = false;
  std::map<Pc, const MarkerMap*> maps;  ///< By entry.

  [[nodiscard]] const MarkerMap* find_map(Pc entry) const {
    CodeMap& code = folder.code_of(trace.capture);
    CodeLocation location = folder.resolve(trace.capture, entry);
    // The trace may say only later where the code was loaded.
    if (location.slot == nullptr && entry.code_object_id == 0 && folder.can_read_again(trace.capture)) {
      if (const auto object = folder.index(trace.capture).loads.find(entry.address)) {
        location = code.resolve_in(*object, entry.address);
      }
    }
    CodeImage* const image = code.image(location.slot);
    return image != nullptr ? image->markers() : nullptr;
  }
};

class MarkerPass final : public ForwardingVisitor, MarkerListener {
 public:
  MarkerPass(MarkerContext& context, TraceVisitor& visitor)
      : ForwardingVisitor(visitor), context_(context), reader_(context.memory, context.delays, *this) {}

  TraceCheck run(Wanted wanted) {
    wanted.markers = wanted.occupancy = true;
    TraceCheck result = decode_trace(context_.folder, context_.trace, wanted, *this);
    if (!is_broken_) bridge_.check(reader_.finish(result.verdict.end_time), context_.trace.name);
    // If no word is a marker, the kernel uses `s_ttracedata` for something else, and there are no faults to report.
    if (reader_.markers != 0) report(reader_.faults, result.diagnostics);
    return result;
  }

 private:
  void on_slot_event(gsl::span<const Occupancy> earlier, const SlotEvent& event) override {
    is_broken_ = true;
    bridge_.check(reader_.add(earlier, event), context_.trace.name);
    is_broken_ = false;
  }

  Result<const MarkerMap*> map_for(Pc entry) override {
    const MarkerMap* map = nullptr;
    TRY(bridge_.guard([&] {
      if (!context_.maps.contains(entry)) context_.maps.emplace(entry, context_.find_map(entry));
      map = context_.maps.at(entry);
      if (map == nullptr || map->clock.bits == 0 || std::exchange(context_.has_seen_all_delays, true)) return;
      IdleTraceVisitor idle;
      static_cast<void>(MarkerPass(context_, idle).run({}));
    }));
    return map;
  }
  Result<> on_word(const MarkerWord& word) override {
    return bridge_.guard([&] { on_marker_word(word); });
  }
  Result<> on_span(const MarkerSpan& span) override {
    return bridge_.guard([&] { on_marker_span(span); });
  }

  void report(const MarkerFaults& faults, std::vector<Diagnostic>& diagnostics) const {
    const auto add = [&](Code code, std::uint64_t count, const char* detail = "") {
      if (count != 0) diagnostics.push_back({code, context_.trace.name, {}, count, detail});
    };
    add(Code::markers_skipped, faults.words_without_wave, "the wave's start is not in the trace, or packets were lost");
    add(Code::markers_skipped, faults.words_without_map, "the wave's code was not found, or has no .sqtt_funcmap");
    add(Code::markers_skipped, faults.exits_without_scope, "an exit came when no scope was open");
    add(Code::markers_skipped, faults.scopes_too_deep, "scopes nest more than 4,096 deep");
    add(Code::markers_unnamed, faults.unknown_ids);
    add(Code::markers_unfinished, faults.scopes_left_open + faults.payloads_cut_short);
  }

  MarkerContext& context_;
  ExceptionBridge bridge_;
  MarkerReader reader_;
  bool is_broken_ = false;
};

}  // namespace

TraceCheck decode_with_markers(Folder& folder, const TraceFile& trace, const Wanted& wanted, TraceVisitor& visitor) {
  // Markers with a clock take a second pass.
  if (trace.source && folder.code_of(trace.capture).has_files()) trace.source->keep({});
  MarkerContext context{folder, trace};
  return MarkerPass(context, visitor).run(wanted);
}

}  // namespace wavescan::host
