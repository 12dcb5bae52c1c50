#include "host/capture/dispatch_index.hpp"

#include <numeric>

#include "host/capture/scan_file.hpp"
#include "host/sys/parallel.hpp"

namespace wavescan::host {
namespace {

/// A hash of what every engine sees alike of a dispatch.
using Signature = std::uint64_t;

struct EngineScan {
  const TraceFile* trace = nullptr;
  std::vector<Signature> signatures;
  std::vector<Pc> entries;
  std::vector<Queue> queues;
  std::vector<CodeObject> loads;
  /// How many dispatches precede the first lost packet, unknown token or failure, if there is one.
  std::optional<std::size_t> before_fault;
  std::optional<Failure> failure;
  bool has_data = false;

  [[nodiscard]] std::size_t sure_count() const { return before_fault.value_or(signatures.size()); }
};

EngineScan scan_engine(const TraceFile& trace, const ScanOptions& options, std::size_t threads) {
  EngineScan scan{&trace};
  std::map<std::uint64_t, std::uint64_t> bases;
  const auto on_dispatch = [&](const Dispatch& dispatch) {
    // By GPU address, since a profiler may switch markers on for only some engines.
    Signature hash = wrapping_add(bases[dispatch.entry.code_object_id], dispatch.entry.address);
    const auto [x, y, z] = dispatch.workgroup;
    for (const std::uint32_t word : {x, y, z, dispatch.rsrc[0], dispatch.rsrc[1]}) {
      hash = wrapping_multiply(hash, 0x9E37'79B9'7F4A'7C15) ^ word;
    }
    scan.signatures.push_back(hash);
    scan.entries.push_back(dispatch.entry);
    scan.queues.push_back(dispatch.queue);
  };
  const auto on_event = [&](const Event& event) {
    if (event.kind != EventKind::code_object_load) return;
    scan.loads.push_back(event.code_object);
    if (event.code_object.id != 0) bases[event.code_object.id] = event.code_object.address;
  };
  const auto on_fault = [&] { scan.before_fault = scan.sure_count(); };
  try {
    if (!trace.source) throw Failure(Failure::Kind::input, messages_of(std::array{missing_trace(trace)})[0].text);
    trace.source->keep({});
    Input input(trace.source);
    scan.has_data = scan_file(input, options, {on_dispatch, on_event, on_fault}, threads).has_data;
  } catch (const Failure& failure) {
    if (failure.kind != Failure::Kind::input) throw;
    scan.failure = failure;
    on_fault();
  }
  return scan;
}

/// A trace ends with running waves when its buffer has filled. This takes a scan of its own, since it is needed only
/// for engines that differ.
bool ends_with_running_waves(const TraceFile& trace, ScanOptions options) {
  options.interest = Interest::state_and_waves;
  Input input(trace.source);
  const ScanSummary summary = scan_file(input, options);
  return summary.wave_starts > summary.wave_ends;
}

/// Gives each engine's dispatches the numbers that they have on the `lead`, the engine that saw the most.
class Matcher {
 public:
  Matcher(const EngineScan& lead, const ScanOptions& options) : lead_(lead), options_(options) {}

  EngineDispatches match(const EngineScan& engine) {
    const std::vector<Signature>& own = engine.signatures;
    EngineDispatches matched{std::vector(own.size(), no_dispatch), {}, false, engine.failure};
    const auto common = static_cast<std::size_t>(std::ranges::mismatch(own, lead_.signatures).in1 - own.begin());
    // Up to the first fault, both engines have seen every dispatch, so positions are numbers. If the engines differ
    // even before the fault, no position can be trusted.
    std::size_t sure = &engine == &lead_ ? own.size() : std::min(engine.sure_count(), lead_.sure_count());
    if (common < sure) sure = 0;
    std::iota(matched.numbers.begin(), matched.numbers.begin() + static_cast<std::ptrdiff_t>(sure), 0U);
    if (sure < own.size()) match_by_signature(engine, matched.numbers);
    if (engine.failure) return matched;

    // The engines of a cut differ: in what other queues launched meanwhile, and in what a range of times held.
    if (engine.trace->is_whole_cut && engine.has_data && !engine.before_fault) return matched;
    const auto unmatched = static_cast<std::uint64_t>(std::ranges::count(matched.numbers, no_dispatch));
    const std::uint64_t lacking = lead_.signatures.size() - own.size();
    if (lacking != 0) matched.differences.push_back({Code::dispatches_missing, engine.trace->name, {}, lacking});
    if (unmatched != 0) matched.differences.push_back({Code::dispatches_unmatched, engine.trace->name, {}, unmatched});
    if (matched.differences.empty() || own.empty()) return matched;
    matched.is_ambiguous = common < own.size() || (numbers_of(own.back()).back() >= own.size() &&
                                                   !ends_with_running_waves(*engine.trace, options_));
    return matched;
  }

 private:
  /// If both engines have equally many dispatches with a signature, they are paired in order. That is not done if each
  /// engine may have lost a different one.
  void match_by_signature(const EngineScan& engine, std::vector<std::uint64_t>& numbers) {
    const bool lead_has_all = !lead_.before_fault && (!engine.before_fault || !lead_is_cut_short());
    std::map<Signature, std::vector<std::size_t>> positions;
    for (std::size_t index = 0; index < numbers.size(); ++index) positions[engine.signatures[index]].push_back(index);
    for (const auto& [signature, own] : positions) {
      const std::vector<std::uint64_t>& leads = numbers_of(signature);
      if (own.size() != leads.size() || (!lead_has_all && own.size() > 1)) continue;
      for (std::size_t nth = 0; nth < own.size(); ++nth) numbers[own[nth]] = leads[nth];
    }
    // Engines may interleave queues differently, but each sees the dispatches of one queue in their order.
    std::array<std::uint64_t, Queue::count> latest{};
    for (std::size_t index = 0; index < numbers.size(); ++index) {
      const std::uint64_t number = numbers[index];
      if (number != no_dispatch && std::exchange(latest[engine.queues[index].index()], number) > number) {
        std::ranges::fill(numbers, no_dispatch);
      }
    }
  }

  const std::vector<std::uint64_t>& numbers_of(Signature signature) {
    if (by_signature_.empty()) {
      for (std::size_t index = 0; index < lead_.signatures.size(); ++index) {
        by_signature_[lead_.signatures[index]].push_back(index);
      }
    }
    return by_signature_[signature];
  }

  bool lead_is_cut_short() {
    return lead_is_cut_short_.get([&] { return ends_with_running_waves(*lead_.trace, options_); });
  }

  const EngineScan& lead_;
  const ScanOptions& options_;
  std::map<Signature, std::vector<std::uint64_t>> by_signature_;
  Lazy<bool> lead_is_cut_short_;
};

}  // namespace

DispatchIndex index_dispatches(gsl::span<const TraceFile> traces, ScanOptions options, std::size_t threads) {
  options.times = ScanTimes::none;
  std::vector<EngineScan> scans(traces.size());
  for_each_in_parallel(traces.size(), threads, [&](std::size_t index) {
    scans[index] = scan_engine(traces[index], options, traces.size() == 1 ? threads : 1);
  });
  EngineScan& lead = *std::ranges::max_element(scans, {}, [](const EngineScan& scan) {
    return std::tuple(scan.signatures.size(), !scan.before_fault, scan.sure_count(), !scan.loads.empty());
  });

  DispatchIndex index{.is_doubtful = std::ranges::any_of(scans, [](const EngineScan& scan) { return !!scan.failure; })};
  Matcher matcher(lead, options);
  std::vector<CodeObject> loads;
  for (const EngineScan& scan : scans) {
    index.engines.push_back(matcher.match(scan));
    if (!scan.failure && scan.signatures.size() >= std::max<std::size_t>(lead.signatures.size(), 1)) {
      index.is_doubtful = false;
    }
    loads.insert(loads.end(), scan.loads.begin(), scan.loads.end());
  }
  // Without a results file, a trace that looks like a capture of its own may be a renamed engine of another capture.
  const auto is_doubtful = [&](const TraceFile& trace) {
    return trace.source ? trace.suspicion && traces.size() == 1 : trace.listed_in.empty();
  };
  index.is_doubtful = index.is_doubtful || std::any_of(traces.begin(), traces.end(), is_doubtful);

  for (const CodeObject& object : loads) {
    index.load_addresses[object.id] = std::max(index.load_addresses[object.id], object.address);
  }
  index.loads = LoadMap(std::move(loads));
  index.entries = std::move(lead.entries);
  return index;
}

Diagnostic missing_trace(const TraceFile& trace) {
  return {trace.listed_in.empty() ? Code::engine_missing : Code::trace_missing, trace.name, {}, 0, trace.listed_in};
}

}  // namespace wavescan::host
