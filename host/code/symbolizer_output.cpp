#include "host/code/symbolizer_output.hpp"

#include <simdjson.h>

namespace wavescan::host {

std::optional<std::vector<std::vector<SymbolizerFrame>>> read_symbolizer_output(std::string_view json) {
  simdjson::dom::parser parser;
  simdjson::dom::array answers;
  if (json.empty() || parser.parse(json.data(), json.size()).get(answers) != simdjson::SUCCESS) return std::nullopt;
  std::vector<std::vector<SymbolizerFrame>> chains;
  for (const simdjson::dom::element answer : answers) {
    simdjson::dom::array frames;
    if (answer["Symbol"].get(frames) != simdjson::SUCCESS) return std::nullopt;
    std::vector<SymbolizerFrame>& chain = chains.emplace_back();
    for (const simdjson::dom::element frame : frames) {
      std::string_view file;
      std::uint64_t line = 0;
      if (frame["FileName"].get(file) != simdjson::SUCCESS || frame["Line"].get(line) != simdjson::SUCCESS) {
        return std::nullopt;
      }
      if (line != 0 && !file.empty()) chain.push_back({std::string(file), line});
    }
  }
  return chains;
}

}  // namespace wavescan::host
