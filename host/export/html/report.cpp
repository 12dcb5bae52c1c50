#include "host/export/html/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "host/capture/ranking.hpp"
#include "host/export/html/code_listing.hpp"
#include "host/export/html/dispatch_table.hpp"
#include "host/export/html/page.hpp"
#include "host/export/html/timelines.hpp"
#include "host/export/source_names.hpp"
#include "host/sys/output.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace html {
namespace {

/// For each, its place in the order of size, from 1.
std::vector<std::size_t> rank_by_size(const std::vector<ChosenTrace>& traces) {
  const std::vector<std::size_t> order =
      order_largest_first(traces, [](const ChosenTrace& chosen) { return chosen.trace->size; });
  std::vector<std::size_t> ranks(traces.size());
  for (std::size_t index = 0; index < order.size(); ++index) ranks[order[index]] = index + 1;
  return ranks;
}

/// As the command's flags, or empty.
std::string describe_choice(const Choice& choice) {
  if (choice.kernel) return "--kernel " + *choice.kernel + (choice.nth ? fmt::format(" --nth {}", *choice.nth) : "");
  if (!choice.range) return "";
  constexpr std::array<std::string_view, 3> flags{"--bytes", "--dispatch", "--time"};
  const auto& [unit, begin, end] = *choice.range;
  const std::string start = fmt::format("{} {}", flags[std::to_underlying(unit)], begin);
  if (unit == Selection::Unit::dispatches && end && *end - 1 == begin) return start;
  return start + ':' + (end ? std::to_string(*end) : "");
}

void write_verdict(const std::vector<TraceCheck>& checks, const ExportSummary& summary, PageData& page) {
  std::map<Completeness, std::size_t> counts;
  std::set<std::string_view> gpus;
  for (const TraceCheck& checked : checks) {
    ++counts[checked.completeness];
    if (checked.generation) gpus.insert(name(*checked.generation));
  }
  page.json.key("verdicts").open('{');
  for (const auto& [completeness, count] : counts) page.json.key(name(completeness)).number(count);
  page.json.close('}').key("is_whole").boolean(summary.is_complete);
  page.json.key("gpu").text(fmt::to_string(fmt::join(gpus, ", ")));
}

std::filesystem::path without_last_slash(const std::filesystem::path& path) { return (path / "").parent_path(); }

/// A page gets passed on, so it does not say where the capture lay.
std::string capture_name(const Folder& folder) {
  std::error_code error;
  const std::filesystem::path path = without_last_slash(folder.path());
  if (folder.layout().is_stream || !is_directory(path, error)) return path.filename();
  // Unless it is given a name, rocprofv3 names its files after the process, and their folder after the host.
  for (const Process& process : folder.layout().processes) {
    if (process.folder.empty() && parse_number(process.prefix)) return "process " + process.prefix;
  }
  const std::filesystem::path whole = without_last_slash(absolute(path, error).lexically_normal());
  return is_home(whole) ? "capture" : whole.filename();
}

/// A message begins with the file that it is about.
std::string_view without_location(const Folder& folder, std::string_view line) {
  std::size_t longest = 0;
  const auto consider = [&](std::string_view path) {
    const std::string above = printable(without_last_slash(path).remove_filename().native());
    if (line.starts_with(above)) longest = std::max(longest, above.size());
  };
  consider(folder.path());
  for (const CodeFile& file : folder.options().code) {
    if (line.starts_with(printable(file.path))) consider(file.path);
  }
  return line.substr(longest);
}

void write_messages(Folder& folder, const std::vector<std::string>& notes, PageData& page) {
  const std::vector<std::string> warnings = folder.warnings().lines();
  JsonList list(budget::messages);
  for (const std::vector<std::string>* const lines : {&notes, &warnings}) {
    for (const std::string& line : *lines) list.add(JsonWriter().text(fitted(without_location(folder, line), 1000)));
  }
  page.json.key("messages").raw(list.finish());
  if (list.is_full()) {
    page.omitted.push_back(fmt::format("Of {} notes on the capture, the first {} are here; wavescan check gives all.",
                                       notes.size() + warnings.size(), list.size));
  }
}

/// Gathers every part of the page in one pass over the traces.
class Report {
 public:
  Report(Folder& folder, const ExportRequest& request) : folder_(folder), request_(request), listing_(folder) {}

  ExportSummary write() {
    Output output(request_.path, request_.replace);
    gather();
    ExportSummary summary = judge_export(folder_, request_.choice, checks_);
    if (!has_instructions(checks_)) {
      summary.notes.push_back(explain_no_instructions(folder_, checks_));
    } else if (!listing_.has_hits()) {
      summary.notes.push_back(printable(folder_.path()) + ": no instructions: no chosen wave ran on the traced CU");
    }
    if (!is_exposure_exact_)
      summary.notes.emplace_back("waves overlapped for so long that exposed time is an upper bound");

    PageData page;
    compose(summary, page);
    page.sources.add_notes(summary.notes);
    for (const std::string& line : page.omitted) summary.notes.push_back("to keep the page small: " + line);
    constexpr std::string_view marker = "@DATA@";
    const std::string_view markup = page_template();
    const std::size_t at = markup.find(marker);
    output.write(markup.substr(0, at));
    output.write(for_script(page.json.take()));
    output.write(markup.substr(at + marker.size()));
    output.commit();
    summary.bytes = output.size();
    return summary;
  }

 private:
  void gather() {
    const std::vector<ChosenTrace> traces = choose_traces(folder_, request_.choice);
    const std::vector<std::size_t> ranks = rank_by_size(traces);
    checks_.resize(traces.size());
    std::mutex mutex;
    for_each_trace(folder_, traces, [&](std::size_t index) {
      const auto digest = std::make_unique<TraceDigest>(folder_, traces[index], ranks[index]);
      checks_[index] = digest->gather();
      const std::scoped_lock lock(mutex);
      listing_.add(*traces[index].trace, digest->profile);
      dispatches_.add(*traces[index].trace, *digest);
      timelines_.add(index, ranks[index], checks_[index], *digest);
      waves_ += digest->waves;
      traced_waves_ += digest->traced_waves;
      is_exposure_exact_ = is_exposure_exact_ && digest->profile.is_exposure_exact();
    });
  }

  void compose(const ExportSummary& summary, PageData& page) {
    page.json.open('{').key("path").text(fitted(capture_name(folder_), 300));
    page.json.key("choice").text(fitted(describe_choice(request_.choice), 300));
    page.json.key("waves").number(waves_).key("traced_waves").number(traced_waves_);
    write_verdict(checks_, summary, page);
    const std::vector<std::uint64_t> first_numbers = first_dispatch_numbers(folder_);
    timelines_.write(folder_, first_numbers, page);
    listing_.write(request_.with_sources, page);
    dispatches_.write(folder_, first_numbers, page);
    page.json.key("kernels").raw(page.kernels.finish());
    if (page.kernels.is_full()) {
      page.omitted.push_back(fmt::format("Only {} kernels have their names.", page.kernels.size));
    }
    write_messages(folder_, summary.notes, page);
    page.json.key("omitted").open('[');
    for (const std::string& line : page.omitted) page.json.text(line);
    page.json.close(']').close('}');
  }

  Folder& folder_;
  const ExportRequest& request_;
  std::vector<TraceCheck> checks_;
  CodeListing listing_;
  DispatchTable dispatches_;
  Timelines timelines_;
  std::uint64_t waves_ = 0;
  std::uint64_t traced_waves_ = 0;
  bool is_exposure_exact_ = true;
};

}  // namespace
}  // namespace html

ExportSummary write_html(Folder& folder, const ExportRequest& request) { return html::Report(folder, request).write(); }

}  // namespace wavescan::host
