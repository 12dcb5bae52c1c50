#include "host/import/samples/sample_runs.hpp"

#include <filesystem>
#include <ranges>

#include "host/import/archive.hpp"
#include "host/import/file_names.hpp"
#include "host/import/formats.hpp"

namespace wavescan::host {
namespace {

using NameKind = SideFileName::Kind;

bool has_addresses(const SideFileName& name) { return name.format != nullptr && name.format->read_samples != nullptr; }

bool may_be_of_samples(std::string_view name) {
  const SideFileName read = read_side_file_name(name);
  return has_addresses(read) || read.kind == NameKind::samples || read.kind == NameKind::kernel_trace ||
         read.kind == NameKind::code;
}

class RunFinder {
 public:
  explicit RunFinder(bool is_given) : is_given_(is_given) {}

  void add_path(const std::string& path) {
    std::error_code reported_by_the_open;
    if (path != "-" && std::filesystem::is_directory(path, reported_by_the_open))
      return add_folders(path, search_folder(path, diagnostics));
    const Source file = open_source(path);
    if (!is_packed(*file) || (is_given_ && without_compression(path) == path)) return add_file(file);
    const auto is_wanted = [](std::string_view name) { return !is_trace_name(name); };
    Unpacker::Contents contents = unpacker_.unpack(file, is_wanted);
    const std::vector<FoundFolder>& folders = contents.archive.folders;
    if (folders.size() == 1 && folders[0].files.size() == 1 && !may_be_of_samples(folders[0].files[0].name))
      contents.file = folders[0].files[0].source;
    contents.file ? add_file(contents.file) : add_folders(path, std::move(contents.archive));
  }

  std::vector<SampleRun> runs;
  std::vector<Diagnostic> diagnostics;

 private:
  /// A folder and a file in it may both be named.
  bool is_new(const Source& file) {
    std::error_code error;
    const std::filesystem::path real = std::filesystem::canonical(file->name(), error);
    if (seen_.insert(error ? file->name() : real.native()).second) return true;
    diagnostics.push_back({.code = Code::file_ignored, .file = file->name(), .detail = "it is given twice"});
    return false;
  }

  void add_file(const Source& file) {
    if (!is_new(file)) return;
    SampleRun& run = runs.emplace_back(SampleRun{.name = file->name(), .files = {file}});
    const std::filesystem::path path(file->name());
    const std::string name = path.filename();
    const SideFileName own = read_side_file_name(name);
    const std::size_t prefix_end = name.rfind("pc_sampling_");
    if (!has_addresses(own) && prefix_end == std::string::npos) return;
    const auto is_own = [&](std::string_view other) {
      if (!has_addresses(own)) return without_compression(other) == name.substr(0, prefix_end) + "kernel_trace.csv";
      return read_side_file_name(other).kind == NameKind::code && read_side_file_name(other).prefix == own.prefix;
    };
    FoundFolder beside = list_folder(std::filesystem::path(path).remove_filename());
    if (has_addresses(own)) report_unread_log(*own.format, *file, beside, diagnostics);
    unpacker_.decompress_files(beside, is_own);
    for (const FoundFile& other : beside.files) {
      if (is_own(other.name)) add_to(run, other);
    }
  }

  static void add_to(SampleRun& run, const FoundFile& file) {
    const SideFileName name = read_side_file_name(file.name);
    if (has_addresses(name)) run.with_addresses.emplace(name.format, file.source);
    if (name.kind == NameKind::samples) run.files.push_back(file.source);
    if (name.kind == NameKind::code) run.code.push_back({name.id, file.source, {}, name.target});
    if (without_compression(file.name).ends_with("kernel_trace.csv")) run.kernel_trace = file.source;
  }

  void add_folders(const std::string& path, FolderSearch search) {
    bool has_file = false;
    for (FoundFolder& folder : search.folders) {
      unpacker_.decompress_files(folder, may_be_of_samples);
      std::map<std::string, SampleRun> by_prefix;
      for (const FoundFile& file : folder.files) {
        const SideFileName name = read_side_file_name(file.name);
        if (may_be_of_samples(file.name)) add_to(by_prefix[name.prefix], file);
        if (has_addresses(name)) report_unread_log(*name.format, *file.source, folder, diagnostics);
        if (name.kind != NameKind::samples && file.name.contains("pc_sampling")) {
          diagnostics.push_back({.code = Code::file_ignored,
                                 .file = file.source->name(),
                                 .detail = "its name is not rocprofv3's; give it by itself"});
        }
      }
      for (auto& [prefix, run] : by_prefix) {
        if (run.with_addresses.empty() && run.files.empty()) continue;
        has_file = true;
        run.name = path;
        const auto are_new = [&](const auto& files) {
          return std::ranges::all_of(files, [&](const Source& file) { return is_new(file); });
        };
        if (are_new(std::views::values(run.with_addresses)) && are_new(run.files)) runs.push_back(std::move(run));
      }
    }
    if (has_file) return;
    const std::vector<Message> skipped = messages_of(diagnostics);
    throw Failure(Failure::Kind::input, path + ": no results.json, results.db or pc_sampling CSV of rocprofv3 is here" +
                                            (skipped.empty() ? "" : "; " + skipped[0].text));
  }

  bool is_given_;
  Unpacker unpacker_{diagnostics};
  std::set<std::string> seen_;
};

}  // namespace

std::vector<SampleRun> import_sample_runs(const std::vector<std::string>& paths, bool is_given, Diagnostics& found) {
  RunFinder finder(is_given);
  for (const std::string& path : paths) finder.add_path(path);
  found.add(finder.diagnostics);
  return std::move(finder.runs);
}

}  // namespace wavescan::host
