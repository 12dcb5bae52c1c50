#include "core/code/elf.hpp"

#include <tuple>

#include "core/base/arithmetic.hpp"
#include "core/base/text.hpp"
#include "core/code/elf_format.hpp"

namespace wavescan {
namespace {

/// Symbols can share the letters of their names. So that a small file cannot ask for a long time, this bounds the sum.
constexpr std::size_t name_bytes_per_file_byte = 16;

/// The last of `items`, which are sorted, that starts at or before `address`.
template <class Item>
const Item* last_from(gsl::span<const Item> items, std::uint64_t address) {
  const auto beyond =
      std::partition_point(items.begin(), items.end(), [&](const Item& item) { return item.address <= address; });
  return beyond == items.begin() ? nullptr : &*(beyond - 1);
}

}  // namespace

class ElfFile::Reader {
 public:
  Reader(ElfFile& made, Bytes file)
      : made_(made), file_(file), name_allowance_(name_bytes_per_file_byte * file.size()) {}

  Result<> read() {
    TRY(read_header());
    TRY(read_sections());
    TRY(find_marker_text());
    for (const std::uint32_t type : {elf::symbol_table, elf::dynamic_symbols}) {
      for (std::size_t index = 0; index < section_count_; ++index) {
        if (elf::section::type.get(section_header(index)) != type) continue;
        TRY(read_symbols(index));
        break;  // ELF allows one of each.
      }
    }
    if (made_.is_bare_ && made_.functions_.empty()) TRY(add_bare_kernel());
    settle_functions();
    return {};
  }

 private:
  [[nodiscard]] ByteOffset place_of(std::size_t index) const { return {sections_at_ + index * elf::section::bytes}; }
  [[nodiscard]] Bytes section_header(std::size_t index) const {
    return file_.subspan(place_of(index).value, elf::section::bytes);
  }

  [[nodiscard]] Result<Bytes> content_of(std::size_t index) const {
    const std::uint64_t offset = elf::section::offset.get(section_header(index));
    const std::uint64_t size = elf::section::size.get(section_header(index));
    if (offset > file_.size() || size > file_.size() - offset) return fail(Cause::elf_table_past_end, place_of(index));
    return file_.subspan(offset, size);
  }

  Result<> read_header() {
    namespace header = elf::header;
    const bool has_magic = file_.size() >= 4 && header::magic.get(file_) == elf::magic;
    if (file_.size() < header::bytes) {
      return has_magic ? fail(Cause::elf_table_past_end, {file_.size()}) : fail(Cause::not_an_elf);
    }
    made_.is_bare_ = header::machine.get(file_) == 0 && header::byte_order.get(file_) == 0;
    made_.machine_ = wrapping_cast<std::uint8_t>(header::flags.get(file_));
    sections_at_ = header::sections_at.get(file_);
    section_count_ = header::section_count.get(file_);
    const bool fits =
        sections_at_ <= file_.size() && section_count_ <= (file_.size() - sections_at_) / elf::section::bytes;
    if (!has_magic && (!made_.is_bare_ || header::magic.get(file_) != 0 || section_count_ == 0 || !fits)) {
      return fail(Cause::not_an_elf);
    }
    if (!made_.is_bare_) {
      if (header::word_size.get(file_) != elf::class_64 || header::byte_order.get(file_) != elf::little_endian ||
          header::machine.get(file_) != elf::amdgpu) {
        return fail(Cause::elf_of_other_machine, {header::machine.at});
      }
      if (section_count_ != 0 && header::section_size.get(file_) != elf::section::bytes) {
        return fail(Cause::elf_bad_entry_size, {header::section_size.at});
      }
    }
    if (!fits) return fail(Cause::elf_table_past_end, {file_.size()});
    return {};
  }

  Result<> read_sections() {
    bool has_code = false;
    for (std::size_t index = 0; index < section_count_; ++index) {
      const Bytes header = section_header(index);
      const std::uint64_t flags = elf::section::flags.get(header);
      const std::uint64_t address = elf::section::address.get(header);
      const std::uint64_t size = elf::section::size.get(header);
      if ((flags & elf::allocated) == 0 || size == 0) continue;
      const Result<std::uint64_t> end = checked_add(address, size);
      if (!end) return fail(Cause::elf_table_past_end, place_of(index));
      made_.load_size_ = std::max(made_.load_size_, *end);
      if (elf::section::type.get(header) == elf::no_bits) continue;
      const Section section{address, TRY(content_of(index)), (flags & elf::executable) != 0};
      has_code = has_code || section.is_code;
      TRY(made_.sections_.push(section));
    }
    if (!has_code) return fail(Cause::elf_without_code, {sections_at_});
    const gsl::span<Section> sections = made_.sections_.span();
    std::sort(sections.begin(), sections.end(), [](const Section& a, const Section& b) {
      return std::tie(a.address, a.is_code) < std::tie(b.address, b.is_code);
    });
    return {};
  }

  Result<> find_marker_text() {
    using namespace std::string_view_literals;
    // Nothing else needs the names of sections, so a file may lack them.
    const std::size_t names_index = elf::header::names_section.get(file_);
    const Bytes names = names_index < section_count_ ? content_of(names_index).value_or(Bytes{}) : Bytes{};
    for (std::size_t index = 0; index < section_count_; ++index) {
      const Bytes header = section_header(index);
      if (elf::section::type.get(header) != elf::no_bits &&
          after(as_text(names), elf::section::name.get(header)).starts_with(".sqtt_funcmap\0"sv)) {
        made_.marker_text_ = as_text(TRY(content_of(index)));
      }
    }
    return {};
  }

  Result<> read_symbols(std::size_t index) {
    const Bytes header = section_header(index);
    if (elf::section::entry_size.get(header) != elf::symbol::bytes) {
      return fail(Cause::elf_bad_entry_size, place_of(index));
    }
    const std::size_t strings_index = elf::section::link.get(header);
    if (strings_index >= section_count_) return fail(Cause::elf_table_past_end, place_of(index));
    const Bytes table = TRY(content_of(index));
    const std::string_view strings = as_text(TRY(content_of(strings_index)));
    for (std::size_t at = 0; table.size() - at >= elf::symbol::bytes; at += elf::symbol::bytes) {
      TRY(at_offset(read_symbol(table.subspan(at, elf::symbol::bytes), strings),
                    {elf::section::offset.get(header) + at}));
    }
    return {};
  }

  Result<> read_symbol(Bytes symbol, std::string_view strings) {
    const std::uint64_t type = bits(3, 0).get(elf::symbol::info.get(symbol));
    const std::uint64_t address = elf::symbol::value.get(symbol);
    const std::uint64_t size = elf::symbol::size.get(symbol);
    if ((type != elf::function_symbol && type != elf::object_symbol) || elf::symbol::section.get(symbol) == 0)
      return {};

    const std::string_view rest = after(strings, elf::symbol::name.get(symbol));
    const std::string_view name = first_of(rest, rest.find('\0'));
    if (name.size() == rest.size()) return fail(Cause::elf_bad_name);
    if (name.size() > name_allowance_) return fail(Cause::elf_names_too_long);
    name_allowance_ -= name.size();
    if (type == elf::function_symbol) return add({address, size, name});

    // A descriptor says where its kernel begins, so it names the kernel even where no function symbol does.
    constexpr std::string_view suffix = ".kd";
    const std::optional<KernelDescriptor> descriptor = name.ends_with(suffix) ? descriptor_at(address) : std::nullopt;
    if (!descriptor) return {};
    return add(
        {wrapping_add(address, descriptor->entry_offset), 0, first_of(name, name.size() - suffix.size()), descriptor});
  }

  [[nodiscard]] std::optional<KernelDescriptor> descriptor_at(std::uint64_t address) const {
    const Section* const section = made_.section_at(address);
    if (section == nullptr || section->end() - address < KernelDescriptor::size) return std::nullopt;
    return KernelDescriptor::read(section->bytes.subspan(address - section->address));
  }

  Result<> add(const Function& function) {
    const Section* const section = made_.section_at(function.address);
    return section != nullptr && section->is_code ? made_.functions_.push(function) : Result<>{};
  }

  Result<> add_bare_kernel() {
    Function kernel;
    for (const Section& section : made_.sections_.span()) {
      if (section.is_code) kernel.address = section.address;
      if (!section.is_code && !kernel.descriptor) kernel.descriptor = descriptor_at(section.address);
    }
    return add(kernel);
  }

  /// Both tables list most functions, and a kernel has a second symbol in each: one function is left per address.
  void settle_functions() {
    const gsl::span<Function> all = made_.functions_.span();
    const auto rank = [](const Function& function) {
      return std::tuple(function.address, !function.descriptor, function.name.size(), function.name);
    };
    std::sort(all.begin(), all.end(), [&](const Function& a, const Function& b) { return rank(a) < rank(b); });
    std::size_t kept = 0;
    for (const Function& function : all) {
      if (kept == 0 || all[kept - 1].address != function.address) all[kept++] = function;
      all[kept - 1].size = std::max(all[kept - 1].size, function.size);
    }
    for (std::size_t index = 0; index < kept; ++index) {
      Function& function = all[index];
      std::uint64_t end = made_.section_at(function.address)->end();
      if (index + 1 < kept) end = std::min(end, all[index + 1].address);
      if (function.size == 0 || function.size > end - function.address) function.size = end - function.address;
    }
    made_.functions_.truncate(kept);
  }

  ElfFile& made_;
  Bytes file_;
  std::size_t name_allowance_;
  std::size_t sections_at_ = 0;
  std::size_t section_count_ = 0;
};

Result<ElfFile> ElfFile::parse(Memory& memory, Bytes file) {
  ElfFile made(memory);
  TRY(Reader(made, file).read());
  return made;
}

std::optional<std::uint8_t> ElfFile::machine_of(Bytes head) {
  namespace header = elf::header;
  if (head.size() < header::bytes || header::magic.get(head) != elf::magic ||
      header::machine.get(head) != elf::amdgpu) {
    return std::nullopt;
  }
  return wrapping_cast<std::uint8_t>(header::flags.get(head));
}

const Function* ElfFile::function_at(std::uint64_t address) const {
  const Function* const function = last_from(functions(), address);
  return function != nullptr && address - function->address < function->size ? function : nullptr;
}

const Section* ElfFile::section_at(std::uint64_t address) const {
  const Section* const section = last_from(sections_.span(), address);
  return section != nullptr && address < section->end() ? section : nullptr;
}

}  // namespace wavescan
