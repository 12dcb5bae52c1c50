#include "host/import/earlier_cut.hpp"

#include "host/import/folder_search.hpp"
#include "host/import/results_file.hpp"

namespace wavescan::host {

OutputFolder::FileTest files_of_earlier_cuts() {
  return [written = std::map<std::string, std::set<std::string>>()](const std::filesystem::path& path) mutable {
    const auto [folder, is_new] = written.try_emplace(path.parent_path() / "");
    std::set<std::string>& names = folder->second;
    for (const FoundFile& file : is_new ? list_folder(folder->first).files : std::vector<FoundFile>()) {
      if (!file.name.ends_with(results_ending)) continue;
      try {
        const Results results = describe_by_results(file.source, {}).front();
        if (!results.cut_files.empty()) names.insert(file.name);
        names.insert(results.cut_files.begin(), results.cut_files.end());
      } catch (const Failure&) {
        continue;  // Then it is someone else's.
      }
    }
    return names.contains(path.filename());
  };
}

}  // namespace wavescan::host
