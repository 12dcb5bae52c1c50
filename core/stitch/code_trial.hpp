// Whether a code object is the one that a trace ran, for a file whose name does not say.
#pragma once

#include "core/code/elf_source.hpp"
#include "core/stitch/decoder.hpp"

namespace wavescan {

/// Of the waves that ran in the place where the code object was tried. Others say nothing about it.
struct CodeFit {
  std::uint64_t fitting_waves = 0;
  std::uint64_t fitting_instructions = 0;
  /// They ran other instructions than the code has, or began or went where it has none.
  std::uint64_t other_waves = 0;

  /// With neither kind of wave the trace cannot tell, and another shader engine's may.
  [[nodiscard]] bool is_decided() const { return fitting_waves != 0 || other_waves != 0; }
  [[nodiscard]] bool fits() const { return fitting_waves != 0 && other_waves == 0; }
  constexpr bool operator==(const CodeFit&) const = default;
};

/// Where the code object lies if the waves that began at the GPU address `entry` are those of `kernel`. None if they
/// cannot be, since code is loaded on a page boundary.
[[nodiscard]] std::optional<std::uint64_t> load_address_by_entry(const Function& kernel, std::uint64_t entry);

/// Decodes a trace with one code object, and keeps nothing but the count. Like a Decoder, it is large and cannot move.
class CodeTrial final : DecodeListener {
 public:
  /// No quirks apply. The bytes of `elf` outlive the trial. `id` and `load_address` are as in ElfSource::add.
  CodeTrial(Memory& memory, TraceOptions options, const ElfFile& elf, std::uint64_t id,
            std::optional<std::uint64_t> load_address, std::size_t piece_bytes = usual_piece_bytes);

  /// As Decoder::feed.
  [[nodiscard]] Result<> feed(Bytes chunk, bool last);

  [[nodiscard]] const CodeFit& fit() const { return fit_; }
  /// A wave did not fit, or so many instructions did that the rest of the trace need not be fed.
  [[nodiscard]] bool is_settled() const { return fit_.other_waves != 0 || fit_.fitting_instructions >= 1U << 16U; }

 private:
  [[nodiscard]] Result<> on_wave(const Wave& wave) override;
  [[nodiscard]] bool holds(Pc pc) const;

  std::uint64_t id_;
  std::optional<std::uint64_t> load_address_;
  std::uint64_t load_size_;
  ElfSource source_;
  Result<> added_;
  CodeFit fit_;
  /// By Wave::number, for the waves that go on: their instructions with a PC so far, or none once they have not fitted.
  OrderedMap<std::uint64_t, std::optional<std::uint64_t>> unfinished_;
  Decoder decoder_;
};

}  // namespace wavescan
