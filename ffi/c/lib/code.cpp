#include "ffi/c/lib/code.hpp"

using namespace wavescan;
using namespace wavescan::ffi;

wavescan_status wavescan_code_create(const wavescan_options* options, wavescan_code** code, wavescan_error* error) {
  return report_creation(code, error, [&] { return Handle::create<wavescan_code>(options); });
}

wavescan_status wavescan_code_add(wavescan_code* code, uint64_t code_object_id, uint64_t load_address, const void* data,
                                  size_t size, wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    TRY(Handle::check(code));
    const bool has_address = load_address != WAVESCAN_NONE;
    if (code_object_id == 0 && !has_address) return fail(Cause::code_without_place);
    Buffer<std::byte> copy(code->memory);
    TRY(copy.append(TRY(borrow(data, size))));
    const ElfFile elf = TRY(ElfFile::parse(code->memory, copy.span()));
    TRY(code->files.push(std::move(copy)));
    return code->source.add(elf, code_object_id, has_address ? std::optional(load_address) : std::nullopt);
  });
}

wavescan_status wavescan_code_destroy(wavescan_code* code) { return Handle::destroy(code); }
