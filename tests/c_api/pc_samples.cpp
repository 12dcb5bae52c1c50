#include <doctest/doctest.h>

#include "tests/c_api/client.hpp"
#include "tests/sample/helpers.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// A driver tool's side of the double buffer. The test plays the GPU through `gpu`.
struct SamplingTool {
  SamplingTool() { REQUIRE(wavescan_consumer_create(nullptr, &request, &consumer, nullptr) == WAVESCAN_OK); }
  ~SamplingTool() { CHECK(wavescan_consumer_destroy(consumer) == WAVESCAN_OK); }

  static int on_drain(void* context, const void* data, size_t size) {
    auto& self = *static_cast<SamplingTool*>(context);
    CHECK(wavescan_consumer_flush(self.consumer, nullptr) == WAVESCAN_INVALID_ARGUMENT);
    if (self.refuses) return 1;
    for (const std::uint64_t number : TestBlock::numbers_in({static_cast<const std::byte*>(data), size}))
      self.got.push_back(number);
    return 0;
  }

  std::uint32_t step() {
    std::uint32_t state = 0;
    wavescan_consumer_step(consumer, &state, &error);
    return state;
  }

  TestBlock gpu{{3, 1, SignalRule::previous_equal}};
  wavescan_consumer_request request{.struct_size = sizeof(request),
                                    .block = gpu.words.data(),
                                    .block_size = WAVESCAN_CONSUMER_BLOCK_SIZE(3),
                                    .capacity = 3,
                                    .watermark = 1,
                                    .signal_rule = WAVESCAN_SIGNAL_PREVIOUS_EQUAL,
                                    .signal_values = {&gpu.signals[0], &gpu.signals[1]},
                                    .signal_addresses = {0xA000, 0xB000},
                                    .on_drain = on_drain,
                                    .context = this};
  wavescan_consumer* consumer = nullptr;
  wavescan_error error{};
  std::vector<std::uint64_t> got;
  bool refuses = false;
};

}  // namespace

TEST_CASE("a C program drains, flushes and abandons") {
  SamplingTool tool;
  CHECK((tool.gpu.words[3] == 0xA000 && tool.gpu.words[5] == 0xB000));
  const auto produce = [&](std::uint64_t number) { produce_sample(tool.gpu.block, TestBlock::record(number)); };
  produce(1);
  CHECK(tool.step() == WAVESCAN_CONSUMER_IDLE);
  for (const std::uint64_t number : {2U, 3U, 4U}) produce(number);
  tool.refuses = true;
  CHECK((tool.step() == 0 && tool.error.status == WAVESCAN_STOPPED));
  tool.refuses = false;
  CHECK((tool.step() == WAVESCAN_CONSUMER_DRAINED && tool.gpu.signals[0] == 1));
  produce(5);
  CHECK(wavescan_consumer_flush(tool.consumer, nullptr) == WAVESCAN_OK);
  CHECK(tool.step() == WAVESCAN_CONSUMER_FLUSHED);

  CHECK(wavescan_consumer_abandon(tool.consumer, nullptr) == WAVESCAN_INVALID_ARGUMENT);
  SampleProducer().advance(tool.gpu.block, {});
  wavescan_consumer_flush(tool.consumer, nullptr);
  CHECK(tool.step() == WAVESCAN_CONSUMER_SETTLING);
  CHECK(wavescan_consumer_abandon(tool.consumer, nullptr) == WAVESCAN_OK);
  CHECK(tool.step() == WAVESCAN_CONSUMER_FLUSHED);

  CHECK(tool.got == std::vector<std::uint64_t>{1, 2, 3, 5});
  wavescan_sample_counts counts{.struct_size = sizeof(counts)};
  CHECK(wavescan_consumer_counts(tool.consumer, &counts, nullptr) == WAVESCAN_OK);
  CHECK((counts.delivered == 4 && counts.lost == 1 && counts.abandoned == 1 && counts.drains == 3));
}

TEST_CASE("wrong calls about PC samples are refused") {
  SamplingTool tool;
  const auto status_with = [&](const auto& change) {
    wavescan_consumer_request request = tool.request;
    change(request);
    wavescan_consumer* made = tool.consumer;
    const wavescan_status status = wavescan_consumer_create(nullptr, &request, &made, nullptr);
    CHECK(made == nullptr);
    return status;
  };
  CHECK(status_with([](auto& request) { --request.block_size; }) == WAVESCAN_INVALID_ARGUMENT);
  CHECK(status_with([](auto& request) { request.watermark = 3; }) == WAVESCAN_INVALID_ARGUMENT);
  CHECK(status_with([](auto& request) { request.signal_values[1] = nullptr; }) == WAVESCAN_INVALID_ARGUMENT);
  CHECK(status_with([](auto& request) { request.signal_rule = 3; }) == WAVESCAN_UNSUPPORTED);
  CHECK(wavescan_consumer_step(tool.consumer, nullptr, nullptr) == WAVESCAN_INVALID_ARGUMENT);
  CHECK(wavescan_consumer_step(nullptr, nullptr, nullptr) == WAVESCAN_INVALID_ARGUMENT);

  const auto decode = [](const char* target, std::uint32_t method) {
    const auto stop = [](void* /*context*/, const wavescan_records* /*records*/) { return 1; };
    return wavescan_decode_pc_samples(target, method, TestBlock::record(1).data(), 64, stop, nullptr, nullptr, nullptr);
  };
  CHECK(decode("gfx90a", WAVESCAN_SAMPLING_DETECT) == WAVESCAN_STOPPED);
  CHECK(decode("gfx90a", WAVESCAN_SAMPLING_STOCHASTIC) == WAVESCAN_INVALID_ARGUMENT);
  CHECK(decode(nullptr, 0) == WAVESCAN_INVALID_ARGUMENT);
  CHECK(decode("gfx942", 3) == WAVESCAN_UNSUPPORTED);
  CHECK(std::string_view(wavescan_stall_reason_name(WAVESCAN_STALL_BARRIER_WAIT)) == "barrier_wait");
  CHECK(std::string_view(wavescan_issued_type_name(WAVESCAN_ISSUED_EXPORT)) == "export");
}
