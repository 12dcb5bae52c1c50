#pragma once

#include <map>
#include <set>
#include <string>

namespace wavescan::host {

/// Whether an earlier cut wrote a file. Its name cannot tell, since a profiler's own output has the same.
class EarlierCut {
 public:
  bool operator()(const std::string& path);

 private:
  std::map<std::string, std::set<std::string>> written_;  ///< By folder.
};

}  // namespace wavescan::host
