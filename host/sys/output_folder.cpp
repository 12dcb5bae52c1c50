#include "host/sys/output_folder.hpp"

#include <fstream>
#include <map>

#include "host/sys/failure.hpp"
#include "host/sys/output.hpp"

namespace wavescan::host {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view list_name = ".wavescan-files";

/// Everything below the folder, by its line in the list. The line has a file's size, so that another file of the same
/// name is not taken for ours.
std::map<std::string, fs::directory_entry> entries_of(const fs::path& folder) try {
  std::map<std::string, fs::directory_entry> entries;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const fs::file_status status = entry.symlink_status();
    const std::string size = is_regular_file(status) ? std::to_string(entry.file_size()) : "-";
    entries.emplace(size + ' ' + entry.path().lexically_relative(folder).string(), entry);
  }
  return entries;
} catch (const fs::filesystem_error& error) {
  throw Failure(Failure::Kind::output, folder.string() + ": cannot read: " + error.code().message());
}

}  // namespace

OutputFolder::OutputFolder(const std::string& path, bool replace, FileTest is_listed)
    : path_((fs::path(path) / "").parent_path()), temporary_(path_, replace), is_listed_(std::move(is_listed)) {
  require_own();
  static_cast<void>(path_of(""));
}

void OutputFolder::require_own() const {
  const auto refusal = [&](const std::string& why) {
    return Failure(Failure::Kind::output, path_.string() + ": " + why + "; remove it, or give another name");
  };
  std::error_code error;
  const fs::file_status status = fs::symlink_status(path_, error);
  if (!exists(status)) return;
  if (!is_directory(status)) throw refusal("is not a folder");
  std::map<std::string, fs::directory_entry> others = entries_of(path_);
  if (const fs::path list = path_ / list_name; is_listed_) {
    std::erase_if(others, [&](const auto& each) {
      return is_directory(each.second.symlink_status(error)) || is_listed_(each.second.path());
    });
  } else if (fs::is_regular_file(list, error)) {
    std::ifstream lines(list);
    for (std::string line; std::getline(lines, line);) others.erase(line);
    std::erase_if(others, [&](const auto& each) { return each.second.path() == list; });
  }
  if (others.empty()) return;
  throw refusal("is not replaced, since it holds files that wavescan did not write, such as " +
                others.rbegin()->second.path().string());
}

std::string OutputFolder::path_of(const std::string& relative) const {
  const auto lock = TemporaryPath::hold();
  const fs::path path = temporary_.path().concat('/' + relative);
  std::error_code reported_by_the_write;
  fs::create_directories(path.parent_path(), reported_by_the_write);
  return path;
}

std::uint64_t OutputFolder::commit() {
  std::string lines;
  if (!is_listed_) {
    for (const auto& [line, entry] : entries_of(temporary_.path())) lines += line + '\n';
    Output list(temporary_.path() / list_name);
    list.write(lines);
    list.commit();
  }
  require_own();
  temporary_.commit();
  return lines.size();
}

}  // namespace wavescan::host
