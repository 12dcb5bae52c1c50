/* Scans, locates and cuts standard input on a painted stack, and prints the bytes of it that each `feed` touched. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <wavescan_traces.h>

static unsigned char trace[1 << 22], stack[1 << 16];
static _Alignas(16) unsigned char arena[1 << 24];
static size_t trace_size, arena_used;
static wavescan_scanner* scanner;
static wavescan_locator* locator;
static wavescan_cutter* cutter;
static wavescan_status status;

static void* allocate(void* context, size_t size) {
  size = (size + 15) / 16 * 16;
  return (arena_used += size) <= sizeof arena ? &arena[arena_used - size] : NULL;
}
static void release(void* context, void* block, size_t size) {}
static int on_records(void* context, const wavescan_records* records) { return 0; }
static int write_piece(void* context, size_t cut, const void* data, size_t size, bool last) { return 0; }

static void scan(void) { status = wavescan_scanner_feed(scanner, trace, trace_size, true, NULL); }
static void locate(void) { status = wavescan_locator_feed(locator, trace, trace_size, true, NULL); }
static void cut(void) { status = wavescan_cutter_feed(cutter, trace, trace_size, true, NULL); }

static void measure(void (*job)(void)) {
  ucontext_t back, painted;
  memset(stack, 0xA5, sizeof stack);
  getcontext(&painted);
  painted.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  painted.uc_link = &back;
  makecontext(&painted, job, 0);
  swapcontext(&back, &painted);
  if (status != WAVESCAN_OK) exit(1);
  size_t untouched = 0;
  while (stack[untouched] == 0xA5) ++untouched;
  printf("%zu\n", sizeof stack - untouched);
}

int main(void) {
  trace_size = fread(trace, 1, sizeof trace, stdin);
  const wavescan_options options = {sizeof options, allocate, release};
  const wavescan_scan_request request = {sizeof request, WAVESCAN_DISPATCHES | WAVESCAN_EVENTS | WAVESCAN_EXTENTS, 0,
                                         on_records};
  if (wavescan_scanner_create(NULL, &request, &scanner, NULL) != WAVESCAN_INVALID_ARGUMENT) return 2; /* No heap. */
  if (wavescan_scanner_create(&options, &request, &scanner, NULL) ||
      wavescan_locator_create(&options, WAVESCAN_UNIT_DISPATCHES, 0, 1, &locator, NULL) ||
      wavescan_cutter_create(&options, write_piece, NULL, &cutter, NULL) ||
      wavescan_cutter_add(cutter, trace_size / 2, WAVESCAN_NONE, NULL))
    return 3;
  measure(scan);
  measure(locate);
  measure(cut);
  return 0;
}
