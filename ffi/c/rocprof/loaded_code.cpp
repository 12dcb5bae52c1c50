#include "ffi/c/rocprof/loaded_code.hpp"

#include <atomic>
#include <cstdio>

#include "ffi/c/rocprof/abi.hpp"
#include "host/code/code_image.hpp"
#include "host/sys/failure.hpp"

namespace wavescan::rocprof {

class LoadedObject {
 public:
  LoadedObject(const CodeObject& where, Bytes file)
      : place(where),
        image_("code object " + std::to_string(where.id), {file.data(), file.data() + file.size()}, {}, tools_,
               warnings_, free_store) {}

  std::optional<InstructionText> find(std::uint64_t elf_address) {
    if (const auto found = image_.instruction_at(elf_address)) return found->instruction;
    for (const std::string& line : warnings_.lines()) {
      if (!has_warned_.exchange(true)) std::fprintf(stderr, "librocprof-trace-decoder (wavescan): %s\n", line.c_str());
    }
    return std::nullopt;
  }

  const CodeObject place;

 private:
  host::LlvmTools tools_;
  host::Warnings warnings_;
  host::CodeImage image_;
  std::atomic<bool> has_warned_ = false;
};

namespace {

class BuiltInSource final : public InstructionSource {
 public:
  explicit BuiltInSource(LoadedCode code) : by_id_(std::move(code)) {
    for (const auto& [id, object] : by_id_) by_address_[object->place.address] = object.get();
  }

  Result<std::optional<InstructionText>> read(Pc pc) override {
    try {
      return find(pc);
    } catch (const host::Failure& failure) {
      return std::unexpected(failure.cause.value_or(Error{Cause::stopped_by_caller}));
    } catch (const std::exception&) {
      return fail(Cause::allocation_failed);
    }
  }

 private:
  std::optional<InstructionText> find(Pc pc) const {
    if (pc.code_object_id != 0) {
      const auto found = by_id_.find(pc.code_object_id);
      return found != by_id_.end() ? found->second->find(pc.address) : std::nullopt;
    }
    const auto beyond = by_address_.upper_bound(pc.address);
    if (beyond == by_address_.begin()) return std::nullopt;
    const auto& [address, object] = *std::prev(beyond);
    return pc.address - address < object->place.size ? object->find(pc.address - address) : std::nullopt;
  }

  LoadedCode by_id_;
  std::map<std::uint64_t, LoadedObject*> by_address_;
};

}  // namespace

std::shared_ptr<LoadedObject> load_object(std::uint64_t id, std::uint64_t address, std::uint64_t size, Bytes file) {
  try {
    return std::make_shared<LoadedObject>(CodeObject{id, address, size}, file);
  } catch (const host::Failure& failure) {
    if (failure.cause && failure.cause->kind() == ErrorKind::out_of_memory) throw std::bad_alloc();
    return nullptr;
  }
}

std::shared_ptr<InstructionSource> built_in_source(LoadedCode code) {
  return std::make_shared<BuiltInSource>(std::move(code));
}

}  // namespace wavescan::rocprof
