// Any sequence of calls into libwavescan gives statuses, keeps to its budget and leaks nothing.
// The input is a count, that many steps of two bytes (a call and the seed of its arguments), and then the data to feed.
#include <string_view>

#include "core/code/elf_writer.hpp"
#include "fuzz/c_api/packet_calls.hpp"
#include "fuzz/c_api/sample_calls.hpp"
#include "fuzz/support/input.hpp"
#include "tests/c_api/client.hpp"

namespace wavescan::support {
namespace {

class Caller {
 public:
  explicit Caller(Bytes data) : data_(data) {}

  void step(std::uint8_t call, std::uint8_t seed) {
    random_ = Random(seed);
    stopped_ = false;
    error_ = {};
    const unsigned chosen = call % (trace_calls + PacketCaller::calls);
    const wavescan_status status = call >= first_sample_call ? samples_.perform(call % SampleCaller::calls)
                                   : chosen < trace_calls    ? perform(chosen)
                                                             : packets_.perform(chosen - trace_calls);
    ensure(status == error_.status && (status == WAVESCAN_OK) == std::string_view(error_.message).empty());
    ensure(!stopped_ || status != WAVESCAN_OK);
  }

 private:
  static constexpr unsigned trace_calls = 16;
  static constexpr unsigned first_sample_call = 192;

  /// A handle with its own allocator and callbacks, which outlive it.
  template <class Owner>
  struct Client {
    Ledger ledger;
    Inbox inbox;
    std::uint64_t budget = 0;
    std::size_t fed = 0;
    Owner owner;
  };

  /// A code object with the end of the input for its code, or the input itself.
  wavescan_status add_code() {
    const wavescan_options options = renew(code_, wavescan_code_destroy);
    if (const wavescan_status status = wavescan_code_create(&options, code_.owner.reset(), &error_)) return status;
    TestMemory memory;
    const Buffer<std::byte> elf =
        must(write_elf(memory, 0, 0x1000, data_.last(std::min<std::size_t>(data_.size(), 1024)), {}));
    const Bytes file = random_.one_in(4) ? data_ : elf.span();
    return wavescan_code_add(code_.owner, random_.below(8), random_.one_in(2) ? 0 : offset(), file.data(), file.size(),
                             &error_);
  }

  wavescan_status perform(unsigned call) {
    switch (call) {
      case 0: {
        const wavescan_options options = renew(scanner_, wavescan_scanner_destroy);
        const wavescan_scan_request request = scanner_.inbox.scan_request(kinds(scan_kinds), random_.below(5));
        return wavescan_scanner_create(&options, &request, scanner_.owner.reset(), &error_);
      }
      case 1: {
        const wavescan_options options = renew(decoder_, wavescan_decoder_destroy);
        wavescan_decode_request request = decoder_.inbox.decode_request(kinds(decode_kinds), listing_.owner);
        request.flags = random_.below(4);
        request.code = code_.owner;
        return wavescan_decoder_create(&options, &request, decoder_.owner.reset(), &error_);
      }
      case 2: {
        const wavescan_options options = renew(cutter_, wavescan_cutter_destroy);
        return wavescan_cutter_create(&options, Inbox::write, &cutter_.inbox, cutter_.owner.reset(), &error_);
      }
      case 3: {
        const wavescan_options options = renew(locator_, wavescan_locator_destroy);
        const auto unit = static_cast<std::uint32_t>(random_.between(1, 3));
        const std::uint64_t begin = random_.one_in(2) ? random_.below(4) : offset();
        return wavescan_locator_create(&options, unit, begin, offset(), locator_.owner.reset(), &error_);
      }
      case 4: {
        decoder_.owner.reset();  // It may be using the old code or listing.
        if (random_.one_in(2)) return add_code();
        const wavescan_options options = renew(listing_, wavescan_listing_destroy);
        const Bytes text = data_.last(std::min(data_.size(), 4 * random_.below(256)));
        return wavescan_listing_create(&options, text.data(), text.size(), listing_.owner.reset(), &error_);
      }
      case 5: return feed(scanner_, wavescan_scanner_feed);
      case 6: return feed(decoder_, wavescan_decoder_feed);
      case 7: return feed(cutter_, wavescan_cutter_feed);
      case 8: return feed(locator_, wavescan_locator_feed);
      case 9: {
        const std::uint64_t begin = offset();
        return wavescan_cutter_add(cutter_.owner, begin, offset(), &error_);
      }
      case 10: {
        const wavescan_status status = wavescan_cutter_resume(cutter_.owner, scanner_.owner, &error_);
        if (status == WAVESCAN_OK) cutter_.fed = scanner_.fed;
        return status;
      }
      case 11: {
        std::uint64_t begin = 0;
        std::uint64_t end = 0;
        const wavescan_status status = wavescan_locator_range(locator_.owner, &begin, &end, &error_);
        ensure(wavescan_locator_done(locator_.owner) == (status == WAVESCAN_OK || status == WAVESCAN_NO_MATCH));
        return status == WAVESCAN_OK ? wavescan_cutter_add(cutter_.owner, begin, end, &error_) : status;
      }
      case 12: {
        wavescan_scan_info info{.struct_size = std::min(random_.below(4 * sizeof info), sizeof info)};
        return wavescan_scanner_info(scanner_.owner, &info, &error_);
      }
      case 13: {
        wavescan_verdict verdict{.struct_size = std::min(8 * random_.below(sizeof verdict), sizeof verdict)};
        return wavescan_decoder_verdict(decoder_.owner, &verdict, &error_);
      }
      case 14: scanner_.owner.reset(); [[fallthrough]];
      default: {
        wavescan_header header{.struct_size = sizeof header};
        const ByteVector first = copy_of(data_.first(std::min(data_.size(), random_.below(12))));
        return wavescan_detect(first.data(), first.size(), &header, &error_);
      }
    }
  }

  /// Destroys the client's handle, and gives the options of its next.
  template <class Owner, class Destroy>
  wavescan_options renew(Client<Owner>& client, Destroy destroy) {
    client.owner.reset();
    ensure(client.ledger.held == 0);
    client.ledger = {.doomed = random_.one_in(4) ? random_.below(24) : SIZE_MAX};
    client.fed = 0;
    client.inbox = {.answer = [this, &client, destroy, stops = random_.one_in(4)] {
      ensure(!stopped_ && destroy(client.owner) == WAVESCAN_INVALID_ARGUMENT);
      stopped_ = stops && random_.one_in(3);
      return stopped_ ? 1 : 0;
    }};
    wavescan_options options = client.ledger.options();
    options.memory_budget = client.budget = random_.one_in(4) ? random_.between(1, 1U << 19U) : 1U << 26U;
    if (random_.one_in(16)) options.target = "gfx950";
    if (random_.one_in(4)) options.compat = "0.1.6";
    if (random_.one_in(4)) options.wave_start_ext = "alloc";
    if (random_.one_in(2)) options.simd = "scalar";
    if (random_.one_in(4)) options.max_code_objects = random_.below(4);
    if (random_.one_in(4)) options.max_clock_lookahead = random_.below(64);
    return options;
  }

  template <class Owner, class Feed>
  wavescan_status feed(Client<Owner>& client, Feed function) {
    const Bytes rest = data_.subspan(client.fed);
    const ByteVector chunk = copy_of(rest.first(std::min(rest.size(), random_.below(2U << random_.below(16)))));
    client.fed += chunk.size();
    const bool last = random_.one_in(client.fed == data_.size() ? 2 : 16);
    const wavescan_status status = function(client.owner, chunk.data(), chunk.size(), last, &error_);
    ensure(client.ledger.peak <= client.budget);
    if (status != WAVESCAN_OK) {
      wavescan_error again{};
      ensure(function(client.owner, nullptr, 0, true, &again) == status);
      ensure(again.offset == error_.offset && again.message == error_.message);
    }
    return status;
  }

  std::uint64_t kinds(std::uint64_t offered) { return random_.next() & (random_.one_in(32) ? UINT64_MAX : offered); }

  std::uint64_t offset() {
    return random_.one_in(4) ? WAVESCAN_NONE - random_.below(2) : random_.below(data_.size() + 2);
  }

  Bytes data_;
  Random random_{0};
  wavescan_error error_{};
  bool stopped_ = false;
  Client<OwnedListing> listing_;
  Client<OwnedCode> code_;
  Client<OwnedScanner> scanner_;
  Client<OwnedLocator> locator_;
  Client<OwnedCutter> cutter_;
  Client<OwnedDecoder> decoder_;
  PacketCaller packets_{data_, random_, error_};
  SampleCaller samples_{data_, random_, error_};
};

}  // namespace

std::size_t start_of_trace(Bytes input) { return input.empty() ? 0 : 1 + 2 * std::to_integer<std::size_t>(input[0]); }

}  // namespace wavescan::support

WAVESCAN_FUZZ(input) {
  if (input.empty()) return;
  const std::size_t steps = std::min(std::to_integer<std::size_t>(input[0]), (input.size() - 1) / 2);
  wavescan::support::Caller caller(input.subspan(1 + 2 * steps));
  for (std::size_t step = 0; step < steps; ++step)
    caller.step(std::to_integer<std::uint8_t>(input[1 + 2 * step]), std::to_integer<std::uint8_t>(input[2 + 2 * step]));
}
