/* Prints the findings and the thread traces of a dump of AQL packets, a PM4 stream or a command buffer.
 * Usage: check_dump < DUMP */
#include <inttypes.h>
#include <stdio.h>
#include <wavescan.h>

static int print(void* context, const wavescan_records* records) {
  (void)context;
  for (size_t i = 0; i < records->count; ++i) {
    if (records->kind == WAVESCAN_FINDINGS) {
      const wavescan_finding* finding = WAVESCAN_RECORD(wavescan_finding, records, i);
      printf("byte %" PRIu64 ": %s: %s\n", finding->byte_offset, wavescan_severity_name(finding->severity),
             finding->problem);
    } else {
      const wavescan_thread_trace* trace = WAVESCAN_RECORD(wavescan_thread_trace, records, i);
      printf("SE %" PRIu32 ": %" PRIu64 " bytes at 0x%" PRIx64 "\n", trace->shader_engine, trace->size, trace->base);
    }
  }
  return 0;
}

int main(void) {
  static char dump[1 << 24];
  const size_t size = fread(dump, 1, sizeof dump, stdin);
  if (!feof(stdin)) {
    fputs("cannot read the whole dump, which must be below 16 MiB\n", stderr);
    return 3;
  }

  const wavescan_dump_request request = {
      .struct_size = sizeof request, .kinds = WAVESCAN_FINDINGS | WAVESCAN_THREAD_TRACES, .on_records = print};
  wavescan_dump_info info = {.struct_size = sizeof info};
  wavescan_error error;
  if (wavescan_explain_dump(NULL, &request, dump, size, &info, &error) != WAVESCAN_OK) {
    fprintf(stderr, "byte %" PRIu64 ": %s\n", error.offset, error.message);
    return 3;
  }
  printf("%" PRIu64 " packets, read as %s\n", info.packets, wavescan_dump_format_name(info.format));
  return info.errors != 0;
}
