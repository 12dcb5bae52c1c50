#include "host/capture/cut_folder.hpp"

#include <filesystem>

#include "core/stitch/decoder.hpp"
#include "host/capture/cut_file.hpp"
#include "host/capture/protect.hpp"
#include "host/capture/selected.hpp"
#include "host/import/earlier_cut.hpp"
#include "host/import/file_names.hpp"
#include "host/sys/output.hpp"
#include "host/sys/output_folder.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

/// The PCs that a trace states outright: its dispatches' entries, and where its waves began and jumped to. Given no
/// instruction, the decoder asks for just those.
class PcCollector final : DecodeListener, InstructionSource {
 public:
  PcCollector(const TraceOptions& options, std::set<Pc>& pcs)
      : pcs_(pcs), decoder_(memory_, options, in_pieces(wanted), *this, this) {}

  void feed(Bytes chunk, bool last, std::string_view name) { bridge_.check(decoder_.feed(chunk, last), name); }

 private:
  static constexpr Wanted wanted{.dispatches = true, .instructions = true, .no_timeline = true};

  Result<> on_dispatch(const Dispatch& dispatch) override {
    return bridge_.guard([&] { pcs_.insert(dispatch.entry); });
  }
  Result<std::optional<InstructionText>> read(Pc pc) override {
    TRY(bridge_.guard([&] { pcs_.insert(pc); }));
    return std::nullopt;
  }

  std::set<Pc>& pcs_;
  ExceptionBridge bridge_;
  Memory memory_{heap, default_memory_budget};
  Decoder decoder_;
};

std::string name_in_cut(const std::string& prefix, const Capture& capture, std::uint64_t engine) {
  return trace_file_name({true, prefix, capture.dispatch_id, capture.agent, engine});
}

class FolderCutter {
 public:
  FolderCutter(Folder& folder, OutputFolder& output, const Selector& selector, Diagnostics& found)
      : folder_(folder), output_(output), selector_(selector), found_(found) {
    const std::vector<SelectedTrace> selected = select_traces(folder, selector, found);
    std::map<std::size_t, std::optional<Selection>> captures;
    for (const SelectedTrace& part : selected) captures[part.trace->capture] = part.range;
    // A capture that cannot be read may have had some of the selected dispatches.
    for (const std::size_t capture : doubtful_captures(folder, selector, selected)) {
      if (capture > selected[0].trace->capture) captures[capture];
    }
    const Manifest& manifest = folder.manifest();
    const auto folder_of = [&](std::size_t capture) {
      return manifest.processes[manifest.captures[capture].process].folder;
    };
    // Folders are kept only where they keep processes apart.
    const bool is_flat = folder_of(captures.begin()->first) == folder_of(captures.rbegin()->first);
    for (const auto& [capture, range] : captures) {
      Group& group = group_for(manifest.captures[capture], is_flat ? "" : folder_of(capture));
      std::uint64_t next_engine = 0;  // Two files can name one engine, as se1.att and se01.att do.
      for (const TraceFile& trace : manifest.traces_of(capture)) {
        const std::uint64_t engine = std::max(trace.shader_engine.value_or(0), next_engine);
        next_engine = engine + 1;
        pieces_.push_back({&trace, range, &group, name_in_cut(group.prefix, manifest.captures[capture], engine)});
        longest_ = std::max(longest_, trace.size());
      }
    }
  }

  FolderCut run() {
    for_each_in_parallel(pieces_.size(), folder_.options().threads, [&](std::size_t index) { cut(pieces_[index]); });
    if (std::ranges::none_of(pieces_, [](const Piece& piece) { return piece.size.has_value(); })) {
      throw Failure(*std::ranges::find_if(pieces_, [](const Piece& piece) { return !!piece.failure; })->failure);
    }
    for (const Piece& piece : pieces_) record(piece);
    record_notes();
    record_other_losses();
    for (const auto& [name, group] : groups_) {
      if (group.results.cut_files.empty()) continue;
      const std::string json = write_results(group.results);
      write(group.folder + results_file_name(group.prefix), gsl::as_bytes(gsl::span(json)));
    }
    return summary_;
  }

 private:
  /// What shares a prefix in the output.
  struct Group {
    std::string folder;
    std::string prefix;
    std::size_t process = 0;
    std::set<std::string> captures;  ///< For each, the name of its engine 0.
    Results results;
    std::map<const CodeSlot*, std::uint64_t> copied;  ///< With the id that each has there.
  };

  struct Piece {
    const TraceFile* trace;
    std::optional<Selection> range;
    Group* group;
    std::string name;
    std::optional<std::uint64_t> size;  ///< None unless it has been written.
    std::optional<Failure> failure;
    std::vector<Diagnostic> diagnostics;
    bool is_short = false;  ///< It lacks some of what was selected.
    std::set<Pc> pcs;
    std::uint64_t first_dispatch = 0;  ///< These two are as in TraceCut.
    std::uint64_t dispatches = 0;
  };

  /// The group for a capture's files. Two captures can end up with the same rocprofv3 name, as foo.att and foo_se0.att
  /// do, and the second then gets a numbered prefix.
  Group& group_for(const Capture& capture, const std::string& below) {
    const std::string stem = printable(capture.stem);  // JSON can list only names that are UTF-8.
    for (unsigned attempt = 1;; ++attempt) {
      const std::string prefix = attempt == 1 ? stem : stem + '-' + std::to_string(attempt);
      Group& group = groups_.try_emplace(below + prefix, Group{below, prefix, capture.process}).first->second;
      if (group.process == capture.process && group.captures.insert(name_in_cut("", capture, 0)).second) return group;
    }
  }

  /// The selection in the trace's own numbers, or none if the trace has none of the dispatches.
  std::optional<Selection> own_range(Piece& piece) {
    Selection range = *piece.range;
    // A byte range is valid if the longest trace has it. A shorter trace is then cut up to its end.
    if (range.unit == Selection::Unit::bytes && range.end > piece.trace->size() && range.end <= longest_)
      range.end.reset();
    const EngineDispatches* const engine = folder_.dispatches_of(*piece.trace);
    if (range.unit != Selection::Unit::dispatches || engine == nullptr) return range;
    std::vector<std::uint64_t> own;
    for (std::size_t index = 0; index < engine->numbers.size(); ++index) {
      if (engine->numbers[index] >= range.begin && engine->numbers[index] < range.end) own.push_back(index);
    }
    piece.is_short = own.size() != *range.end - range.begin;
    if (own.empty() && engine->failure) throw Failure(*engine->failure);
    return own.empty() ? std::nullopt : std::optional(Selection{range.unit, own.front(), own.back() + 1});
  }

  void write_piece(Piece& piece) {
    const std::optional<Selection> range = own_range(piece);
    if (!range) return;
    Output file(output_.path_of(piece.group->folder + piece.name));
    const auto collector = std::make_unique<PcCollector>(folder_.options_for(*piece.trace), piece.pcs);
    const TraceCut cut = cut_range(folder_, *piece.trace, *range, [&](Bytes bytes) {
      file.write(bytes);
      collector->feed(bytes, false, piece.trace->name);
    });
    collector->feed({}, true, piece.trace->name);
    file.commit();
    piece.size = file.size();
    piece.first_dispatch = cut.first_dispatch;
    piece.dispatches = cut.dispatches;
    const EngineDispatches* const engine = folder_.dispatches_of(*piece.trace);
    const bool lacks_dispatches = engine != nullptr && !engine->differences.empty();
    // The dispatch in which a trace stops may have had more waves to launch.
    const bool reaches_stop =
        lacks_dispatches &&
        (!cut.range.end || (range->unit == Selection::Unit::dispatches && range->end == engine->numbers.size()));
    piece.is_short = piece.is_short || reaches_stop || (lacks_dispatches && engine->is_ambiguous);
    if (!piece.is_short && !piece.trace->suspicion) excuse_being_cut_short(piece.diagnostics);
    piece.diagnostics.insert(piece.diagnostics.end(), cut.diagnostics.begin(), cut.diagnostics.end());
  }

  void cut(Piece& piece) {
    if (!piece.range) return;
    try {
      piece.failure = read_trace(folder_, *piece.trace, piece.diagnostics, [&] { write_piece(piece); });
    } catch (const Failure& failure) {
      const bool is_past_end = piece.range->unit == Selection::Unit::bytes && piece.range->begin >= piece.trace->size();
      if (failure.kind != Failure::Kind::no_match && !is_past_end) throw;
      // The trace has nothing in the range, which is a loss if its buffer filled before.
      piece.failure = failure;
      IdleTraceVisitor idle;
      piece.diagnostics = decode_trace(folder_, *piece.trace, {}, idle).diagnostics;
      piece.diagnostics.push_back({Code::trace_not_cut, piece.trace->name});
    }
  }

  void write(const std::string& relative, Bytes bytes) {
    Output file(output_.path_of(relative));
    file.write(bytes);
    file.commit();
    summary_.bytes += bytes.size();
  }

  /// What the cut lacks stays in its results file, so that the cut is not taken for whole later.
  void record(const Piece& piece) {
    Results& results = piece.group->results;
    found_.add(piece.diagnostics);
    if (piece.is_short && judge(piece.diagnostics).is_complete) {
      found_.add({Code::dispatches_missing, piece.trace->name, {}, 1});
    }
    const bool is_outside = selector_.is_by_time_or_bytes() && !piece.size && judge(piece.diagnostics).is_complete;
    if (!is_outside) results.trace_names.push_back(piece.name);
    if (!piece.size) return;
    ++summary_.traces;
    summary_.bytes += *piece.size;
    results.cut_files.push_back(piece.name);
    if (piece.is_short || !judge(piece.diagnostics).is_complete) results.short_traces.insert(piece.name);
    CodeMap& code = folder_.code_of(piece.trace->capture);
    results.realtime_hz = code.results().realtime_hz;
    for (const Pc pc : piece.pcs) record_code(piece, code, folder_.resolve(piece.trace->capture, pc));
    const std::optional<AgentEntry> agent = agent_for(piece, code);
    if (agent && std::ranges::count(results.agents, *agent) == 0) results.agents.push_back(*agent);
  }

  /// A dispatch's notes hold for all engines of its capture, so they are stored once, with the engine that has the most
  /// dispatches.
  void record_notes() {
    std::map<std::size_t, const Piece*> fullest;
    for (const Piece& piece : pieces_) {
      const Piece*& known = fullest[piece.trace->capture];
      if (known == nullptr || piece.dispatches > known->dispatches) known = &piece;
    }
    for (const auto& [capture, piece] : fullest) {
      const DispatchNotes all = folder_.notes_of(capture);
      for (std::uint64_t index = 0; index < piece->dispatches && !all.empty(); ++index) {
        const auto number = folder_.number_in_capture(*piece->trace, piece->first_dispatch + index);
        if (!number || *number >= all.size() || !all[*number]) continue;
        DispatchNotes& kept = piece->group->results.notes[piece->name];
        kept.resize(index);
        kept.push_back(all[*number]);
      }
    }
  }

  /// If the input has a loss that no single trace of the cut records, such as doubtful dispatch numbers, marks all
  /// traces as short.
  void record_other_losses() {
    if (judge(found_.list()).is_complete && judge(folder_.diagnostics().list()).is_complete) return;
    const auto shows_loss = [](const Piece& piece) {
      const Results& results = piece.group->results;
      return piece.size ? results.short_traces.contains(piece.name)
                        : !results.cut_files.empty() && std::ranges::count(results.trace_names, piece.name) != 0;
    };
    if (std::ranges::any_of(pieces_, shows_loss)) return;
    for (const Piece& piece : pieces_) piece.group->results.short_traces.insert(piece.name);
  }

  /// The GPU to record in the cut: the folder's own agent, unless the cut would then be read as another GPU than the
  /// original was.
  std::optional<AgentEntry> agent_for(const Piece& piece, CodeMap& code) {
    const std::optional<std::uint64_t> id = folder_.capture_of(*piece.trace).agent;
    const std::optional<AgentEntry> own = code.agent_of(id);
    const std::optional<GpuTarget> target = folder_.options_for(*piece.trace).target;
    const Chip* const chip = target ? find_chip(*target) : nullptr;
    if (own && (chip == nullptr || own->agent.target() == target)) return own;
    const bool code_names_it = !own && !folder_.options().trace.target && !piece.group->copied.empty();
    if (chip == nullptr || code_names_it) return std::nullopt;
    // If the folder does not describe the GPU, the cut records one engine and one CU.
    constexpr AgentShape unknown{.xccs = 1, .shader_engines = 1, .compute_units = 1, .arrays_per_engine = 1};
    const AgentShape shape = own ? own->agent.shape() : unknown;
    return AgentEntry{.agent = check(Agent::create(chip->name, shape), piece.trace->name), .profiler_id = id};
  }

  void record_code(const Piece& piece, CodeMap& code, const CodeLocation& location) {
    const std::uint64_t id =
        location.slot != nullptr ? copy_code(piece, code, *location.slot) : location.pc.code_object_id;
    Results& results = piece.group->results;
    if (location.loaded) results.code_objects[id] = {id, location.loaded->address, location.loaded->size};
    if (const auto* const listed = code.listed_kernel(location)) {
      results.code_objects.insert(*code.results().code_objects.find(listed->first.code_object_id));
      results.kernels.insert(*listed);
    }
  }

  std::uint64_t copy_code(const Piece& piece, CodeMap& code, CodeSlot& slot) {
    Group& group = *piece.group;
    if (const auto known = group.copied.find(&slot); known != group.copied.end()) return known->second;
    // Only one file can have the id 0. Others without an id get one that no profiler reaches.
    constexpr std::uint64_t spare_ids = std::uint64_t{1} << 32U;
    const auto has_zero = [](const auto& entry) { return entry.second == 0; };
    const bool is_taken = slot.file.id == 0 && std::ranges::any_of(group.copied, has_zero);
    const std::uint64_t id = group.copied[&slot] = is_taken ? spare_ids + group.copied.size() : slot.file.id;
    if (const CodeImage* const image = code.image(&slot)) {
      const std::optional<GpuTarget> given = folder_.options().trace.target;
      std::optional<GpuTarget> target = given ? given : slot.file.target;
      // What named the GPU may be code that the cut leaves behind.
      if (!target && image->chip() == nullptr) target = folder_.options_for(*piece.trace).target;
      const Chip* const chip = target ? find_chip(*target) : image->chip();
      const std::string name = code_file_name(group.prefix, chip != nullptr ? chip->name : "gfx0", id);
      write(group.folder + name, image->bytes());
      group.results.cut_files.push_back(name);
      ++summary_.code_objects;
    }
    return id;
  }

  Folder& folder_;
  OutputFolder& output_;
  const Selector& selector_;
  Diagnostics& found_;
  std::uint64_t longest_ = 0;
  std::map<std::string, Group> groups_;
  std::vector<Piece> pieces_;
  FolderCut summary_;
};

}  // namespace

FolderCut cut_folder(Folder& folder, const Selector& selector, const std::string& path, bool replace,
                     Diagnostics& found) {
  protect_inputs(folder, path);
  OutputFolder output(path, replace, files_of_earlier_cuts());
  const FolderCut summary = FolderCutter(folder, output, selector_for_cut(selector), found).run();
  output.commit();
  return summary;
}

}  // namespace wavescan::host
