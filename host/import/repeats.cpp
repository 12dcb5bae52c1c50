#include <cstring>

#include "core/base/heap.hpp"
#include "core/base/text.hpp"
#include "core/cut/context.hpp"
#include "host/import/profiler_folder.hpp"
#include "host/sys/input.hpp"

namespace wavescan::host {
namespace {

/// Shorter traces are never taken for copies. They have no waves, and idle engines really do write the same bytes.
constexpr std::uint64_t shortest_telling_trace = 256;
constexpr std::size_t probe_size = std::size_t{1} << 16U;

/// A trace, with what its neighbours tell of it.
struct Candidate {
  const ProfilerFolder* folder = nullptr;
  NamedTrace* trace = nullptr;
  bool is_alone = false;  ///< No other trace is of its capture.

  [[nodiscard]] const Source& source() const { return trace->file.source; }
  [[nodiscard]] bool is_in_cut_folder() const { return !folder->processes.at(trace->prefix).results.cut_files.empty(); }
  /// Of several traces with the same bytes, the one with the lowest rank is taken for the original.
  [[nodiscard]] auto rank() const {
    const std::string& name = trace->file.name;
    return std::tuple(trace->file.listed_in.empty(), is_alone, !trace->parts.shader_engine, name.size(), name);
  }
};

/// What cannot be read is no repeat. It is reported when it is decoded.
template <class Read>
auto unless_unreadable(const Read& read) -> decltype(read()) {
  try {
    return read();
  } catch (const Failure&) {
    return {};
  }
}

bool have_same_bytes(const Source& first, const Source& second) {
  Input ours(first);
  Input theirs(second);
  for (Input::Chunk chunk; !chunk.last;) {
    chunk = ours.read();
    if (as_text(chunk.bytes) != as_text(theirs.read().bytes)) return false;
  }
  return true;
}

/// For a file that one of our cuts wrote: the first of the bytes that it took from its original. Otherwise empty.
std::string bytes_from_original(const ByteSource& source) {
  constexpr std::size_t our_own_end = 32;  // A half byte, gfx9's last timestamp and the padding.
  const std::vector<std::byte> head = source.head(probe_size);
  const std::optional<ByteOffset> start = end_of_context(head);
  if (!start || head.size() < start->value + 2 * our_own_end) return {};
  return std::string(as_text(head).substr(start->value, head.size() - start->value - our_own_end));
}

bool contains(const ByteSource& source, const std::string& probe) {
  std::vector<std::byte> window(Input::chunk_size + probe.size());
  for (std::uint64_t offset = 0; offset < source.size(); offset += Input::chunk_size) {
    const Bytes bytes = source.read_at(offset, window);
    if (memmem(bytes.data(), bytes.size(), probe.data(), probe.size()) != nullptr) return true;
  }
  return false;
}

class RepeatFinder {
 public:
  RepeatFinder(std::vector<ProfilerFolder>& folders, std::vector<Diagnostic>& diagnostics) : diagnostics_(diagnostics) {
    for (ProfilerFolder& folder : folders) {
      std::map<decltype(TraceName().capture()), std::size_t> engines;
      for (const NamedTrace& trace : folder.traces) ++engines[trace.parts.capture()];
      for (NamedTrace& trace : folder.traces) {
        const bool is_alone = !trace.parts.shader_engine || engines[trace.parts.capture()] == 1;
        candidates_.push_back({&folder, &trace, is_alone});
      }
    }
    find_cut_folders();
    std::erase_if(candidates_, [&](const Candidate& each) { return !each.source() || repeats.contains(each.trace); });
    find_copies();
    report_twins();
    find_cut_files();
  }

  std::set<const NamedTrace*> repeats;

 private:
  void drop(const Candidate& candidate, const std::string& name, const char* what) {
    if (!repeats.insert(candidate.trace).second) return;
    diagnostics_.push_back({.code = Code::trace_repeated, .file = name, .detail = what});
  }

  /// A cut keeps the names of its captures. Its original is no cut itself, or lies in a folder above it.
  void find_cut_folders() {
    const auto name_in_cut = [](const Candidate& each) {
      return trace_file_name({true, each.trace->parts.stem, each.trace->parts.dispatch_id, each.trace->parts.agent});
    };
    std::map<std::string, std::set<std::string>> cut_folders;
    std::set<std::string> originals;
    for (const Candidate& each : candidates_) {
      if (each.is_in_cut_folder()) {
        cut_folders[name_in_cut(each)].insert(each.folder->path);
      } else if (each.source()) {
        originals.insert(name_in_cut(each));
      }
    }
    for (const Candidate& each : candidates_) {
      if (!each.is_in_cut_folder()) continue;
      const std::string& path = each.folder->path;
      bool has_original = originals.contains(name_in_cut(each));
      for (std::size_t end = path.find('/'); end < path.size() - 1; end = path.find('/', end + 1)) {
        has_original = has_original || cut_folders[name_in_cut(each)].contains(path.substr(0, end + 1));
      }
      if (has_original) drop(each, path, "cut");
    }
  }

  void find_copies() {
    std::map<std::uint64_t, std::vector<Candidate>> by_size;
    for (const Candidate& each : candidates_) by_size[each.trace->file.size()].push_back(each);
    for (const auto& [size, of_size] : by_size) {
      if (size < shortest_telling_trace || of_size.size() < 2) continue;
      std::map<std::size_t, std::vector<Candidate>> by_ends;
      for (const Candidate& each : of_size) by_ends[hash_of_samples(*each.source())].push_back(each);
      for (auto& [hash, alike] : by_ends) find_copies_among(alike);
    }
  }

  static std::size_t hash_of_samples(const ByteSource& source) {
    std::array<std::byte, 1024> bytes{};
    std::string samples;
    for (std::uint64_t eighth = 0; eighth <= 8; ++eighth) {
      const std::uint64_t offset = saturating_subtract(*source.size() / 8 * eighth + 8, bytes.size());
      samples += as_text(unless_unreadable([&] { return source.read_at(offset, bytes); }));
    }
    return std::hash<std::string>{}(samples);
  }

  /// Drops the stray copies among traces with the same bytes. Two whole runs that are alike, such as the folders of two
  /// ranks, are both kept.
  void find_copies_among(std::vector<Candidate>& alike) {
    std::ranges::sort(alike, {}, &Candidate::rank);
    std::map<const ProfilerFolder*, const Candidate*> first_in_folder;
    std::map<std::pair<const ProfilerFolder*, decltype(TraceName().capture())>, const Candidate*> first_in_capture;
    for (const Candidate& each : alike) {
      const TraceName& parts = each.trace->parts;
      const Candidate& neighbour = *first_in_folder.emplace(each.folder, &each).first->second;
      const Candidate& sibling =
          *first_in_capture.emplace(std::pair(each.folder, parts.capture()), &each).first->second;
      const auto repeats_bytes_of = [&](const Candidate& original) {
        return &original != &each &&
               unless_unreadable([&] { return have_same_bytes(original.source(), each.source()); });
      };
      const bool is_unlisted = each.trace->file.listed_in.empty();
      if (is_unlisted && each.is_alone && !alike[0].is_alone && repeats_bytes_of(alike[0])) {
        drop(each, each.trace->file.name, "copy");
      } else if (is_unlisted && !parts.shader_engine && repeats_bytes_of(neighbour)) {
        drop(each, each.trace->file.name, "copy");
      } else if (&sibling != &each && sibling.trace->parts.shader_engine == parts.shader_engine) {
        if (repeats_bytes_of(sibling)) drop(each, each.trace->file.name, "copy");
      } else if (&sibling != &each && !each.is_in_cut_folder()) {
        twins_[each.folder].emplace_back(each, sibling);
      }
    }
  }

  /// No hardware capture that we know has two engines with the same bytes, so one of them has been overwritten. The
  /// exception is a folder without a results file in which every engine repeats the first, which someone assembled on
  /// purpose.
  void report_twins() {
    for (const auto& [folder, twins] : twins_) {
      std::set<decltype(TraceName().capture())> captures;
      for (const NamedTrace& trace : folder->traces) captures.insert(trace.parts.capture());
      const bool are_all_alike = twins.size() + captures.size() == folder->traces.size();
      for (const auto& [twin, first] : twins) {
        TraceFile& file = twin.trace->file;
        if (are_all_alike && file.listed_in.empty()) {
          file.suspicion = {.code = Code::engines_identical, .file = file.name, .special_severity = Severity::guess};
        } else if (unless_unreadable([&] { return have_same_bytes(first.source(), file.source); })) {
          file.suspicion = {Code::engines_identical, file.name};
        }
      }
    }
  }

  void find_cut_files() {
    std::vector<std::pair<const Candidate*, std::string>> cuts;
    std::vector<const Candidate*> originals;
    if (candidates_.size() < 2) return;
    for (const Candidate& each : candidates_) {
      const bool may_be_cut = each.is_alone && each.trace->file.listed_in.empty() && !repeats.contains(each.trace);
      std::string probe = may_be_cut ? unless_unreadable([&] { return bytes_from_original(*each.source()); }) : "";
      probe.empty() ? originals.push_back(&each) : void(cuts.emplace_back(&each, std::move(probe)));
    }
    for (const auto& [cut, probe] : cuts) {
      const auto holds_it = [&](const Candidate* original) {
        return unless_unreadable([&] { return contains(*original->source(), probe); });
      };
      if (std::ranges::any_of(originals, holds_it)) drop(*cut, cut->trace->file.name, "cut");
    }
  }

  std::vector<Diagnostic>& diagnostics_;
  std::vector<Candidate> candidates_;
  std::map<const ProfilerFolder*, std::vector<std::pair<Candidate, Candidate>>> twins_;
};

}  // namespace

void drop_repeats(std::vector<ProfilerFolder>& folders, std::vector<Diagnostic>& diagnostics) {
  const std::set<const NamedTrace*> repeats = RepeatFinder(folders, diagnostics).repeats;
  for (ProfilerFolder& folder : folders) {
    std::vector<NamedTrace> kept;
    for (NamedTrace& trace : folder.traces) {
      if (!repeats.contains(&trace)) kept.push_back(std::move(trace));
    }
    folder.traces = std::move(kept);
  }
}

}  // namespace wavescan::host
