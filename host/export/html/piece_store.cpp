#include "host/export/html/piece_store.hpp"

#include <algorithm>

namespace wavescan::host::html {

void PieceStore::note_loss(std::size_t trace, std::uint64_t time) {
  std::uint64_t& earliest = losses_.emplace(trace, time).first->second;
  earliest = std::min(earliest, time);
}

void PieceStore::keep(Rank rank, Piece piece) {
  if (limit_ && rank > *limit_) return note_loss(piece.trace, piece.time);
  size_ += piece.bytes.size();
  pieces_.emplace(rank, std::move(piece));
  while (size_ > budget_) {
    const auto last = std::prev(pieces_.end());
    size_ -= last->second.bytes.size();
    limit_ = last->first;
    note_loss(last->second.trace, last->second.time);
    pieces_.erase(last);
  }
}

void PieceStore::merge(PieceStore own, std::size_t trace, std::uint64_t weight) {
  if (own.limit_) note_loss(trace, own.limit_->first);
  std::uint64_t reached = 0;
  for (auto& [rank, piece] : own.pieces_) {
    reached += piece.bytes.size();
    keep({reached * weight, trace}, {trace, piece.time, std::move(piece.bytes)});
  }
}

std::map<std::size_t, KeptPieces> PieceStore::kept() const {
  std::map<std::size_t, KeptPieces> traces;
  for (const auto& [rank, piece] : pieces_) traces[piece.trace].bytes += piece.bytes;
  for (const auto& [trace, time] : losses_) traces[trace].until = time;
  return traces;
}

}  // namespace wavescan::host::html
