#include "host/analysis/sample_file.hpp"

#include <unistd.h>

#include "core/base/text.hpp"
#include "core/code/listing.hpp"
#include "core/sample/control_block.hpp"
#include "host/code/labels.hpp"
#include "host/code/process_code.hpp"
#include "host/import/samples/sample_csv.hpp"
#include "host/import/samples/sample_json.hpp"
#include "host/sys/advice.hpp"
#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

using namespace std::string_view_literals;

/// Of what is read whole: JSON, and a control block.
constexpr std::size_t largest_whole_file = (std::size_t{1} << 31U) + 4096;

SampleForm detect_form(std::string_view start, const std::string& name) {
  for (const auto& [magic, what] :
       {std::pair("\x1F\x8B"sv, "compressed; unpack it first"),
        std::pair("\xFD"
                  "7zXZ"sv,
                  "compressed; unpack it first"),
        std::pair("SQLite format"sv, "a database; run rocprofv3 with --output-format csv or json"),
        std::pair("PK\3\4"sv, "a workbook or an archive; save the samples as CSV")}) {
    if (start.starts_with(magic)) throw Failure(Failure::Kind::input, printable(name) + ": the file is " + what);
  }
  // Every record ends in two zero bytes, which no text has: not even UTF-16.
  if (first_of(start, sample_record::bytes).contains("\0\0"sv)) return SampleForm::records;
  return looks_like_json(start) || name.ends_with(".json") ? SampleForm::json : SampleForm::csv;
}

/// The lookup of `top`, for the code that the user gives.
class SampleCode {
 public:
  explicit SampleCode(const SampleOptions& options)
      : tools_(options.objdump), code_({}, options.code, "", options.target, tools_, warnings_) {
    require_readable(options.code);
    listing_ = read_listing(memory_, options.listing);
  }

  [[nodiscard]] CodePlace place(Pc pc) {
    return pc.code_object_id != 0 ? code_.place(pc)
                                  : code_.place_as_given(pc.address).value_or(CodePlace{pc, pc.address});
  }

  /// Fills in what the file did not say.
  void describe_sites(SampleSet& set) {
    std::map<const void*, TextId> kept;  // A long name is not read again for each of its instructions.
    const auto offer = [&](TextId& field, std::string_view text) {
      if (field != TextId::empty || text.empty()) return;
      const auto [known, is_new] = kept.try_emplace(text.data());
      field = is_new ? known->second = set.keep(text) : known->second;
    };
    for (auto& [site, totals] : set.sites) {
      if (!site.pc) continue;
      if (const std::optional<InstructionText> listed = listing_.find(*site.pc)) offer(site.instruction, listed->text);
      const CodePlace found = place(*site.pc);
      CodeImage* const image = found.slot != nullptr ? code_.image(*found.slot) : nullptr;
      if (image == nullptr) continue;
      if (const Kernel* const kernel = code_.kernel_at(found)) offer(site.kernel, kernel->name);
      if (const std::optional<DisassembledInstruction> line = image->instruction_at(found.elf_address)) {
        offer(site.instruction, line->instruction.text);
        if (site.source != TextId::empty || line->source.file.empty()) continue;
        site.source = set.keep(describe(line->source));
      }
    }
    for (std::string& line : warnings_.lines()) set.notes.push_back(std::move(line));
  }

 private:
  Warnings warnings_;
  LlvmTools tools_;
  ProcessCode code_;
  Memory memory_{heap, default_memory_budget};
  Listing listing_{memory_};
};

DispatchKernels kernels_for(const std::string& path, const SampleOptions& options, SampleSet& set) {
  const std::size_t suffix = base_name(path).rfind("pc_sampling_");
  if (!options.kernel_trace && suffix == std::string::npos) return {};
  const std::string trace = options.kernel_trace
                                ? *options.kernel_trace
                                : path.substr(0, path.size() - base_name(path).size() + suffix) + "kernel_trace.csv";
  if (!options.kernel_trace && access(trace.c_str(), F_OK) != 0) return {};
  try {
    Input input(trace);
    return read_kernel_trace(input, set);
  } catch (const Failure& failure) {
    if (options.kernel_trace) throw;
    set.notes.push_back(std::string(failure.what()) + " (this kernel trace is left out)");
    return {};
  }
}

void read_records(Input& input, Bytes start, bool is_block, const SampleOptions& options, SampleCode& code,
                  SampleSet& set) {
  const std::string name = printable(input.name());
  if (!options.target) {
    throw Failure(Failure::Kind::usage, name + ": raw records do not name their GPU; give it with " +
                                            option_name("target") + ", such as gfx942");
  }
  std::vector<std::byte> whole;
  if (is_block) {
    whole = input.read_all(largest_whole_file);
    const BlockDump dump = check(read_block_dump(whole), input.name());
    set.omissions = {.lost = dump.lost, .unsettled = dump.unsettled};
    start = dump.records;
  }
  const SamplingMethod method = options.method.value_or(guess_method(*options.target, start));
  const Result<RecordFormat> format = RecordFormat::of(*options.target, method);
  if (!format) throw Failure(Failure::Kind::usage, name + ": " + std::string(format.error().message()));
  if (!options.method) {
    set.notes.push_back(name + ": read as " + (method == SamplingMethod::stochastic ? "stochastic" : "host-trap") +
                        " records (detected; see " + option_name("method") + ")");
  }

  RecordReader reader(*format);
  ExceptionBridge bridge;
  const auto add = [&](const Sample& raw) {
    return bridge.guard([&] {
      const Pc pc = code.place({raw.address}).pc;
      Sample sample = raw;
      sample.code_object_id = pc.code_object_id;
      sample.address = pc.address;
      set.add(sample, SampleSite{.pc = pc});
    });
  };
  const auto feed = [&](Bytes chunk, bool /*last*/) { bridge.check(reader.feed(chunk, add), input.name()); };
  is_block ? feed(start, true) : input.for_each_chunk(feed);
  set.omissions.invalid = reader.counts().invalid;
  set.omissions.blank = reader.counts().blank;
  set.omissions.partial_bytes = reader.partial_bytes();
}

}  // namespace

void read_samples(Input& input, const SampleOptions& options, SampleSet& set) {
  SampleCode code(options);
  const Bytes start = input.read().bytes;
  if (start.empty()) throw Failure(Error{Cause::empty_input}, input.name());
  input.mark();
  input.rewind();
  const SampleForm form = options.form ? *options.form : detect_form(as_text(start), input.name());
  if (form == SampleForm::csv) {
    SampleCsvReader reader(set, kernels_for(input.name(), options, set));
    input.for_each_chunk([&](Bytes chunk, bool last) { check(reader.feed(chunk, last), input.name()); });
  } else if (form == SampleForm::json) {
    read_sample_json(input.read_all(largest_whole_file), input.name(), set);
  } else {
    read_records(input, start, form == SampleForm::block, options, code, set);
  }
  code.describe_sites(set);
}

}  // namespace wavescan::host
