#pragma once

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "core/sample/trap/checker.hpp"
#include "core/sample/trap/watched_wave.hpp"
#include "tests/support/real_data.hpp"

namespace wavescan::support {

/// gfx1200 code, assembled by LLVM.
class Assembled {
 public:
  explicit Assembled(const std::string& source) {
    std::string path = P_tmpdir "/wavescan-handler-XXXXXX";
    ensure(close(mkstemp(path.data())) == 0);
    const std::string command =
        "\"$(command -v llvm-mc-22 || command -v llvm-mc-19 || echo llvm-mc)\" -triple=amdgcn-amd-amdhsa "
        "-mcpu=gfx1200 -filetype=obj -o " +
        path;
    std::FILE* const assembler = popen(command.c_str(), "w");
    ensure(assembler != nullptr && std::fputs(source.c_str(), assembler) >= 0);
    if (pclose(assembler) != 0) give_up("llvm-mc failed, or is not installed: see scripts/setup.sh");
    file_ = read_file(path);
    std::remove(path.c_str());
    TestMemory memory;
    code = must(trap::find_handler(memory, file_, std::nullopt));
  }
  Assembled(const Assembled&) = delete;

  [[nodiscard]] const ByteVector& file() const { return file_; }

  trap::HandlerCode code;

 private:
  ByteVector file_;
};

inline std::string our_handler() { return *read_text(WAVESCAN_HANDLER_SOURCE); }

/// Runs one wave to its end, alone on a new device.
struct SoloRun {
  SoloRun(const trap::HandlerCode& code, const trap::TrappedWave& start, bool has_event = true) {
    const auto note = [&](const trap::Breach& breach) { breaches.push_back(breach); };
    const trap::BreachSink sink(note);
    trap::Device device({.sampling = start.cause, .has_event = has_event});
    trap::WatchedWave wave(code, device, sink, start);
    while (wave.machine().state() == trap::Machine::State::running) wave.step();
    registers = wave.machine().registers();
    record = copy_of(device.bytes().subspan(block_layout::header_bytes, sample_record::bytes));
  }

  std::vector<trap::Breach> breaches;
  trap::Registers registers;
  ByteVector record;
};

}  // namespace wavescan::support
