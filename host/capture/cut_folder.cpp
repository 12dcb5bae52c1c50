#include "host/capture/cut_folder.hpp"

#include <cstdlib>
#include <set>

#include "core/stitch/decoder.hpp"
#include "host/cut_file.hpp"
#include "host/failure.hpp"
#include "host/output_folder.hpp"
#include "host/text.hpp"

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

/// Empty if there is nothing at `path`.
std::string real_folder(const std::string& path) {
  const std::unique_ptr<char, void (*)(void*)> real(realpath(path.c_str(), nullptr), std::free);
  if (!real) return {};
  const std::string text = real.get();
  return text.ends_with('/') ? text : text + '/';
}

class FolderCutter {
 public:
  FolderCutter(Folder& folder, OutputFolder& output, const std::vector<ChosenCapture>& chosen)
      : folder_(folder), output_(output) {
    const Layout& layout = folder.layout();
    const auto folder_of = [&](const ChosenCapture& part) {
      return layout.processes[layout.captures[part.capture].process].folder;
    };
    for (const ChosenCapture& part : chosen) {
      const Capture& capture = layout.captures[part.capture];
      // Folders are kept only where they keep processes apart.
      const std::string below = folder_of(chosen.front()) == folder_of(chosen.back()) ? "" : folder_of(part);
      Group& group = groups_.try_emplace(below + capture.stem, Group{below, capture.stem}).first->second;
      for (std::size_t index = capture.first_trace; index < capture.end_trace; ++index) {
        const TraceFile& trace = layout.traces[index];
        pieces_.push_back(
            {&trace, *part.range, &group, trace_file_name(capture.stem, capture, trace.shader_engine.value_or(0))});
      }
    }
  }

  FolderCut run() {
    for_each_in_parallel(pieces_.size(), folder_.options().threads, [&](std::size_t index) { cut(pieces_[index]); });
    if (std::ranges::all_of(pieces_, [](const Piece& piece) { return piece.failure.has_value(); })) {
      throw Failure(*pieces_[0].failure);
    }
    for (const Piece& piece : pieces_) record(piece);
    for (const auto& [name, group] : groups_) {
      if (group.results.trace_names.empty()) continue;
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
    Results results;
    std::map<const CodeSlot*, std::uint64_t> copied;  ///< With the id that each has there.
  };

  struct Piece {
    const TraceFile* trace;
    Selection range;
    Group* group;
    std::string name;
    std::optional<Failure> failure;
    FaultLog faults;
    std::uint64_t size = 0;
    std::set<Pc> pcs;
  };

  void cut(Piece& piece) {
    const std::string path = output_.path_of(piece.group->folder + piece.name);
    const TraceOptions options = folder_.options_for(*piece.trace);
    try {
      Input input = folder_.open(*piece.trace);
      Output file(path);
      piece.faults = cut_file(input, piece.range, options, folder_.scan_kernel(), file).faults;
      file.commit();
      piece.size = file.size();
    } catch (const Failure& failure) {
      if (failure.kind == Failure::Kind::output) throw;
      piece.failure = failure;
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

  void record(const Piece& piece) {
    if (piece.failure)
      return summary_.findings.push_back(piece.failure->what() + std::string(" (left out of the cut)"));
    for (std::string& line : piece.faults.describe(piece.trace->path)) summary_.findings.push_back(std::move(line));
    ++summary_.traces;
    summary_.bytes += piece.size;
    Results& results = piece.group->results;
    results.trace_names.push_back(piece.name);
    ProcessCode& code = folder_.code_of(piece.trace->capture);
    const AgentEntry* const agent = code.agent_of(folder_.capture_of(*piece.trace).agent);
    if (agent != nullptr && std::ranges::count(results.agents, *agent) == 0) results.agents.push_back(*agent);
    for (const Pc pc : piece.pcs) record_code(*piece.group, code, folder_.place(piece.trace->capture, pc));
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
      const Chip* const chip = slot.file.target ? find_chip(*slot.file.target) : image->chip();
      write(group.folder + code_file_name(group.prefix, chip != nullptr ? chip->name : "gfx0", id), image->bytes());
      ++summary_.code_objects;
    }
    return id;
  }

  Folder& folder_;
  OutputFolder& output_;
  std::map<std::string, Group> groups_;
  std::vector<Piece> pieces_;
  FolderCut summary_;
};

}  // namespace

std::vector<ChosenCapture> choose_for_cut(Folder& folder, Choice choice) {
  if (!choice.range && !choice.kernel) throw Failure(Failure::Kind::usage, "say what to cut: a range or a kernel");
  if (choice.kernel && !choice.nth) choice.nth = 0;
  return choose(folder, choice);
}

FolderCut cut_folder(Folder& folder, const Choice& choice, const std::string& path, bool replace) {
  const std::string real = real_folder(path);
  const auto lies_within = [&](const TraceFile& trace) { return real_folder(trace.path).starts_with(real); };
  if (!real.empty() &&
      (real_folder(folder.path()).starts_with(real) || std::ranges::any_of(folder.layout().traces, lies_within))) {
    throw Failure(Failure::Kind::usage, printable(path) + ": holds what is being cut; give another folder");
  }
  OutputFolder output(path, replace, [](std::string_view name) {
    return name.ends_with(".att") || name.ends_with(".out") || name.ends_with("results.json");
  });
  FolderCut summary = FolderCutter(folder, output, choose_for_cut(folder, choice)).run();
  output.commit();
  return summary;
}

}  // namespace wavescan::host
