// What the decoders of a folder's traces share.
#pragma once

#include "host/capture/folder.hpp"

namespace wavescan::host {

/// The code of one capture. `bridge` carries what the folder throws past the decoder.
class FolderSource final : public InstructionSource {
 public:
  FolderSource(Folder& folder, std::size_t capture, ExceptionBridge& bridge)
      : folder_(folder), capture_(capture), bridge_(bridge) {}

  Result<MachineCode> code_at(Pc pc) override {
    MachineCode found;
    TRY(bridge_.guard([&] { found = folder_.code_at(capture_, pc); }));
    return found;
  }
  Result<std::optional<InstructionText>> read(Pc pc) override {
    std::optional<InstructionText> found;
    TRY(bridge_.guard([&] { found = folder_.listed_instruction(capture_, pc); }));
    return found;
  }

 private:
  Folder& folder_;
  std::size_t capture_;
  ExceptionBridge& bridge_;
};

/// For a look ahead into a trace: passes on its chunks until `feed` returns true. Damage ends that in silence, since
/// the real reading will meet it again and report it.
inline void feed_until(const TraceFile& trace, FunctionRef<bool(Bytes, bool)> feed) {
  try {
    Input input(trace.source);
    for (Input::Chunk chunk; !chunk.last;) {
      chunk = input.read();
      if (feed(chunk.bytes, chunk.last)) return;
    }
  } catch (const Failure& failure) {
    if (failure.kind != Failure::Kind::input) throw;
  }
}

}  // namespace wavescan::host
