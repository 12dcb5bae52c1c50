// An .rgp file's parts lie within it and do not outgrow it. It gives traces and code that can be read, or a Failure.
#include "core/container/rgp.hpp"

#include "fuzz/support/input.hpp"
#include "host/import/rgp/rgp.hpp"
#include "host/sys/input.hpp"

using namespace wavescan;
using namespace wavescan::host;
using namespace wavescan::support;

namespace {

void check_directory(Bytes input) {
  std::uint64_t claimed = 0;
  const auto read = [&](std::uint64_t offset, MutableBytes into) {
    std::ranges::copy(input.subspan(offset, into.size()), into.begin());
    return Result<>{};
  };
  const auto on_part = [&](const RgpPart& part) {
    claimed += input.subspan(part.offset, part.size).size();
    return Result<>{};
  };
  const auto on_damage = [&](const Error& error) {
    ensure(error.offset.value <= input.size());
    return Result<>{};
  };
  const Result<> result = read_rgp(input.size(), {read, on_part, on_damage});
  ensure(claimed <= input.size() && (result || claimed == 0));
}

}  // namespace

WAVESCAN_FUZZ(input) {
  check_directory(input);
  constexpr std::size_t room = 1U << 18U;
  std::vector<Diagnostic> diagnostics;
  Unpacker unpacker(diagnostics, {.free_bytes = room, .ratio = 0});
  std::optional<ProfilerFolder> folder;
  try {
    folder = read_rgp_file(memory_source("input", input), "", unpacker, diagnostics);
  } catch (const Failure& failure) {
    ensure(std::string_view(failure.what()).starts_with("input"));
    return;
  }
  ensure(!folder->traces.empty());
  for (const NamedTrace& trace : folder->traces) {
    ensure(Input(trace.file.source).read_all(room + input.size() + 8).size() == trace.file.size());
    const Process& process = folder->processes.at(trace.prefix);
    for (const CodeFile& code : process.code) ensure(process.results.code_objects.contains(code.id));
  }
}
