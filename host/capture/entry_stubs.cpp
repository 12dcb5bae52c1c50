#include "host/capture/entry_stubs.hpp"

#include "core/stitch/code_trial.hpp"
#include "core/stitch/decoder.hpp"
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
    const auto decoder = std::make_unique<Decoder>(memory, folder_.options_for(trace), Wanted{.instructions = true},
                                                   *this, &source, folder_.backend());
    feed_until(trace, [&](Bytes chunk, bool last) {
      bridge_.check(decoder->feed(chunk, last), trace.name);
      return undecided_.empty();
    });
  }

  std::map<std::uint64_t, Pc> stubs;

 private:
  Result<> on_wave(const Wave& wave) override {
    return bridge_.guard([&] {
      if (wave.instructions.empty() || !wave.is_complete() || undecided_.erase(wave.entry) == 0) return;
      const auto start = wave.instructions.first(std::min(wave.instructions.size(), longest_stub + 1));
      const auto first =
          std::find_if(start.begin(), start.end(), [](const Instruction& each) { return each.has_pc(); });
      // A kernel without code that calls a function with code comes back from it.
      if (first == start.begin() || first == start.end() || !wave.instructions.back().has_pc()) return;
      const CodeLocation target = folder_.locate(capture_, (*first).pc);
      const Function* const kernel = folder_.code_of(capture_).function_at(target);
      if (kernel != nullptr && load_address_by_entry(*kernel, target.elf_address) == 0) {
        stubs[wave.entry.address] = (*first).pc;
      }
    });
  }

  Folder& folder_;
  std::size_t capture_;
  ExceptionBridge bridge_;
  std::set<Pc> undecided_;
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
