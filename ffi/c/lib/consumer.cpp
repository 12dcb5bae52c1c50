#include "core/sample/consumer.hpp"

#include "ffi/c/lib/handle.hpp"

using namespace wavescan;
using namespace wavescan::ffi;

struct wavescan_consumer final : Handle {
  wavescan_consumer(const Settings& settings, const wavescan_consumer_request& request)
      : Handle(settings), on_drain(request.on_drain), context(request.context) {}

  std::optional<ControlBlock> block;  ///< Set before the caller gets the handle.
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
    const MutableBytes memory = TRY(borrow_to_write(given.block, given.block_size));
    const BlockSettings settings{given.capacity, given.watermark, static_cast<SignalRule>(given.signal_rule),
                                 std::to_array(given.signal_addresses)};
    wavescan_consumer* const made = TRY(Handle::create<wavescan_consumer>(options, given));
    // Last, so that a call that fails has not written to the block.
    const Result<ControlBlock> block = ControlBlock::create(memory, settings, std::to_array(given.signal_values));
    if (!block) Handle::destroy(made);
    const ControlBlock ready = TRY(block);
    made->block = ready;
    return made;
  });
}

wavescan_status wavescan_consumer_step(wavescan_consumer* consumer, uint32_t* state, wavescan_error* error) {
  const wavescan_status status = Handle::feed(consumer, nullptr, 0, error, [&](Bytes /*nothing*/) -> Result<> {
    TRY(require(state));
    const auto deliver = [&](Bytes records) {
      return go_on_if_zero(consumer->on_drain(consumer->context, records.data(), records.size()));
    };
    *state = std::to_underlying(TRY(consumer->consumer.step(*consumer->block, deliver)));
    return {};
  });
  // Unlike a stream's handle, a consumer stays usable after an error, since the GPU goes on sampling.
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

wavescan_status wavescan_consumer_counts(const wavescan_consumer* consumer, wavescan_sample_counts* counts,
                                         wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    TRY(Handle::check(consumer));
    const auto [delivered, lost, abandoned, drains] = consumer->consumer.counts();
    return write_sized({0, delivered, lost, abandoned, drains}, counts);
  });
}

wavescan_status wavescan_consumer_destroy(wavescan_consumer* consumer) { return Handle::destroy(consumer); }
