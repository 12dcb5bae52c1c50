#include "host/import/formats.hpp"

#include "core/token/header.hpp"
#include "host/import/agent_files.hpp"
#include "host/import/rgp/rgp.hpp"
#include "host/import/rocpd/rocpd.hpp"
#include "host/import/samples/sample_json.hpp"

namespace wavescan::host {
namespace {

/// For the formats whose first bytes the core knows, so as to tell them from a trace.
template <Cause... Causes>
bool begins_as(Bytes head) {
  return ((foreign_format(head) == Causes) || ...);
}

constexpr std::array all_formats{
    Format{.name = "an archive",
           .endings = {".tar", ".tgz", ".txz", ".tzst", ".zip"},
           .recognises = begins_as<Cause::archive_input, Cause::compressed_input>,
           .is_packed = true},
    Format{.name = "a results file",
           .endings = {results_ending},
           .describe = describe_by_results,
           .lists_traces = true,
           .read_samples = [](Input& input, SampleSet& set) { read_sample_json(input, set); }},
    Format{.name = "an SQLite database",
           .endings = {"results.db"},
           .recognises = begins_as<Cause::database_input>,
           .describe = describe_by_rocpd,
           .read_samples = read_rocpd_samples,
           .log_ending = "-wal"},
    Format{.name = "a list of agents", .endings = {"agent_info.csv"}, .describe = describe_by_agents},
    Format{.name = "a capture of Radeon GPU Profiler",
           .endings = {".rgp"},
           .recognises = begins_as<Cause::rgp_input>,
           .read_capture = read_rgp_file},
};

}  // namespace

gsl::span<const Format> formats() { return all_formats; }

const Format* recognise_format(const ByteSource& file) {
  const std::vector<std::byte> head = file.head();
  for (const Format& format : all_formats) {
    if (format.recognises != nullptr && format.recognises(head)) return &format;
  }
  return nullptr;
}

bool is_packed(const ByteSource& file) {
  const Format* const format = recognise_format(file);
  return format != nullptr && format->is_packed;
}

bool is_log_name(std::string_view name) {
  return std::ranges::any_of(all_formats, [&](const Format& format) {
    return !format.log_ending.empty() && name.ends_with(format.log_ending);
  });
}

void report_unread_log(const Format& format, const ByteSource& file, const FoundFolder& folder,
                       std::vector<Diagnostic>& diagnostics) {
  if (format.log_ending.empty()) return;
  for (const FoundFile& other : folder.files) {
    if (other.source->name() == file.name() + std::string(format.log_ending) && other.source->size() != 0U)
      diagnostics.push_back({Code::database_unfinished, file.name()});
  }
}

}  // namespace wavescan::host
