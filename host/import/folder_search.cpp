#include "host/import/folder_search.hpp"

#include <algorithm>
#include <deque>
#include <filesystem>

#include "host/import/file_names.hpp"

namespace wavescan::host {
namespace {

namespace fs = std::filesystem;

/// Our own unfinished output, and the resource forks that macOS puts in archives.
bool is_litter(std::string_view name) { return name.starts_with(".wavescan-") || name.starts_with("._"); }

struct FolderContents {
  FoundFolder found;
  std::vector<std::string> subfolders;
  std::vector<Diagnostic> skipped;
  std::error_code error;
};

FolderContents read_contents(const std::string& path, const std::string& relative) {
  FolderContents contents{{path, relative}};
  std::vector<std::string> names;
  for (fs::directory_iterator entry(path.empty() ? "." : path, contents.error), end; entry != end;
       entry.increment(contents.error)) {
    names.push_back(entry->path().filename());
  }
  std::ranges::sort(names);
  for (const std::string& name : names) {
    if (is_litter(name)) continue;
    const std::string file = path + name;
    std::error_code error;
    const fs::file_status status = fs::status(file, error);
    const auto skip = [&](const char* why) {
      if (is_trace_name(name)) contents.skipped.push_back({.code = Code::file_ignored, .file = file, .detail = why});
    };
    if (fs::is_directory(status)) {
      contents.subfolders.push_back(name);
    } else if (name.starts_with('.')) {
      skip("its name is hidden");
    } else if (fs::is_regular_file(status)) {
      const std::uintmax_t size = fs::file_size(file, error);
      contents.found.files.push_back({name, file_source(file, error ? 0 : size)});
    } else if (fs::exists(status)) {
      skip("it is not a regular file");
    } else if (is_trace_name(name)) {
      contents.found.files.push_back({name, file_source(file, 0)});  // A broken link is a trace that cannot be read.
    } else if (!fs::status_known(status) && error != std::errc::too_many_symbolic_link_levels) {
      contents.skipped.push_back({.code = Code::folder_unreadable, .file = file, .detail = error.message()});
    } else {
      contents.skipped.push_back({.code = Code::file_ignored, .file = file, .detail = "it is a broken link"});
    }
  }
  return contents;
}

class Search {
 public:
  Search(const std::string& root, std::vector<Diagnostic>& diagnostics)
      : root_(root.ends_with('/') ? root : root + '/'), diagnostics_(diagnostics) {}

  FolderSearch run() {
    // Links come last, so that a folder that can also be reached without one goes by its own name.
    for (links_ = {""}; !links_.empty(); links_.pop_front()) visit(links_.front());
    std::ranges::sort(search_.folders, {}, [](const FoundFolder& folder) { return fs::path(folder.relative); });
    return std::move(search_);
  }

 private:
  // The depth is bounded by the longest path that the system takes.
  void visit(const std::string& relative) {
    const std::string path = root_ + relative;
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    if (!error && !visited_.insert(real).second) return;
    FolderContents contents = read_contents(path, relative);
    if (contents.error) {
      if (relative.empty()) throw Failure(Failure::Kind::input, path + ": cannot open: " + contents.error.message());
      diagnostics_.push_back({.code = Code::folder_unreadable, .file = path, .detail = contents.error.message()});
    }
    diagnostics_.insert(diagnostics_.end(), contents.skipped.begin(), contents.skipped.end());
    search_.folders.push_back(std::move(contents.found));
    for (const std::string& name : contents.subfolders) descend(relative, name);
  }

  void descend(const std::string& relative, const std::string& name) {
    const std::string path = root_ + relative + name;
    std::error_code error;
    if (name.starts_with("ui_output_agent_")) {
      search_.has_viewer_output = true;
    } else if (name.starts_with('.')) {
      if (std::ranges::any_of(list_folder(path + '/').files, is_trace_name, &FoundFile::name)) {
        diagnostics_.push_back({.code = Code::file_ignored, .file = path, .detail = "its name is hidden"});
      }
    } else if (!fs::is_symlink(path, error)) {
      visit(relative + name + '/');
    } else if (fs::canonical(root_, error).native().starts_with((fs::canonical(path, error) / "").native())) {
      diagnostics_.push_back({.code = Code::file_ignored, .file = path, .detail = "it is a link to a folder above it"});
    } else {
      links_.push_back(relative + name + '/');
    }
  }

  std::string root_;
  std::vector<Diagnostic>& diagnostics_;
  FolderSearch search_;
  std::set<fs::path> visited_;
  std::deque<std::string> links_;
};

}  // namespace

FolderSearch search_folder(const std::string& path, std::vector<Diagnostic>& diagnostics) {
  return Search(path, diagnostics).run();
}

FoundFolder list_folder(const std::string& path) { return read_contents(path, "").found; }

}  // namespace wavescan::host
