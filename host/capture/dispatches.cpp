#include "host/capture/dispatches.hpp"

#include <set>

#include "host/capture/missing.hpp"
#include "host/capture/no_dispatch.hpp"
#include "host/sys/advice.hpp"
#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

constexpr std::size_t kernels_suggested = 5;

/// What was asked for may be in what cannot be read.
[[noreturn]] void throw_no_match(Folder& folder, const std::string& message) {
  std::size_t unreadable = 0;
  for (std::size_t capture = 0; capture < folder.layout().captures.size(); ++capture) {
    if (folder.survey(capture).entries.empty()) unreadable += folder.survey(capture).failures.size();
  }
  if (unreadable == folder.layout().traces.size()) throw Failure(Failure::Kind::input, folder.survey(0).failures[0]);
  const ChoiceGaps gaps = find_gaps(folder, {}, {});
  for (const std::string& doubt : gaps.doubts) folder.warnings().add(doubt);
  for (const MissingTrace& trace : gaps.missing) folder.warnings().add(trace.check.findings[0]);
  throw Failure(Failure::Kind::no_match, message);
}

std::vector<ChosenCapture> choose_by_number(Folder& folder, const Selection& range) {
  if (!folder.layout().is_folder) return {{0, range}};
  folder.survey_all();
  std::vector<ChosenCapture> chosen;
  std::uint64_t first = 0;
  for (std::size_t capture = 0; capture < folder.layout().captures.size(); ++capture) {
    const std::uint64_t end = first + folder.survey(capture).entries.size();
    const std::uint64_t from = std::max(first, range.begin);
    const std::uint64_t to = std::min(end, range.end.value_or(end));
    if (from < to) chosen.push_back({capture, Selection{range.unit, from - first, to - first}});
    first = end;
  }
  if (!chosen.empty() && range.end.value_or(first) <= first) return chosen;
  throw_no_match(folder, explain_missing_dispatch(folder.path(), "folder", range.begin, first));
}

std::vector<ChosenCapture> choose_by_kernel(Folder& folder, const std::string& pattern,
                                            std::optional<std::uint64_t> nth) {
  if (!nth && folder.layout().captures.size() == 1) return {{0}};
  if (folder.layout().is_stream) {
    throw Failure(Failure::Kind::usage,
                  "a pipe cannot be searched for a kernel's dispatch; give a file, or --dispatch");
  }
  folder.survey_all();
  std::vector<ChosenCapture> chosen;
  std::uint64_t found = 0;
  for (std::size_t capture = 0; capture < folder.layout().captures.size(); ++capture) {
    const std::vector<Pc>& entries = folder.survey(capture).entries;
    const std::uint64_t found_before = found;
    std::map<Pc, bool> fits;
    for (std::size_t index = 0; index < entries.size(); ++index) {
      const auto [known, is_new] = fits.emplace(entries[index], false);
      if (is_new) {
        const Kernel* const kernel = folder.kernel_at(capture, entries[index]);
        known->second = kernel != nullptr && kernel->matches(pattern);
      }
      if (known->second && found++ == nth) return {{capture, Selection{Selection::Unit::dispatches, index, index + 1}}};
    }
    if (found != found_before) chosen.push_back({capture});
  }
  if (found == 0) throw_no_such_kernel(folder, pattern);
  if (!nth) return chosen;
  throw_no_match(folder, printable(folder.path()) + ": no dispatch " + std::to_string(*nth) + " of " +
                             printable(pattern) + "; it has " + counted(found, "dispatch", "dispatches") +
                             ", numbered from 0");
}

}  // namespace

FolderScan scan_folder(Folder& folder, Interest interest, const FolderCallbacks& callbacks) {
  const Layout& layout = folder.layout();
  FolderScan found;
  std::uint64_t first_index = 0;
  std::uint64_t next_index = 0;
  for (const TraceFile& trace : layout.traces) {
    if (&trace == &layout.traces[folder.capture_of(trace).first_trace]) first_index = next_index;
    ScanCallbacks own;
    if (callbacks.on_dispatch) {
      own.on_dispatch = [&](const Dispatch& dispatch) {
        const CodePlace place = folder.place(trace.capture, dispatch.entry);
        ListedDispatch listed{trace, dispatch, folder.code_of(trace.capture).kernel_at(place)};
        listed.dispatch.index += first_index;
        listed.dispatch.entry = place.pc;
        next_index = std::max(next_index, listed.dispatch.index + 1);
        callbacks.on_dispatch(listed);
      };
    }
    if (callbacks.on_event) own.on_event = [&](const Event& event) { callbacks.on_event(trace, event); };
    try {
      Input input = folder.open(trace);
      const ScanSummary summary =
          scan_file(input, {.trace = folder.options_for(trace), .interest = interest, .backend = folder.scan_backend()},
                    own, folder.options().threads);
      found.dispatches += summary.dispatches;
      found.has_data = found.has_data || summary.has_data;
      for (std::string& line : summary.faults.describe(trace.path)) found.faults.push_back(std::move(line));
      if (callbacks.on_trace) callbacks.on_trace(trace, summary);
    } catch (const Failure& failure) {
      if (failure.kind != Failure::Kind::input || ++found.unreadable_traces == layout.traces.size()) throw;
      folder.warnings().add(failure.what());
    }
  }
  return found;
}

std::vector<ChosenCapture> choose(Folder& folder, const Choice& choice) {
  if (choice.kernel && choice.range) {
    throw Failure(Failure::Kind::usage, "choose by kernel or by a range, not by both");
  }
  if (choice.nth && !choice.kernel) throw Failure(Failure::Kind::usage, "nth counts a kernel's dispatches: name one");
  if (choice.kernel) return choose_by_kernel(folder, *choice.kernel, choice.nth);
  if (choice.range && choice.range->end && *choice.range->end <= choice.range->begin) {
    throw Failure(Failure::Kind::usage, std::string(Error{Cause::empty_range}.message()));
  }
  if (choice.range && choice.range->unit == Selection::Unit::dispatches) return choose_by_number(folder, *choice.range);
  std::vector<ChosenCapture> all;
  for (std::size_t capture = 0; capture < folder.layout().captures.size(); ++capture) {
    all.push_back({capture, choice.range});
  }
  return all;
}

void throw_no_such_kernel(Folder& folder, const std::string& pattern) {
  std::set<const Kernel*> kernels;
  for (std::size_t capture = 0; capture < folder.layout().captures.size(); ++capture) {
    for (const Pc entry : folder.survey(capture).entries) kernels.insert(folder.kernel_at(capture, entry));
  }
  std::set<std::string> names;
  for (const Kernel* const kernel : kernels) {
    if (kernel != nullptr) names.insert(short_kernel_name(kernel->name));
  }
  std::string message = printable(folder.path()) + ": no kernel matches " + printable(pattern);
  if (names.empty() && !folder.layout().is_stream)
    message += "; none has a name without its code object (see " + option_name("code") + ")";
  std::size_t shown = 0;
  for (const std::string& name : names) {
    if (shown == kernels_suggested) break;
    message.append(shown++ == 0 ? "; it has " : ", ").append(name);
  }
  if (names.size() > shown)
    message += " and " + std::to_string(names.size() - shown) + " more" + advice(" (see wavescan ls)", "");
  throw_no_match(folder, message);
}

}  // namespace wavescan::host
