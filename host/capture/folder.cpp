#include "host/capture/folder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "core/scan/scanner.hpp"
#include "host/capture/scan_file.hpp"
#include "host/sys/environment.hpp"
#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

std::optional<Generation> generation_of(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<std::byte, header_size> start{};
  if (pread(file.number(), start.data(), start.size(), 0) != static_cast<ssize_t>(start.size())) return std::nullopt;
  const Result<Header> header = detect_header(start);
  return header ? std::optional(header->generation) : std::nullopt;
}

}  // namespace

Folder::Folder(std::string path, FolderOptions options)
    : path_(std::move(path)),
      options_(std::move(options)),
      scan_backend_(options_.scan_backend ? *options_.scan_backend : chosen_backend()),
      tools_(options_.objdump),
      layout_(discover(path_, warnings_)),
      surveys_(layout_.captures.size()) {
  require_readable(options_.code);
  listing_ = read_listing(listing_memory_, options_.listing);
  for (const std::vector<CodeFile>& files : layout_.loose_code) loose_code_.emplace_back(files);
  std::vector<std::string> trace_names(layout_.processes.size());
  for (const TraceFile& trace : layout_.traces) trace_names[capture_of(trace).process] = base_name(trace.path);
  for (const Process& process : layout_.processes) {
    code_.emplace_back(process, options_.code, trace_names[code_.size()], options_.trace.target, tools_, warnings_,
                       &loose_code_[process.loose_code]);
  }
}

TraceOptions Folder::options_for(const TraceFile& trace) {
  TraceOptions options = options_.trace;
  if (options.target || layout_.is_stream) return options;
  const std::optional<GpuTarget> target = code_of(trace.capture).target_of(capture_of(trace).agent);
  if (target && target->generation() == generation_of(trace.path)) options.target = target;
  return options;
}

Input Folder::open(const TraceFile& trace) {
  Input input(trace.path);
  input.on_progress = [this, &trace](std::uint64_t offset) {
    const std::scoped_lock lock(progress_mutex_);
    std::uint64_t& reached = offsets_reached_[&trace];
    bytes_read_ += saturating_subtract(offset, reached);
    reached = std::max(reached, offset);
    if (on_progress) on_progress(bytes_read_);
  };
  return input;
}

Survey Folder::make_survey(const Capture& capture) {
  Survey survey;
  if (layout_.is_stream) return survey;
  std::vector<CodeObject> loads;
  std::mutex mutex;
  std::size_t best_trace = 0;
  std::pair<std::size_t, bool> best_view;
  std::optional<std::size_t> most_of_a_readable;
  for_each_in_parallel(capture.end_trace - capture.first_trace, options_.threads, [&](std::size_t index) {
    const TraceFile& trace = layout_.traces[capture.first_trace + index];
    std::vector<Pc> entries;
    std::vector<CodeObject> own_loads;
    std::optional<std::string> problem;
    try {
      Input input(trace.path);
      scan_file(input, {.trace = options_.trace, .times = ScanTimes::none, .backend = scan_backend_},
                {[&](const Dispatch& dispatch) { entries.push_back(dispatch.entry); },
                 [&](const Event& event) {
                   if (event.kind == EventKind::code_object_load) own_loads.push_back(event.code_object);
                 }},
                layout_.traces.size() == 1 ? options_.threads : 1);
    } catch (const Failure& failure) {
      if (!layout_.is_folder) throw;
      problem = failure.what();
    }
    const std::scoped_lock lock(mutex);
    if (problem) survey.failures.push_back(*problem);
    if (!problem) most_of_a_readable = std::max(most_of_a_readable.value_or(0), entries.size());
    loads.insert(loads.end(), own_loads.begin(), own_loads.end());
    const std::pair view(entries.size(), !own_loads.empty());
    if (view < best_view || (view == best_view && index > best_trace)) return;
    best_view = view;
    best_trace = index;
    survey.entries = std::move(entries);
  });

  std::ranges::sort(survey.failures);
  // An engine that was given no work vouches for nothing.
  survey.is_doubtful =
      !survey.failures.empty() && most_of_a_readable.value_or(0) < std::max<std::size_t>(survey.entries.size(), 1);
  for (const CodeObject& object : loads) {
    std::uint64_t& address = survey.load_addresses[object.id];
    address = std::max(address, object.address);
  }
  survey.loads = LoadMap(std::move(loads));
  const std::vector<Pc>& entries = survey.entries;
  if (!entries.empty() && entries[0].code_object_id == 0 &&
      std::ranges::count(entries, entries[0]) == std::ssize(entries)) {
    survey.only_entry = entries[0].address;
  }
  return survey;
}

const Survey& Folder::survey(std::size_t capture) {
  return surveys_[capture].get([&] { return make_survey(layout_.captures[capture]); });
}

void Folder::survey_all() {
  // Captures of several engines are parallel within themselves.
  const bool are_single = layout_.traces.size() < 2 * layout_.captures.size();
  for_each_in_parallel(surveys_.size(), are_single ? options_.threads : 1,
                       [&](std::size_t capture) { static_cast<void>(survey(capture)); });
}

CodePlace Folder::place(std::size_t capture, Pc pc) {
  ProcessCode& code = code_of(capture);
  if (pc.code_object_id != 0 || pc.address == 0) return code.place(pc);
  if (const std::optional<CodePlace> found = code.place_as_given(pc.address)) return *found;
  // A profiler may send some engines their markers without the word that switches markers on.
  if (layout_.captures[capture].end_trace - layout_.captures[capture].first_trace > 1) {
    if (const auto object = survey(capture).loads.find(pc.address)) return code.place_in(*object, pc.address);
  }
  if (const std::optional<CodePlace> found = code.place_by_results(pc.address)) return *found;
  if (code.has_unplaced_file() && survey(capture).only_entry) {
    if (const auto found = code.place_by_entry(*survey(capture).only_entry, pc.address)) return *found;
  }
  return {pc, pc.address};
}

const Kernel* Folder::kernel_at(std::size_t capture, Pc pc) { return code_of(capture).kernel_at(place(capture, pc)); }

// A listing may go by code object where the trace has GPU addresses, or the other way round.
std::optional<InstructionText> Folder::listed_instruction(std::size_t capture, Pc pc) {
  if (const std::optional<InstructionText> found = listing_.find(pc)) return found;
  if (pc.code_object_id == 0) return listing_.find(place(capture, pc).pc);
  if (listing_.pc(0).code_object_id != 0) return std::nullopt;
  const std::map<std::uint64_t, std::uint64_t>& addresses = survey(capture).load_addresses;
  const auto base = addresses.find(pc.code_object_id);
  return base == addresses.end() ? std::nullopt : listing_.find({wrapping_add(base->second, pc.address), 0});
}

std::optional<DisassembledInstruction> Folder::instruction_at(std::size_t capture, Pc pc) {
  if (listing_.size() != 0) {
    if (const auto found = listed_instruction(capture, pc)) return DisassembledInstruction{pc.address, *found};
  }
  const CodePlace found = place(capture, pc);
  CodeImage* const image = found.slot != nullptr ? code_of(capture).image(*found.slot) : nullptr;
  return image != nullptr ? image->instruction_at(found.elf_address) : std::nullopt;
}

}  // namespace wavescan::host
