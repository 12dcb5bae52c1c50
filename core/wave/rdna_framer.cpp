#include "core/wave/rdna_framer.hpp"

#include "core/wave/token_queue.hpp"

namespace wavescan {
namespace {

constexpr std::size_t tile = TokenMarks::tile;
constexpr std::size_t lane_rows = TokenMarks::lane_rows;

/// The row that holds the nibble at `place`.
std::size_t row_of(std::size_t place) { return (place + 1) / 2; }

/// How many lanes from `row` on lie so far inside the input that their tokens are whole, and can be loaded.
std::size_t lanes_from(Bytes bytes, std::size_t row) {
  return saturating_subtract(bytes.size(), row + TokenMarks::overreach) / lane_rows;
}

/// Adds a token that starts where the block ends.
void list(std::uint64_t word, std::uint8_t filler_time, RdnaFramer::Framed& framed, RdnaBlock& block) {
  const bool is_whole = framed.end % 2 == 0;
  block.token_words[framed.tokens] = wrapping_cast<std::int32_t>(wrapping_shift_left(word, is_whole ? 8 : 4));
  block.notes[framed.tokens] = static_cast<std::int32_t>(token_note::row.put(row_of(framed.end) - framed.start / 2) |
                                                         (is_whole ? token_mark::whole : 0U) | filler_time);
}

}  // namespace

RdnaFramer::RdnaFramer(const RdnaRoutines& routines, const TokenTable& table) : routines_(&routines), table_(&table) {
  for (std::size_t first = 0, row = 0; first < 16; ++first) {
    TokenSteps::ByNibble by_second{};
    for (std::size_t second = 0; second < 16; ++second) {
      const TokenShape& shape = table.shape(16 * second + first);
      const bool is_unknown = shape.kind == Kind::unknown;
      const bool is_irregular = is_unknown || (shape.kind == Kind::wave_start_ext && table.has_extensions());
      steps_.by_byte[16 * second + first] = by_second[second] =
          static_cast<std::uint8_t>((is_unknown ? 1 : shape.nibbles - 1) + (is_irregular ? TokenSteps::irregular : 0));
    }
    steps_.time_biases[first] = token_mark::full;
    if (std::ranges::count(by_second, by_second[0]) != 16) {
      steps_.row_masks[row][first] = 0xFF;
      steps_.by_second[row++] = by_second;
      continue;
    }
    steps_.by_first[first] = by_second[0];
    if (const TokenShape& shape = table.shape(first); shape.nibbles <= 2 && passes_only_time(shape.kind)) {
      Expects(shape.delta_mask == 0 || shape.delta_shift == 4);
      steps_.time_masks[first] = static_cast<std::uint8_t>(shape.delta_mask);
      steps_.time_biases[first] = shape.delta_bias;
    }
  }
}

[[gnu::noinline]] void RdnaFramer::mark(Bytes bytes, std::size_t row, TokenMarks& marks) {
  first_row_ = std::max(row, tile);
  end_row_ = first_row_ + std::min(lanes_from(bytes, first_row_), routines_->marking_lanes) * lane_rows;
  if (end_row_ == first_row_) return;
  const Bytes input = bytes.first(end_row_).subspan(first_row_ - tile);
  // SAFETY: the pointers and the count are those of checked spans.
  std::copy_n(input.data(), input.size(), gsl::as_writable_bytes(gsl::span(marks.rows)).first(input.size()).data());
  routines_->mark_tokens(steps_, marks);
}

// Lists the rest of the lane in which the block ends, or as far as its next irregular token. Returns false, and lists
// nothing, unless the lane is known to be in step there.
bool RdnaFramer::take_lane(Bytes bytes, Framed& framed, RdnaBlock& block) const {
  const TokenMarks& marks = block.marks;
  const std::size_t row = row_of(framed.end);
  if (row < first_row_ || row >= end_row_ || framed.extension_open) return false;
  const std::size_t lane = (row - first_row_) / lane_rows;
  const std::size_t lane_row = first_row_ + lane * lane_rows;
  const bool has_irregular = (marks.steps_seen[lane] & TokenSteps::irregular) != 0;
  if (has_irregular && !is_regular(load_at_nibble(bytes, framed.end))) return false;
  const bool is_at_entry = framed.end == 2 * lane_row - 1 + marks.entries[lane];
  const unsigned in_step = token_mark::listed | (framed.end % 2 == 0 ? token_mark::whole : 0U);
  if (!is_at_entry && (marks.rows[tile + row - first_row_] & (token_mark::listed | token_mark::whole)) != in_step)
    return false;

  constexpr std::size_t extent = ListingJob::Lane::extent;
  ListingJob job{bytes.subspan(lane_row - 1).first<extent>(),
                 gsl::as_bytes(gsl::span(marks.rows)).subspan(tile + lane * lane_rows).first<extent>(),
                 wrapping_cast<std::int32_t>(wrapping_subtract(lane_row, framed.start / 2)), row - lane_row};
  // The copy for the next marking then finds its input in the cache.
  if (const std::size_t ahead = lane_row + (end_row_ - first_row_); ahead + lane_rows < bytes.size()) {
    for (std::size_t at = 0; at < lane_rows; at += 64) __builtin_prefetch(&bytes[ahead + at], 0, 2);
  }

  for (bool has_passed_fillers = !is_at_entry; job.first_row < lane_rows; job.first_row = job.end_row) {
    job.end_row = has_irregular ? job.first_row / tile * tile + tile : lane_rows;
    const std::size_t first = std::exchange(framed.tokens, routines_->list_marked(job, block, framed.tokens));
    if (std::exchange(has_passed_fillers, false)) block.notes[first] &= ~(token_mark::full - 1);
    for (std::size_t token = first; has_irregular && token < framed.tokens; ++token) {
      if (is_regular(load_at_nibble(bytes, framed.place_of(block.notes[token])))) continue;
      framed.end_before(token, block);
      return true;
    }
  }
  framed.end = 2 * (lane_row + lane_rows) - 1 + marks.exits[lane];
  list(0, marks.times_left[lane], framed, block);
  ++framed.tokens;
  return true;
}

// Returns false if the input ends before the token does.
bool RdnaFramer::take_token(Bytes bytes, ExtensionReading reading, Framed& framed, RdnaBlock& block) const {
  const std::uint64_t word = load_at_nibble(bytes, framed.end);
  const Frame token = frame_token(*table_, reading, word, framed.extension_open);
  if (framed.end + token.nibbles > 2 * bytes.size()) return false;
  list(word, 0, framed, block);
  framed.tokens += token.kind != Kind::extension && token.kind != Kind::nop ? 1 : 0;
  framed.end += token.nibbles;
  framed.extension_open = token.extension_open;
  return true;
}

[[gnu::flatten]] RdnaFramer::Framed RdnaFramer::frame(const TokenReader& reader, const Window& window,
                                                      std::size_t enough, RdnaBlock& block) {
  const std::size_t start = window.index_of(reader.cursor.position);
  Framed framed{.start = start, .end = start, .extension_open = reader.cursor.extension_open};
  const Bytes bytes = window.bytes;
  // A block that was cut short can have marked beyond its end.
  const bool has_gone_back = first_row_ > std::max(row_of(start), tile);
  if (std::exchange(marked_window_, window.start) != window.start || has_gone_back) first_row_ = end_row_ = 0;
  while (framed.tokens < RdnaBlock::enough_tokens && framed.end - start < enough) {
    if (row_of(framed.end) >= end_row_) mark(bytes, row_of(framed.end), block.marks);
    if (!take_lane(bytes, framed, block) && !take_token(bytes, reader.reading, framed, block)) break;
  }
  return framed;
}

}  // namespace wavescan
