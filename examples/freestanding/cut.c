/* Cuts a range out of a trace with no C library and no heap, as a driver would. runtime.c stands in for the system.
 * Usage: cut dispatches|cycles|bytes BEGIN END <TRACE >OUT
 * Build: cc -O2 -ffreestanding -fno-stack-protector -nostdlib -static cut.c runtime.c -lwavescan-freestanding */
#include <wavescan_traces.h>

#include "runtime.h"

/* The locator and then the cutter take all of their memory from here. */
static _Alignas(16) unsigned char arena[4 << 20];
static size_t arena_used;

static void* allocate(void* context, size_t size) {
  (void)context;
  size = (size + 15) / 16 * 16;
  if (size > sizeof arena - arena_used) return NULL;
  arena_used += size;
  return &arena[arena_used - size];
}

static void release(void* context, void* block, size_t size) { (void)context, (void)block, (void)size; }

static const wavescan_options options = {.struct_size = sizeof options,
                                         .allocate = allocate,
                                         .release = release,
                                         .max_code_objects = 256,
                                         .max_clock_lookahead = 4096};

static wavescan_error error;
static unsigned char chunk[1 << 16];

static void check(wavescan_status status) {
  if (status != WAVESCAN_OK) die(error.message);
}

static void on_failed_check(const char* file, int line) {
  (void)line;
  die(file);
}

static int write_piece(void* context, size_t cut, const void* data, size_t size, bool last) {
  (void)context, (void)cut, (void)last;
  return !write_output(data, size);
}

static uint64_t number(const char* digits) {
  uint64_t value = 0;
  do {
    if (*digits < '0' || *digits > '9' || value > (UINT64_MAX - 9) / 10) die("not a number");
    value = 10 * value + (uint64_t)(*digits - '0');
  } while (*++digits != 0);
  return value;
}

int run(int argc, char** argv) {
  const char unit = argc == 4 ? argv[1][0] : '?';
  if (unit != 'd' && unit != 'c' && unit != 'b') die("usage: cut dispatches|cycles|bytes BEGIN END <TRACE >OUT");
  wavescan_set_check_handler(on_failed_check);

  /* After this, no trace can exhaust the arena. */
  wavescan_arenas needed = {.struct_size = sizeof needed};
  check(wavescan_arena_sizes(&options, 1, &needed, &error));
  if (needed.locator > sizeof arena || needed.cutter > sizeof arena) die("the arena is too small");

  wavescan_header header = {.struct_size = sizeof header};
  check(wavescan_detect(chunk, read_input(0, chunk, 8), &header, &error));

  wavescan_locator* locator;
  const wavescan_unit by = unit == 'd'   ? WAVESCAN_UNIT_DISPATCHES
                           : unit == 'c' ? WAVESCAN_UNIT_CYCLES
                                         : WAVESCAN_UNIT_BYTES;
  check(wavescan_locator_create(&options, by, number(argv[2]), number(argv[3]), &locator, &error));
  for (uint64_t at = 0; !wavescan_locator_done(locator); at += sizeof chunk) {
    const size_t size = read_input(at, chunk, sizeof chunk);
    check(wavescan_locator_feed(locator, chunk, size, size < sizeof chunk, &error));
  }
  uint64_t begin, end;
  check(wavescan_locator_range(locator, &begin, &end, &error));
  wavescan_locator_destroy(locator);
  arena_used = 0;

  wavescan_cutter* cutter;
  check(wavescan_cutter_create(&options, write_piece, NULL, &cutter, &error));
  check(wavescan_cutter_add(cutter, begin, end, &error));
  for (uint64_t at = 0; !wavescan_cutter_done(cutter); at += sizeof chunk) {
    const size_t size = read_input(at, chunk, sizeof chunk);
    check(wavescan_cutter_feed(cutter, chunk, size, size < sizeof chunk, &error));
  }
  wavescan_cutter_destroy(cutter);
  return 0;
}
