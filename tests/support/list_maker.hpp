// Instructions that a test writes out by hand, as the columns that a decoder would deliver.
#pragma once

#include <map>
#include <vector>

#include "core/wave/instruction_store.hpp"
#include "tests/support/must.hpp"

namespace wavescan::support {

/// Serves one stream: a PC keeps its line from list to list.
class ListMaker {
 public:
  /// Valid until the next call.
  InstructionList operator()(const std::vector<Instruction>& records) {
    store_.clear();
    for (const Instruction& record : records) {
      const auto [line, is_new] = lines_.emplace(record.pc, static_cast<std::uint32_t>(pcs_.size()));
      if (is_new) pcs_.push_back(record.pc);
      must(store_.push(record, line->second));
    }
    InstructionList list = store_.list();
    list.pcs = pcs_;
    return list;
  }

 private:
  TestMemory memory_;
  InstructionStore store_{memory_};
  std::vector<Pc> pcs_{Pc{}};
  std::map<Pc, std::uint32_t> lines_{{Pc{}, 0}};
};

}  // namespace wavescan::support
