#include "host/capture/folder.hpp"

#include "core/code/elf_source.hpp"
#include "host/capture/code_fitting.hpp"
#include "host/capture/entry_stubs.hpp"
#include "host/sys/environment.hpp"

namespace wavescan::host {
namespace {

/// What is wrong with a header is reported when the trace is read.
std::optional<Generation> generation_by_header(const TraceFile& trace) {
  try {
    const Result<Header> header =
        detect_header(trace.source ? trace.source->head(header_size) : std::vector<std::byte>());
    return header ? std::optional(header->generation) : std::nullopt;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

std::string name_of_gpu(GpuTarget target) {
  const Chip* const chip = find_chip(target);
  return std::string(chip != nullptr ? chip->name : name(target.generation()));
}

Manifest manifest_of_part(Folder& whole, const TraceFile& original, const Source& cut) {
  TraceFile trace = original;
  const EngineDispatches* const engine = whole.dispatches_of(original);
  if (engine != nullptr && !engine->differences.empty() && !trace.suspicion) trace.suspicion = engine->differences[0];
  const Capture& capture = whole.capture_of(trace);
  const Process& process = whole.manifest().processes[capture.process];
  if (cut) trace = {cut->name(), cut, trace.shader_engine};
  trace.capture = 0;
  return {.name = trace.name,
          .processes = {{.folder = process.folder, .prefix = process.prefix}},
          .captures = {{0, capture.agent, capture.dispatch_id, capture.stem, 0, 1}},
          .traces = {trace}};
}

}  // namespace

Folder::Shared::Shared(const Manifest& manifest, const FolderOptions& options)
    : paths(manifest.paths),
      processes(manifest.processes),
      code(options.code, options.trace.target, options.objdump, diagnostics) {
  diagnostics.add(manifest.diagnostics);
  for (const std::vector<CodeFile>& files : manifest.loose_code) loose.emplace_back(files);
  for (const Process& process : processes) maps.emplace_back(process, code, loose[process.loose_code]);
}

Folder::Folder(Folder& whole, const TraceFile& trace, const Source& cut)
    : manifest_(manifest_of_part(whole, trace, cut)),
      options_(whole.options_),
      backend_(whole.backend_),
      shared_(whole.shared_),
      first_process_(whole.first_process_ + whole.capture_of(trace).process),
      loads_of_whole_(whole.dispatches_of(trace) != nullptr ? whole.index(trace.capture).loads : whole.loads_of_whole_),
      indexes_(1) {
  whole.misfits();  // Code is tried on all traces, not on this one alone.
}

Folder::Folder(Manifest manifest, FolderOptions options)
    : manifest_(std::move(manifest)),
      options_(std::move(options)),
      backend_(options_.backend ? *options_.backend : backend_of_environment()),
      shared_(std::make_shared<Shared>(manifest_, options_)),
      indexes_(manifest_.captures.size()) {
  // Trials, the index and the search for entry stubs each read a trace again, in the middle of decoding.
  const Listing& listing = shared_code_.listing;
  keeps_streams_ = has_code_files() || (listing.size() != 0 && listing.pc(0).code_object_id == 0);
  if (!keeps_streams_) return;
  for (const TraceFile& trace : manifest_.traces) {
    if (trace.source) trace.source->keep({});
  }
}

bool Folder::has_code_files() const {
  return !options_.code.files.empty() ||
         std::ranges::any_of(shared_->processes, [](const Process& process) { return !process.code.empty(); }) ||
         std::ranges::any_of(shared_->loose, [](const CodeSlots& slots) { return !slots.all.empty(); });
}

std::optional<GpuTarget> Folder::find_target(const TraceFile& trace, Generation generation) {
  const auto conflict = [&](const std::string& detail) {
    diagnostics_.add({.code = Code::gpu_conflict, .file = trace.name, .detail = detail});
  };
  CodeMap& code = code_of(trace.capture);
  std::optional<GpuTarget> named = options_.trace.target;
  if (const std::optional<AgentEntry> agent = code.agent_of(capture_of(trace).agent); agent && !named) {
    named = agent->agent.target();
    if (named && named->generation() != generation) {
      conflict("is not a trace of " + name_of_gpu(*std::exchange(named, std::nullopt)) +
               ", which the folder names as its GPU");
    }
  }
  misfits();  // Code that was tried names the GPU only if it fits.
  std::vector<GpuTarget> built_for = code.targets_of_code();
  std::erase_if(built_for, [&](GpuTarget target) { return target.generation() != generation; });
  if (!named) return built_for.size() == 1 ? std::optional(built_for[0]) : std::nullopt;
  if (!built_for.empty() && std::ranges::count(built_for, *named) == 0) {
    conflict("is read as a trace of " + name_of_gpu(*named) + ", though its code is for " + name_of_gpu(built_for[0]));
  }
  return named;
}

TraceOptions Folder::options_for(const TraceFile& trace) {
  TraceOptions options = options_.trace;
  if (const std::optional<Generation> generation = generation_by_header(trace))
    options.target = find_target(trace, *generation);
  return options;
}

std::optional<GpuTarget> Folder::named_target(std::size_t capture) {
  if (options_.trace.target) return options_.trace.target;
  const std::optional<AgentEntry> agent = code_of(capture).agent_of(manifest_.captures[capture].agent);
  return agent ? agent->agent.target() : std::nullopt;
}

std::optional<Generation> Folder::generation_of(std::size_t capture) const {
  for (const TraceFile& trace : manifest_.traces_of(capture)) {
    if (const std::optional<Generation> generation = generation_by_header(trace)) return generation;
  }
  return std::nullopt;
}

std::optional<Isa> Folder::isa_of(std::size_t capture) {
  return facts_[capture].isa.get([&]() -> std::optional<Isa> {
    for (const TraceFile& trace : manifest_.traces_of(capture)) {
      const std::optional<Generation> generation = generation_by_header(trace);
      if (!generation) continue;
      const std::optional<GpuTarget> target = find_target(trace, *generation);
      return Isa{*generation, target ? find_chip(*target) : nullptr};
    }
    return std::nullopt;
  });
}

bool Folder::can_read_again(std::size_t capture) const {
  const gsl::span<const TraceFile> traces = manifest_.traces_of(capture);
  return keeps_streams_ || std::all_of(traces.begin(), traces.end(),
                                       [](const TraceFile& each) { return !each.source || each.source->size(); });
}

Input Folder::open(const TraceFile& trace) {
  Input input(trace.source);
  input.on_progress = [this, &trace](std::uint64_t offset) {
    const std::scoped_lock lock(progress_mutex_);
    std::uint64_t& reached = offsets_reached_[&trace];
    bytes_read_ += saturating_subtract(offset, reached);
    reached = std::max(reached, offset);
    if (on_progress) on_progress(bytes_read_);
  };
  return input;
}

const DispatchIndex& Folder::index(std::size_t capture) {
  return indexes_[capture].get([&] {
    return index_dispatches(manifest_.traces_of(capture), {.trace = options_.trace, .backend = backend_},
                            options_.threads);
  });
}

void Folder::index_all() {
  if (indexes_.size() == 1) return static_cast<void>(index(0));
  for_each_in_parallel(indexes_.size(), options_.threads, [&](std::size_t capture) {
    // With few captures, those of several engines are parallel within themselves as well.
    const std::size_t threads = std::max<std::size_t>(thread_count(options_.threads) / indexes_.size(), 1);
    indexes_[capture].get([&] {
      return index_dispatches(manifest_.traces_of(capture), {.trace = options_.trace, .backend = backend_}, threads);
    });
  });
}

const EngineDispatches* Folder::dispatches_of(const TraceFile& trace) {
  const gsl::span<const TraceFile> engines = manifest_.traces_of(trace.capture);
  if (engines.size() == 1) return nullptr;
  return &index(trace.capture).engines[static_cast<std::size_t>(&trace - engines.data())];
}

std::optional<std::uint64_t> Folder::number_in_capture(const TraceFile& trace, std::uint64_t own_index) {
  std::uint64_t number = own_index;
  if (const EngineDispatches* const engine = dispatches_of(trace)) {
    number = own_index < engine->numbers.size() ? engine->numbers[own_index] : no_dispatch;
  }
  return number != no_dispatch ? std::optional(number) : std::nullopt;
}

std::optional<std::uint64_t> Folder::number_in_folder(const TraceFile& trace, std::uint64_t own_index) {
  const std::optional<std::uint64_t> number = number_in_capture(trace, own_index);
  if (!number || trace.capture == 0) return number;
  return *number + first_numbers_.get([&] {
    index_all();
    std::vector<std::uint64_t> firsts{0};
    for (std::size_t capture = 0; capture < indexes_.size(); ++capture) {
      firsts.push_back(firsts.back() + index(capture).entries.size());
    }
    return firsts;
  })[trace.capture];
}

DispatchNotes Folder::notes_of(std::size_t capture) {
  DispatchNotes notes;
  for (const TraceFile& trace : manifest_.traces_of(capture)) {
    for (std::size_t index = 0; index < trace.notes.size(); ++index) {
      const std::optional<std::uint64_t> number = number_in_capture(trace, index);
      if (!number || !trace.notes[index]) continue;
      notes.resize(std::max(notes.size(), *number + 1));
      notes[*number] = trace.notes[index];
    }
  }
  return notes;
}

CodeLocation Folder::locate_as_known(std::size_t capture, Pc pc) {
  CodeMap& code = code_of(capture);
  if (pc.code_object_id != 0 || pc.address == 0) return code.resolve(pc);
  if (const std::optional<CodeLocation> found = code.resolve_as_given(pc.address)) return *found;
  // A profiler may send some engines their markers without the word that switches markers on.
  if (manifest_.traces_of(capture).size() > 1) {
    if (const auto object = index(capture).loads.find(pc.address)) return code.resolve_in(*object, pc.address);
  }
  if (const auto object = loads_of_whole_.find(pc.address)) return code.resolve_in(*object, pc.address);
  if (const std::optional<CodeLocation> found = code.resolve_by_results(pc.address)) return *found;
  return {pc, pc.address};
}

const std::vector<Diagnostic>& Folder::misfits() {
  return shared_code_.misfits.get([&] { return fit_code(*this); });
}

CodeLocation Folder::locate(std::size_t capture, Pc pc) {
  misfits();
  return locate_as_known(capture, pc);
}

CodeLocation Folder::resolve(std::size_t capture, Pc pc) {
  const CodeLocation found = locate(capture, pc);
  if (found.slot != nullptr || found.pc.code_object_id != 0 || pc.address == 0) return found;
  const std::map<std::uint64_t, Pc>& stubs =
      facts_[capture].entry_stubs.get([&] { return find_entry_stubs(*this, capture); });
  const auto stub = stubs.find(pc.address);
  return stub != stubs.end() ? locate(capture, stub->second) : found;
}

const Kernel* Folder::kernel_at(std::size_t capture, Pc pc) { return kernel_at(capture, resolve(capture, pc)); }

const Kernel* Folder::kernel_at(std::size_t capture, const CodeLocation& location) {
  return code_of(capture).kernel_at(location, [&] {
    std::vector<CodeLocation> entries;
    for (std::size_t other = 0; other < manifest_.captures.size(); ++other) {
      if (&code_of(other) != &code_of(capture) || !can_read_again(other)) continue;
      for (const Pc entry : std::set(index(other).entries.begin(), index(other).entries.end())) {
        entries.push_back(resolve(other, entry));
      }
    }
    return entries;
  });
}

// A listing may go by code object where the trace has GPU addresses, or the other way round.
std::optional<InstructionText> Folder::listed_instruction(std::size_t capture, Pc pc) {
  const Listing& listing = shared_code_.listing;
  const auto& function = options_.code.find_listed;
  if (listing.size() == 0 && !function) return std::nullopt;
  const auto find = [&](Pc place) { return function ? function(place) : listing.find(place); };
  if (const std::optional<InstructionText> found = find(pc)) return found;
  if (pc.code_object_id == 0) return find(locate(capture, pc).pc);
  if (!function && listing.pc(0).code_object_id != 0) return std::nullopt;
  const std::map<std::uint64_t, std::uint64_t>& addresses = index(capture).load_addresses;
  const auto base = addresses.find(pc.code_object_id);
  return base == addresses.end() ? std::nullopt : find({wrapping_add(base->second, pc.address), 0});
}

MachineCode Folder::code_at(std::size_t capture, Pc pc) {
  if (listed_instruction(capture, pc)) return {};
  const CodeLocation found = locate(capture, pc);
  const CodeImage* const image = code_of(capture).image(found.slot);
  return image != nullptr ? wavescan::code_at(image->elf(), found.elf_address) : MachineCode{};
}

}  // namespace wavescan::host
