#include "core/sample/consumer.hpp"

#include "ffi/c/lib/handle.hpp"

using namespace wavescan;
using namespace wavescan::ffi;

struct wavescan_consumer final : Handle {
  wavescan_consumer(const Settings& settings, const ControlBlock& shared, const wavescan_consumer_request& request)
      : Handle(settings), block(shared), on_drain(request.on_drain), context(request.context) {}

  ControlBlock block;
  wavescan_drain_callback on_drain;
  void* context;
  SampleConsumer consumer;
};

wavescan_status wavescan_consumer_create(const wavescan_options* options, const wavescan_consumer_request* request,
                                         wavescan_consumer** consumer, wavescan_error* error) {
  return report_creation(consumer, error, [&]() -> Result<wavescan_consumer*> {
    const wavescan_consumer_request given = TRY(read_sized(request));
    if (given.block == nullptr || given.on_drain == nullptr) return fail(Cause::null_argument);
    if (given.signal_rule > WAVESCAN_SIGNAL_AT_LEAST) return fail(Cause::unknown_request);
    // SAFETY: the C caller promises that the block has this size, and outlives the consumer.
    const MutableBytes memory(static_cast<std::byte*>(given.block), TRY(borrow(given.block, given.block_size)).size());
    const BlockSettings settings{given.capacity, given.watermark, static_cast<SignalRule>(given.signal_rule),
                                 std::to_array(given.signal_addresses)};
    return Handle::create<wavescan_consumer>(
        options, TRY(ControlBlock::create(memory, settings, std::to_array(given.signal_values))), given);
  });
}

wavescan_status wavescan_consumer_step(wavescan_consumer* consumer, uint32_t* state, wavescan_error* error) {
  const wavescan_status status = Handle::feed(consumer, nullptr, 0, error, [&](Bytes /*nothing*/) -> Result<> {
    TRY(require(state));
    const auto deliver = [&](Bytes records) {
      return go_on_if_zero(consumer->on_drain(consumer->context, records.data(), records.size()));
    };
    *state = std::to_underlying(TRY(consumer->consumer.step(consumer->block, deliver)));
    return {};
  });
  // A stream ends at its first error, but the GPU goes on sampling.
  if (consumer != nullptr) consumer->failure.reset();
  return status;
}

wavescan_status wavescan_consumer_flush(wavescan_consumer* consumer, wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    TRY(Handle::check(consumer));
    consumer->consumer.flush();
    return {};
  });
}

wavescan_status wavescan_consumer_abandon(wavescan_consumer* consumer, wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    TRY(Handle::check(consumer));
    return consumer->consumer.abandon();
  });
}

wavescan_status wavescan_consumer_totals(const wavescan_consumer* consumer, wavescan_consumer_counts* counts,
                                         wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    TRY(Handle::check(consumer));
    const auto [delivered, lost, abandoned, drains] = consumer->consumer.counts();
    return write_sized({0, delivered, lost, abandoned, drains}, counts);
  });
}

wavescan_status wavescan_consumer_destroy(wavescan_consumer* consumer) { return Handle::destroy(consumer); }
