#include "ffi/c/rocprof/loaded_code.hpp"

#include <vector>

#include "ffi/c/rocprof/abi.hpp"

namespace wavescan::rocprof {

struct LoadedObject {
  LoadedObject(std::uint64_t load_address, Bytes file)
      : address(load_address), bytes(file.data(), file.data() + file.size()), elf(ElfFile::parse(memory, bytes)) {}

  std::uint64_t address;
  std::vector<std::byte> bytes;
  Memory memory{free_store, default_memory_budget};
  Result<ElfFile> elf;
};

std::shared_ptr<const LoadedObject> load_object(std::uint64_t address, Bytes file) {
  auto object = std::make_shared<const LoadedObject>(address, file);
  if (!object->elf && object->elf.error().kind() == ErrorKind::out_of_memory) throw std::bad_alloc();
  return object->elf && checked_add(address, object->elf->load_size()) ? object : nullptr;
}

Result<> add_all(const LoadedCode& code, ElfSource& source) {
  for (const auto& [id, object] : code) TRY(source.add(*object->elf, id, object->address));
  return {};
}

}  // namespace wavescan::rocprof
