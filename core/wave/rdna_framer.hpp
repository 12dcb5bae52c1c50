// gfx10 and later: lists the tokens of a block, from the marks of the vector routines where those can be trusted.
#pragma once

#include "core/token/reader.hpp"
#include "core/wave/vector/routines.hpp"

namespace wavescan {

class RdnaFramer {
 public:
  /// The tokens that have been listed. Places count nibbles from the window's start.
  struct Framed {
    std::size_t start = 0;
    std::size_t end = 0;
    std::size_t tokens = 0;
    bool extension_open = false;

    /// Of the token that has this note.
    [[nodiscard]] std::size_t place_of(std::int32_t note) const {
      const auto bits = wrapping_cast<std::uint32_t>(note);
      return 2 * (start / 2 + token_note::row.get(bits)) + bits / token_mark::whole % 2 - 1;
    }
    /// Ends the block before one of its tokens, which stays as a NOP for the time of the fillers before it.
    void end_before(std::size_t token, RdnaBlock& block) {
      block.token_words[token] = 0;
      end = place_of(block.notes[token]);
      tokens = token + 1;
      extension_open = false;  // Or this token would have been an extension, or has closed it.
    }
  };

  RdnaFramer(const RdnaRoutines& routines, const TokenTable& table);

  /// Lists the tokens from the reader's position on, until they take `enough` nibbles or the block is full.
  [[nodiscard]] Framed frame(const TokenReader& reader, const Window& window, std::size_t enough, RdnaBlock& block);

 private:
  void mark(Bytes bytes, std::size_t row, TokenMarks& marks);
  [[nodiscard]] bool take_lane(Bytes bytes, Framed& framed, RdnaBlock& block) const;
  [[nodiscard]] bool take_token(Bytes bytes, ExtensionReading reading, Framed& framed, RdnaBlock& block) const;
  [[nodiscard]] bool is_regular(std::uint64_t first_bits) const {
    return (steps_.by_byte[first_bits % 256] & TokenSteps::irregular) == 0;
  }

  const RdnaRoutines* routines_;
  const TokenTable* table_;
  TokenSteps steps_;
  ByteOffset marked_window_;
  // The rows of that window that have marks.
  std::size_t first_row_ = 0;
  std::size_t end_row_ = 0;
};

}  // namespace wavescan
