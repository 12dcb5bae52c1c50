// As much of each trace's timeline as fits a budget, from its start on.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace wavescan::host::html {

/// What is kept of one trace.
struct KeptPieces {
  std::string bytes;                   ///< The pieces, in the order of their times.
  std::optional<std::uint64_t> until;  ///< The time of the first that was dropped.
};

/// Keeps the pieces that rank first. What it ends with does not depend on the order of merges.
class PieceStore {
 public:
  explicit PieceStore(std::size_t budget) : budget_(budget) {}

  // For the store of one trace, where the earliest rank first. Equals go by the low 24 bits of their `group`, and then
  // in the order in which they were added.
  [[nodiscard]] bool wants(std::uint64_t time) const { return !limit_ || time < limit_->first; }
  void add(std::uint64_t time, std::string bytes, std::uint64_t group = 0) {
    keep({time, (group & 0xFF'FFFFU) << 40U | added_++}, {0, time, std::move(bytes)});
  }
  /// Before any is added.
  void drop_from(std::uint64_t time) { limit_ = {time, 0}; }

  /// For the store of all traces. Those that do not fit get shares in inverse proportion to their `weight`.
  void merge(PieceStore own, std::size_t trace, std::uint64_t weight);
  /// By trace.
  [[nodiscard]] std::map<std::size_t, KeptPieces> kept() const;

 private:
  using Rank = std::pair<std::uint64_t, std::uint64_t>;
  struct Piece {
    std::size_t trace = 0;
    std::uint64_t time = 0;
    std::string bytes;
  };

  void keep(Rank rank, Piece piece);
  void note_loss(std::size_t trace, std::uint64_t time);

  std::size_t budget_;
  std::size_t size_ = 0;
  std::uint64_t added_ = 0;
  std::map<Rank, Piece> pieces_;
  std::optional<Rank> limit_;                    ///< Of the first piece that was dropped.
  std::map<std::size_t, std::uint64_t> losses_;  ///< By trace, the earliest time of one.
};

}  // namespace wavescan::host::html
