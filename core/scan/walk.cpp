#include <algorithm>

#include "core/scan/job.hpp"

namespace wavescan {
namespace {

/// A token's first 64 bits touch at most 9 bytes, and no token is longer than 18 nibbles.
constexpr std::size_t margin = 10;

/// Any token, anywhere. False if it is incomplete.
bool step_carefully(ScanJob& job) {
  const std::uint64_t first_bits = load_at_nibble(job.bytes, job.position);
  const Frame frame = frame_token(*job.plan.rules.table, job.reading, first_bits, job.extension_open);
  if (job.position + frame.nibbles > 2 * job.bytes.size()) return false;
  if (job.plan.with_times) job.elapsed = wrapping_add(job.elapsed, frame.delta);
  if (frame.kind != Kind::extension && job.plan.rules.is_match(first_bits)) {
    job.make_room(1);
    job.matches[job.match_count++] = {first_bits, {job.origin.value + job.position}, job.elapsed};
  }
  job.position += frame.nibbles;
  job.extension_open = frame.extension_open;
  return true;
}

/// Runs until `stop`, which lies a margin before the end, or until the batch is full or a WAVE_START_EXT comes.
/// With `WholeBytes` it counts in bytes, which takes two shifts out of the chain from one token to the next.
template <bool WholeBytes, bool Times>
void step_quickly(ScanJob& job, std::size_t stop) {
  constexpr std::size_t unit = WholeBytes ? 2 : 1;
  const ScanRules& rules = job.plan.rules;
  const TokenTable& table = *rules.table;
  const Bytes bytes = job.bytes;
  const auto matches = job.matches;
  const std::size_t end = (stop + unit - 1) / unit;
  std::size_t at = job.position / unit;
  std::size_t count = job.match_count;
  std::uint64_t elapsed = job.elapsed;
  while (at < end) {
    const unsigned shift = WholeBytes ? 0 : 4 * (at % 2);
    const std::size_t byte = at * unit / 2;
    const std::uint64_t low_bits = load<std::uint64_t>(bytes, byte) >> shift;
    const std::size_t key = WholeBytes ? std::to_integer<std::size_t>(bytes[byte]) : low_bits & 0xFFU;
    if (rules.notable[key]) {
      if (count == match_batch_size || table.shape(key).kind == Kind::wave_start_ext) break;
      const std::uint64_t first_bits = WholeBytes ? low_bits : load_whole_at_nibble(bytes, at);
      if constexpr (Times) elapsed = wrapping_add(elapsed, table.delta(first_bits));
      if (rules.is_match(first_bits)) matches[count++] = {first_bits, {job.origin.value + at * unit}, elapsed};
    } else if constexpr (Times) {
      elapsed = wrapping_add(elapsed, table.shape(key).delta(low_bits));
    }
    at += WholeBytes ? rules.whole_bytes[key] : rules.nibbles[key];
  }
  job.position = at * unit;
  job.match_count = count;
  job.elapsed = elapsed;
}

}  // namespace

void walk(ScanJob& job, std::size_t stop) {
  const std::size_t quick_stop = std::min(stop, 2 * saturating_subtract(job.bytes.size(), margin));
  const bool whole_bytes = job.plan.rules.table->unit_nibbles() > 1;
  while (job.position < stop && !job.stopped) {
    if (!job.extension_open && job.position < quick_stop) {
      if (job.plan.with_times) {
        whole_bytes ? step_quickly<true, true>(job, quick_stop) : step_quickly<false, true>(job, quick_stop);
      } else {
        whole_bytes ? step_quickly<true, false>(job, quick_stop) : step_quickly<false, false>(job, quick_stop);
      }
      if (job.position >= stop) return;
    }
    if (!step_carefully(job)) return;
  }
}

}  // namespace wavescan
