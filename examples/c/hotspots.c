/* Prints the five instructions of a profiler's output folder that stall longest.
 * cc hotspots.c $(pkg-config --cflags --libs wavescan-host) */
#include <inttypes.h>
#include <stdio.h>
#include <wavescan_host.h>

static int print(void* context, const wavescan_records* records) {
  int* rows_left = context;
  for (size_t index = 0; index < records->count; ++index) {
    if (records->kind == WAVESCAN_MESSAGES) {
      fprintf(stderr, "%s\n", WAVESCAN_RECORD(wavescan_message, records, index)->text);
    } else if (records->kind == WAVESCAN_FOLDER_HOTSPOTS && *rows_left > 0) {
      const wavescan_folder_hotspot* row = WAVESCAN_RECORD(wavescan_folder_hotspot, records, index);
      printf("%" PRIu64 " %s\n", row->stall, row->instruction != NULL ? row->instruction : row->category);
      --*rows_left;
    }
  }
  return 0;
}

int main(int argc, char** argv) {
  wavescan_folder* folder = NULL;
  wavescan_error error;
  int rows_left = 5;
  bool complete = false;
  if (argc != 2) {
    fputs("usage: hotspots FOLDER\n", stderr);
    return 2;
  }
  if (wavescan_folder_open(argv[1], NULL, NULL, &folder, &error) != WAVESCAN_OK ||
      wavescan_folder_hotspots(folder, NULL, "instruction", "stall", print, &rows_left, &complete, &error) !=
          WAVESCAN_OK) {
    fprintf(stderr, "%s\n", error.message);
  }
  wavescan_folder_destroy(folder);
  return complete ? 0 : 1;
}
