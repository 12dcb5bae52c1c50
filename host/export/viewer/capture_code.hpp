// Fills the code table with the functions that a capture's waves enter.
#pragma once

#include <map>

#include "core/wave/records.hpp"
#include "host/capture/folder.hpp"
#include "host/export/viewer/code_table.hpp"

namespace wavescan::host::viewer {

class CaptureCode {
 public:
  CaptureCode(Folder& folder, std::size_t capture, CodeTable& table)
      : folder_(folder), capture_(capture), table_(table) {}

  /// The row of each of the wave's instructions. It lasts until the next call.
  [[nodiscard]] gsl::span<const Line> lines_of(const Wave& wave);

 private:
  [[nodiscard]] Line find(Pc pc, bool is_entry);
  void add_function(Pc pc, const CodeLocation& location, const Function& function);
  void add_stretch(Pc pc);
  /// None if no instruction is known there, or if it has its row already.
  std::optional<InstructionTraits> add_instruction(Pc pc);

  Folder& folder_;
  std::size_t capture_;
  CodeTable& table_;
  std::map<Pc, Line> by_location_;
  std::set<const Function*> functions_;
  /// By the PC as a trace has it, which can differ between engines.
  std::map<Pc, Line> by_pc_;
  /// The PC that last led to each row. Most instructions are found in the row after the one before.
  std::vector<Pc> latest_pcs_;
  std::vector<Line> lines_;
};

}  // namespace wavescan::host::viewer
