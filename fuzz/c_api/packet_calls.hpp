// The calls of c_calls that concern dumps, command buffers and targets.
#pragma once

#include <string>

#include "core/base/text.hpp"
#include "fuzz/support/input.hpp"
#include "tests/c_api/client.hpp"

namespace wavescan::support {

class PacketCaller {
 public:
  static constexpr unsigned calls = 8;

  PacketCaller(Bytes data, Random& random, wavescan_error& error)
      : data_(data), random_(random), error_(&error), buffer_(copy_of(data)) {}

  wavescan_status perform(unsigned call) {
    wavescan_command_layout layout{.struct_size = sizeof layout};
    switch (call) {
      case 0: return explain();
      case 1: {
        wavescan_aql_line line{};
        const ByteVector packet = copy_of(data_.last(std::min(data_.size(), random_.between(60, 256))));
        const wavescan_status status = wavescan_format_aql(packet.data(), packet.size(), &line, error_);
        ensure((status == WAVESCAN_OK) == (packet.size() >= 64));
        return status;
      }
      case 2: {
        wavescan_target target{.struct_size = sizeof target};
        return wavescan_find_target(std::string(first_of(as_text(data_), random_.below(40))).c_str(), &target, error_);
      }
      case 3: {
        builder_.reset();
        buffer_ = random_.one_in(4) ? ByteVector() : ByteVector(random_.below(4096));
        return wavescan_command_builder_create(nullptr, buffer_.data(), buffer_.size(), builder_.reset(), error_);
      }
      case 4: return take_step();
      case 5: return within_buffer(wavescan_command_builder_finalize(builder_, size(), &layout, error_), layout.stop);
      case 6:
        return within_buffer(wavescan_import_command_buffer(buffer_.data(), buffer_.size(), &layout, error_),
                             layout.stop);
      default:
        return within_buffer(wavescan_fetch_double_read(buffer_.data(), buffer_.size(), &layout.read, error_),
                             layout.read);
    }
  }

 private:
  wavescan_status explain() {
    Ledger ledger{.doomed = random_.one_in(4) ? random_.below(8) : SIZE_MAX};
    wavescan_options options = ledger.options();
    options.max_indirect_dwords = 1U << 12U;
    options.max_explained_traces = 1U << 8U;
    if (random_.one_in(2)) options.target = random_.one_in(2) ? "gfx942" : "gfx1201";
    std::uint64_t records_left = random_.one_in(4) ? random_.between(1, 64) : 1U << 14U;
    Inbox inbox{.answer = [&] {
      ensure(records_left != 0);
      return --records_left == 0 ? 1 : 0;
    }};
    wavescan_dump_request request = inbox.dump_request();
    const wavescan_mapped_memory itself{0, data_.data(), data_.size()};
    request.mapped = &itself;
    request.mapped_count = random_.below(2);
    request.format = static_cast<std::uint32_t>(random_.below(6));
    if (random_.one_in(4)) request.xccs = static_cast<std::uint32_t>(random_.below(10));
    if (request.xccs != 0) request.shader_engines = 32;
    wavescan_dump_info info{.struct_size = sizeof info};
    const wavescan_status status = wavescan_explain_dump(&options, &request, data_.data(), data_.size(), &info, error_);
    if (status != WAVESCAN_OK) return status;
    ensure(info.packets == inbox.all<wavescan_packet>(WAVESCAN_PACKETS).size());
    ensure(info.errors + info.warnings + info.notes == inbox.all<wavescan_finding>(WAVESCAN_FINDINGS).size());
    return status;
  }

  wavescan_status take_step() {
    wavescan_region first{};
    wavescan_region last{};
    switch (random_.below(4)) {
      case 0: return within_buffer(wavescan_command_builder_add_prefix(builder_, size(), &last, error_), last);
      case 1: return within_buffer(wavescan_command_builder_set_read(builder_, size(), &last, error_), last);
      case 2: return within_buffer(wavescan_command_builder_set_start(builder_, size(), &last, error_), last);
      default:
        return within_buffer(wavescan_command_builder_set_double_read(builder_, size(), &first, &last, error_), last);
    }
  }

  /// `region` is a reference, so that it is read after the call that fills it.
  [[nodiscard]] wavescan_status within_buffer(wavescan_status status, const wavescan_region& region) const {
    ensure(status != WAVESCAN_OK || buffer_.empty() || region.offset + region.size <= buffer_.size());
    return status;
  }

  std::uint64_t size() { return random_.one_in(8) ? random_.next() >> random_.below(64) : 4 * random_.below(200); }

  Bytes data_;
  Random& random_;
  wavescan_error* error_;
  ByteVector buffer_;  ///< Empty in a sizing pass.
  OwnedBuilder builder_;
};

}  // namespace wavescan::support
