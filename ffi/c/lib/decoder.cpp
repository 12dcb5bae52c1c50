#include "core/stitch/decoder.hpp"

#include "core/base/text.hpp"
#include "ffi/c/lib/code.hpp"
#include "ffi/c/lib/decoded.hpp"

namespace wavescan::ffi {

class DecoderHandle : public Handle, InstructionSource {
 public:
  DecoderHandle(const Settings& settings, const Receiver& receiver, const wavescan_decode_request& request)
      : Handle(settings),
        sender_(memory, receiver),
        find_code_(request.find_code),
        code_context_(request.code_context),
        code_(request.code),
        decoder_(memory, settings.trace, wanted_by(request), sender_,
                 find_code_ != nullptr || code_ != nullptr ? static_cast<InstructionSource*>(this) : nullptr,
                 settings.backend) {}

  Result<> consume(Bytes chunk, bool last) {
    TRY(sender_.flush(decoder_.feed(chunk, last)));
    finished_ = last;
    return {};
  }

  [[nodiscard]] wavescan_verdict verdict() const {
    return to_c(decoder_.verdict(), finished_ && decoder_.verdict().is_complete());
  }

 private:
  Result<MachineCode> code_at(Pc pc) override { return code_ != nullptr ? code_->source.find(pc) : MachineCode{}; }

  Result<std::optional<InstructionText>> read(Pc pc) override {
    if (find_code_ == nullptr) return std::nullopt;
    wavescan_instruction_text found{};
    TRY(go_on_if_zero(find_code_(code_context_, pc.code_object_id, pc.address, &found)));
    if (found.text == nullptr) return std::nullopt;
    return InstructionText{as_text(TRY(borrow(found.text, found.text_size))), found.size_bytes};
  }

  RecordSender sender_;
  wavescan_code_callback find_code_;
  void* code_context_;
  const wavescan_code* code_;
  bool finished_ = false;
  Decoder decoder_;
};

}  // namespace wavescan::ffi

using namespace wavescan;
using namespace wavescan::ffi;

struct wavescan_decoder final : DecoderHandle {
  using DecoderHandle::DecoderHandle;
};

wavescan_status wavescan_decoder_create(const wavescan_options* options, const wavescan_decode_request* request,
                                        wavescan_decoder** decoder, wavescan_error* error) {
  return report_creation(decoder, error, [&]() -> Result<wavescan_decoder*> {
    const wavescan_decode_request asked = TRY(read_sized(request));
    TRY(check_request(asked));
    const Receiver receiver{asked.kinds, asked.on_records, asked.context};
    return Handle::create<wavescan_decoder>(options, receiver, asked);
  });
}

wavescan_status wavescan_decoder_feed(wavescan_decoder* decoder, const void* data, size_t size, bool last,
                                      wavescan_error* error) {
  return Handle::feed(decoder, data, size, error, [&](Bytes chunk) { return decoder->consume(chunk, last); });
}

wavescan_status wavescan_decoder_verdict(const wavescan_decoder* decoder, wavescan_verdict* verdict,
                                         wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    TRY(Handle::check(decoder));
    return write_sized(decoder->verdict(), verdict);
  });
}

wavescan_status wavescan_decoder_destroy(wavescan_decoder* decoder) { return Handle::destroy(decoder); }
