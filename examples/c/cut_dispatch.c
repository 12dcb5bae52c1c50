/* Lists the dispatches of a trace, and writes one of them as a trace of its own. The file is read in small chunks, so
 * it may have any size.
 * Usage: cut_dispatch TRACE INDEX OUT */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <wavescan.h>

typedef struct {
  uint64_t index;
  bool found;
  wavescan_extent extent;
} wanted_dispatch;

static int on_records(void* context, const wavescan_records* records) {
  wanted_dispatch* wanted = context;
  for (size_t i = 0; i < records->count; ++i) {
    if (records->kind == WAVESCAN_DISPATCHES) {
      const wavescan_dispatch* dispatch = WAVESCAN_RECORD(wavescan_dispatch, records, i);
      printf("dispatch %" PRIu64 " at byte %" PRIu64 ", cycle %" PRIu64 "\n", dispatch->index, dispatch->byte_offset,
             dispatch->time);
    } else if (WAVESCAN_RECORD(wavescan_extent, records, i)->dispatch == wanted->index) {
      wanted->extent = *WAVESCAN_RECORD(wavescan_extent, records, i);
      wanted->found = true;
    }
  }
  return 0;
}

static int write_piece(void* file, size_t cut, const void* data, size_t size, bool last) {
  (void)cut;
  return fwrite(data, 1, size, file) != size || (last && fflush(file) != 0);
}

static void die(const char* path, const char* why) {
  fprintf(stderr, "%s: %s\n", path, why);
  exit(EXIT_FAILURE);
}

static void check(const char* path, wavescan_status status, const wavescan_error* error) {
  if (status == WAVESCAN_OK) return;
  fprintf(stderr, "%s: byte %" PRIu64 ": %s\n", path, error->offset, error->message);
  exit(EXIT_FAILURE);
}

int main(int argc, char** argv) {
  static char chunk[1 << 16];
  if (argc != 4) die("usage", "cut_dispatch TRACE INDEX OUT");
  const char* path = argv[1];
  FILE* trace = fopen(path, "rb");
  if (trace == NULL) die(path, "cannot open");
  const wavescan_options options = {.struct_size = sizeof options, .memory_budget = 64 << 20};
  wavescan_error error;

  wanted_dispatch wanted = {.index = strtoull(argv[2], NULL, 10)};
  const wavescan_scan_request request = {.struct_size = sizeof request,
                                         .kinds = WAVESCAN_DISPATCHES | WAVESCAN_EXTENTS,
                                         .on_records = on_records,
                                         .context = &wanted};
  wavescan_scanner* scanner;
  check(path, wavescan_scanner_create(&options, &request, &scanner, &error), &error);
  while (!feof(trace)) {
    const size_t size = fread(chunk, 1, sizeof chunk, trace);
    if (ferror(trace)) die(path, "cannot read");
    check(path, wavescan_scanner_feed(scanner, chunk, size, feof(trace), &error), &error);
  }
  wavescan_scanner_destroy(scanner);
  if (!wanted.found) die(path, "no such dispatch");

  FILE* out = fopen(argv[3], "wbx");
  if (out == NULL) die(argv[3], "cannot create");
  wavescan_cutter* cutter;
  check(path, wavescan_cutter_create(&options, write_piece, out, &cutter, &error), &error);
  check(path, wavescan_cutter_add(cutter, wanted.extent.begin, wanted.extent.end, &error), &error);
  rewind(trace);
  while (!wavescan_cutter_done(cutter)) {
    const size_t size = fread(chunk, 1, sizeof chunk, trace);
    if (ferror(trace)) die(path, "cannot read");
    const wavescan_status status = wavescan_cutter_feed(cutter, chunk, size, feof(trace), &error);
    if (status == WAVESCAN_STOPPED) die(argv[3], "cannot write");
    check(path, status, &error);
  }
  wavescan_cutter_destroy(cutter);
  fclose(trace);
  if (fclose(out) != 0) die(argv[3], "cannot write");
  return EXIT_SUCCESS;
}
