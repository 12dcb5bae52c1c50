#include "host/import/rgp/rgp.hpp"

#include <filesystem>

#include "core/base/heap.hpp"
#include "core/base/limits.hpp"
#include "core/code/elf.hpp"
#include "core/container/md5.hpp"
#include "core/container/rgp.hpp"
#include "core/token/header.hpp"
#include "host/import/rgp/joined_traces.hpp"
#include "host/import/rgp/load_times.hpp"
#include "host/import/rgp/marker_scan.hpp"
#include "host/sys/input.hpp"

namespace wavescan::host {
namespace {

constexpr std::size_t largest_part = std::size_t{1} << 30U;
constexpr std::size_t most_traces = 256;
constexpr std::size_t most_reported = 100;

struct RgpCode {
  Source source;
  std::uint64_t load_size = 0;
  std::vector<std::uint64_t> entries;
  /// A driver gives every pipeline's stages the same names.
  std::vector<std::pair<std::uint64_t, std::string>> stages;
  bool is_named_by_md5 = false;
};

class RgpImporter {
 public:
  RgpImporter(const Source& file, Unpacker& unpacker, std::vector<Diagnostic>& diagnostics)
      : file_(with_random_access(file)), unpacker_(unpacker), diagnostics_(diagnostics) {}

  ProfilerFolder import(const std::string& relative) {
    const std::shared_ptr<const void> held_open = file_->hold_open();
    read_parts();
    if (traces_.empty() && !damage_.empty()) throw Failure(Failure::Kind::input, messages_of(damage_)[0].text);
    if (traces_.empty()) throw Failure(Failure::Kind::input, name() + ": the capture holds no thread trace");
    diagnostics_.insert(diagnostics_.end(), damage_.begin(), damage_.end());
    for (const auto& [pipeline, code] : pipeline_code_) {
      if (const auto named = code_names_.find(pipeline); named != code_names_.end()) code_names_[code] = named->second;
    }
    ProfilerFolder folder{name() + '/', relative};
    const std::string stem = name() == "-" ? "capture" : std::filesystem::path(name()).stem().native();
    for (auto& [gpu, traces] : traces_) {
      const std::string prefix = traces_.size() == 1 ? stem : stem + "-gpu" + std::to_string(folder.processes.size());
      std::ranges::sort(traces, {}, [](const TraceFile& trace) { return std::tie(trace.shader_engine, trace.name); });
      Process& process = folder.processes[prefix] = {relative, prefix};
      describe_gpu(gpu, process.results);
      add_code(gpu, traces, process);
      for (TraceFile& trace : traces)
        folder.traces.push_back({{.stem = prefix, .shader_engine = trace.shader_engine}, std::move(trace), prefix});
    }
    return folder;
  }

 private:
  [[nodiscard]] const std::string& name() const { return file_->name(); }

  void report(Diagnostic diagnostic) {
    if (damage_.size() < most_reported) damage_.push_back(std::move(diagnostic));
  }

  void read_parts() {
    ExceptionBridge bridge;
    const auto read = [&](std::uint64_t offset, MutableBytes into) {
      return bridge.guard([&] { static_cast<void>(file_->read_at(offset, into)); });
    };
    const auto on_part = [&](const RgpPart& part) { return bridge.guard([&] { add_part(part); }); };
    const auto on_damage = [&](const Error& error) {
      return bridge.guard(
          [&] { report({Code::container_damaged, name(), error.offset, 0, std::string(error.message())}); });
    };
    bridge.check(read_rgp(*file_->size(), {read, on_part, on_damage}), name());
  }

  [[nodiscard]] std::string name_of(const RgpPart& part) {
    if (part.kind == RgpPart::Kind::code) return name() + "/code" + std::to_string(++code_count_) + ".elf";
    if (part.kind != RgpPart::Kind::trace) return name();
    const std::size_t earlier = engines_[part.engine]++;
    return name() + '/' + (earlier == 0 ? "" : std::to_string(earlier + 1) + '_') + "se" + std::to_string(part.engine) +
           ".att";
  }

  void add_part(const RgpPart& part) {
    Source source = part_of(file_, name_of(part), part.offset, part.size);
    try {
      if (part.is_compressed) source = unpacker_.decompress(source);
      if (part.kind == RgpPart::Kind::trace) return add_trace(part, source);
      const std::vector<std::byte> bytes = Input(source).read_all(largest_part);
      if (part.kind == RgpPart::Kind::code) return add_code_object(part, source, bytes);
      for (Bytes rest = bytes; rest.size() >= part.record_size; rest = rest.subspan(part.record_size)) {
        add_record(part, rest.first(part.record_size));
        if (part.kind == RgpPart::Kind::gpu) break;
      }
    } catch (const Failure& failure) {
      if (failure.kind != Failure::Kind::input) throw;
      const Code code = part.kind == RgpPart::Kind::trace ? Code::container_damaged : Code::side_file_unreadable;
      report(Diagnostic::of(code, source->name(), failure));
    }
  }

  void add_trace(const RgpPart& part, Source source) {
    if (++trace_count_ > most_traces)
      throw Failure(Failure::Kind::input,
                    "the capture has more than the limit of " + std::to_string(most_traces) + " traces");
    if (part.is_gfx9) {
      const Result<Header> own = detect_header(source->head(header_size));
      if (!own || !own->is_prefix())
        source = part_of(source, source->name(), 0, *source->size(), gfx9_prefix_for(part));
    }
    traces_[part.gpu].push_back({source->name(), source, part.engine});
  }

  void add_code_object(const RgpPart& part, const Source& source, Bytes bytes) {
    Memory memory(heap, default_memory_budget);
    const ElfFile elf = check(ElfFile::parse(memory, bytes), source->name());
    RgpCode code{source, elf.load_size()};
    for (const Function& function : elf.functions()) {
      code.entries.push_back(function.address);
      constexpr std::size_t most_stages = 16;
      if (function.name.starts_with("_amdgpu_") && function.name.ends_with("_main") && function.name.size() < 32 &&
          code.stages.size() < most_stages)
        code.stages.emplace_back(function.address, function.name);
    }
    std::optional<RgpHash> hash = part.hash ? part.hash : hash_in_metadata(bytes);
    code.is_named_by_md5 = !hash;
    if (!hash) hash.emplace().fill(md5_start(bytes));
    code_.emplace(*hash, std::move(code));
  }

  void add_record(const RgpPart& part, Bytes record) {
    if (++record_count_ > Limits{}.code_objects * std::size_t{8})
      throw Failure(Failure::Kind::input, "the capture lists more loads and pipelines than the limit allows");
    if (part.kind == RgpPart::Kind::gpu) {
      const RgpGpu gpu = read_rgp_gpu(record, part.is_rdf);
      gpus_[gpu.id] = results_of(gpu);
    } else if (part.kind == RgpPart::Kind::loads) {
      load_events_.push_back(read_rgp_load(record, part.is_rdf));
    } else if (part.kind == RgpPart::Kind::clock_pair) {
      clocks_.pairs.push_back(read_rgp_clock_pair(record, part.is_rdf));
    } else if (part.kind == RgpPart::Kind::cpu) {
      clocks_.cpu_hz = read_rgp_cpu_hz(record);
    } else if (part.kind == RgpPart::Kind::pipeline_code) {
      pipeline_code_.push_back(read_rgp_pipeline_code(record));
    } else if (const RgpPipeline pipeline = read_rgp_pipeline(record, part.is_rdf); !pipeline.name.empty()) {
      code_names_[pipeline.hash] = pipeline_names_[pipeline.api_hash] = pipeline.name;
    }
  }

  static Results results_of(const RgpGpu& gpu) {
    Results results{.realtime_hz = gpu.realtime_hz};
    const Chip* const chip = gpu.target ? find_chip(*gpu.target) : nullptr;
    const AgentShape shape{1, gpu.engines,
                           saturating_cast<std::uint32_t>(std::uint64_t{gpu.engines} * gpu.cus_per_engine), 1};
    if (const Result<Agent> agent = Agent::create(chip != nullptr ? chip->name : "", shape))
      results.agents.push_back({*agent, std::string(gpu.name)});
    return results;
  }

  void describe_gpu(std::uint32_t gpu, Results& results) const {
    const auto found = gpus_.size() == 1 ? gpus_.begin() : gpus_.find(gpu);
    if (found != gpus_.end()) results = found->second;
  }

  /// Every engine sees every marker, so the shortest trace that has dispatches is scanned.
  std::set<std::uint64_t> read_markers(std::vector<TraceFile>& traces, bool wants_entries) {
    std::vector<TraceFile*> by_size;
    for (TraceFile& trace : traces) by_size.push_back(&trace);
    std::ranges::sort(by_size, {}, [](const TraceFile* trace) { return std::pair(trace->size(), trace); });
    for (TraceFile* const trace : by_size) {
      MarkerScan scan = scan_markers(trace->source, pipeline_names_, wants_entries);
      if (scan.entries.empty() && !scan.has_draws) continue;
      const auto tell = [&](bool is_so, const char* what) {
        if (is_so) diagnostics_.push_back({.code = Code::driver_markers, .file = name(), .detail = what});
      };
      tell(scan.has_draws,
           "the capture has graphics work. Its waves are counted without a kernel, and so are compute waves that start "
           "beside them on the same queue");
      tell(scan.has_lost_track, "some of the driver's markers cannot be read, so pipelines and labels may be missing");
      tell(scan.has_too_much_text, "the labels are longer than the limit, so later dispatches have none");
      trace->notes = std::move(scan.notes);
      return std::move(scan.entries);
    }
    return {};
  }

  /// For plain code objects AMD's driver writes a hash that the file does not hold. Such a load is given the one file
  /// that has a function wherever a dispatch enters that load.
  void match_by_address(const std::map<std::uint64_t, std::set<RgpHash>>& loads,
                        const std::set<std::uint64_t>& entries) {
    std::set<RgpHash> loaded;
    for (const auto& [address, hashes] : loads) loaded.insert(hashes.begin(), hashes.end());
    std::map<std::uint64_t, std::vector<RgpHash>> by_entry;
    for (const auto& [hash, code] : code_) {
      for (const std::uint64_t entry : loaded.contains(hash) ? gsl::span<const std::uint64_t>() : code.entries)
        by_entry[entry].push_back(hash);
    }
    std::map<RgpHash, std::vector<RgpHash>> candidates;
    std::size_t work = 0;
    for (const std::uint64_t entry : entries) {
      auto load = loads.upper_bound(entry);
      if (load == loads.begin() || (--load)->second.size() != 1 || code_.contains(*load->second.begin())) continue;
      const std::vector<RgpHash>& fitting = by_entry[entry - load->first];
      if ((work += fitting.size()) > Limits{}.code_objects * std::size_t{8}) return;
      const auto [known, is_new] = candidates.try_emplace(*load->second.begin(), fitting);
      std::erase_if(known->second, [&](const RgpHash& hash) { return !std::ranges::binary_search(fitting, hash); });
    }
    for (const auto& [hash, fitting] : candidates) {
      if (fitting.size() != 1) continue;
      const RgpCode& code = code_.at(fitting[0]);
      code_[hash] = {code.source, code.load_size};
      diagnostics_.push_back({Code::code_placed_by_functions, code.source->name()});
    }
  }

  [[nodiscard]] bool share_addresses(std::vector<RgpLoad> loads) const {
    std::ranges::sort(loads, {}, &RgpLoad::address);
    const auto overlap = [&](const RgpLoad& one, const RgpLoad& next) {
      const auto code = code_.find(one.code);
      return std::tie(one.address, one.code) != std::tie(next.address, next.code) &&
             next.address - one.address < (code != code_.end() ? code->second.load_size : 1);
    };
    return std::ranges::adjacent_find(loads, overlap) != loads.end();
  }

  /// The clocks are asked only if they are needed, since that takes a pass over a trace.
  std::vector<RgpLoad> loads_of(std::uint32_t gpu, const std::vector<TraceFile>& traces, std::uint64_t realtime_hz) {
    const auto is_others = [&](const auto& record) { return traces_.size() > 1 && record.gpu != gpu; };
    std::vector<RgpLoad> events = load_events_;
    std::erase_if(events, is_others);
    std::vector<RgpLoad> all = loads_during(traces[0].source, events, {});
    if (!share_addresses(all)) return all;
    RgpClocks clocks{clocks_.pairs, clocks_.cpu_hz, realtime_hz};
    std::erase_if(clocks.pairs, is_others);
    // The longest, since another may have stopped early.
    const Source& trace = std::ranges::max_element(traces, {}, &TraceFile::size)->source;
    std::vector<RgpLoad> during = loads_during(trace, std::move(events), clocks);
    if (during.size() != all.size()) {
      diagnostics_.push_back({.code = Code::loads_chosen_by_clocks, .file = name()});
    }
    return during;
  }

  void add_code(std::uint32_t gpu, std::vector<TraceFile>& traces, Process& process) {
    std::map<std::uint64_t, std::set<RgpHash>> loads;  // By address.
    bool has_load_without_code = false;
    bool is_tinygrads = false;
    for (const RgpLoad& load : loads_of(gpu, traces, process.results.realtime_hz)) {
      loads[load.address].insert(load.code);
      const auto code = code_.find(load.code);
      has_load_without_code = has_load_without_code || code == code_.end();
      is_tinygrads = is_tinygrads || (code != code_.end() && code->second.is_named_by_md5);
    }
    for (TraceFile& trace : traces) {
      if (is_tinygrads) trace.source = with_mended_joints(trace.source);
    }
    const std::set<std::uint64_t> entries = read_markers(traces, has_load_without_code);
    if (has_load_without_code) match_by_address(loads, entries);

    std::uint64_t id = 0;
    for (const auto& [address, hashes] : loads) {
      for (const RgpHash& hash : hashes) {
        const auto code = code_.find(hash);
        // Without its size a load still shows that the address has been used twice.
        process.results.code_objects[id + 1] = {id + 1, address, code != code_.end() ? code->second.load_size : 1};
        ++id;
        if (code == code_.end()) continue;
        process.code.push_back({id, code->second.source});
        const auto named = code_names_.find(hash);
        for (const auto& [entry, stage] : code->second.stages) {
          const std::string symbol = stage + '.' + hash_text(hash[0]);
          process.results.kernels[{entry, id}] = {symbol, named != code_names_.end() ? named->second : symbol};
        }
      }
    }
  }

  Source file_;
  Unpacker& unpacker_;
  std::vector<Diagnostic>& diagnostics_;
  std::vector<Diagnostic> damage_;
  std::size_t trace_count_ = 0;
  std::size_t code_count_ = 0;
  std::size_t record_count_ = 0;
  std::map<std::uint32_t, std::size_t> engines_;
  std::map<std::uint32_t, std::vector<TraceFile>> traces_;  ///< These two are by GPU.
  std::map<std::uint32_t, Results> gpus_;
  std::map<RgpHash, RgpCode> code_;
  std::vector<RgpLoad> load_events_;
  RgpClocks clocks_;
  std::vector<std::array<RgpHash, 2>> pipeline_code_;
  std::map<RgpHash, std::string> code_names_;
  std::map<std::uint64_t, std::string> pipeline_names_;  ///< By API hash.
};

}  // namespace

ProfilerFolder read_rgp_file(const Source& file, const std::string& relative, Unpacker& unpacker,
                             std::vector<Diagnostic>& diagnostics) {
  return RgpImporter(file, unpacker, diagnostics).import(relative);
}

}  // namespace wavescan::host
