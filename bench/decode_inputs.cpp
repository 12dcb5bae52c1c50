#include "bench/decode_inputs.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "tests/support/kernel_run.hpp"
#include "tests/support/real_data.hpp"
#include "tests/support/token_list.hpp"

namespace wavescan::bench {

using namespace support;

std::vector<DecodeInput> decode_inputs() {
  std::vector<DecodeInput> inputs;
  if (const std::optional<std::string> root = real_path("traces")) {
    for (const std::string name : {"gfx1100/r_2_8_16_4_4_16_4-e540ca/se0", "gfx1151/r_2_8_16_4_4_16_4-0466c6/se0",
                                   "gfx1200/r_2_8_16_4_4_16_4-c726b9/se0", "gfx1201/custom_handwritten-961431/se1",
                                   "gfx942/rocprofv2-flash_mla/se7", "gfx950/rocprofv3-triton_fp4_gemm_bn128/se2",
                                   "gfx950/rocprofv3-torch_randn/se0"}) {
      const RealTrace trace{name, *root + "/" + name};
      inputs.push_back({name, trace.bytes(), *read_text(trace.folder() + "/isa.tsv")});
    }
    return inputs;
  }
  for (const Generation generation : {Generation::gfx9, Generation::gfx10, Generation::gfx11, Generation::gfx12}) {
    const KernelRun run = run_kernel(generation, 1, {.waves = 8, .loop_length = 200, .most_turns = 40});
    inputs.push_back({"synthetic " + std::string(name(generation)), run.trace, run.listing});
  }
  return inputs;
}

void repeat_waves(Bytes trace, std::size_t size, FunctionRef<void(Bytes)> take) {
  const std::vector<Token> tokens = tokens_of(trace);
  const auto first = std::ranges::find(tokens, Kind::wave_start, &Token::kind);
  const auto end = std::ranges::find(tokens.rbegin(), tokens.rend(), Kind::wave_end, &Token::kind).base();
  ensure(first < end && !first->offset.is_high());
  const std::size_t start = first->offset.byte().value;
  const Token& last = *(end - 1);
  ByteVector stretch = copy_of(trace.subspan(start, (last.end().value + 1) / 2 - start));
  if (last.end().is_high()) stretch.back() &= std::byte{0x0F};

  // gfx9's timestamps hold an absolute clock, which must run on from copy to copy.
  std::vector<std::size_t> timestamps;
  for (auto token = first; token != end; ++token) {
    if (token->kind != Kind::timestamp || token->generation() != Generation::gfx9) continue;
    timestamps.push_back(token->offset.byte().value - start);
  }
  const std::uint64_t period =
      last.table->bits(Kind::timestamp, Field::value).put(last.time.value - first->time.value + 4);

  take(trace.first(start));
  for (std::size_t done = start; done < size; done += stretch.size()) {
    take(stretch);
    for (const std::size_t at : timestamps) {
      const auto advanced = to_bytes(wrapping_add(load<std::uint64_t>(stretch, at), period));
      std::ranges::copy(advanced, stretch.begin() + static_cast<std::ptrdiff_t>(at));
    }
  }
}

void write_repeated(Bytes trace, std::size_t size, const std::string& path) {
  std::ofstream file(path, std::ios::binary);
  repeat_waves(trace, size,
               [&](Bytes chunk) { file.write(reinterpret_cast<const char*>(chunk.data()), std::ssize(chunk)); });
  ensure(file.flush().good());
  sync();  // Writing back would take a core from the contenders.
}

}  // namespace wavescan::bench
