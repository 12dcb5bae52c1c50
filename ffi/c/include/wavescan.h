/* wavescan: finds the dispatches in AMD GPU thread traces, cuts them out, and decodes their waves. C99.
 *
 * Rules for the whole interface:
 * - Input is not trusted. No input makes the library crash, loop without end or exceed its memory budget.
 * - It touches no file, thread, lock or environment variable, and keeps no state outside its handles.
 * - No pointer to input, options or requests is kept after a call returns. Callbacks and their contexts are kept,
 *   and so are the buffer of a command builder, and the block and signals of a consumer.
 * - Callbacks run on the calling thread, during the call that gives them their records. They return 0 to go on and
 *   anything else to stop, and must not throw or longjmp. A callback may use any handle but the one that is calling it.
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
/* A dispatch's `vgprs` or `lds_bytes` that depends on the chip, if neither the trace nor `target` names the chip. */
#define WAVESCAN_UNKNOWN_SIZE UINT32_MAX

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

/* The name of the SIMD backend that is the default on this CPU. */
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
  WAVESCAN_DISPATCHES = 0x1,     /* wavescan_dispatch; from a scanner or a decoder */
  WAVESCAN_EVENTS = 0x2,         /* wavescan_event; from either */
  WAVESCAN_EXTENTS = 0x4,        /* wavescan_extent; from a scanner */
  WAVESCAN_WAVES = 0x8,          /* wavescan_wave; from a decoder, as are the next seven */
  WAVESCAN_INSTRUCTIONS = 0x10,  /* wavescan_instruction */
  WAVESCAN_TIMELINE = 0x20,      /* wavescan_timeline_entry */
  WAVESCAN_OCCUPANCY = 0x40,     /* wavescan_occupancy */
  WAVESCAN_REALTIME = 0x80,      /* wavescan_realtime */
  WAVESCAN_SHADER_DATA = 0x100,  /* wavescan_shader_data */
  WAVESCAN_OTHER_SIMD = 0x200,   /* wavescan_other_simd */
  WAVESCAN_PERF_SAMPLES = 0x400, /* wavescan_perf_sample */

  WAVESCAN_PACKETS = 0x800,          /* wavescan_packet; these five from wavescan_explain_dump */
  WAVESCAN_PACKET_FIELDS = 0x1000,   /* wavescan_packet_field */
  WAVESCAN_REGISTER_WRITES = 0x2000, /* wavescan_register_write */
  WAVESCAN_FINDINGS = 0x4000,        /* wavescan_finding */
  WAVESCAN_THREAD_TRACES = 0x8000,   /* wavescan_thread_trace */

  WAVESCAN_PC_SAMPLES = 0x10000 /* wavescan_pc_sample; from wavescan_decode_pc_samples */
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
  uint32_t contexts; /* Context saves, and from gfx10 on restores too. */
  uint8_t cu;
  uint8_t simd;
  uint8_t slot;
  uint8_t me;
  uint8_t pipe;
  uint8_t workgroup; /* If `has_workgroup`: the hardware's small number for it, which is soon used again. */
  uint8_t cluster;   /* gfx1250; 0 means none. */
  bool has_workgroup;
  bool has_start;
  bool has_end;
  bool lost_tokens; /* Some of its tokens may be missing. */
  uint8_t reserved[1];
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
  int64_t duration; /* The stall is part of it. */
  int64_t stall;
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
  int64_t duration;
  uint8_t state; /* A wavescan_wave_state. */
  uint8_t reserved[7];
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
typedef struct wavescan_scan_info {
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
  WAVESCAN_UNIT_BYTES = 3 /* These locate themselves. */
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

/* A trace holds no addresses of instructions: a decoder finds them by walking the code. This holds code objects, which
 * are ELF files, and reads their instructions from their bytes. Any number of threads and decoders may use one at once,
 * but not during a wavescan_code_add. It must outlive those decoders. */
typedef struct wavescan_code wavescan_code;

wavescan_status wavescan_code_create(const wavescan_options* options, wavescan_code** code, wavescan_error* error);
/* Copies the file. `code_object_id` is the id by which the trace's markers name it, or 0. `load_address` is the GPU
 * address of its ELF address 0, which serves a trace without markers, or WAVESCAN_NONE. Give at least one of the two.
 */
wavescan_status wavescan_code_add(wavescan_code* code, uint64_t code_object_id, uint64_t load_address, const void* data,
                                  size_t size, wavescan_error* error);
wavescan_status wavescan_code_destroy(wavescan_code* code);

/* What stands at an address. It never grows. */
typedef struct wavescan_instruction_text {
  const char* text; /* As LLVM prints it, without a comment and not terminated. NULL if nothing is known there. */
  size_t text_size;
  uint64_t size_bytes; /* To the next instruction. */
} wavescan_instruction_text;

/* For code that is at hand only as text. `found` starts as zeros, and its text need only last until the next call. */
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
  wavescan_code_callback find_code; /* May be NULL. It is asked only about addresses that `code` does not have. */
  void* code_context;
  const wavescan_code* code; /* If this and `find_code` are NULL, instructions get no addresses. */
} wavescan_decode_request;

/* Why instructions were left without an address. */
typedef enum wavescan_stitch_problem {
  WAVESCAN_STITCH_NONE = 0,
  WAVESCAN_STITCH_NO_ENTRY = 1,    /* The trace does not say where the wave began, or where a jump led. */
  WAVESCAN_STITCH_NO_CODE = 2,     /* No usable instruction was found at the address. */
  WAVESCAN_STITCH_MISMATCH = 3,    /* The code at the address is not what the wave ran, so the wave has no addresses. */
  WAVESCAN_STITCH_TOKENS_LOST = 4, /* Tokens are missing after the instruction at the address. */
  WAVESCAN_STITCH_TOO_MUCH_SEARCH = 5 /* From the address on, too many instructions leave no token. */
} wavescan_stitch_problem;

/* How much of what the GPU did the trace shows. Lost data and unfinished waves are no errors: they are counted here.
 * It is final once the last chunk has been fed. */
typedef struct wavescan_verdict {
  size_t struct_size;
  /* The whole stream was read, and nothing is known to be missing: no token, no time, no start or end of a wave and, if
   * `stitched`, no address. */
  bool complete;
  bool instructions_counted;
  bool stitched;          /* They were, and there was a `code` or a `find_code`. */
  uint8_t stitch_problem; /* The first wavescan_stitch_problem or mismatch. The other `stitch_` fields say where. */
  uint8_t reserved[4];
  uint64_t size_bytes;
  uint64_t cycles;
  uint64_t dispatches;
  uint64_t realtime_hz; /* If a marker gives it; else 0. */
  uint64_t leftover_bits;
  uint64_t packet_losses;            /* Places where the hardware says that it dropped tokens. */
  uint64_t first_packet_loss_offset; /* Or WAVESCAN_NONE. */
  uint64_t unknown_tokens;
  uint64_t first_unknown_token_offset; /* Or WAVESCAN_NONE. */
  uint64_t waves;                      /* These three count the whole shader engine. */
  uint64_t waves_without_start;
  uint64_t waves_without_end;
  uint64_t traced_waves;
  uint64_t incomplete_traced_waves;
  uint64_t instructions_with_pc;
  uint64_t instructions_without_pc;
  uint64_t stitch_code_object_id;
  uint64_t stitch_address;
  uint64_t stitch_time;
  uint64_t unknown_clock_gaps;    /* gfx9: idle gaps of unknown length, after which times are off. */
  uint64_t bounds_reached;        /* Floods of tokens that no GPU writes, which left a record as it was. */
  uint64_t ignored_code_objects;  /* Load markers without an id or a size, or for an id that is loaded elsewhere. */
  uint64_t unlisted_instructions; /* Instruction tokens that got no record. */
  uint64_t dropped_lines;         /* These three are guesses of stitching, after which addresses may be wrong. */
  uint64_t unknown_lines;
  uint64_t guessed_barrier_waits;
} wavescan_verdict;

wavescan_status wavescan_decoder_create(const wavescan_options* options, const wavescan_decode_request* request,
                                        wavescan_decoder** decoder, wavescan_error* error);
wavescan_status wavescan_decoder_feed(wavescan_decoder* decoder, const void* data, size_t size, bool last,
                                      wavescan_error* error);
wavescan_status wavescan_decoder_verdict(const wavescan_decoder* decoder, wavescan_verdict* verdict,
                                         wavescan_error* error);
wavescan_status wavescan_decoder_destroy(wavescan_decoder* decoder);

/* ---- Targets ----------------------------------------------------------------------------------------------------- */

/* GPUs that a profiler programs alike. */
typedef enum wavescan_family {
  WAVESCAN_FAMILY_GFX9 = 1,
  WAVESCAN_FAMILY_MI100 = 2,
  WAVESCAN_FAMILY_MI200 = 3,
  WAVESCAN_FAMILY_MI300 = 4,
  WAVESCAN_FAMILY_MI350 = 5,
  WAVESCAN_FAMILY_GFX10 = 6,
  WAVESCAN_FAMILY_GFX11 = 7,
  WAVESCAN_FAMILY_GFX12 = 8,
  WAVESCAN_FAMILY_GFX1250 = 9
} wavescan_family;

typedef struct wavescan_target {
  size_t struct_size;
  const char* name;    /* Static, and without triple or features. */
  uint32_t family;     /* A wavescan_family. */
  uint32_t generation; /* The wavescan_generation of its traces. */
} wavescan_target;

/* Looks up a name such as "gfx942" or "amdgcn-amd-amdhsa--gfx942:xnack-". An unknown one is an invalid argument. */
wavescan_status wavescan_find_target(const char* name, wavescan_target* target, wavescan_error* error);

/* ---- Packets ----------------------------------------------------------------------------------------------------- */

/* Where a name is a key of `wavescan packets --json`, it means the same. A `source` tells what an offset counts in: 0
 * is the dump, and n the nth of the request's `mapped`. Strings end with a zero byte, and are static unless noted. */

typedef enum wavescan_dump_format {
  WAVESCAN_DUMP_AQL = 1,    /* 64-byte queue packets. */
  WAVESCAN_DUMP_PM4 = 2,    /* One PM4 stream. */
  WAVESCAN_DUMP_CMDBUF = 3, /* A command buffer, from its info block on. */
  WAVESCAN_DUMP_LOG = 4     /* Text in which some lines hold an AQL packet's one-line form. */
} wavescan_dump_format;

typedef struct wavescan_packet {
  uint64_t index; /* From 0, in the order in which they run. */
  uint64_t byte_offset;
  const char* kind;   /* Such as "KERNEL_DISPATCH" or "COPY_DATA". */
  const char* text;   /* Valid only during the callback. For AQL, the line of wavescan_format_aql. */
  const char* region; /* In a command buffer "read", "second_read", "start" or "stop"; otherwise NULL. */
  uint32_t source;
  uint32_t dwords;
  uint32_t depth;   /* The indirect buffers that led here. */
  uint8_t format;   /* WAVESCAN_DUMP_AQL or WAVESCAN_DUMP_PM4. */
  uint8_t xcc_mask; /* If `has_xcc_mask`: the XCCs of the PRED_EXEC in force. */
  bool has_xcc_mask;
  uint8_t reserved[1];
} wavescan_packet;

/* How people read a value. */
typedef enum wavescan_notation {
  WAVESCAN_NOTATION_DECIMAL = 1,
  WAVESCAN_NOTATION_SIGNED = 2, /* As an int64_t. */
  WAVESCAN_NOTATION_HEX = 3
} wavescan_notation;

/* A field of a packet, or of a value that the packet writes to a register. */
typedef struct wavescan_packet_field {
  uint64_t packet; /* Its `index`. */
  uint64_t write;  /* The `index` of the register write, or WAVESCAN_NONE for a field of the packet itself. */
  const char* name;
  const char* meaning; /* The name of the value, or NULL. */
  uint64_t value;
  uint8_t notation; /* A wavescan_notation. */
  uint8_t reserved[7];
} wavescan_packet_field;

typedef struct wavescan_register_write {
  uint64_t index; /* From 0, over the whole dump. */
  uint64_t packet;
  const char* name; /* Valid only during the callback. NULL if the register is not known. */
  uint32_t address; /* In dwords. */
  uint32_t value;
} wavescan_register_write;

typedef enum wavescan_severity {
  WAVESCAN_SEVERITY_NOTE = 1,    /* Normal in a dump of one part of a profile. */
  WAVESCAN_SEVERITY_WARNING = 2, /* It will run, but hardly as meant. */
  WAVESCAN_SEVERITY_ERROR = 3    /* Invalid, or data is missing. */
} wavescan_severity;

typedef struct wavescan_finding {
  uint64_t packet;      /* The latest packet if the finding lies in that, or else WAVESCAN_NONE. */
  uint64_t byte_offset; /* Of the field at fault, or else of its packet. */
  const char* problem;  /* A name that stays, such as "truncated_packet". */
  const char* message;  /* Its wording may change. */
  uint32_t source;
  uint8_t severity; /* A wavescan_severity. */
  uint8_t reserved[3];
} wavescan_finding;

/* One shader engine's trace, from the packet that turns it on to the one that turns it off. An offset or an `_address`
 * that the dump does not tell is WAVESCAN_NONE. Without a start, all from `base` to `compute_waves` is 0. */
typedef struct wavescan_thread_trace {
  uint64_t start_offset;
  uint64_t stop_offset;
  uint64_t status_address; /* These three are where in GPU memory the results are copied to. */
  uint64_t counter_address;
  uint64_t write_pointer_address;
  uint32_t start_source;
  uint32_t stop_source;
  uint32_t xcc;
  uint32_t shader_engine; /* Within its XCC. */
  uint64_t base;          /* The buffer's GPU address, and its bytes. */
  uint64_t size;
  uint32_t shader_array;
  uint32_t cu; /* What is traced in detail: a CU on gfx9, and later a WGP. */
  uint32_t simd_mask;
  uint32_t token_mask; /* As in the register: on gfx9 the tokens included, and later those excluded. */
  uint32_t register_classes;
  bool instruction_tokens;
  bool compute_waves;
  uint8_t reserved[2];
} wavescan_thread_trace;

/* A copy of GPU memory. An indirect buffer is followed only if it lies wholly in one. It never grows. */
typedef struct wavescan_mapped_memory {
  uint64_t address;
  const void* data;
  size_t size;
} wavescan_mapped_memory;

typedef struct wavescan_dump_request {
  size_t struct_size;
  uint64_t kinds;                       /* Of wavescan_record_kind. */
  wavescan_records_callback on_records; /* May be NULL if `kinds` is 0. */
  void* context;
  const wavescan_mapped_memory* mapped;
  size_t mapped_count;
  uint32_t format; /* A wavescan_dump_format. The default is the one whose rules the bytes obey. */
  uint32_t xccs;   /* Both or neither, of the whole device: they tell which engines a broadcast reaches. */
  uint32_t shader_engines;
  uint32_t workgroup_limit; /* The most work-items in a workgroup. The default is 1024. */
} wavescan_dump_request;

/* What a dump was taken for, and what it held, whichever records were asked for. */
typedef struct wavescan_dump_info {
  size_t struct_size;
  uint32_t format;
  /* That of the options' `target`; without one, the only wavescan_generation that has the dump's trace registers. If it
   * is 0, only the registers that all generations share are named, and there are no thread traces. */
  uint32_t generation;
  uint64_t packets;
  uint64_t thread_traces;
  uint64_t errors; /* These three count findings. */
  uint64_t warnings;
  uint64_t notes;
} wavescan_dump_info;

/* Says what a whole dump does. Here kinds are ordered among themselves: a packet comes before its fields, register
 * writes and findings, a write before its fields, and the thread traces after the last packet.
 * Damage is a finding, and all that can be read around it is. Input fails only if its format cannot be detected, if its
 * info block is impossible, or at a limit. `info` may be NULL; after a failure it counts what came before. */
wavescan_status wavescan_explain_dump(const wavescan_options* options, const wavescan_dump_request* request,
                                      const void* data, size_t size, wavescan_dump_info* info, wavescan_error* error);

/* It never grows, and has room for any packet. */
typedef struct wavescan_aql_line {
  char text[1024]; /* Ends with a zero byte. */
} wavescan_aql_line;

/* The line that rocprofiler-sdk logs for the AQL packet in the first 64 bytes. It allocates nothing. */
wavescan_status wavescan_format_aql(const void* data, size_t size, wavescan_aql_line* line, wavescan_error* error);

/* ---- Command buffers --------------------------------------------------------------------------------------------- */

/* Bytes from the start of a command buffer. It never grows. */
typedef struct wavescan_region {
  uint64_t offset;
  uint64_t size;
} wavescan_region;

/* aqlprofile's layout. Every region lies within `size_bytes`; one that the buffer lacks has size 0. */
typedef struct wavescan_command_layout {
  size_t struct_size;
  uint64_t size_bytes;
  wavescan_region prefix; /* All the caller's areas, which follow the info block. */
  wavescan_region read;
  wavescan_region second_read;
  wavescan_region start;
  wavescan_region stop;
  bool read_fetched; /* The first copy of a double read has been fetched. */
  uint8_t reserved[7];
} wavescan_command_layout;

/* Lays out a command buffer in this order: any prefixes, a read or a double read, start, finalize. Only the last is
 * needed. Each step says where its bytes go, and the caller puts them there. A step that is out of order or does not
 * fit is an invalid argument, and changes nothing. A stream's size is a multiple of 4, and below 4 MiB.
 * A builder serves one thread at a time; `create` and `destroy` are as for streams. */
typedef struct wavescan_command_builder wavescan_command_builder;

/* `buffer` must last until the builder is finalized or destroyed. NULL and 0 make a sizing pass: the same steps give
 * the same layout, and nothing is stored. */
wavescan_status wavescan_command_builder_create(const wavescan_options* options, void* buffer, size_t size,
                                                wavescan_command_builder** builder, wavescan_error* error);
/* Areas are packed without alignment. */
wavescan_status wavescan_command_builder_add_prefix(wavescan_command_builder* builder, uint64_t size,
                                                    wavescan_region* region, wavescan_error* error);
wavescan_status wavescan_command_builder_set_read(wavescan_command_builder* builder, uint64_t size,
                                                  wavescan_region* region, wavescan_error* error);
/* Two copies of `size` bytes, for the counters before and after a kernel. */
wavescan_status wavescan_command_builder_set_double_read(wavescan_command_builder* builder, uint64_t size,
                                                         wavescan_region* first, wavescan_region* second,
                                                         wavescan_error* error);
wavescan_status wavescan_command_builder_set_start(wavescan_command_builder* builder, uint64_t size,
                                                   wavescan_region* region, wavescan_error* error);
/* The only step that writes to the buffer: the info block, and zeros between the regions. */
wavescan_status wavescan_command_builder_finalize(wavescan_command_builder* builder, uint64_t start_and_stop_size,
                                                  wavescan_command_layout* layout, wavescan_error* error);
wavescan_status wavescan_command_builder_destroy(wavescan_command_builder* builder);

/* The layout of a finalized buffer, if its info block is possible and all of it lies within `size`. */
wavescan_status wavescan_import_command_buffer(const void* buffer, size_t size, wavescan_command_layout* layout,
                                               wavescan_error* error);
/* The first copy of a double read on the first call, and the second ever after. The buffer remembers which. */
wavescan_status wavescan_fetch_double_read(void* buffer, size_t size, wavescan_region* region, wavescan_error* error);

/* ---- PC samples -------------------------------------------------------------------------------------------------- */

typedef enum wavescan_sampling_method {
  WAVESCAN_SAMPLING_DETECT = 0, /* Stochastic if any of the records has a snapshot. */
  WAVESCAN_SAMPLING_HOST_TRAP = 1,
  WAVESCAN_SAMPLING_STOCHASTIC = 2
} wavescan_sampling_method;

/* The values of these two are rocprofiler-sdk's. What this release does not know is NONE. */
typedef enum wavescan_issued_type {
  WAVESCAN_ISSUED_NONE = 0,
  WAVESCAN_ISSUED_VALU = 1,
  WAVESCAN_ISSUED_MATRIX = 2,
  WAVESCAN_ISSUED_SCALAR = 3,
  WAVESCAN_ISSUED_TEX = 4,
  WAVESCAN_ISSUED_LDS = 5,
  WAVESCAN_ISSUED_LDS_DIRECT = 6,
  WAVESCAN_ISSUED_FLAT = 7,
  WAVESCAN_ISSUED_EXPORT = 8,
  WAVESCAN_ISSUED_MESSAGE = 9,
  WAVESCAN_ISSUED_BARRIER = 10,
  WAVESCAN_ISSUED_BRANCH_NOT_TAKEN = 11,
  WAVESCAN_ISSUED_BRANCH_TAKEN = 12,
  WAVESCAN_ISSUED_JUMP = 13,
  WAVESCAN_ISSUED_OTHER = 14,
  WAVESCAN_ISSUED_NO_INST = 15,
  WAVESCAN_ISSUED_DUAL_VALU = 16
} wavescan_issued_type;

typedef enum wavescan_stall_reason {
  WAVESCAN_STALL_NONE = 0,
  WAVESCAN_STALL_NO_INSTRUCTION_AVAILABLE = 1,
  WAVESCAN_STALL_ALU_DEPENDENCY = 2,
  WAVESCAN_STALL_WAITCNT = 3,
  WAVESCAN_STALL_INTERNAL_INSTRUCTION = 4,
  WAVESCAN_STALL_BARRIER_WAIT = 5,
  WAVESCAN_STALL_ARBITER_NOT_WIN = 6,
  WAVESCAN_STALL_ARBITER_WIN_EX_STALL = 7,
  WAVESCAN_STALL_OTHER_WAIT = 8,
  WAVESCAN_STALL_SLEEP_WAIT = 9
} wavescan_stall_reason;

typedef enum wavescan_arbiter_pipe {
  WAVESCAN_PIPE_VALU = 0x1,
  WAVESCAN_PIPE_MATRIX = 0x2,
  WAVESCAN_PIPE_LDS = 0x4,
  WAVESCAN_PIPE_LDS_DIRECT = 0x8,
  WAVESCAN_PIPE_SCALAR = 0x10,
  WAVESCAN_PIPE_VMEM_TEX = 0x20,
  WAVESCAN_PIPE_FLAT = 0x40,
  WAVESCAN_PIPE_EXP = 0x80,
  WAVESCAN_PIPE_MISC = 0x100,
  WAVESCAN_PIPE_BRMSG = 0x200
} wavescan_arbiter_pipe;

/* What its source does not tell is 0. */
typedef struct wavescan_pc_sample {
  uint64_t code_object_id; /* 0 in a raw record. */
  uint64_t address;
  uint64_t exec_mask;
  uint64_t timestamp;   /* The GPU's real-time counter, unless the runtime has converted it to host time. */
  uint64_t dispatch_id; /* These two are rocprofv3's. */
  uint64_t correlation_id;
  uint32_t workgroup_x;
  uint32_t workgroup_y;
  uint32_t workgroup_z;
  uint32_t packet_index; /* With `doorbell`, what a raw record says of its dispatch. */
  uint16_t doorbell;
  uint8_t wave_in_group;
  uint8_t xcc;
  uint8_t shader_engine;
  uint8_t shader_array;
  uint8_t cu; /* From gfx12 on, the WGP within its array. */
  uint8_t simd;
  uint8_t slot;
  uint8_t workgroup_slot;
  uint8_t me;
  uint8_t pipe;
  uint8_t queue;
  uint8_t vm;
  bool stochastic; /* Only then has it what follows. */
  bool issued;
  uint16_t pipes_issued; /* Both of wavescan_arbiter_pipe, and about all waves of the arbiter. */
  uint16_t pipes_stalled;
  uint8_t issued_type;  /* A wavescan_issued_type, which means something only if `issued`. */
  uint8_t stall_reason; /* A wavescan_stall_reason, which means something only if not. */
  bool dual_issue;
  bool lock_error; /* Another wave missed a sample. This one is good. */
  uint8_t wave_count;
  uint8_t load_count; /* The wave's outstanding operations, from gfx12 on. The last three are gfx1250's. */
  uint8_t store_count;
  uint8_t bvh_count;
  uint8_t sample_count;
  uint8_t ds_count;
  uint8_t km_count;
  uint8_t async_count;
  uint8_t tensor_count;
  uint8_t xnack_count;
  uint8_t reserved[2];
  uint32_t site; /* From a file, by wavescan_host.h: the position of its wavescan_sample_site. */
} wavescan_pc_sample;

typedef struct wavescan_pc_sample_counts {
  size_t struct_size;
  uint64_t valid;
  uint64_t invalid;       /* The GPU did not vouch for their snapshots. */
  uint64_t blank;         /* All zeros. */
  uint64_t partial_bytes; /* After the last whole record. */
} wavescan_pc_sample_counts;

/* Decodes an array of the 64-byte records that a trap handler writes, and gives the valid ones to `on_records` during
 * the call. `target` is the GPU, such as "gfx942", and `method` a wavescan_sampling_method. `counts` may be NULL. It
 * allocates nothing. */
wavescan_status wavescan_decode_pc_samples(const char* target, uint32_t method, const void* data, size_t size,
                                           wavescan_records_callback on_records, void* context,
                                           wavescan_pc_sample_counts* counts, wavescan_error* error);

/* ---- The double buffer of PC samples ----------------------------------------------------------------------------- */

/* The host's side of the control block that a trap handler fills. It never blocks: each step says what to wait for.
 * One thread at a time may use it, so a monitor and a flusher share a lock, which the monitor drops to wait. */
typedef struct wavescan_consumer wavescan_consumer;

/* Which commit the handler signals at. */
typedef enum wavescan_signal_rule {
  WAVESCAN_SIGNAL_COUNT_EQUAL = 0,    /* The one that brings the count to the watermark, as in our handler. */
  WAVESCAN_SIGNAL_PREVIOUS_EQUAL = 1, /* The one after that. */
  WAVESCAN_SIGNAL_AT_LEAST = 2        /* That one, and every later one. */
} wavescan_signal_rule;

#define WAVESCAN_CONSUMER_BLOCK_SIZE(capacity) (64 + 128 * (size_t)(capacity))

/* Gets one or more raw records in place, during a step. If it asks to stop, the next step offers them again. */
typedef int (*wavescan_drain_callback)(void* context, const void* data, size_t size);

/* `block` and `signal_values` are kept, and must last as long as the consumer. They are aligned to 8 bytes, and lie in
 * memory whose atomic operations are coherent between the CPU and the GPU. */
typedef struct wavescan_consumer_request {
  size_t struct_size;
  void* block;
  size_t block_size; /* At least WAVESCAN_CONSUMER_BLOCK_SIZE(capacity). */
  uint32_t capacity; /* Records in each of the two buffers: at most 2^24. */
  uint32_t watermark;
  uint64_t signal_rule;         /* A wavescan_signal_rule. */
  int64_t* signal_values[2];    /* The value of each buffer's signal object. */
  uint64_t signal_addresses[2]; /* The GPU's addresses of those objects, for the handler. */
  wavescan_drain_callback on_drain;
  void* context;
} wavescan_consumer_request;

typedef enum wavescan_consumer_state {
  WAVESCAN_CONSUMER_IDLE = 1, /* Wait until either signal is below 1, and step again. */
  WAVESCAN_CONSUMER_SETTLING =
      2, /* Waves are finishing their records. Step again shortly or, after too long, abandon. */
  WAVESCAN_CONSUMER_DRAINED = 3, /* A buffer has been drained. Step again. */
  WAVESCAN_CONSUMER_FLUSHED = 4  /* The same, and no sample from before the last flush is left. */
} wavescan_consumer_state;

/* Every sample ends up in one of the first three. */
typedef struct wavescan_sample_counts {
  size_t struct_size;
  uint64_t delivered;
  uint64_t lost; /* They found their buffer full. */
  uint64_t abandoned;
  uint64_t drains;
} wavescan_sample_counts;

/* Writes the block's header and arms the signals, so no wave may be sampling yet. Nothing is allocated after this. */
wavescan_status wavescan_consumer_create(const wavescan_options* options, const wavescan_consumer_request* request,
                                         wavescan_consumer** consumer, wavescan_error* error);
/* Drains at most one buffer, and sets `state` to a wavescan_consumer_state. A count that the protocol cannot reach is
 * WAVESCAN_INVALID_INPUT, with its offset in the block. No error spoils the consumer. */
wavescan_status wavescan_consumer_step(wavescan_consumer* consumer, uint32_t* state, wavescan_error* error);
/* Makes the coming steps drain the active buffer, however little it holds. */
wavescan_status wavescan_consumer_flush(wavescan_consumer* consumer, wavescan_error* error);
/* Gives up the buffer that is settling. Its waves must be gone for good: a late one would spoil the next fill. */
wavescan_status wavescan_consumer_abandon(wavescan_consumer* consumer, wavescan_error* error);
wavescan_status wavescan_consumer_counts(const wavescan_consumer* consumer, wavescan_sample_counts* counts,
                                         wavescan_error* error);
wavescan_status wavescan_consumer_destroy(wavescan_consumer* consumer);

/* ---- Names ------------------------------------------------------------------------------------------------------- */

/* As the command prints them, such as "gfx12" or "cs_partial_flush"; "unknown" for a value that the enum lacks. */
const char* wavescan_generation_name(uint32_t generation);
const char* wavescan_event_kind_name(uint32_t kind);
const char* wavescan_category_name(uint32_t category);
const char* wavescan_wave_state_name(uint32_t state);
const char* wavescan_stitch_problem_name(uint32_t problem);
const char* wavescan_family_name(uint32_t family);
const char* wavescan_dump_format_name(uint32_t format);
const char* wavescan_severity_name(uint32_t severity);
const char* wavescan_issued_type_name(uint32_t type);
const char* wavescan_stall_reason_name(uint32_t reason);

#ifdef __cplusplus
}
#endif

#endif
