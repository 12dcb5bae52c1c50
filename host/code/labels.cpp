#include "host/code/labels.hpp"

#include <filesystem>

#include "host/text/text.hpp"

namespace wavescan::host {

std::string describe(const SourceLine& source) {
  return source.file.empty() ? "" : std::string(source.file) + ':' + std::to_string(source.line);
}

std::string describe(SourceChain chain) {
  std::string text;
  for (const SourceLine& line : chain) text.append(text.empty() ? "" : " -> ").append(describe(line));
  return text;
}

std::string without_folder(std::string_view source_line) { return std::filesystem::path(source_line).filename(); }

std::string describe(Pc pc) {
  return hexadecimal(pc.address) +
         (pc.code_object_id == 0 ? "" : " of code object " + std::to_string(pc.code_object_id));
}

std::string label_of_entry(Pc entry) { return entry == Pc{} ? "unknown kernel" : "kernel at " + describe(entry); }

std::string cu_name(unsigned cu, bool is_gfx9) {
  return is_gfx9 ? "CU " + std::to_string(cu) : "SA " + std::to_string(cu / 128) + " WGP " + std::to_string(cu % 128);
}

}  // namespace wavescan::host
