// The calls of c_calls that concern PC samples, names and bad options.
#pragma once

#include <string>

#include "fuzz/support/input.hpp"
#include "tests/c_api/client.hpp"

namespace wavescan::support {

class SampleCaller {
 public:
  static constexpr unsigned calls = 8;

  SampleCaller(Bytes data, Random& random, wavescan_error& error) : data_(data), random_(random), error_(&error) {}
  SampleCaller(const SampleCaller&) = delete;
  ~SampleCaller() { wavescan_consumer_destroy(consumer_); }

  wavescan_status perform(unsigned call) {
    switch (call) {
      case 0: return decode();
      case 1: return create_consumer();
      case 2: {
        // The device may have written anything.
        block_[random_.below(8)] = load_padded(data_, random_.below(data_.size() + 1)) >> random_.below(64);
        signals_[random_.below(2)] = 0;
        [[fallthrough]];
      }
      case 3: {
        std::uint32_t state = 0;
        return wavescan_consumer_step(consumer_, &state, error_);
      }
      case 4:
        return random_.one_in(2) ? wavescan_consumer_flush(consumer_, error_)
                                 : wavescan_consumer_abandon(consumer_, error_);
      case 5: {
        wavescan_sample_counts counts{.struct_size = sizeof counts};
        return wavescan_consumer_counts(consumer_, &counts, error_);
      }
      case 6: return use_bad_options();
      default: return ask_for_names();
    }
  }

 private:
  static constexpr std::uint32_t most_records = 4;

  wavescan_status decode() {
    const char* const target =
        random_.pick(std::array{"gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250", ""});
    const auto count = [](void* total, const wavescan_records* records) {
      *static_cast<std::uint64_t*>(total) += records->count;
      return 0;
    };
    std::uint64_t delivered = 0;
    wavescan_pc_sample_counts counts{.struct_size = sizeof counts};
    const ByteVector records = copy_of(data_);
    const wavescan_status status =
        wavescan_decode_pc_samples(target, static_cast<std::uint32_t>(random_.below(4)), records.data(), records.size(),
                                   count, &delivered, &counts, error_);
    ensure(counts.valid == delivered);
    return status;
  }

  wavescan_status create_consumer() {
    wavescan_consumer_destroy(consumer_);
    const auto near = [&](std::uint32_t most) { return static_cast<std::uint32_t>(random_.below(most + 2)); };
    const wavescan_consumer_request request{
        .struct_size = sizeof request,
        .block = gsl::as_writable_bytes(gsl::span<std::uint64_t>(block_)).subspan(random_.one_in(8) ? 1 : 0).data(),
        .block_size = WAVESCAN_CONSUMER_BLOCK_SIZE(most_records),
        .capacity = near(most_records),
        .watermark = near(1),
        .signal_rule = near(WAVESCAN_SIGNAL_AT_LEAST),
        .signal_values = {&signals_[0], &signals_[1]},
        .on_drain = [](void* /*context*/, const void* /*data*/, std::size_t size) {
          ensure(size != 0 && size <= most_records * std::size_t{64});
          return 0;
        }};
    return wavescan_consumer_create(nullptr, &request, &consumer_, error_);
  }

  wavescan_status use_bad_options() {
    wavescan_options options{.struct_size = sizeof options};
    const std::string text = "?" + std::string(first_of(as_text(data_), random_.below(12)));
    if (random_.one_in(5)) {
      options.release = heap.release;
    } else {
      *random_.pick(std::array{&options.target, &options.compat, &options.wave_start_ext, &options.simd}) =
          text.c_str();
    }
    wavescan_listing* listing = nullptr;
    const wavescan_status status = wavescan_listing_create(&options, nullptr, 0, &listing, error_);
    ensure(status == WAVESCAN_INVALID_ARGUMENT && listing == nullptr);
    return status;
  }

  wavescan_status ask_for_names() {
    const auto first = static_cast<std::uint32_t>(random_.one_in(2) ? 0 : random_.below(UINT32_MAX - 20));
    for (const auto name_of :
         {wavescan_generation_name, wavescan_event_kind_name, wavescan_category_name, wavescan_wave_state_name,
          wavescan_stitch_problem_name, wavescan_family_name, wavescan_dump_format_name, wavescan_severity_name,
          wavescan_issued_type_name, wavescan_stall_reason_name}) {
      for (std::uint32_t value = first; value < first + 20; ++value) ensure(!std::string_view(name_of(value)).empty());
    }
    wavescan_header header{.struct_size = sizeof header};
    const ByteVector start = copy_of(data_);
    return wavescan_detect(start.data(), start.size(), &header, error_);
  }

  Bytes data_;
  Random& random_;
  wavescan_error* error_;
  std::vector<std::uint64_t> block_ = std::vector<std::uint64_t>(WAVESCAN_CONSUMER_BLOCK_SIZE(most_records) / 8 + 1);
  std::array<std::int64_t, 2> signals_{};
  wavescan_consumer* consumer_ = nullptr;
};

}  // namespace wavescan::support
