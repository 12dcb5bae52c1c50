#include "core/code/elf_writer.hpp"

#include "core/base/arithmetic.hpp"
#include "core/code/elf_format.hpp"

namespace wavescan {
namespace {

enum SectionIndex : std::uint8_t { code_index = 1, descriptors_index, symbols_index, strings_index, section_count };

class ElfWriter {
 public:
  explicit ElfWriter(Memory& memory)
      : file_(memory), headers_(memory), descriptors_(memory), symbols_(memory), strings_(memory) {}

  Result<Buffer<std::byte>> write(std::uint8_t machine, std::uint64_t address, Bytes code,
                                  gsl::span<const Function> functions) {
    TRY(file_.resize(elf::header::bytes));
    TRY(headers_.resize(elf::section::bytes));
    TRY(symbols_.resize(elf::symbol::bytes));
    TRY(strings_.resize(1));
    const std::uint64_t descriptors_at = TRY(checked_add(address, code.size()));
    for (const Function& function : functions) TRY(add_function(function, descriptors_at));

    TRY(add_section(".text", elf::program_bits, elf::allocated | elf::executable, address, code));
    TRY(add_section(".rodata", elf::program_bits, elf::allocated, descriptors_at, descriptors_.span()));
    TRY(add_section(".symtab", elf::symbol_table, 0, 0, symbols_.span()));
    TRY(add_section(".strtab", elf::string_table, 0, 0, std::nullopt));
    TRY(align());
    write_header(machine);
    TRY(file_.append(headers_.span()));
    return std::move(file_);
  }

 private:
  Result<> align() { return file_.resize((file_.size() + 7) / 8 * 8); }

  Result<std::uint32_t> add_name(std::string_view name, std::string_view suffix = {}) {
    const Result<std::uint32_t> at = narrow<std::uint32_t>(strings_.size());
    for (const std::string_view part : {name, suffix}) TRY(strings_.append(gsl::as_bytes(gsl::span(part))));
    TRY(strings_.push({}));
    return at;
  }

  Result<> add_symbol(std::uint32_t name, std::uint8_t type, SectionIndex section, std::uint64_t address,
                      std::uint64_t size) {
    std::array<std::byte, elf::symbol::bytes> symbol{};
    elf::symbol::name.put(symbol, name);
    elf::symbol::info.put(symbol, elf::global_symbol | type);
    elf::symbol::section.put(symbol, section);
    elf::symbol::value.put(symbol, address);
    elf::symbol::size.put(symbol, size);
    return symbols_.append(symbol);
  }

  Result<> add_function(const Function& function, std::uint64_t descriptors_at) {
    TRY(add_symbol(TRY(add_name(function.name)), elf::function_symbol, code_index, function.address, function.size));
    if (!function.descriptor) return {};
    const std::uint64_t address = TRY(checked_add(descriptors_at, descriptors_.size()));
    KernelDescriptor descriptor = *function.descriptor;
    descriptor.entry_offset = wrapping_subtract(function.address, address);
    const auto bytes = descriptor.write();
    TRY(descriptors_.append(bytes));
    return add_symbol(TRY(add_name(function.name, ".kd")), elf::object_symbol, descriptors_index, address,
                      bytes.size());
  }

  /// Without a `content`, it is the string table.
  Result<> add_section(std::string_view name, std::uint32_t type, std::uint64_t flags, std::uint64_t address,
                       std::optional<Bytes> content) {
    std::array<std::byte, elf::section::bytes> header{};
    elf::section::name.put(header, TRY(add_name(name)));
    if (!content) content = strings_.span();
    TRY(align());
    elf::section::type.put(header, type);
    elf::section::flags.put(header, flags);
    elf::section::address.put(header, address);
    elf::section::offset.put(header, file_.size());
    elf::section::size.put(header, content->size());
    if (type == elf::symbol_table) {
      elf::section::link.put(header, strings_index);
      elf::section::info.put(header, 1);  // The first symbol that is not local.
      elf::section::entry_size.put(header, elf::symbol::bytes);
    }
    TRY(file_.append(*content));
    return headers_.append(header);
  }

  void write_header(std::uint8_t machine) {
    namespace header = elf::header;
    const MutableBytes bytes = file_.span();
    header::magic.put(bytes, elf::magic);
    header::word_size.put(bytes, elf::class_64);
    header::byte_order.put(bytes, elf::little_endian);
    header::ident_version.put(bytes, 1);
    header::os_abi.put(bytes, elf::abi_hsa);
    header::abi_version.put(bytes, elf::code_object_version_5);
    header::type.put(bytes, elf::shared_object);
    header::machine.put(bytes, elf::amdgpu);
    header::version.put(bytes, 1);
    header::sections_at.put(bytes, file_.size());
    header::flags.put(bytes, machine);
    header::own_size.put(bytes, header::bytes);
    header::section_size.put(bytes, elf::section::bytes);
    header::section_count.put(bytes, section_count);
    header::names_section.put(bytes, strings_index);
  }

  Buffer<std::byte> file_;
  Buffer<std::byte> headers_;
  Buffer<std::byte> descriptors_;
  Buffer<std::byte> symbols_;
  Buffer<std::byte> strings_;
};

}  // namespace

Result<Buffer<std::byte>> write_elf(Memory& memory, std::uint8_t machine, std::uint64_t address, Bytes code,
                                    gsl::span<const Function> functions) {
  return ElfWriter(memory).write(machine, address, code, functions);
}

}  // namespace wavescan
