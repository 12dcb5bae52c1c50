#include "core/token/stream.hpp"

namespace wavescan {

Result<> TokenStream::feed(Bytes chunk, bool last, Visitor visit) {
  return joiner_.feed(chunk, last, [&](const Window& window) { return read(window, visit); });
}

Result<ByteOffset> TokenStream::read(const Window& window, Visitor visit) {
  if (!header_) {
    header_ = TRY(header_of(window));
    if (!header_) return window.start;
    reader_ = TokenReader(*header_, reading_, limits_);
  }
  while (const std::optional<Token> token = reader_.next(window)) {
    if (token->kind == Kind::header) header_ = TRY(header_->followed_by(*token));
    if (reader_.table->has_extensions()) compare_readings(*token);
    TRY(visit(*token));
  }
  return reader_.cursor.position.byte();
}

// The readings agree if exactly as many odd bytes trail the 40 bits as `alloc` promises.
void TokenStream::compare_readings(const Token& token) {
  const auto expect = [&](bool odd, bool keeps_open) {
    const bool agreed = odd == (*promised_bytes_ == 1);
    if (!agreed) ++disputed_;
    promised_bytes_ = agreed && keeps_open ? std::optional(0U) : std::nullopt;
  };
  if (promised_bytes_) {
    const bool odd = token.kind == Kind::new_pc || token.word % 2 != 0;  // A NEW_PC's word lacks its odd prefix.
    expect(odd, odd || token.kind == Kind::nop);
  }
  if (token.kind != Kind::wave_start_ext) return;
  promised_bytes_ = token.as<unsigned>(Field::alloc);
  if (token.nibbles == 12) expect(bit(40).get(token.word) != 0, true);
}

}  // namespace wavescan
