#include "host/capture/cut_folder.hpp"

#include <filesystem>
#include <set>

#include "core/stitch/decoder.hpp"
#include "host/capture/cut_file.hpp"
#include "host/capture/decode.hpp"
#include "host/capture/missing.hpp"
#include "host/capture/protect.hpp"
#include "host/import/file_names.hpp"
#include "host/sys/failure.hpp"
#include "host/sys/output_folder.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

/// The PCs that a trace states outright: its dispatches' entries, and where its waves began and jumped to. Given no
/// instruction, the decoder asks for just those.
class PcCollector final : DecodeListener, InstructionSource {
 public:
  std::set<Pc> collect(const std::string& path, const TraceOptions& options) {
    Memory memory(heap, default_memory_budget);
    DecodeListener& listener = *this;
    InstructionSource& source = *this;
    const auto decoder =
        std::make_unique<Decoder>(memory, options, Wanted{.dispatches = true, .instructions = true}, listener, &source);
    Input(path).for_each_chunk([&](Bytes chunk, bool last) { bridge_.check(decoder->feed(chunk, last), path); });
    return std::move(pcs_);
  }

 private:
  Result<> on_dispatch(const Dispatch& dispatch) override {
    return bridge_.guard([&] { pcs_.insert(dispatch.entry); });
  }
  Result<std::optional<InstructionText>> read(Pc pc) override {
    TRY(bridge_.guard([&] { pcs_.insert(pc); }));
    return std::nullopt;
  }

  ExceptionBridge bridge_;
  std::set<Pc> pcs_;
};

/// Whether an earlier cut wrote a file. Its name cannot tell, since a profiler's own output has the same.
class EarlierCut {
 public:
  bool operator()(const std::string& path) {
    const auto [folder, is_new] = written_.try_emplace(folder_part(path));
    if (is_new) folder->second = written_in(folder->first);
    return folder->second.contains(std::string(base_name(path)));
  }

 private:
  static std::set<std::string> written_in(const std::string& folder) {
    std::set<std::string> names;
    std::error_code error;
    for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder, error)) {
      const std::string& path = entry.path().native();
      if (!path.ends_with(results_file_name("")) || !entry.is_regular_file(error)) continue;
      try {
        const Results results = parse_results(Input(path).read_all(largest_results_file), path).front();
        if (!results.cut_files.empty()) names.emplace(base_name(path));
        names.insert(results.cut_files.begin(), results.cut_files.end());
      } catch (const Failure&) {
        continue;  // Then it is someone else's.
      }
    }
    return names;
  }

  std::map<std::string, std::set<std::string>> written_;  ///< By folder.
};

std::string name_in_cut(const std::string& prefix, const Capture& capture, std::uint64_t engine) {
  return trace_file_name({true, prefix, capture.dispatch_id, capture.agent, engine});
}

/// Bytes that some trace of the folder has are no mistake, so a shorter trace gives what it has of them.
Selection fitted(Selection range, std::uint64_t size, std::uint64_t longest) {
  if (range.unit == Selection::Unit::bytes && range.end > size && range.end <= longest) range.end.reset();
  return range;
}

Choice with_nth(Choice choice) {
  if (choice.kernel && !choice.nth) choice.nth = 0;
  return choice;
}

class FolderCutter {
 public:
  FolderCutter(Folder& folder, OutputFolder& output, const Choice& choice)
      : folder_(folder), output_(output), choice_(with_nth(choice)) {
    const std::vector<ChosenCapture> chosen = choose_for_cut(folder, choice);
    const Layout& layout = folder.layout();
    const std::uint64_t longest = std::ranges::max(layout.traces, {}, &TraceFile::size).size;
    const auto folder_of = [&](const ChosenCapture& part) {
      return layout.processes[layout.captures[part.capture].process].folder;
    };
    for (const ChosenCapture& part : chosen) {
      const Capture& capture = layout.captures[part.capture];
      // Folders are kept only where they keep processes apart.
      const std::string below = folder_of(chosen.front()) == folder_of(chosen.back()) ? "" : folder_of(part);
      Group& group = group_for(capture, below);
      std::uint64_t next_engine = 0;  // Two files can name one engine, as se1.att and se01.att do.
      for (std::size_t index = capture.first_trace; index < capture.end_trace; ++index) {
        const TraceFile& trace = layout.traces[index];
        const std::uint64_t engine = std::max(trace.shader_engine.value_or(0), next_engine);
        next_engine = engine + 1;
        pieces_.push_back(
            {&trace, fitted(*part.range, trace.size, longest), &group, name_in_cut(group.prefix, capture, engine)});
      }
    }
  }

  FolderCut run() {
    for_each_in_parallel(pieces_.size(), folder_.options().threads, [&](std::size_t index) { cut(pieces_[index]); });
    if (std::ranges::all_of(pieces_, [](const Piece& piece) { return piece.failure.has_value(); })) {
      throw Failure(*pieces_[0].failure);
    }
    for (const Piece& piece : pieces_) record(piece);
    record_gaps();
    for (const auto& [name, group] : groups_) {
      if (group.results.cut_files.empty()) continue;
      const std::string json = write_results(group.results);
      write(group.folder + results_file_name(group.prefix), gsl::as_bytes(gsl::span(json)));
    }
    return std::move(summary_);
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
    Selection range;
    Group* group;
    std::string name;
    std::optional<Failure> failure;
    bool is_outside = false;  ///< It failed only because a whole trace has nothing in the range.
    CutSummary summary;
    std::uint64_t size = 0;
    std::set<Pc> pcs;
  };

  /// Captures whose names differ can get the same one of rocprofv3's, as foo.att and foo_se0.att do.
  Group& group_for(const Capture& capture, const std::string& below) {
    const std::string stem = printable(capture.stem);  // JSON can list only names that are UTF-8.
    for (unsigned attempt = 1;; ++attempt) {
      const std::string prefix = attempt == 1 ? stem : stem + '-' + std::to_string(attempt);
      Group& group = groups_.try_emplace(below + prefix, Group{below, prefix, capture.process}).first->second;
      if (group.process == capture.process && group.captures.insert(name_in_cut("", capture, 0)).second) return group;
    }
  }

  [[nodiscard]] bool is_by_place() const { return choice_.range && choice_.range->unit != Selection::Unit::dispatches; }

  /// A buffer that filled also ends before the range.
  bool lies_outside(const Piece& piece, const Failure& failure) {
    const bool is_past_end = piece.range.unit == Selection::Unit::bytes && piece.range.begin >= piece.trace->size;
    if (!is_by_place() || (failure.kind != Failure::Kind::no_match && !is_past_end)) return false;
    IdleTraceVisitor idle;
    return !is_loss(decode_trace(folder_, *piece.trace, {.occupancy = true}, idle).completeness);
  }

  void cut(Piece& piece) {
    const std::string path = output_.path_of(piece.group->folder + piece.name);
    const TraceOptions options = folder_.options_for(*piece.trace);
    try {
      Input input = folder_.open(*piece.trace);
      Output file(path);
      piece.summary = cut_file(input, piece.range, options, folder_.scan_backend(), file);
      file.commit();
      piece.size = file.size();
    } catch (const Failure& failure) {
      if (failure.kind == Failure::Kind::output) throw;
      piece.failure = failure;
      piece.is_outside = lies_outside(piece, failure);
      return;
    }
    piece.pcs = PcCollector().collect(path, options);
  }

  void write(const std::string& relative, Bytes bytes) {
    Output file(output_.path_of(relative));
    file.write(bytes);
    file.commit();
    summary_.bytes += bytes.size();
  }

  /// What the cut lacks stays in its results file, so that the cut is not taken for whole later.
  void record_gaps() {
    std::set<std::size_t> captures;
    std::map<std::size_t, Group*> by_process;
    for (const Piece& piece : pieces_) {
      captures.insert(piece.trace->capture);
      if (!piece.failure) by_process.emplace(piece.group->process, piece.group);
    }
    const ChoiceGaps gaps = find_gaps(folder_, choice_, captures);
    summary_.findings.insert(summary_.findings.end(), gaps.doubts.begin(), gaps.doubts.end());
    for (const MissingTrace& trace : gaps.missing) {
      summary_.findings.push_back(trace.check.findings[0]);
      const auto group = by_process.find(trace.process);
      const bool is_before = !trace.capture && !is_by_place() && trace.captures_before <= *captures.begin();
      if (group != by_process.end() && !is_before)
        group->second->results.trace_names.emplace_back(base_name(trace.check.path));
    }
  }

  void record(const Piece& piece) {
    Results& results = piece.group->results;
    if (!piece.is_outside) results.trace_names.push_back(piece.name);
    if (piece.failure) {
      std::vector<std::string>& lines = piece.is_outside ? summary_.notes : summary_.findings;
      return lines.push_back(piece.failure->what() + std::string(" (left out of the cut)"));
    }
    for (std::string& line : piece.summary.faults.describe(piece.trace->path))
      summary_.findings.push_back(std::move(line));
    if (piece.summary.note) summary_.notes.push_back(*piece.summary.note);
    ++summary_.traces;
    summary_.bytes += piece.size;
    results.cut_files.push_back(piece.name);
    ProcessCode& code = folder_.code_of(piece.trace->capture);
    for (const Pc pc : piece.pcs) record_code(*piece.group, code, folder_.place(piece.trace->capture, pc));
    const std::optional<AgentEntry> agent = agent_for(piece, code);
    if (agent && std::ranges::count(results.agents, *agent) == 0) results.agents.push_back(*agent);
  }

  /// The folder's own, unless the cut would then be read as another GPU's than the trace was.
  std::optional<AgentEntry> agent_for(const Piece& piece, ProcessCode& code) {
    const std::optional<std::uint64_t> id = folder_.capture_of(*piece.trace).agent;
    const AgentEntry* const own = code.agent_of(id);
    const std::optional<GpuTarget> target = folder_.options_for(*piece.trace).target;
    const Chip* const chip = target ? find_chip(*target) : nullptr;
    if (own != nullptr && (chip == nullptr || own->agent.target() == target)) return *own;
    const bool code_names_it = own == nullptr && !folder_.options().trace.target && !piece.group->copied.empty();
    if (chip == nullptr || code_names_it) return std::nullopt;
    // An agent must have a shape.
    constexpr AgentShape unknown{.xccs = 1, .shader_engines = 1, .compute_units = 1, .arrays_per_engine = 1};
    const AgentShape shape = own != nullptr ? own->agent.shape() : unknown;
    return AgentEntry{.agent = check(Agent::create(chip->name, shape), piece.trace->path), .profiler_id = id};
  }

  void record_code(Group& group, ProcessCode& code, const CodePlace& place) {
    const std::uint64_t id = place.slot != nullptr ? copy_code(group, code, *place.slot) : place.pc.code_object_id;
    Results& results = group.results;
    if (place.loaded) results.code_objects[id] = {id, place.loaded->address, place.loaded->size};
    if (const auto* const listed = code.listed_kernel(place)) {
      results.code_objects.insert(*code.results().code_objects.find(listed->first.code_object_id));
      results.kernels.insert(*listed);
    }
  }

  std::uint64_t copy_code(Group& group, ProcessCode& code, CodeSlot& slot) {
    if (const auto known = group.copied.find(&slot); known != group.copied.end()) return known->second;
    // Only one file can have the id 0. Others without an id get one that no profiler reaches.
    constexpr std::uint64_t spare_ids = std::uint64_t{1} << 32U;
    const auto has_zero = [](const auto& entry) { return entry.second == 0; };
    const bool is_taken = slot.file.id == 0 && std::ranges::any_of(group.copied, has_zero);
    const std::uint64_t id = group.copied[&slot] = is_taken ? spare_ids + group.copied.size() : slot.file.id;
    if (const CodeImage* const image = code.image(slot)) {
      const std::optional<GpuTarget> given = folder_.options().trace.target;
      const std::optional<GpuTarget> target = given ? given : slot.file.target;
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
  Choice choice_;
  std::map<std::string, Group> groups_;
  std::vector<Piece> pieces_;
  FolderCut summary_;
};

}  // namespace

std::vector<ChosenCapture> choose_for_cut(Folder& folder, const Choice& choice) {
  if (!choice.range && !choice.kernel) throw Failure(Failure::Kind::usage, "say what to cut: a range or a kernel");
  return choose(folder, with_nth(choice));
}

FolderCut cut_folder(Folder& folder, const Choice& choice, const std::string& path, bool replace) {
  protect_inputs(folder, path);
  OutputFolder output(path, replace, EarlierCut{});
  FolderCut summary = FolderCutter(folder, output, choice).run();
  output.commit();
  return summary;
}

}  // namespace wavescan::host
