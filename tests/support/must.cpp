#include "tests/support/must.hpp"

#include <cstdio>
#include <cstdlib>
#include <string>

namespace wavescan::support {

void give_up(std::string_view why, const std::source_location& where) {
  std::fprintf(stderr, "%s:%u: %.*s\n", where.file_name(), where.line(), static_cast<int>(why.size()), why.data());
  std::abort();
}

ByteVector from_hex(std::string_view digits) {
  ByteVector bytes;
  std::string pair;
  for (const char digit : digits) {
    if (digit != ' ') pair += digit;
    if (pair.size() < 2) continue;
    bytes.push_back(static_cast<std::byte>(std::stoul(pair, nullptr, 16)));
    pair.clear();
  }
  ensure(pair.empty());
  return bytes;
}

}  // namespace wavescan::support
