// Every allocation of the drop-in fails in turn. This is a program of its own, since it replaces operator new.
#include <doctest/doctest.h>

#include "core/code/elf_writer.hpp"
#include "ffi/c/rocprof/abi.hpp"
#include "tests/support/kernel_run.hpp"

using namespace wavescan;
using namespace wavescan::rocprof;
using namespace wavescan::support;

namespace {

/// Counts down to the allocation that fails.
std::ptrdiff_t allocations_left = -1;
std::ptrdiff_t live_blocks = 0;

Status count_records(RecordType /*type*/, void* /*records*/, std::uint64_t /*count*/, void* calls) {
  ++*static_cast<std::size_t*>(calls);
  return status::success;
}

Status always_a_load(char* text, std::uint64_t* memory_size, std::uint64_t* size,
                     rocprofiler_thread_trace_decoder_pc_t /*pc*/, void* /*userdata*/) {
  *size = std::string_view("s_load_dword s0, s[4:5], 0x0").copy(text, *size);
  *memory_size = 4;
  return status::success;
}

/// Repeats the call, with one allocation after another failing, until none does. Returns how many it makes.
std::ptrdiff_t persist(FunctionRef<Status()> call) {
  for (std::ptrdiff_t doomed = 0;; ++doomed) {
    allocations_left = doomed;
    const Status result = call();
    const bool failed = std::exchange(allocations_left, -1) < 0;
    ensure(result == (failed ? status::out_of_resources : status::success));
    if (!failed) return doomed;
  }
}

}  // namespace

[[gnu::visibility("default"), gnu::noinline]] void* operator new(std::size_t size,
                                                                 const std::nothrow_t& /*tag*/) noexcept {
  if (allocations_left >= 0 && allocations_left-- == 0) return nullptr;
  ++live_blocks;
  return std::malloc(size);
}
[[gnu::visibility("default"), gnu::noinline]] void* operator new(std::size_t size) {
  if (void* const block = operator new(size, std::nothrow)) return block;
  throw std::bad_alloc();
}
[[gnu::visibility("default"), gnu::noinline]] void operator delete(void* block) noexcept {
  if (block != nullptr) --live_blocks;
  std::free(block);
}
[[gnu::visibility("default")]] void operator delete(void* block, std::size_t /*size*/) noexcept {
  operator delete(block);
}

TEST_CASE("a failed allocation gives OUT_OF_RESOURCES, leaks nothing, and leaves the call repeatable") {
  TestMemory elf_memory;
  ByteVector elf = copy_of(must(write_elf(elf_memory, 0x4C, 0, ByteVector(8), {})).span());
  ByteVector out(1 << 16);
  // The table of handles and the state at a stream's start stay for good.
  const ByteVector first_trace = run_kernel(Generation::gfx9, 1).trace;
  rocprof_trace_decoder_handle_t first{};
  REQUIRE(rocprof_trace_decoder_create_handle(&first) == status::success);
  REQUIRE(rocprof_trace_decoder_quick_scan(first, 0, first_trace.data(), 8, nullptr, nullptr) == status::success);
  rocprof_trace_decoder_destroy_handle(first);

  for (const Generation generation : {Generation::gfx9, Generation::gfx12}) {
    const ByteVector trace = run_kernel(generation, 1).trace;
    const Bytes rest = Bytes(trace).subspan(8);
    const std::ptrdiff_t live_before = live_blocks;
    rocprof_trace_decoder_handle_t handle{};
    std::size_t scanned = 0;
    std::size_t parsed = 0;
    const std::array counts{
        persist([&] { return rocprof_trace_decoder_create_handle(&handle); }),
        persist([&] { return rocprof_trace_decoder_codeobj_load(handle, 1, 0x1000, 64, elf.data(), elf.size()); }),
        persist([&] { return rocprof_trace_decoder_quick_scan(handle, 0, trace.data(), 8, nullptr, nullptr); }),
        persist([&] {
          return rocprof_trace_decoder_quick_scan(handle, 1, rest.data(), rest.size(), count_records, &scanned);
        }),
        persist([&] {
          std::uint64_t size = out.size();
          return rocprof_trace_decoder_build_standalone(handle, 1, rest.data(), rest.size(), 200, 400, out.data(),
                                                        &size);
        }),
        persist([&] {
          rocprof_trace_decoder_set_isa_callback(handle, always_a_load, nullptr);
          return rocprof_trace_decoder_parse(handle, trace.data(), trace.size(), count_records, &parsed);
        })};
    const Status destroyed = rocprof_trace_decoder_destroy_handle(handle);
    const std::ptrdiff_t leaked = live_blocks - live_before;
    CHECK(destroyed == status::success);
    CHECK(leaked == 0);
    CHECK(scanned == 1);
    for (const std::ptrdiff_t count : counts) CHECK(count >= 2);
  }
}
