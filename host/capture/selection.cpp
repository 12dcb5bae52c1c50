#include "host/capture/selection.hpp"

#include <fmt/format.h>

#include "host/capture/ranking.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

constexpr std::size_t kernels_suggested = 5;

class Selecting {
 public:
  Selecting(Folder& folder, const Selector& selector, Diagnostics& found)
      : folder_(folder), selector_(selector), found_(found), captures_(folder.manifest().captures.size()) {}

  std::vector<SelectedTrace> run() {
    const std::optional<Selection>& range = selector_.range;
    if (selector_.kernel) {
      select_by_kernel(*selector_.kernel);
    } else if (selector_.last_dispatch) {
      select_by_number({Selection::Unit::dispatches, saturating_subtract(count_dispatches(), 1)});
    } else if (range && range->unit == Selection::Unit::dispatches && folder_.manifest().traces.size() > 1) {
      select_by_number(*range);
    } else {
      for (std::size_t capture = 0; capture < captures_; ++capture) add(capture, range);
    }
    report_doubts();
    return std::move(selected_);
  }

 private:
  void add(std::size_t capture, std::optional<Selection> range) {
    for (const TraceFile& trace : folder_.manifest().traces_of(capture)) {
      selected_.push_back({&trace, range, range ? std::nullopt : selector_.kernel});
    }
  }

  std::uint64_t count_dispatches() {
    folder_.index_all();
    std::uint64_t count = 0;
    for (std::size_t capture = 0; capture < captures_; ++capture) count += folder_.index(capture).entries.size();
    return count;
  }

  void select_by_number(const Selection& range) {
    const std::uint64_t count = count_dispatches();
    if (range.begin >= count || range.end > count) refuse(no_such_dispatch(folder_, range.begin, count));
    std::uint64_t first = 0;
    for (std::size_t capture = 0; capture < captures_; ++capture) {
      const std::uint64_t end = first + folder_.index(capture).entries.size();
      const std::uint64_t from = std::max(first, range.begin);
      const std::uint64_t to = std::min(end, range.end.value_or(end));
      if (from < to) add(capture, Selection{range.unit, from - first, to - first});
      first = end;
    }
  }

  void select_by_kernel(const std::string& pattern) {
    folder_.index_all();
    std::uint64_t count = 0;
    std::set<const Kernel*> others;
    for (std::size_t capture = 0; capture < captures_; ++capture) {
      const std::vector<Pc>& entries = folder_.index(capture).entries;
      const std::uint64_t count_before = count;
      std::map<Pc, bool> fits;
      for (std::size_t number = 0; number < entries.size(); ++number) {
        const auto [known, is_new] = fits.emplace(entries[number], false);
        if (const Kernel* const kernel = is_new ? folder_.kernel_at(capture, entries[number]) : nullptr) {
          known->second = kernel->matches(pattern);
          others.insert(kernel);
        }
        if (known->second && count++ == selector_.nth) {
          return add(capture, Selection{Selection::Unit::dispatches, number, number + 1});
        }
      }
      if (count != count_before && !selector_.nth) add(capture, std::nullopt);
    }
    if (count == 0) refuse(no_such_kernel(pattern, others));
    if (!selector_.nth) return;
    refuse({Failure::Kind::no_match, fmt::format("{}: no dispatch {} of {}; it has {}, numbered from 0", folder_.name(),
                                                 *selector_.nth, pattern, counted(count, "dispatch", "dispatches"))});
  }

  [[nodiscard]] Failure no_such_kernel(const std::string& pattern, const std::set<const Kernel*>& kernels) const {
    std::set<std::string> distinct;
    for (const Kernel* const kernel : kernels) distinct.insert(short_kernel_name(kernel->name()));
    const std::string start = folder_.name() + ": no kernel matches " + pattern;
    if (distinct.empty())
      return {Failure::Kind::no_match, start + "; none has a name without its code object", Advice::code};
    std::vector<std::string> names(distinct.begin(), distinct.end());
    names.resize(std::min(names.size(), kernels_suggested));
    const std::string message = fmt::format("{}; it has {}", start, fmt::join(names, ", "));
    if (names.size() == distinct.size()) return {Failure::Kind::no_match, message};
    return {Failure::Kind::no_match, fmt::format("{} and {} more", message, distinct.size() - names.size()),
            Advice::list_dispatches};
  }

  /// Throws because nothing matches. Traces that cannot be read are reported too, since the match may lie in them.
  [[noreturn]] void refuse(const Failure& no_match) {
    std::optional<Failure> first_failure;
    bool has_readable = false;
    for (const TraceFile& trace : folder_.manifest().traces) {
      const DispatchIndex& index = folder_.index(trace.capture);
      const std::optional<Failure>& failure = failure_of(trace);
      if (trace.source && !first_failure) first_failure = failure;
      has_readable = has_readable || !failure || !index.entries.empty();
    }
    if (!has_readable) throw Failure(*first_failure);
    selected_.clear();
    report_doubts();
    throw Failure(no_match);
  }

  const std::optional<Failure>& failure_of(const TraceFile& trace) {
    const auto engine = static_cast<std::size_t>(&trace - folder_.manifest().traces_of(trace.capture).data());
    return folder_.index(trace.capture).engines[engine].failure;
  }

  /// In a cut, dispatches without a number are a loss only for a selector that has to count dispatches.
  void report_unnumbered() {
    if (selector_.is_all() || selector_.is_by_time_or_bytes()) return;
    for (const TraceFile& trace : folder_.manifest().traces) {
      const EngineDispatches* const engine = trace.is_whole_cut ? folder_.dispatches_of(trace) : nullptr;
      const auto count = engine != nullptr ? std::ranges::count(engine->numbers, no_dispatch) : 0;
      if (count != 0) found_.add({Code::dispatches_unmatched, trace.name, {}, static_cast<std::uint64_t>(count)});
    }
  }

  void report_doubts() {
    report_unnumbered();
    for (const std::size_t capture : doubtful_captures(folder_, selector_, selected_)) {
      const gsl::span<const TraceFile> traces = folder_.manifest().traces_of(capture);
      found_.add({Code::numbering_doubtful, traces[0].name});
      for (const TraceFile& trace : traces) {
        const std::optional<Failure>& failure = failure_of(trace);
        if (!failure) continue;
        found_.add(trace.source ? Diagnostic::of(Code::trace_unreadable, trace.name, *failure) : missing_trace(trace));
      }
    }
  }

  Folder& folder_;
  const Selector& selector_;
  Diagnostics& found_;
  std::size_t captures_;
  std::vector<SelectedTrace> selected_;
};

}  // namespace

std::vector<SelectedTrace> select_traces(Folder& folder, const Selector& selector, Diagnostics& found) {
  const auto require = [](bool holds, const std::string& message) {
    if (!holds) throw Failure(Failure::Kind::usage, message);
  };
  const std::optional<Selection>& range = selector.range;
  require(std::ranges::count(std::array{!!range, !!selector.kernel, selector.last_dispatch}, true) <= 1,
          "select a kernel, a range or the last dispatch, not several of them");
  require(!selector.nth || selector.kernel, "nth selects one of a kernel's dispatches, so give a kernel too");
  require(!range || !range->end || *range->end > range->begin, std::string(Error{Cause::empty_range}.message()));
  return Selecting(folder, selector, found).run();
}

std::vector<std::size_t> doubtful_captures(Folder& folder, const Selector& selector,
                                           const std::vector<SelectedTrace>& selected) {
  std::set<std::size_t> captures;
  for (const SelectedTrace& part : selected) captures.insert(part.trace->capture);
  // Dispatches are counted from the first capture, so what follows the last selected one changes nothing.
  const bool has_end = !captures.empty() && (selector.nth || (selector.range && selector.range->end));
  std::vector<std::size_t> doubtful;
  for (std::size_t capture = 0; capture < (has_end ? *captures.rbegin() : folder.manifest().captures.size());
       ++capture) {
    if (!captures.contains(capture) && folder.index(capture).is_doubtful) doubtful.push_back(capture);
  }
  return doubtful;
}

Failure no_such_dispatch(const Folder& folder, std::uint64_t first, std::uint64_t count) {
  return {Failure::Kind::no_match,
          fmt::format("{}: no dispatch {}; the {} has {}, numbered from 0", folder.name(), std::max(first, count),
                      folder.manifest().is_folder ? "folder" : "trace", counted(count, "dispatch", "dispatches")),
          Advice::list_dispatches};
}

void for_each_trace(Folder& folder, const std::vector<SelectedTrace>& selected, FunctionRef<void(std::size_t)> work) {
  const std::vector<std::size_t> order =
      order_largest_first(selected, [](const SelectedTrace& part) { return part.trace->size(); });
  for_each_in_parallel(order.size(), folder.options().threads, [&](std::size_t turn) { work(order[turn]); });
}

}  // namespace wavescan::host
