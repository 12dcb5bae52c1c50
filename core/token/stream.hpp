// Chunks in, tokens out.
#pragma once

#include <optional>

#include "core/token/reader.hpp"

namespace wavescan {

/// Reads every token of a stream. However the stream is split into chunks, the tokens are the same.
class TokenStream {
 public:
  using Visitor = FunctionRef<Result<>(const Token&)>;

  explicit TokenStream(Memory& memory, ExtensionReading reading = ExtensionReading::trailing_bytes,
                       const Limits& limits = {})
      : joiner_(memory), reading_(reading), limits_(limits) {}

  /// `last` marks the final chunk, which may be empty.
  [[nodiscard]] Result<> feed(Bytes chunk, bool last, Visitor visit);

  /// None until 8 bytes have been fed.
  [[nodiscard]] const std::optional<Header>& header() const { return header_; }

  /// After the last chunk, the bits of an incomplete last token. Good traces often have one.
  [[nodiscard]] std::uint64_t leftover_bits() const { return joiner_.bits_after(reader_.cursor.position); }

  /// How often the other ExtensionReading would have put the token after a WAVE_START_EXT somewhere else.
  [[nodiscard]] std::uint64_t disputed_extensions() const { return disputed_; }

 private:
  [[nodiscard]] Result<ByteOffset> read(const Window& window, Visitor visit);
  void compare_readings(const Token& token);

  ChunkJoiner joiner_;
  ExtensionReading reading_;
  Limits limits_;
  std::optional<Header> header_;
  TokenReader reader_;
  /// Set from a WAVE_START_EXT to the next token that is no NOP: how many bytes its `alloc` bit still promises.
  std::optional<unsigned> promised_bytes_;
  std::uint64_t disputed_ = 0;
};

}  // namespace wavescan
