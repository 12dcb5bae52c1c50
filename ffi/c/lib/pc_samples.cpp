#include "ffi/c/lib/pc_samples.hpp"

#include "core/base/chips.hpp"
#include "core/sample/record.hpp"

using namespace wavescan;
using namespace wavescan::ffi;

wavescan_status wavescan_decode_pc_samples(const char* target, uint32_t method, const void* data, size_t size,
                                           wavescan_records_callback on_records, void* context,
                                           wavescan_pc_sample_counts* counts, wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    if (target == nullptr || on_records == nullptr) return fail(Cause::null_argument);
    if (method > WAVESCAN_SAMPLING_STOCHASTIC) return fail(Cause::unknown_request);
    if (counts != nullptr) TRY(write_sized({}, counts));
    const Bytes records = TRY(borrow(data, size));
    const GpuTarget gpu = TRY(parse_known_target(target));
    const bool detects = method == WAVESCAN_SAMPLING_DETECT;
    RecordReader reader(
        TRY(RecordFormat::of(gpu, detects ? guess_method(gpu, records) : static_cast<SamplingMethod>(method))));

    std::array<wavescan_pc_sample, 64> held{};
    std::size_t count = 0;
    const auto flush = [&] {
      const wavescan_records batch{WAVESCAN_PC_SAMPLES, held.data(), std::exchange(count, 0U), sizeof(held[0])};
      return go_on_if_zero(batch.count == 0 ? 0 : on_records(context, &batch));
    };
    TRY(reader.feed(records, [&](const Sample& sample) {
      held[count++] = to_c(sample);
      return count == held.size() ? flush() : Result<>{};
    }));
    TRY(flush());
    if (counts == nullptr) return {};
    const auto [valid, invalid, blank] = reader.counts();
    return write_sized({0, valid, invalid, blank, reader.partial_bytes()}, counts);
  });
}
