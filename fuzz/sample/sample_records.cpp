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

/// Each byte moves one of four waves or the host by one access, and no sample goes missing.
void interleave(Bytes input, SignalRule rule) {
  TestBlock shared({3, 2, rule});
  SampleConsumer consumer;
  const auto take = [](Bytes records) {
    ensure(!TestBlock::numbers_in(records).empty());
    return Result<>{};
  };
  std::array<SampleProducer, 4> waves{};
  std::uint64_t produced = 0;
  const auto move = [&](SampleProducer& wave) {
    if (wave.phase == SampleProducer::Phase::reserve) ++produced;
    wave.advance(shared.block, TestBlock::record(produced));
    if (wave.done()) wave = {};
  };
  for (const std::byte byte : input.first(std::min<std::size_t>(input.size(), 200))) {
    const auto actor = std::to_integer<std::size_t>(byte) % 6;
    actor < waves.size() ? move(waves[actor]) : static_cast<void>(must(consumer.advance(shared.block, take)));
  }
  for (SampleProducer& wave : waves) {
    while (wave.phase != SampleProducer::Phase::reserve) move(wave);
  }
  produce_sample(shared.block, TestBlock::record(++produced));
  consumer.flush();
  for (int steps = 0; consumer.is_flushing(); ++steps)
    ensure(must(consumer.step(shared.block, take)) != ConsumerStep::settling && steps < 8);
  ensure(consumer.counts().delivered + consumer.counts().lost == produced);
}

}  // namespace

WAVESCAN_FUZZ(input) {
  Random random = choices_for(input);
  for (const GpuTarget target : {GpuTarget{9, 4, 2}, GpuTarget{9, 5, 0}, GpuTarget{12, 0, 1}, GpuTarget{12, 5, 0}}) {
    const RecordFormat format =
        must(RecordFormat::of(target, random.one_in(4) ? SamplingMethod::host_trap : SamplingMethod::stochastic));
    ensure(read_in_chunks(format, input, input.size()) == read_in_chunks(format, input, random.between(1, 150)));
  }
  const Result<BlockDump> dump = read_block_dump(input);
  ensure(dump ? dump->records.size() % sample_record::bytes == 0 : !dump.error().message().empty());
  consume(input, random);
  interleave(input, static_cast<SignalRule>(random.below(3)));
}
