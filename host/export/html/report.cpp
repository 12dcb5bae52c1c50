// One self-contained web page about a capture. docs/export.md describes it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "host/capture/ranking.hpp"
#include "host/export/export.hpp"
#include "host/export/html/code_listing.hpp"
#include "host/export/html/dispatch_table.hpp"
#include "host/export/html/findings_part.hpp"
#include "host/export/html/timelines.hpp"
#include "host/export/source_names.hpp"
#include "host/sys/output.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace html {
namespace {

/// The rank of each trace by size. The largest has rank 1.
std::vector<std::size_t> rank_by_size(const std::vector<SelectedTrace>& traces) {
  const std::vector<std::size_t> order =
      order_largest_first(traces, [](const SelectedTrace& selected) { return selected.trace->size(); });
  std::vector<std::size_t> ranks(traces.size());
  for (std::size_t index = 0; index < order.size(); ++index) ranks[order[index]] = index + 1;
  return ranks;
}

/// As the command's flags, or empty.
std::string describe_selector(const Selector& selector) {
  if (selector.kernel)
    return "--kernel " + *selector.kernel + (selector.nth ? fmt::format(" --nth {}", *selector.nth) : "");
  if (!selector.range) return selector.last_dispatch ? "--dispatch last" : "";
  constexpr std::array<std::string_view, 3> flags{"--bytes", "--dispatch", "--time"};
  const auto& [unit, begin, end] = *selector.range;
  const std::string start = fmt::format("{} {}", flags[std::to_underlying(unit)], begin);
  if (unit == Selection::Unit::dispatches && end && *end - 1 == begin) return start;
  return start + ':' + (end ? std::to_string(*end) : "");
}

void write_verdict(const std::vector<TraceCheck>& checks, const ExportedVerdict& verdict, PageData& page) {
  std::map<Completeness, std::size_t> counts;
  std::set<std::string_view> gpus;
  for (const TraceCheck& checked : checks) {
    ++counts[checked.completeness];
    if (checked.generation) gpus.insert(name(*checked.generation));
  }
  page.json.key("verdicts").open('{');
  for (const auto& [completeness, count] : counts) page.json.key(name(completeness)).number(count);
  page.json.close('}').key("is_whole").boolean(verdict.judgement.is_complete);
  page.json.key("gpu").text(fmt::to_string(fmt::join(gpus, ", ")));
}

std::filesystem::path without_last_slash(const std::filesystem::path& path) { return (path / "").parent_path(); }

/// A page gets passed on, so it does not say where the capture lay.
std::string capture_name(const Folder& folder) {
  std::error_code error;
  const std::filesystem::path path = without_last_slash(folder.name());
  if (!folder.manifest().is_folder) return path.filename();
  // Unless it is given a name, rocprofv3 names its files after the process, and their folder after the host.
  for (const Process& process : folder.manifest().processes) {
    if (process.folder.empty() && parse_number(process.prefix)) return "process " + process.prefix;
  }
  const std::filesystem::path whole = without_last_slash(absolute(path, error).lexically_normal());
  return is_home(whole) ? "capture" : whole.filename();
}

void write_messages(const std::vector<std::string>& lines, PageData& page) {
  JsonList list(budget::messages);
  for (const std::string& line : lines) list.add(JsonWriter().text(fitted(line, 1000)));
  page.json.key("messages").raw(list.finish());
  if (!list.is_full()) return;
  page.omitted.push_back(fmt::format("Of {} notes on the capture, the first {} are here; wavescan check gives all.",
                                     lines.size(), list.size));
}

/// Gathers every part of the page in one pass over the traces.
class Report {
 public:
  Report(Folder& folder, const ExportRequest& request) : folder_(folder), request_(request), study_(folder) {}

  std::uint64_t write(Diagnostics& found) {
    Output output(request_.path, request_.replace);
    gather(found);
    PageData page{.sources = SourceReader(request_.source_map)};
    if (request_.with_sources) {
      std::set<std::size_t> captures;
      for (const TraceCheck& checked : checks_) captures.insert(checked.trace->capture);
      for (const std::size_t capture : captures) page.sources.add_copies_of(folder_.manifest(), capture, source_notes_);
    }
    compose(found, page);
    page.sources.report(found);
    found.add(source_notes_.list());
    for (const std::string& line : page.omitted) found.add({.code = Code::output_shortened, .detail = line});
    constexpr std::string_view marker = "@DATA@";
    const std::string_view markup = page_template();
    const std::size_t at = markup.find(marker);
    output.write(markup.substr(0, at));
    output.write(for_script(page.json.take()));
    output.write(markup.substr(at + marker.size()));
    output.commit();
    return output.size();
  }

 private:
  void gather(Diagnostics& found) {
    const std::vector<SelectedTrace> traces = select_traces(folder_, request_.selector, found);
    const std::vector<std::size_t> ranks = rank_by_size(traces);
    checks_.resize(traces.size());
    std::mutex mutex;
    for_each_trace(folder_, traces, [&](std::size_t index) {
      const auto digest = std::make_unique<TraceDigest>(folder_, traces[index], ranks[index]);
      checks_[index] = digest->gather(study_);
      const std::scoped_lock lock(mutex);
      dispatches_.add(*traces[index].trace, *digest);
      timelines_.add(index, ranks[index], checks_[index], *digest);
    });
    study_.conclude(request_.selector, checks_, found);
  }

  void compose(const Diagnostics& found, PageData& page) {
    KernelCounts all;
    for (const auto& [key, kernel] : study_.profile.kernels) all.add_engine(kernel);
    page.json.open('{').key("path").text(fitted(capture_name(folder_), 300));
    page.json.key("selector").text(fitted(describe_selector(request_.selector), 300));
    page.json.key("waves").number(all.waves).key("traced_waves").number(all.traced_waves);
    timelines_.write(folder_, page);
    write_findings(study_.explanations, page);
    write_listing(study_.profile, request_.with_sources, page);
    dispatches_.write(folder_, page);
    page.json.key("kernels").raw(page.kernels.finish());
    if (page.kernels.is_full()) {
      page.omitted.push_back(fmt::format("Only {} kernels have their names.", page.kernels.size));
    }
    const ExportedVerdict verdict = verdict_to_export(folder_, found.list());
    write_verdict(checks_, verdict, page);
    write_messages(verdict.messages, page);
    page.json.key("omitted").open('[');
    for (const std::string& line : page.omitted) page.json.text(line);
    page.json.close(']').close('}');
  }

  Folder& folder_;
  const ExportRequest& request_;
  std::vector<TraceCheck> checks_;
  FolderStudy study_;
  DispatchTable dispatches_;
  Timelines timelines_;
  Diagnostics source_notes_;
};

}  // namespace
}  // namespace html

std::uint64_t write_html(Folder& folder, const ExportRequest& request, Diagnostics& found) {
  return html::Report(folder, request).write(found);
}

}  // namespace wavescan::host
