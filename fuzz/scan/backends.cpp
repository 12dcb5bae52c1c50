// Every SIMD backend against the scalar walk.
#include "fuzz/support/input.hpp"
#include "tests/support/scan_oracles.hpp"

using namespace wavescan;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  if (input.empty()) return;
  Random random = choices_for(input);
  // The backends leave short inputs to the scalar walk, so pieces of this one are repeated; now and then past a block.
  const std::size_t size = random.one_in(64) ? 70'000 : random.between(300, 5000);
  ByteVector data = copy_of(input);
  while (data.size() < size) append(data, input.subspan(random.one_in(4) ? random.below(input.size()) : 0));
  data.shrink_to_fit();

  const TokenTable& table = token_table(fuzzed_generation());
  const ScanPlan& plan = *random.pick(all_plans(table.generation()));
  const Cursor start{
      {random.below(20) * table.unit_nibbles()}, random.next(), table.has_extensions() && random.one_in(4)};
  const NibbleOffset stop = random.one_in(2) ? Scanner::no_stop : NibbleOffset{random.below(2 * data.size())};
  ensure(backends_agree(Bytes(data).subspan(random.below(16)), plan, start, stop));
}
