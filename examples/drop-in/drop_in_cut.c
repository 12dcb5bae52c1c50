/* Lists a trace's dispatches and cuts it from the last one on, through AMD's API. Usage: drop_in_cut IN.att OUT.att */
#include <inttypes.h>
#include <rocprof_trace_decoder/rocprof_trace_decoder.h>
#include <stdio.h>
#include <stdlib.h>

typedef rocprofiler_thread_trace_decoder_status_t status_t;

static void require(int holds, const char* message) {
  if (holds) return;
  fprintf(stderr, "drop_in_cut: %s\n", message);
  exit(1);
}

static void check(status_t status) {
  require(status == ROCPROFILER_THREAD_TRACE_DECODER_STATUS_SUCCESS, rocprof_trace_decoder_get_status_string(status));
}

static status_t on_record(rocprofiler_thread_trace_decoder_record_type_t type, void* records, uint64_t count,
                          void* last_offset) {
  const rocprofiler_thread_trace_decoder_dispatch_t* dispatches = records;
  for (uint64_t i = 0; type == ROCPROFILER_THREAD_TRACE_DECODER_RECORD_DISPATCH && i < count; ++i) {
    printf("byte %" PRIu64 ": code object %" PRIu64 ", entry 0x%" PRIx64 "\n", dispatches[i].byte_offset,
           dispatches[i].entry_point.code_object_id, dispatches[i].entry_point.address);
    *(uint64_t*)last_offset = dispatches[i].byte_offset;
  }
  return ROCPROFILER_THREAD_TRACE_DECODER_STATUS_SUCCESS;
}

int main(int argc, char** argv) {
  require(argc == 3, "usage: drop_in_cut IN.att OUT.att");
  FILE* in = fopen(argv[1], "rb");
  require(in != NULL && fseek(in, 0, SEEK_END) == 0 && ftell(in) > 0, "cannot read the input");
  const size_t size = (size_t)ftell(in);
  void* trace = malloc(size);
  rewind(in);
  require(trace != NULL && fread(trace, 1, size, in) == size, "cannot read the input");
  fclose(in);

  rocprof_trace_decoder_handle_t handle;
  uint64_t begin = 0;
  check(rocprof_trace_decoder_create_handle(&handle));
  check(rocprof_trace_decoder_quick_scan(handle, 0, trace, size, on_record, &begin));
  require(begin != 0, "the trace has no dispatch");

  /* Without room, the call only says how much it needs. */
  uint64_t cut_size = 0;
  const status_t sized = rocprof_trace_decoder_build_standalone(handle, 0, trace, size, begin, size, NULL, &cut_size);
  if (cut_size == 0) check(sized);
  void* cut = malloc(cut_size);
  check(rocprof_trace_decoder_build_standalone(handle, 0, trace, size, begin, size, cut, &cut_size));
  check(rocprof_trace_decoder_destroy_handle(handle));

  FILE* out = fopen(argv[2], "wb");
  require(out != NULL && fwrite(cut, 1, cut_size, out) == cut_size && fclose(out) == 0, "cannot write the output");
  free(cut);
  free(trace);
  return 0;
}
