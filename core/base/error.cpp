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
    case budget_exceeded: return {limit_exceeded, "the memory budget is used up; raise it, or work on a smaller cut"};
    case number_out_of_range: return {invalid_argument, "a number is too large for its field"};
    case stopped_by_caller: return {stopped, "a callback asked to stop"};
    case already_finished: return {invalid_argument, "the stream has already been finished"};
    case unknown_target: return {invalid_argument, "not a known GPU target; give a name such as gfx942 or gfx1201"};

    case empty_input: return {invalid_input, "the input is empty; check that the capture ran to its end"};
    case shorter_than_header: return {invalid_input, "the input ends inside the 8-byte header of a thread trace"};
    case compressed_input: return {invalid_input, "the input is compressed or an archive; unpack it first"};
    case elf_input: return {invalid_input, "not a thread trace but an ELF file; give the .att file"};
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
    case truncated_token: return {invalid_input, "the data ends inside a token"};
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

    case unknown_kernel: return {invalid_argument, "not a SIMD kernel that this CPU can run"};
    case empty_range: return {invalid_argument, "the range is empty or reversed; its end must lie after its start"};
    case range_past_end: return {invalid_argument, "the range reaches past the end of the trace"};
    case range_already_passed: return {invalid_argument, "the range starts in data that has already been read"};
  }
  return {invalid_argument, "unknown error"};
}

}  // namespace

ErrorKind Error::kind() const { return describe(cause).kind; }

std::string_view Error::message() const { return describe(cause).message; }

}  // namespace wavescan
