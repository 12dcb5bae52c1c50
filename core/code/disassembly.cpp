#include "core/code/disassembly.hpp"

#include "core/base/text.hpp"

namespace wavescan {

Result<Disassembly> Disassembly::parse(Memory& memory, std::string_view output) {
  Disassembly made(memory);
  while (!output.empty()) {
    std::string_view line = take_until(output, '\n');
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.starts_with('\t') || line.starts_with(' ')) TRY(made.take_instruction(line));
  }
  return made;
}

//   s_cbranch_scc0 65518    // 000000001780: BF84FFEE <gather+0x3c>
Result<> Disassembly::take_instruction(std::string_view line) {
  const std::string_view code = first_of(line, line.find("// "));
  const std::string_view text = trimmed(first_of(code, code.find(';')));
  std::string_view comment = after(line, code.size() + 3);
  const std::optional<std::uint64_t> address = take_number(comment, 16);
  if (text.empty() || !address || !take_prefix(comment, ":")) return {};
  if (!entries_.empty() && *address <= entries_.back().address) return {};

  Entry next{*address, 0, text_.size(), text.size()};
  // The encoding is in dwords or, at a ragged end, in bytes.
  while (take_prefix(comment, " ")) {
    const std::string_view word = first_of(comment, comment.find(' '));
    if ((word.size() != 8 && word.size() != 2) || !take_number(comment, 16)) break;
    next.size += word.size() / 2;
  }
  if (next.size == 0) return {};
  TRY(text_.append(text));
  return entries_.push(next);
}

DisassembledInstruction Disassembly::at(std::size_t index) const {
  const Entry& entry = entries_[index];
  return {entry.address, {first_of(after(as_text(text_), entry.text_start), entry.text_length), entry.size}};
}

std::optional<DisassembledInstruction> Disassembly::find(std::uint64_t address) const {
  const gsl::span<const Entry> entries = entries_.span();
  const auto found =
      std::partition_point(entries.begin(), entries.end(), [&](const Entry& entry) { return entry.address < address; });
  if (found == entries.end() || found->address != address) return std::nullopt;
  return at(static_cast<std::size_t>(found - entries.begin()));
}

}  // namespace wavescan
