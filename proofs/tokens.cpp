#include "proofs/any_clock.hpp"

#include "core/token/reader.hpp"
#include "core/token/table.cpp"

using namespace wavescan;
using namespace wavescan::proofs;

/// The linker takes this in place of the real one. It does anything that the proof `clock_look_ahead` allows.
bool Clock::look_ahead(const Window& window, NibbleOffset next) {
  Ensures(may_look_ahead(*this, window, next));
  *this = any_clock();
  const bool is_settled = any_bool();
  assume(has_looked_ahead(*this, window, is_settled));
  return is_settled;
}

/// From any state and any place in any window, the reader moves on by one token that lies within the window. Or else it
/// stays, because the window ends first.
extern "C" void token_reader(Generation generation) {
  const Window window = any_window();
  TokenReader reader;
  reader.table = &token_table(generation);
  reader.reading = any_bool() ? ExtensionReading::trailing_bytes : ExtensionReading::alloc_bit;
  reader.cursor = {any_place_in(window), any_number(), any_bool()};
  reader.clock = any_clock();
  const Cursor before = reader.cursor;
  const std::size_t left = 2 * window.bytes.size() - window.index_of(before.position);

  const std::optional<Token> token = reader.next(window);
  Ensures(is_sound(reader.clock));
  if (token) {
    Ensures(token->offset == before.position && token->end() == reader.cursor.position);
    Ensures(token->nibbles >= 1 && token->nibbles <= longest_token_nibbles && token->nibbles <= left);
    Ensures(static_cast<std::size_t>(token->kind) < kind_names.size());
  } else {
    Ensures(reader.cursor == before);
    Ensures((reader.clock.is_waiting() && !window.last) || left < longest_token_nibbles);
  }
}
