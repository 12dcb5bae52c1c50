#include "cli/commands.hpp"
#include "cli/flag_values.hpp"
#include "cli/messages.hpp"
#include "cli/packet_printer.hpp"
#include "core/base/heap.hpp"
#include "core/packet/aql_text.hpp"
#include "host/import/agent_files.hpp"
#include "host/import/import.hpp"
#include "host/sys/input.hpp"
#include "host/text/settings.hpp"
#include "host/text/text.hpp"

namespace wavescan::cli {
namespace {

using host::Failure;

/// By DumpKind.
constexpr std::array<std::string_view, 4> kind_names{"aql", "pm4", "cmdbuf", "log"};
constexpr std::array kind_words{"AQL packets", "a PM4 stream", "a command buffer", "a log of AQL packets"};

class Packets final : public Command {
 public:
  Packets() : Command("packets", "Explain AQL packets, a PM4 stream or a command buffer") {
    flags = {
        {"FILE", &path_, "", "The dump, or - for the standard input"},
        {"--as", &kind_, "aql|pm4|cmdbuf|log", "The kind of file (default: detected)"},
        {"--target", &target_, "GPU", "The GPU that the packets are for, such as gfx942, to name its registers"},
        {"--agents", &agents_, "FILE", "Take the GPU from rocprofv3's agent_info.csv or results.json"},
        {"--map", &maps_, "ADDRESS:FILE", "Follow indirect buffers into this copy of GPU memory"},
        {"--traces", &style_.traces_only, "", "Print only the thread traces that are started or stopped"},
        {"--one-line", &style_.one_line, "", "Print only the line that rocprofiler-sdk logs for each AQL packet"},
        json_flag(style_.json),
    };
  }

  void run(host::Diagnostics& found) override {
    if (style_.one_line && (style_.json || style_.traces_only))
      throw Failure(Failure::Kind::usage, "--one-line goes with neither --json nor --traces");
    const std::optional<DumpKind> given_kind = chosen_kind();
    choose_gpu();
    std::vector<std::string> files{path_};
    read_maps(files);
    const std::vector<std::byte> dump = host::Input(host::import_given_file(path_)).read_all();
    if (dump.empty()) throw Failure(Error{Cause::empty_input}, path_);
    const Result<DumpKind> kind = given_kind ? *given_kind : detect_dump(dump);
    if (!kind)
      throw Failure(Failure::Kind::input,
                    path_ + ": " + std::string(kind.error().message()) + " with --as aql, pm4, cmdbuf or log");
    const bool is_aql = *kind == DumpKind::aql || *kind == DumpKind::aql_log;

    Memory memory(heap, default_memory_budget);
    std::string taken_for = path_ + ": read as " + kind_words[static_cast<std::size_t>(*kind)];
    if (!given_kind) taken_for += " (detected; see --as)";
    if (!is_aql || !mapped_.empty()) taken_for += settle_registers(dump, *kind, memory);
    say(taken_for);
    if (style_.one_line && !is_aql) throw Failure(Failure::Kind::usage, "--one-line is for AQL packets");
    if (*kind == DumpKind::aql_log && !find_aql_text(as_text(dump)))
      throw Failure(Failure::Kind::no_match, path_ + ": no line holds the text of an AQL packet");
    if (style_.traces_only && is_aql && mapped_.empty())
      say("AQL packets only point to the streams that start traces; give those with --map");

    host::Output output;
    if (!PacketPrinter(output, style_, std::move(files), options_, memory).print(dump, *kind))
      found.add({host::Code::packet_errors, path_});
  }

 private:
  [[nodiscard]] std::optional<DumpKind> chosen_kind() const {
    if (!kind_) return std::nullopt;
    return static_cast<DumpKind>(host::pick("--as", kind_, kind_names));
  }

  void choose_gpu() {
    std::optional<GpuTarget> target = target_of(target_);
    if (agents_) choose_agent(target);
    if (options_.agent) target = options_.agent->target();
    if (target) options_.registers = {target->generation()};
  }

  void choose_agent(std::optional<GpuTarget> target) {
    const std::string file = *agents_;
    const auto outline = [](const Agent& agent) {
      return std::tuple(agent.name(), agent.shape().xccs, agent.shape().shader_engines);
    };
    for (const host::AgentEntry& entry : host::read_agents(host::import_given_file(*agents_))) {
      if (target && entry.agent.target() != target) continue;
      if (options_.agent && outline(*options_.agent) != outline(entry.agent))
        throw Failure(Failure::Kind::usage,
                      file + ": lists GPUs that differ; pick one with --target, or give --target alone");
      options_.agent = entry.agent;
      options_.queue.workgroup_limit = entry.workgroup_limit;
    }
    if (!options_.agent) throw Failure(Failure::Kind::usage, file + ": lists no " + target_.value_or("GPU"));
    const AgentShape& shape = options_.agent->shape();
    say(file + ": " + std::string(options_.agent->name()) + " with " + host::counted(shape.xccs, "XCC") + ", " +
        host::counted(shape.shader_engines, "shader engine") + " and " + host::counted(shape.compute_units, "CU"));
  }

  void read_maps(std::vector<std::string>& files) {
    for (const std::string& map : maps_) {
      std::string_view file = map;
      const std::optional<std::uint64_t> address = host::parse_number(take_until(file, ':'));
      if (!address || file.empty())
        reject("--map", map, "an address and a file, such as 0x7e0000000000:profile.cmdbuf");
      files.emplace_back(file);
      mapped_.push_back(
          {*address, mapped_bytes_.emplace_back(host::Input(host::import_given_file(files.back())).read_all())});
    }
    options_.mapped = mapped_;
  }

  /// Infers the generation if none was given, and returns the words that tell the user which is used.
  std::string settle_registers(Bytes dump, DumpKind kind, Memory& memory) {
    std::optional<Generation>& generation = options_.registers.generation;
    const std::optional<Generation> inferred = infer_generation(dump, kind, options_, memory);
    if (!generation && !inferred) return " for an unknown GPU; --target would name more registers, and explain traces";
    if (!generation)
      return " for " + std::string(wavescan::name(*(generation = inferred))) + ", to judge by its registers";
    std::string words = " for " + std::string(wavescan::name(*generation));
    if (!options_.registers.explains_traces()) return words + ", whose registers are not known";
    return inferred && inferred != generation
               ? words + ", though its registers are those of " + std::string(wavescan::name(*inferred))
               : words;
  }

  std::string path_;
  std::optional<std::string> kind_;
  std::optional<std::string> target_;
  std::optional<std::string> agents_;
  std::vector<std::string> maps_;
  PacketPrinter::Style style_;

  DumpOptions options_;
  std::deque<std::vector<std::byte>> mapped_bytes_;
  std::vector<MappedMemory> mapped_;
};

}  // namespace

std::unique_ptr<Command> packets_command() { return std::make_unique<Packets>(); }

}  // namespace wavescan::cli
