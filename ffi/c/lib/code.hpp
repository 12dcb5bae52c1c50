#pragma once

#include "core/code/elf_source.hpp"
#include "ffi/c/lib/handle.hpp"

struct wavescan_code final : wavescan::ffi::Handle {
  explicit wavescan_code(const wavescan::ffi::Settings& settings) : Handle(settings), files(memory), source(memory) {}

  /// Our copies, into which `source` points.
  wavescan::Buffer<wavescan::Buffer<std::byte>> files;
  wavescan::ElfSource source;
};
