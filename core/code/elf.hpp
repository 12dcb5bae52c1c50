// The functions of a code object, and where their code lies.
#pragma once

#include <optional>

#include "core/base/buffer.hpp"
#include "core/code/kernel_descriptor.hpp"

namespace wavescan {

struct Function {
  std::uint64_t address = 0;
  /// Never 0, and never past the next function or the section's end. A symbol without a size reaches that far.
  std::uint64_t size = 0;
  std::string_view name;  ///< Mangled. It is empty in a bare file.
  /// None for a device function.
  std::optional<KernelDescriptor> descriptor;
  constexpr bool operator==(const Function&) const = default;
};

/// A section that is loaded. Its address is not its offset in the file.
struct Section {
  std::uint64_t address = 0;
  Bytes bytes;
  bool is_code = false;

  [[nodiscard]] std::uint64_t end() const { return address + bytes.size(); }
};

/// It points into the file that it was parsed from. Addresses are the ELF's virtual ones.
class ElfFile {
 public:
  [[nodiscard]] static Result<ElfFile> parse(Memory& memory, Bytes file);
  /// The `machine` of the file that starts with `head`. None if that is no ELF header for AMD's GPUs.
  [[nodiscard]] static std::optional<std::uint8_t> machine_of(Bytes head);

  /// The low byte of e_flags: see Chip::elf_machine.
  [[nodiscard]] std::uint8_t machine() const { return machine_; }
  /// Its header names no machine, as in tinygrad's hand-assembled kernels, and LLVM will not open it. Such a file has
  /// sections but no symbols: its code is taken for one kernel.
  [[nodiscard]] bool is_bare() const { return is_bare_; }
  /// From address 0 to the end of the last section.
  [[nodiscard]] std::uint64_t load_size() const { return load_size_; }

  /// By address.
  [[nodiscard]] gsl::span<const Section> sections() const { return sections_.span(); }
  /// By address. Of several symbols for one address, a kernel's is kept.
  [[nodiscard]] gsl::span<const Function> functions() const { return functions_.span(); }
  /// These return null if nothing holds the address.
  [[nodiscard]] const Function* function_at(std::uint64_t address) const;
  [[nodiscard]] const Section* section_at(std::uint64_t address) const;
  /// The section .sqtt_funcmap, for MarkerMap::parse. Empty if there is none.
  [[nodiscard]] std::string_view marker_text() const { return marker_text_; }

 private:
  explicit ElfFile(Memory& memory) : sections_(memory), functions_(memory) {}

  class Reader;

  Buffer<Section> sections_;
  Buffer<Function> functions_;
  std::string_view marker_text_;
  std::uint64_t load_size_ = 0;
  std::uint8_t machine_ = 0;
  bool is_bare_ = false;
};

}  // namespace wavescan
