#include "host/capture/entry_stubs.hpp"

#include "core/stitch/code_trial.hpp"
#include "core/stitch/decoder.hpp"
#include "host/capture/decode.hpp"
#include "host/capture/folder_source.hpp"

namespace wavescan::host {
namespace {

constexpr std::size_t longest_stub = 16;

class StubFinder final : public DecodeListener {
 public:
  StubFinder(Folder& folder, std::size_t capture) : folder_(folder), capture_(capture) {
    for (const Pc entry : std::set(folder.index(capture).entries.begin(), folder.index(capture).entries.end())) {
      const CodeLocation location = folder.locate(capture, entry);
      if (entry != Pc{} && location.pc.code_object_id == 0 && location.slot == nullptr) undecided_.insert(entry);
    }
  }

  void read(const TraceFile& trace) {
    if (undecided_.empty() || !trace.source) return;
    FolderSource source(folder_, capture_, bridge_);
    Memory memory(heap, folder_.options().memory_budget);
    const Wanted wanted = in_pieces({.instructions = true, .no_timeline = true});
    const auto decoder =
        std::make_unique<Decoder>(memory, folder_.options_for(trace), wanted, *this, &source, folder_.backend());
    landings_.clear();
    feed_until(trace, [&](Bytes chunk, bool last) {
      bridge_.check(decoder->feed(chunk, last), trace.name);
      return undecided_.empty();
    });
  }

  std::map<std::uint64_t, Pc> stubs;

 private:
  Result<> on_wave(const Wave& wave) override {
    return bridge_.guard([&] {
      const InstructionList& list = wave.instructions;
      for (std::size_t index = 0; index < list.size() && wave.instructions_before + index <= longest_stub; ++index) {
        if (list[index].has_pc()) landings_.try_emplace(wave.number, wave.instructions_before + index, list[index].pc);
      }
      if (wave.goes_on) return;
      const auto landing = landings_.extract(wave.number);
      if (list.empty() || !wave.is_complete() || undecided_.erase(wave.entry) == 0) return;
      // A stub never gets control back. A wave that ends in unknown code was a kernel without code that called a
      // function.
      if (!landing || landing.mapped().first == 0 || !list.back().has_pc()) return;
      const Pc pc = landing.mapped().second;
      const CodeLocation target = folder_.locate(capture_, pc);
      const Function* const kernel = folder_.code_of(capture_).function_at(target);
      if (kernel != nullptr && load_address_by_entry(*kernel, target.elf_address) == 0) {
        stubs[wave.entry.address] = pc;
      }
    });
  }

  Folder& folder_;
  std::size_t capture_;
  ExceptionBridge bridge_;
  std::set<Pc> undecided_;
  /// By Wave::number: the position and the PC of the first instruction that has one, if that comes early.
  std::map<std::uint64_t, std::pair<std::uint64_t, Pc>> landings_;
};

}  // namespace

std::map<std::uint64_t, Pc> find_entry_stubs(Folder& folder, std::size_t capture) {
  const CodeMap& code = folder.code_of(capture);
  if (!code.has_files() || !folder.can_read_again(capture)) return {};
  if (!code.has_load_addresses() && folder.index(capture).load_addresses.empty()) return {};
  StubFinder finder(folder, capture);
  for (const TraceFile& trace : folder.manifest().traces_of(capture)) finder.read(trace);
  return std::move(finder.stubs);
}

}  // namespace wavescan::host
