// Any bytes are records of every GPU, however they are cut; and a control block, both as a dump and while it is in use.
#include "core/sample/record.hpp"
#include "fuzz/support/input.hpp"
#include "tests/sample/helpers.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

std::vector<Sample> read_in_chunks(const RecordFormat& format, Bytes input, std::size_t size) {
  std::vector<Sample> samples;
  RecordReader reader(format);
  for (std::size_t at = 0; at < input.size(); at += size) {
    must(reader.feed(input.subspan(at, std::min(size, input.size() - at)), [&](const Sample& sample) {
      ensure(!name(sample.type).empty() && !name(sample.reason).empty());
      samples.push_back(sample);
      return Result<>{};
    }));
  }
  const RecordCounts& counts = reader.counts();
  ensure(counts.valid == samples.size());
  ensure(64 * (counts.valid + counts.invalid + counts.blank) + reader.partial_bytes() == input.size());
  return samples;
}

/// The device overwrites the header between steps.
void consume(Bytes input, Random& random) {
  TestBlock shared({4, 2});
  SampleConsumer consumer;
  for (; input.size() >= block_layout::header_bytes; input = input.subspan(block_layout::header_bytes)) {
    gsl::copy(input.first(block_layout::header_bytes), shared.bytes());
    if (random.one_in(3)) consumer.flush();
    const Result<ConsumerStep> step = consumer.step(shared.block, [](Bytes records) {
      ensure(!records.empty() && records.size() <= 4 * sample_record::bytes);
      return Result<>{};
    });
    if (!step) ensure(step.error().cause == Cause::corrupt_block);
    if (consumer.phase() == SampleConsumer::Phase::settle && random.one_in(2)) must(consumer.abandon());
  }
}

}  // namespace

WAVESCAN_FUZZ(input) {
  Random random = choices_for(input);
  for (const GpuTarget target : {GpuTarget{9, 4, 2}, GpuTarget{9, 5, 0}, GpuTarget{12, 0, 1}, GpuTarget{12, 5, 0}}) {
    const RecordFormat format =
        must(RecordFormat::of(target, random.one_in(4) ? SamplingMethod::host_trap : SamplingMethod::stochastic));
    ensure(read_in_chunks(format, input, input.size()) == read_in_chunks(format, input, random.between(1, 150)));
  }
  if (const Result<BlockDump> dump = read_block_dump(input)) ensure(dump->records.size() % sample_record::bytes == 0);
  consume(input, random);
}
