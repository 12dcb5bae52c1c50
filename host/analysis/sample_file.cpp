#include "host/analysis/sample_file.hpp"

#include "core/base/text.hpp"
#include "core/sample/control_block.hpp"
#include "core/token/header.hpp"
#include "host/code/code_map.hpp"
#include "host/code/labels.hpp"
#include "host/import/import.hpp"
#include "host/import/samples/sample_csv.hpp"
#include "host/import/samples/sample_json.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

using namespace std::string_view_literals;

/// Of what is read whole: JSON, and a control block.
constexpr std::size_t largest_whole_file = (std::size_t{1} << 31U) + 4096;

SampleForm detect_form(std::string_view start, const std::string& name) {
  // Every record ends in two zero bytes, which no text has: not even UTF-16.
  if (first_of(start, sample_record::bytes).contains("\0\0"sv)) return SampleForm::records;
  return looks_like_json(start) || name.ends_with(".json") ? SampleForm::json : SampleForm::csv;
}

/// The lookup of `top`, for the code that the user gives.
class SampleCode {
 public:
  SampleCode(const SampleOptions& options, Diagnostics& found)
      : shared_(options.code, options.target, options.objdump, found) {}

  [[nodiscard]] CodeLocation resolve(Pc pc) {
    return pc.code_object_id != 0 ? code_.resolve(pc)
                                  : code_.resolve_as_given(pc.address).value_or(CodeLocation{pc, pc.address});
  }

  /// Fills in what the file did not say.
  void describe_sites(SampleSet& set) {
    std::map<const void*, TextId> kept;  // A long name is not read again for each of its instructions.
    const auto offer = [&](TextId& field, std::string_view text) {
      if (field != TextId::empty || text.empty()) return;
      const auto [known, is_new] = kept.try_emplace(text.data());
      field = is_new ? known->second = set.keep(text) : known->second;
    };
    std::vector<CodeLocation> locations;
    std::vector<CodeInstruction> instructions;
    for (const auto& [site, totals] : set.sites) {
      if (!site.pc) continue;
      locations.push_back(resolve(*site.pc));
      if (const std::optional<CodeInstruction> coded = instruction_at(locations.back())) instructions.push_back(*coded);
    }
    shared_.text.prepare_text(instructions);
    shared_.text.prepare_lines(instructions);
    for (auto& [site, totals] : set.sites) {
      if (!site.pc) continue;
      if (const std::optional<InstructionText> listed = shared_.listing.find(*site.pc))
        offer(site.instruction, listed->text);
      const CodeLocation found = resolve(*site.pc);
      if (const Kernel* const kernel = code_.kernel_at(found, [&] { return locations; }))
        offer(site.kernel, kernel->name);
      const std::optional<CodeInstruction> coded = instruction_at(found);
      if (!coded) continue;
      if (site.instruction == TextId::empty) site.instruction = set.keep(shared_.text.text(*coded, found.pc.address));
      const SourceChain source = shared_.text.source(*coded);
      if (site.source == TextId::empty && !source.empty()) site.source = set.keep(describe(innermost(source)));
    }
  }

 private:
  std::optional<CodeInstruction> instruction_at(const CodeLocation& location) {
    const CodeImage* const image = code_.image(location.slot);
    if (image == nullptr && location.slot != nullptr && !code_.images(*location.slot).empty()) {
      shared_.diagnostics.add({Code::code_unfit,
                               location.slot->file.source->name(),
                               {},
                               0,
                               "it is a bundle, and the target does not single out one of its code objects"});
    }
    return CodeInstruction::at(image, location.elf_address, std::nullopt);
  }

  Process process_;
  SharedCode shared_;
  CodeSlots no_loose_code_{{}};
  CodeMap code_{process_, shared_, no_loose_code_};
};

DispatchKernels kernels_for(const std::string& path, const SampleOptions& options, SampleSet& set, Diagnostics& found) {
  const Source trace = options.kernel_trace ? options.kernel_trace : import_kernel_trace_beside(path);
  try {
    if (!trace) return {};
    Input input(trace);
    return read_kernel_trace(input, set);
  } catch (const Failure& failure) {
    if (options.kernel_trace) throw;
    found.add(Diagnostic::of(Code::side_file_unreadable, trace->name(), failure));
    return {};
  }
}

void read_records(Input& input, Bytes start, bool is_block, const SampleOptions& options, SampleCode& code,
                  SampleSet& set, Diagnostics& found) {
  const std::string& name = input.name();
  if (!options.target) {
    throw Failure(Failure::Kind::usage, name + ": raw records do not name their GPU", Advice::target);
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
  if (const std::optional<ByteOffset> at = is_block ? std::nullopt : find_implausible_record(start, *format)) {
    throw Failure(Failure::Kind::input,
                  located(name, *at,
                          detect_header(start) ? "not PC samples but a thread trace"
                                               : "not PC samples: no trap handler of that GPU writes such a record"));
  }
  if (!options.method) {
    found.add({Code::method_guessed, name, {}, 0, method == SamplingMethod::stochastic ? "stochastic" : "host-trap"});
  }

  RecordReader reader(*format);
  ExceptionBridge bridge;
  const auto add = [&](const Sample& raw) {
    return bridge.guard([&] {
      const Pc pc = code.resolve({raw.address}).pc;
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

void read_samples(Input& input, const SampleOptions& options, SampleSet& set, Diagnostics& found) {
  SampleCode code(options, found);
  if (!options.form) refuse_foreign(input.source());
  const Bytes start = input.read().bytes;
  if (start.empty()) throw Failure(Error{Cause::empty_input}, input.name());
  input.mark();
  input.rewind();
  const SampleForm form = options.form ? *options.form : detect_form(as_text(start), input.name());
  if (form == SampleForm::csv) {
    SampleCsvReader reader(set, kernels_for(input.name(), options, set, found));
    input.for_each_chunk([&](Bytes chunk, bool last) { check(reader.feed(chunk, last), input.name()); });
  } else if (form == SampleForm::json) {
    read_sample_json(input.read_all(largest_whole_file), input.name(), set);
  } else {
    read_records(input, start, form == SampleForm::block, options, code, set, found);
  }
  code.describe_sites(set);
  set.omissions.report(input.name(), found);
  if (set.sites.empty()) found.add({Code::nothing_captured, input.name(), {}, 0, "it holds no samples"});
}

}  // namespace wavescan::host
