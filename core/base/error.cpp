#include "core/base/error.hpp"

namespace wavescan {
namespace {

struct Description {
  ErrorKind kind;
  std::string_view message;
};

constexpr Description describe(Cause cause) {
  using enum Cause;
  using enum ErrorKind;
  switch (cause) {
    case allocation_failed: return {out_of_memory, "out of memory"};
    case budget_exceeded:
      return {limit_exceeded,
              "the memory budget is used up; work on a smaller cut, or raise `memory_budget` in C or Python"};
    case number_out_of_range: return {invalid_argument, "a number is too large for its field"};
    case stopped_by_caller: return {stopped, "a callback asked to stop"};
    case already_finished: return {invalid_argument, "the stream has already been finished"};
    case unknown_target: return {invalid_argument, "not a known GPU target; give a name such as gfx942 or gfx1201"};

    case null_argument: return {invalid_argument, "a pointer that is needed is null"};
    case bad_struct_size:
      return {invalid_argument, "struct_size is wrong; set it to sizeof the struct, not of a pointer"};
    case unknown_request:
      return {unsupported, "a field, flag or value is unknown to this release; zero the struct first, or upgrade"};
    case no_allocator: return {invalid_argument, "the freestanding library has no heap; give allocate and release"};
    case half_an_allocator: return {invalid_argument, "give both allocate and release, or neither"};
    case unknown_compat: return {invalid_argument, "compat must be 0.1.6"};
    case unknown_extension_reading: return {invalid_argument, "wave_start_ext must be trailing or alloc"};
    case records_not_offered:
      return {invalid_argument,
              "a scan gives dispatches, events and extents, a decode all of a trace but extents, and a dump its own"};
    case called_from_callback: return {invalid_argument, "a callback used the handle that is calling it"};
    case options_differ: return {invalid_argument, "a cutter can resume only from a scanner with the same options"};
    case cannot_resume:
      return {invalid_argument, "only an unused cutter can resume, and on gfx9 only from a scanner that keeps times"};
    case not_located_yet: return {invalid_argument, "the range is not known yet; feed the locator until it is done"};
    case nothing_located: return {invalid_input, "the trace has no such dispatches, or no token at those times"};

    case empty_input: return {invalid_input, "the input is empty; check that the capture ran to its end"};
    case shorter_than_header: return {invalid_input, "the input ends inside the 8-byte header of a thread trace"};
    case compressed_input: return {invalid_input, "the input is compressed; unpack it first"};
    case archive_input: return {invalid_input, "the input is an archive; unpack it first"};
    case elf_input: return {invalid_input, "the input is an ELF file, which holds code and no profiling data"};
    case database_input:
      return {invalid_input, "the input is an SQLite database; give the trace or sample file that the profiler wrote"};
    case rgp_input:
      return {invalid_input, "the input is a Radeon GPU Profiler capture (.rgp), and not one trace or sample file"};
    case rgp_past_end: return {invalid_input, "a part of the capture lies past the file's end; it may be cut short"};
    case rgp_bad_field: return {invalid_input, "a chunk of the capture has an impossible size, offset or index"};
    case rgp_unknown_version: return {unsupported, "the capture or this chunk has a version that is not known"};
    case rgp_unpaired_trace: return {invalid_input, "a shader engine has a description or a trace, but not both"};
    case rgp_gpu_too_old: return {unsupported, "the trace is of a GPU from before gfx9"};
    case rgp_driver_error: return {invalid_input, "the driver says that it failed during the capture"};
    case text_input: return {invalid_input, "not a thread trace but text; give the .att file"};
    case missing_header:
      return {invalid_input,
              "no thread-trace header, but what may be raw gfx9 tokens; put the profiler's 8-byte header in front"};
    case not_a_trace:
      return {invalid_input,
              "no thread-trace header: not a thread trace, or a later chunk of one, which needs the first in front"};
    case unsupported_version: return {unsupported, "the header's version is newer than gfx1250, the newest known"};
    case version_changed:
      return {invalid_input, "a second header has another version; keep traces of different GPUs in separate files"};
    case stream_too_long: return {limit_exceeded, "the stream is longer than 2^62 bytes"};
    case token_not_in_generation: return {invalid_argument, "this generation has no such token"};
    case field_not_in_token: return {invalid_argument, "this token has no such field"};

    case too_many_code_objects: return {limit_exceeded, "more code objects are loaded than the limit allows"};
    case target_mismatch: return {invalid_argument, "the GPU target is of another generation than the trace"};

    case listing_not_utf8: return {invalid_input, "the listing is binary or UTF-16; save it as UTF-8 text"};
    case listing_missing_column:
      return {invalid_input, "a listing's line needs four tab-separated columns: address, code object, size, text"};
    case listing_bad_address: return {invalid_input, "a listing's first column must be a 64-bit hexadecimal address"};
    case listing_bad_number:
      return {invalid_input, "a listing's code-object id (64 bits) and size (32 bits) must be decimal numbers"};
    case listing_conflict: return {invalid_input, "the listing gives two different instructions for one address"};
    case too_many_instruction_lines:
      return {limit_exceeded, "the waves run through more distinct instructions than the limit allows"};

    case not_an_elf: return {invalid_input, "not an ELF code object; unbundle a fat binary or unpack an archive first"};
    case elf_of_other_machine: return {invalid_input, "an ELF file, but not a 64-bit one for an AMD GPU"};
    case elf_table_past_end: return {invalid_input, "a part of the ELF file lies past its end; it may be cut short"};
    case elf_bad_entry_size: return {invalid_input, "an ELF table's entries have the wrong size"};
    case elf_bad_name: return {invalid_input, "an ELF symbol's name lies outside its string table"};
    case elf_without_code: return {invalid_input, "the ELF file has no section of code"};
    case elf_names_too_long: return {limit_exceeded, "the ELF symbols' names add up to over 16 times the file's size"};
    case code_without_place: return {invalid_argument, "a code object needs an id, a load address or both"};
    case not_a_bundle: return {invalid_input, "not a Clang offload bundle"};
    case bundle_past_end: return {invalid_input, "a part of the offload bundle lies past its end; it may be cut short"};
    case unknown_bundle_compression:
      return {unsupported, "the offload bundle is compressed in a newer way; unpack it with clang-offload-bundler"};

    case not_a_packet_dump:
      return {invalid_input, "not AQL packets, a PM4 stream or a command buffer; if it is a damaged one, say which"};
    case truncated_packet: return {invalid_input, "the data ends inside a packet"};
    case reserved_pm4_type:
      return {invalid_input, "a PM4 header of type 1, which has no length; nothing after it can be read"};
    case malformed_aql_text: return {invalid_input, "not the one-line text of an AQL packet"};
    case bad_stream_size: return {invalid_argument, "a PM4 stream's size must be a multiple of 4 and below 4 MiB"};
    case empty_stop_stream:
      return {invalid_argument, "the stop stream is empty; finalize takes the size of start and stop together"};
    case step_out_of_order:
      return {invalid_argument, "the order is prefixes, read, start, finalize, each of the last three at most once"};
    case command_buffer_too_small:
      return {invalid_argument, "the regions do not fit the buffer, or reach 4 GiB; a sizing pass gives their total"};
    case bad_info_block: return {invalid_input, "not a command buffer's info block: this size or flag is impossible"};
    case truncated_command_buffer: return {invalid_input, "the command buffer is shorter than its info block says"};
    case no_double_read: return {invalid_argument, "the command buffer has no double read to fetch"};
    case too_many_traces: return {limit_exceeded, "the packets start more thread traces than the limit allows"};
    case indirect_limit_reached:
      return {limit_exceeded,
              "indirect buffers nest deeper, or run longer, than the limit allows; they may form a loop"};
    case bad_agent_name: return {invalid_argument, "an agent's name must be 1 to 63 printable ASCII characters"};
    case bad_agent_counts:
      return {invalid_argument,
              "an agent's counts must be above 0, and its XCCs must divide its shader engines evenly"};
    case unknown_agent: return {invalid_argument, "no agent has this handle"};

    case target_cannot_sample:
      return {invalid_argument,
              "this GPU takes no PC samples; give gfx90a, gfx942, gfx950, gfx1200, gfx1201 or gfx1250"};
    case no_stochastic: return {invalid_argument, "gfx90a has only host-trap samples"};
    case bad_block_capacity: return {invalid_argument, "each buffer must hold from 1 to 2^24 records"};
    case bad_watermark: return {invalid_argument, "with this watermark and rule, no commit would ever signal"};
    case block_too_small:
      return {invalid_argument, "the control block needs 64 bytes, and 128 for each record of its capacity"};
    case block_unaligned:
      return {invalid_argument, "the control block and the signal values must be aligned to 8 bytes"};
    case truncated_block:
      return {invalid_input, "the data ends before the two buffers that its control block announces"};
    case corrupt_block: return {invalid_input, "the control block holds a count that the protocol cannot reach"};
    case nothing_to_abandon: return {invalid_argument, "no buffer is waiting to settle"};
    case handler_not_assembled:
      return {invalid_input, "not machine code; assemble it first, with llvm-mc -filetype=obj"};
    case handler_of_other_gpu: return {unsupported, "only handlers for gfx1200 and gfx1201 can be checked"};
    case bad_handler_entry: return {invalid_input, "no instruction starts at the handler's entry; give another"};

    case unknown_backend: return {invalid_argument, "not a SIMD backend that this CPU can run"};
    case empty_range: return {invalid_argument, "the range is empty or reversed; its end must lie after its start"};
    case range_past_end: return {invalid_argument, "the range reaches past the end of the trace"};
    case range_already_passed: return {invalid_argument, "the range starts in data that has already been read"};

    case earlier_chunk_missing:
      return {limit_exceeded, "the chunk before this one has not come in time; scan it, then this one again"};
    case snapshot_not_held:
      return {invalid_argument, "the state at the start of this chunk is not known yet, or no longer"};
    case stream_closed: return {invalid_argument, "the stream has been closed"};
  }
  return {invalid_argument, "unknown error"};
}

}  // namespace

ErrorKind Error::kind() const { return describe(cause).kind; }

std::string_view Error::message() const { return describe(cause).message; }

}  // namespace wavescan
