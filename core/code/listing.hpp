// Instruction listings: lines of address (hex), code-object id, size in bytes and text, separated by tabs.
#pragma once

#include "core/base/buffer.hpp"
#include "core/base/bytes.hpp"
#include "core/code/instruction_source.hpp"

namespace wavescan {

/// Reading does not change a listing, so several threads may use one as their source at once.
class Listing final : public InstructionSource {
 public:
  /// An empty listing.
  explicit Listing(Memory& memory) : entries_(memory), text_(memory) {}

  /// Keeps no pointer into `file`. Lines may come in any order and may repeat. A byte-order mark, CR line ends, blank
  /// lines, lines that start with `#`, spaces or quotes around a column and a `//` or `;` comment after the text are
  /// ignored.
  [[nodiscard]] static Result<Listing> parse(Memory& memory, Bytes file);

  /// The text lasts as long as the listing.
  [[nodiscard]] std::optional<InstructionText> find(Pc pc) const;
  [[nodiscard]] Result<std::optional<InstructionText>> read(Pc pc) override { return find(pc); }

  /// Instructions are numbered by code object, then address.
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] Pc pc(std::size_t index) const { return entries_[index].pc; }
  [[nodiscard]] InstructionText instruction(std::size_t index) const { return text_of(entries_[index]); }

 private:
  struct Entry {
    Pc pc;
    std::size_t line_start = 0;
    std::size_t text_start = 0;
    std::size_t text_length = 0;
    std::uint32_t size = 0;
  };

  [[nodiscard]] InstructionText text_of(const Entry& entry) const;
  [[nodiscard]] Result<> add_line(std::string_view line, std::size_t start);
  [[nodiscard]] Result<> sort();

  Buffer<Entry> entries_;
  Buffer<char> text_;  ///< The whole file.
};

}  // namespace wavescan
