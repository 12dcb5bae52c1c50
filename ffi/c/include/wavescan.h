/* wavescan: finds the dispatches in AMD GPU thread traces, cuts them out, and decodes their waves. C99.
 *
 * Rules for the whole interface:
 * - Input is not trusted. No input makes the library crash, loop without end or exceed its memory budget.
 * - It touches no file, thread, lock or environment variable, and keeps no state outside its handles.
 * - No pointer to input, options or requests is kept after a call returns. Callbacks and their contexts are kept.
 * - Callbacks run on the calling thread, during a `feed`. They return 0 to go on and anything else to stop, and must
 *   not throw or longjmp. A callback may use any handle but the one that is calling it.
 * - A `struct_size` field is set by the caller, to sizeof the struct. Structs only ever grow at their end, and zero
 *   stands for the default, so a program keeps working with later releases.
 * - Later releases may add values to any enum. `reserved` fields are zero.
 * - Offsets count bytes from the start of the stream, header included. Times are shader cycles from its start.
 */
#ifndef WAVESCAN_H
#define WAVESCAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "0.1.0". Like every string that a function returns, it is static and never NULL. */
const char* wavescan_version(void);

/* Stands for no dispatch, for no offset, and as the end of a range for the end of the stream. */
#define WAVESCAN_NONE UINT64_MAX

/* ---- Errors ------------------------------------------------------------------------------------------------------ */

typedef enum wavescan_status {
  WAVESCAN_OK = 0,
  WAVESCAN_INVALID_ARGUMENT = 1, /* The call was wrong. */
  WAVESCAN_INVALID_INPUT = 2,    /* The data is not what it should be. */
  WAVESCAN_UNSUPPORTED = 3,      /* The data or the request may be good, but is newer than this library. */
  WAVESCAN_LIMIT_EXCEEDED = 4,   /* A limit or the memory budget was reached. */
  WAVESCAN_OUT_OF_MEMORY = 5,    /* The allocator refused. */
  WAVESCAN_STOPPED = 6,          /* A callback asked to stop. */
  WAVESCAN_NO_MATCH = 7,         /* The trace does not hold what was asked for. */
  WAVESCAN_OUTPUT_FAILED = 8     /* Only in wavescan_host.h: a file cannot be written. */
} wavescan_status;

/* The last argument of every call that can fail. It may be NULL, and is written on success too. It never grows. */
typedef struct wavescan_error {
  wavescan_status status;
  uint32_t reserved;
  uint64_t offset;     /* Where in the input; 0 if the error has no place. */
  const char* message; /* The cause, and what to do next. Static; empty on success. Its wording may change. */
} wavescan_error;

/* ---- Options ----------------------------------------------------------------------------------------------------- */

/* NULL in place of the options gives the defaults. Names end with a zero byte; NULL or "" is the default. */
typedef struct wavescan_options {
  size_t struct_size;

  /* Both or neither; the default is malloc and free. `allocate` returns NULL or memory aligned as malloc's is, and
   * `release` is told the size that was asked for. They must work until the handle is destroyed, on whichever thread
   * uses it. */
  void* (*allocate)(void* context, size_t size);
  void (*release)(void* context, void* block, size_t size);
  void* allocator_context;
  /* The most bytes that one handle holds at a time, itself included. The default is 4 GiB. */
  uint64_t memory_budget;

  const char* target;         /* The GPU, such as "gfx950", for exact register and LDS sizes. */
  const char* compat;         /* "0.1.6" gives the answers of that release of AMD's decoder, mistakes included. */
  const char* wave_start_ext; /* How a long WAVE_START_EXT is known: "trailing" (the default) or "alloc". */
  const char* simd;           /* "scalar", "sse4", "avx2", "avx512" or "neon"; the default is this CPU's best. */

  uint64_t max_code_objects;      /* Loaded at one time. */
  uint64_t max_clock_lookahead;   /* gfx9: bytes from a TIME_RESET to the TIMESTAMP that answers it. */
  uint64_t max_instruction_lines; /* Distinct instruction addresses in one stream. */
  uint64_t max_indirect_depth;    /* Packets: how deep indirect buffers are followed, */
  uint64_t max_indirect_dwords;   /* for how many dwords in all, */
  uint64_t max_explained_traces;  /* and how many thread traces one dump may start or stop. */
} wavescan_options;

/* The name of the SIMD kernel that is the default on this CPU. */
const char* wavescan_default_simd(void);

/* ---- Detect ------------------------------------------------------------------------------------------------------ */

typedef enum wavescan_generation {
  WAVESCAN_GFX9 = 1,
  WAVESCAN_GFX10 = 2,
  WAVESCAN_GFX11 = 3,
  WAVESCAN_GFX12 = 4,
  WAVESCAN_GFX1250 = 5
} wavescan_generation;

typedef struct wavescan_header {
  size_t struct_size;
  uint32_t generation; /* A wavescan_generation. */
  uint32_t header_version;
  uint32_t traced_cu; /* Whose instructions are traced. From gfx10 on every `cu` is shader array * 128 + WGP. */
  uint32_t traced_simd_mask;
  bool double_buffered;
  uint8_t reserved[7];
} wavescan_header;

/* Reads the first 8 bytes of a trace. If they are no header, the message says what the data is instead. */
wavescan_status wavescan_detect(const void* data, size_t size, wavescan_header* header, wavescan_error* error);

/* ---- Records ----------------------------------------------------------------------------------------------------- */

/* Each is one bit, so that a request can name several. */
typedef enum wavescan_record_kind {
  WAVESCAN_DISPATCHES = 0x1,    /* wavescan_dispatch; from a scanner or a decoder */
  WAVESCAN_EVENTS = 0x2,        /* wavescan_event; from either */
  WAVESCAN_EXTENTS = 0x4,       /* wavescan_extent; from a scanner */
  WAVESCAN_WAVES = 0x8,         /* wavescan_wave; from a decoder, as are all below */
  WAVESCAN_INSTRUCTIONS = 0x10, /* wavescan_instruction */
  WAVESCAN_TIMELINE = 0x20,     /* wavescan_timeline_entry */
  WAVESCAN_OCCUPANCY = 0x40,    /* wavescan_occupancy */
  WAVESCAN_REALTIME = 0x80,     /* wavescan_realtime */
  WAVESCAN_SHADER_DATA = 0x100, /* wavescan_shader_data */
  WAVESCAN_OTHER_SIMD = 0x200,  /* wavescan_other_simd */
  WAVESCAN_PERF_SAMPLES = 0x400 /* wavescan_perf_sample */
} wavescan_record_kind;

/* One or more records of one kind, valid only during the callback. Records of a kind come in order; different kinds
 * are not ordered among themselves. Records may grow in later releases, so reach them with WAVESCAN_RECORD. */
typedef struct wavescan_records {
  uint64_t kind; /* A wavescan_record_kind. */
  const void* data;
  size_t count;
  size_t stride; /* Bytes from one record to the next. */
} wavescan_records;

/* A pointer to record number `index` of `records`, a pointer to a wavescan_records. */
#define WAVESCAN_RECORD(type, records, index) \
  ((const type*)(const void*)((const char*)(records)->data + (index) * (records)->stride))

typedef int (*wavescan_records_callback)(void* context, const wavescan_records* records);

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
  uint32_t lds_bytes;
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

/* The range to cut for one dispatch: from its token to the end of its last wave. It comes once the dispatch is over
 * and its queue has gone on to another, or at the end of the stream; so not in the order of the dispatches. */
typedef struct wavescan_extent {
  uint64_t dispatch;
  uint64_t begin;
  uint64_t end; /* WAVESCAN_NONE if the stream ends before its waves do. */
  uint64_t waves;
} wavescan_extent;

/* A wave of the CU (from gfx10 on, the SIMD) that was traced in detail. Waves come as they end. */
typedef struct wavescan_wave {
  uint64_t index;    /* From 0, in the order of delivery. */
  uint64_t dispatch; /* WAVESCAN_NONE if the trace does not show it. */
  uint64_t begin_time;
  uint64_t end_time; /* Without `has_end`: 4 after its last instruction, or 0 if instructions are not counted. */
  uint64_t code_object_id;
  uint64_t entry_address;
  uint64_t instructions; /* Its instruction records. These two are 0 if instructions are not counted. */
  uint64_t instructions_without_pc;
  uint8_t cu;
  uint8_t simd;
  uint8_t slot;
  uint8_t me;
  uint8_t pipe;
  uint8_t contexts;  /* Context saves, and from gfx10 on restores too. */
  uint8_t workgroup; /* If `has_workgroup`: the hardware's small number for it, which is soon used again. */
  uint8_t cluster;   /* gfx1250; 0 means none. */
  bool has_workgroup;
  bool has_start;
  bool has_end;
  bool lost_tokens; /* Some of its tokens may be missing. */
  uint8_t reserved[4];
} wavescan_wave;

typedef enum wavescan_category {
  WAVESCAN_CATEGORY_NONE = 0, /* gfx9: it was issued, but the token that says what it was never came. */
  WAVESCAN_CATEGORY_SMEM = 1,
  WAVESCAN_CATEGORY_SALU = 2,
  WAVESCAN_CATEGORY_VMEM = 3,
  WAVESCAN_CATEGORY_FLAT = 4,
  WAVESCAN_CATEGORY_LDS = 5,
  WAVESCAN_CATEGORY_VALU = 6,
  WAVESCAN_CATEGORY_JUMP = 7,      /* A branch that was taken. */
  WAVESCAN_CATEGORY_NEXT = 8,      /* A branch that was not. */
  WAVESCAN_CATEGORY_IMMEDIATE = 9, /* It needs no execution unit: a wait, a nop, a barrier. */
  WAVESCAN_CATEGORY_CONTEXT = 10,  /* No instruction, but time in a trap handler or saved away. */
  WAVESCAN_CATEGORY_MESSAGE = 11,
  WAVESCAN_CATEGORY_BVH = 12
} wavescan_category;

/* One execution of one instruction. Those of a wave come together, in program order. */
typedef struct wavescan_instruction {
  uint64_t wave; /* Its `index`. */
  uint64_t time; /* When the wave first tried to issue it. */
  uint64_t code_object_id;
  uint64_t address;
  int32_t duration; /* The stall is part of it. */
  uint32_t stall;
  uint8_t category; /* A wavescan_category. */
  uint8_t reserved[7];
} wavescan_instruction;

typedef enum wavescan_wave_state {
  WAVESCAN_STATE_IDLE = 1,
  WAVESCAN_STATE_EXEC = 2,
  WAVESCAN_STATE_WAIT = 3,
  WAVESCAN_STATE_STALL = 4
} wavescan_wave_state;

/* A stretch of a wave's life. Those of a wave follow one another from its `begin_time` on. */
typedef struct wavescan_timeline_entry {
  uint64_t wave;
  uint64_t time;
  int32_t duration;
  uint8_t state; /* A wavescan_wave_state. */
  uint8_t reserved[3];
} wavescan_timeline_entry;

/* A wave takes or leaves its slot, on any CU of the shader engine. */
typedef struct wavescan_occupancy {
  uint64_t time;
  uint64_t dispatch; /* WAVESCAN_NONE if the trace does not show it. */
  uint64_t code_object_id;
  uint64_t entry_address;
  uint8_t cu;
  uint8_t simd;
  uint8_t slot;
  bool start;
  uint8_t me; /* From here on as in wavescan_wave, but zero unless a start token made the record. */
  uint8_t pipe;
  uint8_t workgroup;
  uint8_t cluster;
  bool has_workgroup;
  uint8_t reserved[7];
} wavescan_occupancy;

/* One moment on both the shader clock and the constant-rate clock. */
typedef struct wavescan_realtime {
  uint64_t time;
  uint64_t realtime;
} wavescan_realtime;

/* A value that a wave wrote with s_ttracedata, on any CU. */
typedef struct wavescan_shader_data {
  uint64_t time;
  uint64_t value;
  uint8_t cu;
  uint8_t simd;
  uint8_t slot;
  bool immediate;  /* From s_ttracedata_imm. */
  bool privileged; /* From the trap handler. */
  uint8_t reserved[3];
} wavescan_shader_data;

/* From gfx11 on: a memory instruction of the SIMD that shares the traced one's memory path. */
typedef struct wavescan_other_simd {
  uint64_t time;
  int32_t duration;
  uint8_t cu;
  uint8_t category; /* A wavescan_category. */
  uint8_t reserved[2];
} wavescan_other_simd;

/* gfx9: four performance counters of one CU. */
typedef struct wavescan_perf_sample {
  uint64_t time;
  uint16_t counter0;
  uint16_t counter1;
  uint16_t counter2;
  uint16_t counter3;
  uint8_t cu;
  uint8_t bank; /* 0 for the first four counters, 1 for the next four. */
  uint8_t reserved[6];
} wavescan_perf_sample;

/* ---- Streams -----------------------------------------------------------------------------------------------------
 *
 * Scanners, locators, cutters and decoders each read one stream: the output of one shader engine, such as an .att file.
 * - `create` stores a handle, or NULL if it fails. `destroy` ends its life, and accepts NULL.
 * - A handle serves one thread at a time, and may move between threads. Different handles share nothing.
 * - `feed` takes the stream in order, split anywhere: the results are the same. `last` marks the final chunk, which
 *   may be empty; only then is everything delivered. `data` may be NULL if `size` is 0.
 * - When `feed` fails on the stream, what was delivered stands, and every later `feed` returns the same error.
 * - `destroy` fails only when called from the handle's own callback, and then destroys nothing.
 */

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
typedef struct wavescan_info {
  size_t struct_size;
  uint64_t size_bytes;
  uint64_t cycles;
  uint64_t dispatches;
  uint64_t queues; /* How many dispatched. */
  uint64_t wave_starts;
  uint64_t wave_ends;
  uint64_t pipeline_events;
  uint64_t code_object_loads;
  uint64_t realtime_hz; /* These two are 0 unless a marker gives them. */
  uint64_t counter_interval;
  uint64_t packet_losses;
  uint64_t unknown_tokens;
  uint64_t leftover_bits; /* After the last whole token. Good traces often have some. */
} wavescan_info;

wavescan_status wavescan_scanner_create(const wavescan_options* options, const wavescan_scan_request* request,
                                        wavescan_scanner** scanner, wavescan_error* error);
wavescan_status wavescan_scanner_feed(wavescan_scanner* scanner, const void* data, size_t size, bool last,
                                      wavescan_error* error);
wavescan_status wavescan_scanner_info(const wavescan_scanner* scanner, wavescan_info* info, wavescan_error* error);
wavescan_status wavescan_scanner_destroy(wavescan_scanner* scanner);

/* ---- Cut --------------------------------------------------------------------------------------------------------- */

/* Turns a range of dispatches or times into the range of bytes that a cutter takes. */
typedef struct wavescan_locator wavescan_locator;

typedef enum wavescan_unit {
  WAVESCAN_UNIT_DISPATCHES = 1, /* By `index`, to the end of the last of their waves. All of them must exist. */
  WAVESCAN_UNIT_CYCLES = 2
} wavescan_unit;

/* `unit` is a wavescan_unit. In every range `end` is excluded, and may be WAVESCAN_NONE. */
wavescan_status wavescan_locator_create(const wavescan_options* options, uint32_t unit, uint64_t begin, uint64_t end,
                                        wavescan_locator** locator, wavescan_error* error);
wavescan_status wavescan_locator_feed(wavescan_locator* locator, const void* data, size_t size, bool last,
                                      wavescan_error* error);
/* The answer is known, and the rest of the stream need not be fed. */
bool wavescan_locator_done(const wavescan_locator* locator);
/* Once done: the bytes, or WAVESCAN_NO_MATCH. */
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
/* For a stream that cannot be read again: copies where `scanner` stands, so that the cutter's first chunk is the
 * scanner's next. It may be repeated until a range is added or a chunk fed. Both need the same options, and on gfx9 the
 * scanner must keep times. */
wavescan_status wavescan_cutter_resume(wavescan_cutter* cutter, const wavescan_scanner* scanner, wavescan_error* error);
/* Selects the tokens that start in these bytes. Any offsets will do; ranges may overlap and come in any order. They may
 * be added between chunks too, if they begin in data still to come and the cutter is not done. */
wavescan_status wavescan_cutter_add(wavescan_cutter* cutter, uint64_t begin, uint64_t end, wavescan_error* error);
wavescan_status wavescan_cutter_feed(wavescan_cutter* cutter, const void* data, size_t size, bool last,
                                     wavescan_error* error);
/* There are cuts and all are complete, so the rest of the stream need not be fed. */
bool wavescan_cutter_done(const wavescan_cutter* cutter);
wavescan_status wavescan_cutter_destroy(wavescan_cutter* cutter);

/* ---- Code -------------------------------------------------------------------------------------------------------- */

/* What stands at an address. It never grows. */
typedef struct wavescan_instruction_text {
  const char* text; /* As LLVM prints it, without a comment and not terminated. NULL if nothing is known there. */
  size_t text_size;
  uint64_t size_bytes; /* To the next instruction. */
} wavescan_instruction_text;

/* A trace holds no addresses of instructions: a decoder finds them by walking the code. `found` starts as zeros, and
 * its text need only last until the next call. */
typedef int (*wavescan_code_callback)(void* context, uint64_t code_object_id, uint64_t address,
                                      wavescan_instruction_text* found);

/* Code read from text: lines of address (hex), code-object id, size in bytes and instruction, separated by tabs. It
 * never changes, so any number of threads and decoders may use one at once. It must outlive those decoders. */
typedef struct wavescan_listing wavescan_listing;

wavescan_status wavescan_listing_create(const wavescan_options* options, const void* data, size_t size,
                                        wavescan_listing** listing, wavescan_error* error);
/* A wavescan_code_callback whose context is a listing. The text lasts as long as the listing. */
int wavescan_listing_find(void* listing, uint64_t code_object_id, uint64_t address, wavescan_instruction_text* found);
wavescan_status wavescan_listing_destroy(wavescan_listing* listing);

/* ---- Decode ------------------------------------------------------------------------------------------------------ */

/* Its memory follows the waves that are running, each of which is held whole until it ends. */
typedef struct wavescan_decoder wavescan_decoder;

typedef enum wavescan_decode_flag {
  /* Slower: counts instructions for the waves and the verdict. Asking for instructions or the timeline implies it. */
  WAVESCAN_DECODE_COUNT_INSTRUCTIONS = 0x1
} wavescan_decode_flag;

typedef struct wavescan_decode_request {
  size_t struct_size;
  uint64_t kinds;                       /* Of wavescan_record_kind. */
  uint64_t flags;                       /* Of wavescan_decode_flag. */
  wavescan_records_callback on_records; /* May be NULL if `kinds` is 0. */
  void* context;
  wavescan_code_callback find_code; /* If NULL, instructions get no addresses. */
  void* code_context;
} wavescan_decode_request;

/* Why instructions were left without an address. */
typedef enum wavescan_stitch_problem {
  WAVESCAN_STITCH_NONE = 0,
  WAVESCAN_STITCH_NO_ENTRY = 1,       /* The trace does not say where the wave began. */
  WAVESCAN_STITCH_NO_CODE = 2,        /* No usable instruction was found at the address. */
  WAVESCAN_STITCH_MISMATCH = 3,       /* The code at the address is not what the wave ran. */
  WAVESCAN_STITCH_TOKENS_LOST = 4,    /* Tokens are missing after the instruction at the address. */
  WAVESCAN_STITCH_TOO_MUCH_SEARCH = 5 /* From the address on, too many instructions leave no token. */
} wavescan_stitch_problem;

/* How much of what the GPU did the trace shows. Lost data and unfinished waves are no errors: they are counted here.
 * It is final once the last chunk has been fed. */
typedef struct wavescan_verdict {
  size_t struct_size;
  /* The whole stream was read, and nothing is known to be missing: no token, no start or end of a wave and, if
   * `stitched`, no address. */
  bool complete;
  bool instructions_counted;
  bool stitched;          /* They were, and there was a `find_code`. */
  uint8_t stitch_problem; /* The first wavescan_stitch_problem. The other `stitch_` fields say where it was met. */
  uint8_t reserved[4];
  uint64_t size_bytes;
  uint64_t cycles;
  uint64_t dispatches;
  uint64_t realtime_hz; /* If a marker gives it and realtime records were asked for; else 0. */
  uint64_t leftover_bits;
  uint64_t packet_losses;            /* Places where the hardware says that it dropped tokens. */
  uint64_t first_packet_loss_offset; /* Or WAVESCAN_NONE. */
  uint64_t unknown_tokens;
  uint64_t first_unknown_token_offset; /* Or WAVESCAN_NONE. */
  uint64_t waves_started;              /* These three count the whole shader engine. */
  uint64_t waves_without_start;
  uint64_t waves_without_end;
  uint64_t traced_waves;
  uint64_t incomplete_traced_waves;
  uint64_t instructions_with_pc;
  uint64_t instructions_without_pc;
  uint64_t stitch_code_object_id;
  uint64_t stitch_address;
  uint64_t stitch_time;
} wavescan_verdict;

wavescan_status wavescan_decoder_create(const wavescan_options* options, const wavescan_decode_request* request,
                                        wavescan_decoder** decoder, wavescan_error* error);
wavescan_status wavescan_decoder_feed(wavescan_decoder* decoder, const void* data, size_t size, bool last,
                                      wavescan_error* error);
wavescan_status wavescan_decoder_verdict(const wavescan_decoder* decoder, wavescan_verdict* verdict,
                                         wavescan_error* error);
wavescan_status wavescan_decoder_destroy(wavescan_decoder* decoder);

/* ---- Names ------------------------------------------------------------------------------------------------------- */

/* As the command prints them, such as "gfx12" or "cs_partial_flush"; "unknown" for a value that the enum lacks. */
const char* wavescan_generation_name(uint32_t generation);
const char* wavescan_event_kind_name(uint32_t kind);
const char* wavescan_category_name(uint32_t category);
const char* wavescan_wave_state_name(uint32_t state);
const char* wavescan_stitch_problem_name(uint32_t problem);

#ifdef __cplusplus
}
#endif

#endif
