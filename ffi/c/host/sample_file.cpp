#include "host/analysis/sample_file.hpp"

#include "core/base/chips.hpp"
#include "ffi/c/host/edge.hpp"
#include "ffi/c/lib/pc_samples.hpp"
#include "host/capture/folder.hpp"
#include "host/import/import.hpp"

using namespace wavescan;
using namespace wavescan::ffi;

namespace {

constexpr std::size_t samples_per_batch = 1024;

host::SampleOptions sample_options(const wavescan_sample_file_request* given) {
  const auto request = given != nullptr ? argument(read_sized(given)) : wavescan_sample_file_request{};
  if (request.method > WAVESCAN_SAMPLING_STOCHASTIC) throw Error{Cause::unknown_request};
  const host::FolderOptions code = folder_options(nullptr, request.code);
  host::SampleOptions options{.code = code.code, .objdump = code.objdump};
  if (text_of(request.kernel_trace)) options.kernel_trace = host::import_given_file(request.kernel_trace);
  if (text_of(request.target)) options.target = argument(parse_known_target(request.target));
  if (request.method != WAVESCAN_SAMPLING_DETECT) options.method = static_cast<SamplingMethod>(request.method);
  return options;
}

void send_sites(const host::SampleSet& set, const RecordCallback& receiver) {
  const auto text = [&](host::TextId id) { return id != host::TextId::empty ? set.text(id).data() : nullptr; };
  for (const auto& [site, totals] : set.sites) {
    const Pc pc = site.pc.value_or(Pc{WAVESCAN_NONE, WAVESCAN_NONE});
    receiver.send(
        WAVESCAN_SAMPLE_SITES,
        wavescan_sample_site{site.process, pc.code_object_id, pc.address, text(site.instruction), text(site.source),
                             text(site.kernel), totals.samples, totals.issued, totals.stalled});
  }
}

}  // namespace

wavescan_status wavescan_read_sample_file(const char* path, const wavescan_sample_file_request* request,
                                          wavescan_records_callback on_records, void* context,
                                          wavescan_pc_sample_counts* counts, wavescan_error* error) {
  return report_thrown(error, [&] {
    required(path);
    const RecordCallback receiver(on_records, context);
    const host::SampleOptions options = sample_options(request);
    if (counts != nullptr) argument(write_sized({}, counts));

    host::SampleSet set;
    host::Diagnostics found;
    const std::vector<host::SampleRun> runs = host::import_sample_runs({path}, false, found);
    std::vector<wavescan_pc_sample> held;
    std::uint64_t valid = 0;
    const auto send_held = [&] {
      if (!held.empty()) receiver.send(WAVESCAN_PC_SAMPLES, held[0], held.size());
      valid += held.size();
      held.clear();
    };
    set.on_sample = [&](const Sample& sample, std::size_t site) {
      held.push_back(to_c(sample));
      held.back().site = argument(narrow<std::uint32_t>(site));
      if (held.size() == samples_per_batch) send_held();
    };
    const auto finish = [&] {
      send_held();
      send_sites(set, receiver);
      receiver.say(found);
      const host::SampleOmissions& left_out = set.omissions;
      if (counts != nullptr)
        argument(write_sized({0, valid, left_out.invalid, left_out.blank, left_out.partial_bytes}, counts));
    };
    try {
      host::read_samples(runs, options, set, found);
    } catch (const host::Failure&) {
      finish();
      throw;
    }
    finish();
  });
}
