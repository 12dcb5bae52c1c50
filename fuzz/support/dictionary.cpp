// Writes FOLDER/<generation>.dict, a libFuzzer dictionary, from each token table. Usage: token_dictionaries FOLDER
#include <cstdio>
#include <string>

#include "tests/support/must.hpp"
#include "tests/support/synthetic_writers.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

void print_tokens(std::FILE* file, Generation generation) {
  TestMemory memory;
  const auto print = [&](FunctionRef<Result<>(SyntheticTokens&)> write) {
    SyntheticTokens writer(memory, generation);
    must(write(writer));
    std::fputc('"', file);
    for (const std::byte byte : writer.bytes()) std::fprintf(file, "\\x%02X", std::to_integer<unsigned>(byte));
    std::fputs("\"\n", file);
  };
  print([&](SyntheticTokens& writer) { return writer.header(plain_header(generation)); });
  for (const TokenFormat& format : token_table(generation).formats())
    print([&](SyntheticTokens& writer) { return writer.put(format.kind); });
  print([](SyntheticTokens& writer) { return SyntheticState(writer).enable_markers(); });
  print([](SyntheticTokens& writer) { return SyntheticState(writer).launch({}, 1); });
  for (std::uint8_t type = 0; type < std::to_underlying(MarkerType::none); ++type)
    print([&](SyntheticTokens& writer) {
      return SyntheticState(writer).marker_header({}, static_cast<MarkerType>(type));
    });
  for (std::uint8_t name = 0; name < register_count; ++name)
    print([&](SyntheticTokens& writer) { return SyntheticState(writer).write({}, static_cast<Register>(name), 1); });
}

}  // namespace

int main(int argc, char** argv) {
  const gsl::span arguments(argv, static_cast<std::size_t>(argc));
  for (const Generation generation : all_generations) {
    const std::string path = std::string(arguments[1]).append("/").append(name(generation)).append(".dict");
    std::FILE* const file = std::fopen(path.c_str(), "w");
    ensure(file != nullptr);
    print_tokens(file, generation);
    ensure(std::fclose(file) == 0);
  }
}
