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

/// A control block is read whole.
constexpr std::size_t largest_block = (std::size_t{1} << 31U) + 4096;

SampleForm detect_form(std::string_view start, const std::string& name) {
  // Every record ends in two zero bytes, which no text has: not even UTF-16.
  if (first_of(start, sample_record::bytes).contains("\0\0"sv)) return SampleForm::records;
  return looks_like_json(start) || name.ends_with(".json") ? SampleForm::json : SampleForm::csv;
}

/// The lookup of `top`, for the code that the user gives and that of the run.
class SampleCode {
 public:
  SampleCode(const std::vector<CodeFile>& own, const SampleOptions& options, Diagnostics& found)
      : process_{.code = own}, shared_(options.code, options.target, options.objdump, found) {}

  [[nodiscard]] CodeLocation resolve(Pc pc) {
    return pc.code_object_id != 0 ? code_.resolve(pc)
                                  : code_.resolve_as_given(pc.address).value_or(CodeLocation{pc, pc.address});
  }

  /// Fills in what the file did not say, from the site `first` on.
  void describe_sites(SampleSet& set, std::size_t first) {
    std::map<const void*, TextId> kept;  // A long name is not read again for each of its instructions.
    const auto offer = [&](TextId& field, std::string_view text) {
      if (field != TextId::empty || text.empty()) return;
      const auto [known, is_new] = kept.try_emplace(text.data());
      field = is_new ? known->second = set.keep(text) : known->second;
    };
    std::vector<CodeLocation> locations;
    std::vector<CodeInstruction> instructions;
    for (const auto& [site, totals] : gsl::span(set.sites).subspan(first)) {
      if (!site.pc) continue;
      locations.push_back(resolve(*site.pc));
      if (const std::optional<CodeInstruction> coded = instruction_at(locations.back())) instructions.push_back(*coded);
    }
    shared_.text.prepare_text(instructions);
    shared_.text.prepare_lines(instructions);
    for (auto& [site, totals] : gsl::span(set.sites).subspan(first)) {
      if (!site.pc) continue;
      if (const std::optional<InstructionText> listed = shared_.listing.find(*site.pc))
        offer(site.instruction, listed->text);
      const CodeLocation found = resolve(*site.pc);
      if (const Kernel* const kernel = code_.kernel_at(found, [&] { return locations; }))
        offer(site.kernel, kernel->name());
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

DispatchKernels kernels_for(const SampleRun& run, const SampleOptions& options, SampleSet& set, Diagnostics& found) {
  const Source trace = options.kernel_trace ? options.kernel_trace : run.kernel_trace;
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
    whole = input.read_all(largest_block);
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

  const std::size_t process = set.processes++;
  RecordReader reader(*format);
  ExceptionBridge bridge;
  const auto add = [&](const Sample& raw) {
    return bridge.guard([&] {
      const Pc pc = code.resolve({raw.address}).pc;
      Sample sample = raw;
      sample.code_object_id = pc.code_object_id;
      sample.address = pc.address;
      set.add(sample, SampleSite{.process = process, .pc = pc}, true);
    });
  };
  const auto feed = [&](Bytes chunk, bool /*last*/) { bridge.check(reader.feed(chunk, add), input.name()); };
  is_block ? feed(start, true) : input.for_each_chunk(feed);
  set.omissions.invalid = reader.counts().invalid;
  set.omissions.blank = reader.counts().blank;
  set.omissions.partial_bytes = reader.partial_bytes();
}

/// Without a `format`, the options or the file's first bytes tell it.
void read_file(const Source& file, const Format* format, const SampleRun& run, const SampleOptions& options,
               SampleSet& set, Diagnostics& found) {
  const std::size_t first_site = set.sites.size();
  set.omissions = {};
  SampleCode code(run.code, options, found);
  const std::vector<std::byte> head = file->head();
  if (head.empty()) throw Failure(Error{Cause::empty_input}, file->name());
  if (format == nullptr) format = recognise_format(*file);
  const bool is_registered = !options.form && format != nullptr && format->read_samples != nullptr;
  if (!options.form && !is_registered) refuse_foreign(*file);
  const SampleForm form = options.form ? *options.form : detect_form(as_text(head), file->name());
  Input input(file);
  input.on_progress = options.on_progress;
  if (is_registered) {
    format->read_samples(input, set);
  } else if (form == SampleForm::csv) {
    SampleCsvReader reader(set, kernels_for(run, options, set, found));
    input.for_each_chunk([&](Bytes chunk, bool last) { check(reader.feed(chunk, last), input.name()); });
  } else if (form == SampleForm::json) {
    read_sample_json(input, set);
  } else {
    const Bytes start = input.read().bytes;
    input.mark();
    input.rewind();
    read_records(input, start, form == SampleForm::block, options, code, set, found);
  }
  code.describe_sites(set, first_site);
  set.omissions.report(file->name(), found);
}

/// Returns whether any file of the run can hold samples.
bool read_run(const SampleRun& run, const SampleOptions& options, SampleSet& set, Diagnostics& found,
              std::optional<NoSamples>& refusal) {
  bool is_read = false;
  for (const auto& [format, file] : run.with_addresses) {
    const std::size_t before = set.sites.size();
    try {
      read_file(file, format, run, options, set, found);
      is_read = true;
    } catch (const NoSamples& failure) {
      refusal = failure;
    }
    if (set.sites.size() != before) return true;
  }
  for (const Source& file : run.files) read_file(file, nullptr, run, options, set, found);
  return is_read || !run.files.empty();
}

}  // namespace

void read_samples(const std::vector<SampleRun>& runs, const SampleOptions& options, SampleSet& set,
                  Diagnostics& found) {
  std::optional<NoSamples> refusal;
  bool is_read = false;
  for (const SampleRun& run : runs) {
    std::optional<NoSamples> own;
    const bool has_file = read_run(run, options, set, found, own);
    is_read = is_read || has_file;
    if (has_file || !own) continue;
    refusal = own;
    if (runs.size() > 1) found.add({.code = Code::samples_ignored, .detail = own->what()});
  }
  if (!is_read && refusal) throw Failure(*refusal);
  if (set.sites.empty()) found.add({Code::nothing_captured, runs.at(0).name, {}, 0, "it holds no samples"});
}

void keep_kernel(SampleSet& set, const std::string& pattern) {
  std::map<TextId, bool> matches;
  bool has_any = false;
  for (auto& [site, totals] : set.sites) {
    const auto [known, is_new] = matches.try_emplace(site.kernel);
    const std::string name(is_new ? set.text(site.kernel) : "");
    if (is_new) known->second = !name.empty() && Kernel{name, name}.matches(pattern);
    has_any = has_any || known->second;
    if (!known->second) totals = {};
  }
  if (has_any || set.sites.empty()) return;
  const bool is_unknown = matches.size() == 1 && matches.contains(TextId::empty);
  throw Failure(Failure::Kind::no_match,
                is_unknown ? "no kernel is known" : "no sampled kernel matches " + pattern + "; --by kernel lists them",
                is_unknown ? Advice::kernel_trace : Advice::none);
}

}  // namespace wavescan::host
