/* Thread traces: detects them, finds their dispatches, and cuts them. The rules of wavescan_common.h hold.
 *
 * Scanners, locators, cutters and decoders each read one stream: the output of one shader engine, such as an .att file.
 * - `create` stores a handle, or NULL if it fails. `destroy` ends its life, and accepts NULL.
 * - A handle serves one thread at a time, and may move between threads. Different handles share nothing.
 * - `feed` takes the stream in order, split anywhere: the results are the same. `last` marks the final chunk, which
 *   may be empty; only then is everything delivered. `data` may be NULL if `size` is 0.
 * - When `feed` fails on the stream, the records so far are still right, and every later `feed` returns the same error.
 * - `destroy` fails only when called from the handle's own callback, and then destroys nothing.
 */
#ifndef WAVESCAN_TRACES_H
#define WAVESCAN_TRACES_H

#include "wavescan_common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Detect ------------------------------------------------------------------------------------------------------ */

typedef struct wavescan_header {
  size_t struct_size;
  uint32_t generation; /* A wavescan_generation. */
  uint32_t header_version;
  uint32_t traced_cu; /* The CU whose instructions are traced. From gfx10 on every `cu` is shader array * 128 + WGP. */
  uint32_t traced_simd_mask;
  bool double_buffered;
  uint8_t reserved[7];
} wavescan_header;

/* Reads the first 8 bytes of a trace. If they are not a header, the message says what the data is instead. */
wavescan_status wavescan_detect(const void* data, size_t size, wavescan_header* header, wavescan_error* error);

/* ---- Records ----------------------------------------------------------------------------------------------------- */

/* A dispatch's `vgprs` or `lds_bytes`, if it depends on the chip and neither the trace nor `target` names the chip. */
#define WAVESCAN_UNKNOWN_SIZE UINT32_MAX

typedef enum wavescan_dispatch_flag {
  WAVESCAN_DISPATCH_SCALAR_CACHE_INVALIDATE = 0x1,
  WAVESCAN_DISPATCH_VECTOR_CACHE_INVALIDATE = 0x2,
  WAVESCAN_DISPATCH_CONTEXT_RESTORE = 0x4,
  WAVESCAN_DISPATCH_SCRATCH_ENABLED = 0x8
} wavescan_dispatch_flag;

/* In every record an address is an ELF address in its code object or, if the id is 0, a GPU virtual address. If both
 * are 0 it is unknown. */
typedef struct wavescan_dispatch {
  uint64_t index; /* From 0. */
  uint64_t byte_offset;
  uint64_t time;
  uint64_t code_object_id;
  uint64_t entry_address;  /* With kernel-argument preload, 256 bytes after the kernel's symbol. */
  uint64_t packet_address; /* DISPATCH_PKT_ADDR. On the hardware seen, a small rising number or 0. */
  uint32_t workgroup_x;
  uint32_t workgroup_y;
  uint32_t workgroup_z;
  uint32_t vgprs; /* These three are what the hardware sets aside: the kernel's counts, rounded up. */
  uint32_t sgprs;
  uint32_t lds_bytes; /* This and `vgprs` can be WAVESCAN_UNKNOWN_SIZE on gfx9. */
  uint32_t user_sgprs;
  uint32_t wave_size;
  uint32_t flags;     /* Of wavescan_dispatch_flag. */
  uint32_t initiator; /* The raw registers: COMPUTE_DISPATCH_INITIATOR and COMPUTE_PGM_RSRC1 to 3. */
  uint32_t rsrc1;
  uint32_t rsrc2;
  uint32_t rsrc3;
  uint8_t me; /* The hardware queue's micro-engine and pipe. */
  uint8_t pipe;
  uint8_t reserved[2];
} wavescan_dispatch;

typedef enum wavescan_event_kind {
  WAVESCAN_EVENT_CS_PARTIAL_FLUSH = 1,
  WAVESCAN_EVENT_BOTTOM_OF_PIPE = 2,
  WAVESCAN_EVENT_SAVE_CONTEXT = 3,
  WAVESCAN_EVENT_CACHE_FLUSH = 5,
  WAVESCAN_EVENT_PACKET_LOSS = 6,
  WAVESCAN_EVENT_CODE_OBJECT_LOAD = 7,
  WAVESCAN_EVENT_CODE_OBJECT_UNLOAD = 8,
  WAVESCAN_EVENT_STALL_BEGIN = 9,
  WAVESCAN_EVENT_STALL_END = 10,
  WAVESCAN_EVENT_TRACE_FLUSH = 11,
  WAVESCAN_EVENT_DIDT_STALL_BEGIN = 12,
  WAVESCAN_EVENT_DIDT_STALL_END = 13,
  WAVESCAN_EVENT_GC_RINSE = 16,
  WAVESCAN_EVENT_SPM_SAMPLE = 17
} wavescan_event_kind;

/* A scanner reports flushes, bottom of pipe, loads, unloads and lost packets; a decoder reports every kind. */
typedef struct wavescan_event {
  uint64_t byte_offset;
  uint64_t time;
  uint64_t code_object_id; /* These three describe a load or an unload. */
  uint64_t load_address;
  uint64_t load_size;
  uint8_t kind; /* A wavescan_event_kind. */
  uint8_t me;
  uint8_t pipe;
  bool bottom_of_pipe;
  uint8_t reserved[4];
} wavescan_event;

/* The range to cut for one dispatch: from its token to the end of its last wave. It comes once those waves have ended
 * and the queue has begun another dispatch, or at the end of the stream. So extents are not in the order of dispatches.
 */
typedef struct wavescan_extent {
  uint64_t dispatch;
  uint64_t begin;
  uint64_t end; /* WAVESCAN_NONE if the stream ends before its waves do. */
  uint64_t waves;
} wavescan_extent;

/* ---- Scan -------------------------------------------------------------------------------------------------------- */

typedef struct wavescan_scanner wavescan_scanner;

typedef enum wavescan_scan_flag {
  WAVESCAN_SCAN_NO_TIMES = 0x1,   /* Faster: every time is 0. */
  WAVESCAN_SCAN_COUNT_WAVES = 0x2 /* Slower: counts wave starts and ends. Asking for extents implies it. */
} wavescan_scan_flag;

typedef struct wavescan_scan_request {
  size_t struct_size;
  uint64_t kinds;                       /* Of wavescan_record_kind. */
  uint64_t flags;                       /* Of wavescan_scan_flag. */
  wavescan_records_callback on_records; /* May be NULL if `kinds` is 0. */
  void* context;
} wavescan_scan_request;

/* What a scanner has seen so far, whichever records were asked for. */
typedef struct wavescan_scan_info {
  size_t struct_size;
  uint64_t size_bytes;
  uint64_t cycles;
  uint64_t dispatches;
  uint64_t queues; /* The number of queues that dispatched. */
  uint64_t wave_starts;
  uint64_t wave_ends;
  uint64_t pipeline_events;
  uint64_t code_object_loads;
  uint64_t realtime_hz; /* These two are 0 unless a marker gives them. */
  uint64_t counter_interval;
  uint64_t packet_losses;
  uint64_t unknown_tokens;
  uint64_t leftover_bits;      /* Fed, but not yet read as a token. Good traces often end with some. */
  uint64_t unknown_clock_gaps; /* These two are as in wavescan_verdict. The first is 0 without times. */
  uint64_t ignored_code_objects;
} wavescan_scan_info;

wavescan_status wavescan_scanner_create(const wavescan_options* options, const wavescan_scan_request* request,
                                        wavescan_scanner** scanner, wavescan_error* error);
wavescan_status wavescan_scanner_feed(wavescan_scanner* scanner, const void* data, size_t size, bool last,
                                      wavescan_error* error);
wavescan_status wavescan_scanner_info(const wavescan_scanner* scanner, wavescan_scan_info* info, wavescan_error* error);
wavescan_status wavescan_scanner_destroy(wavescan_scanner* scanner);

/* ---- Cut --------------------------------------------------------------------------------------------------------- */

/* Turns a range of dispatches or times into the range of bytes that a cutter takes. */
typedef struct wavescan_locator wavescan_locator;

typedef enum wavescan_unit {
  WAVESCAN_UNIT_DISPATCHES = 1, /* By `index`, to the end of the last of their waves. All of them must exist. */
  WAVESCAN_UNIT_CYCLES = 2,
  WAVESCAN_UNIT_BYTES = 3 /* The range is returned as it is. */
} wavescan_unit;

/* `unit` is a wavescan_unit. In every range `end` is excluded, and may be WAVESCAN_NONE. */
wavescan_status wavescan_locator_create(const wavescan_options* options, uint32_t unit, uint64_t begin, uint64_t end,
                                        wavescan_locator** locator, wavescan_error* error);
wavescan_status wavescan_locator_feed(wavescan_locator* locator, const void* data, size_t size, bool last,
                                      wavescan_error* error);
/* True once the answer is known. The rest of the stream then need not be fed. */
bool wavescan_locator_done(const wavescan_locator* locator);
/* Once the locator is done, gives the range of bytes, or WAVESCAN_NO_MATCH. */
wavescan_status wavescan_locator_range(const wavescan_locator* locator, uint64_t* begin, uint64_t* end,
                                       wavescan_error* error);
wavescan_status wavescan_locator_destroy(wavescan_locator* locator);

/* Writes any number of byte ranges as traces of their own, in one pass. */
typedef struct wavescan_cutter wavescan_cutter;

/* The next piece of a cut, valid only during the call. `cut` counts the added ranges from 0; the pieces of overlapping
 * ones interleave. `last` marks a cut's final piece, which may be empty. `data` is never NULL. */
typedef int (*wavescan_write_callback)(void* context, size_t cut, const void* data, size_t size, bool last);

wavescan_status wavescan_cutter_create(const wavescan_options* options, wavescan_write_callback write, void* context,
                                       wavescan_cutter** cutter, wavescan_error* error);
/* For a stream that cannot be read again: copies the scanner's state, so that the cutter can start with the scanner's
 * next chunk. It may be repeated until a range is added or a chunk is fed. On gfx9 the scanner must keep times. The two
 * handles must have the same `target`, `compat`, `wave_start_ext`, `max_code_objects` and `max_clock_lookahead`. */
wavescan_status wavescan_cutter_resume(wavescan_cutter* cutter, const wavescan_scanner* scanner, wavescan_error* error);
/* Selects the tokens that start in these bytes. Any offsets will do; ranges may overlap and come in any order. They may
 * be added between chunks too, if they begin in data still to come and the cutter is not done. */
wavescan_status wavescan_cutter_add(wavescan_cutter* cutter, uint64_t begin, uint64_t end, wavescan_error* error);
wavescan_status wavescan_cutter_feed(wavescan_cutter* cutter, const void* data, size_t size, bool last,
                                     wavescan_error* error);
/* True once there is a cut and all cuts are complete. The rest of the stream then need not be fed. */
bool wavescan_cutter_done(const wavescan_cutter* cutter);
wavescan_status wavescan_cutter_destroy(wavescan_cutter* cutter);

/* ---- Arenas ------------------------------------------------------------------------------------------------------ */

/* An arena is an allocator that rounds each block up to 16 bytes, and never uses one again. With an arena of one of
 * these sizes, no input makes a handle run out of memory. */
typedef struct wavescan_arenas {
  size_t struct_size;
  uint64_t scanner;
  uint64_t scanner_with_extents;
  uint64_t locator;
  uint64_t cutter;
} wavescan_arenas;

/* For handles with these options, and a cutter with at most `cuts` ranges. The sizes follow `max_code_objects` and
 * `max_clock_lookahead`, whose defaults are generous. It allocates nothing. */
wavescan_status wavescan_arena_sizes(const wavescan_options* options, uint64_t cuts, wavescan_arenas* sizes,
                                     wavescan_error* error);

/* ---- Names ------------------------------------------------------------------------------------------------------- */

/* As the command prints them; "unknown" for a value that the enum lacks. */
const char* wavescan_event_kind_name(uint32_t kind);

#ifdef __cplusplus
}
#endif

#endif
