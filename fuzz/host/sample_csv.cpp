// A CSV of samples gives the same sums, or the same error, however it is cut into chunks; and no text passes for
// records.
#include "host/import/samples/sample_csv.hpp"

#include "core/sample/record.hpp"
#include "fuzz/support/input.hpp"

using namespace wavescan;
using namespace wavescan::host;
using namespace wavescan::support;

namespace {

std::string read_in_chunks(Bytes input, std::size_t chunk, bool wants_samples) {
  SampleSet set;
  std::uint64_t heard = 0;
  if (wants_samples)
    set.on_sample = [&](const Sample& /*sample*/, std::size_t site) { heard += site < set.sites.size() ? 1U : 0U; };
  SampleCsvReader reader(set, {{1, set.keep("kernel")}});
  CsvResult<> result;
  for (bool last = false; result && !last; input = input.subspan(last ? 0 : chunk)) {
    last = input.size() <= chunk;
    result = reader.feed(last ? input : input.first(chunk), last);
  }
  std::string seen = result ? "" : std::to_string(result.error().line) + result.error().cause;
  std::uint64_t samples = 0;
  for (const auto& [site, totals] : set.rank(SampleGrouping::instruction)) {
    samples += totals.samples;
    seen.append(set.text(site.instruction)).append(set.text(site.source)).append(std::to_string(totals.issued));
  }
  ensure(!wants_samples || heard == samples);
  return seen + std::to_string(samples);
}

}  // namespace

WAVESCAN_FUZZ(input) {
  Random random = choices_for(input);
  const bool wants_samples = random.one_in(2);
  ensure(read_in_chunks(input, input.size(), wants_samples) ==
         read_in_chunks(input, random.between(1, 90), wants_samples));
  const RecordFormat format = must(RecordFormat::of({9, 4, 2}, SamplingMethod::stochastic));
  ensure(find_implausible_record(input, format) || input.size() < sample_record::bytes ||
         as_text(input).contains('\0'));
}
