/* librocprof-trace-decoder, ABI 0.2.2, as wavescan provides it. The names and layouts are AMD's.
 *
 * Any function may be called from any thread at any time: at once on one handle, from a callback, before main and at
 * exit. Callbacks run on the calling thread, with no lock held. No pointer to the caller's data is kept past a call.
 * An unknown or destroyed handle, or a null pointer where one is needed, gives INVALID_ARGUMENT; a failed allocation
 * gives OUT_OF_RESOURCES. */
#pragma once

#include "trace_decoder_types.h"

#define ROCPROF_TRACE_DECODER_VERSION_MAJOR 0
#define ROCPROF_TRACE_DECODER_VERSION_MINOR 2
#define ROCPROF_TRACE_DECODER_VERSION_PATCH 2

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Values count from 1, and are never used twice. */
typedef struct rocprof_trace_decoder_handle_t {
  uint64_t handle;
} rocprof_trace_decoder_handle_t;

typedef struct rocprof_trace_decoder_version_t {
  uint64_t size;
  uint32_t major;
  uint32_t minor;
  uint32_t patch;
} rocprof_trace_decoder_version_t;

/* Lends the next trace, whole and with its own header, until it is called again. Returns 0 when there is none. */
typedef uint64_t (*rocprof_trace_decoder_se_data_callback_t)(uint8_t** buffer, uint64_t* buffer_size, void* userdata);

/* Records, and the arrays of a wave, last only during the call. Any status but SUCCESS ends the work, and is returned
 * to whoever began it. */
typedef rocprofiler_thread_trace_decoder_status_t (*rocprof_trace_decoder_trace_callback_t)(
    rocprofiler_thread_trace_decoder_record_type_t type, void* records, uint64_t count, void* userdata);

/* Writes the instruction at `address` as LLVM prints it, and its size in bytes to `memory_size`. `size` comes with the
 * capacity of `text`, at least 256, and takes the length; no terminator is needed. To be asked once more with more
 * room, store the capacity needed and return OUT_OF_RESOURCES. Any other failure means that no instruction is known
 * there, which costs the wave its remaining PCs. */
typedef rocprofiler_thread_trace_decoder_status_t (*rocprof_trace_decoder_isa_callback_t)(
    char* text, uint64_t* memory_size, uint64_t* size, rocprofiler_thread_trace_decoder_pc_t address, void* userdata);

/* Decodes each trace that the data callback lends. Lost data, unfinished waves and unknown PCs are INFO records. What
 * is no trace gives INVALID_SHADER_DATA, and the records delivered until then stand. */
rocprofiler_thread_trace_decoder_status_t rocprof_trace_decoder_parse_data(
    rocprof_trace_decoder_se_data_callback_t se_data_callback, rocprof_trace_decoder_trace_callback_t trace_callback,
    rocprof_trace_decoder_isa_callback_t isa_callback, void* userdata);

/* The strings are static, and never null. */
const char* rocprof_trace_decoder_get_info_string(rocprofiler_thread_trace_decoder_info_t info);
const char* rocprof_trace_decoder_get_status_string(rocprofiler_thread_trace_decoder_status_t status);

/* Reports the level of the ABI, not wavescan's own version. */
rocprofiler_thread_trace_decoder_status_t rocprof_trace_decoder_get_version(rocprof_trace_decoder_version_t* version);

/* A handle holds settings for `parse`, and the state of the scan of one shader engine's stream. */
rocprofiler_thread_trace_decoder_status_t rocprof_trace_decoder_create_handle(rocprof_trace_decoder_handle_t* handle);

/* Calls in progress finish; scans that are waiting for another chunk return INVALID_ARGUMENT. */
rocprofiler_thread_trace_decoder_status_t rocprof_trace_decoder_destroy_handle(rocprof_trace_decoder_handle_t handle);

/* Keeps a copy of a code object under the id that the trace's markers use, in place of any that had it. What is no
 * AMDGPU ELF file gives ERROR. A `parse` without an ISA callback reads the instructions from these bytes. */
rocprofiler_thread_trace_decoder_status_t rocprof_trace_decoder_codeobj_load(rocprof_trace_decoder_handle_t handle,
                                                                             uint64_t load_id, uint64_t load_addr,
                                                                             uint64_t load_size, const void* data,
                                                                             uint64_t data_size);

/* An id that is not loaded gives ERROR. */
rocprofiler_thread_trace_decoder_status_t rocprof_trace_decoder_codeobj_unload(rocprof_trace_decoder_handle_t handle,
                                                                               uint64_t load_id);

/* These three affect the calls that begin after them. Null restores the default: no callback, all records. */
rocprofiler_thread_trace_decoder_status_t rocprof_trace_decoder_set_isa_callback(
    rocprof_trace_decoder_handle_t handle, rocprof_trace_decoder_isa_callback_t callback, void* userdata);
rocprofiler_thread_trace_decoder_status_t rocprof_trace_decoder_set_se_data_callback(
    rocprof_trace_decoder_handle_t handle, rocprof_trace_decoder_se_data_callback_t callback, void* userdata);
rocprofiler_thread_trace_decoder_status_t rocprof_trace_decoder_set_record_filter(
    rocprof_trace_decoder_handle_t handle, const rocprofiler_thread_trace_decoder_record_filter_t* filter);

/* As parse_data, over `data` or, if the handle has one, its data callback. */
rocprofiler_thread_trace_decoder_status_t rocprof_trace_decoder_parse(
    rocprof_trace_decoder_handle_t handle, const void* data, uint64_t data_size,
    rocprof_trace_decoder_trace_callback_t trace_callback, void* userdata);

/* Reports the dispatches and pipeline events of one chunk, singly and in order. Chunks count from 0; chunk 0 has the
 * header, and begins a new stream. They may be scanned at once and in any order: each waits for the one before, and
 * gives OUT_OF_RESOURCES if after 5 s nobody is at work on that. Chunk 0 without data does nothing, and succeeds. */
rocprofiler_thread_trace_decoder_status_t rocprof_trace_decoder_quick_scan(
    rocprof_trace_decoder_handle_t handle, uint64_t chunk_index, const void* data, uint64_t data_size,
    rocprof_trace_decoder_trace_callback_t trace_callback, void* userdata);

/* Makes a trace of its own from the tokens that start in a range of a chunk, `offset_end` excluded. `data` is the whole
 * chunk: chunk 0, or one that follows any of the last 1024 scanned. `size_out` comes with the capacity of `data_out`,
 * and takes the cut's size. If that is larger, nothing is written and the status is OUT_OF_RESOURCES. */
rocprofiler_thread_trace_decoder_status_t rocprof_trace_decoder_build_standalone(
    rocprof_trace_decoder_handle_t handle, uint64_t chunk_index, const void* data, uint64_t data_size,
    uint64_t offset_begin, uint64_t offset_end, void* data_out, uint64_t* size_out);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
