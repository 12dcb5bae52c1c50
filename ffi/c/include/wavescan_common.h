/* What all parts of wavescan share: errors, options, records and GPUs. C99.
 *
 * Rules for the whole interface:
 * - Input is not trusted. No input makes the library crash, loop without end or exceed its memory budget.
 * - The library touches no file, thread, lock or environment variable. Its only state outside the handles is the
 *   handler of failed checks.
 * - No pointer to input, options or requests is kept after a call returns. Callbacks and their contexts are kept,
 *   and so are the buffer of a command builder, and the block and signals of a consumer.
 * - Callbacks run on the calling thread, during the call that gives them their records. They return 0 to go on and
 *   anything else to stop, and must not throw or longjmp. A callback may use any handle but the one that is calling it.
 * - A `struct_size` field is set by the caller, to sizeof the struct; a smaller size is refused. Structs only ever
 *   grow at their end, and zero stands for the default, so a program keeps working with later releases.
 * - Later releases may add values to any enum. `reserved` fields are zero.
 * - Offsets count bytes from the start of the stream, header included. Times are shader cycles from its start.
 */
#ifndef WAVESCAN_COMMON_H
#define WAVESCAN_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "0.2.0". Like every string that a function returns, it is static and never NULL. */
const char* wavescan_version(void);

/* No dispatch, or no offset. As the end of a range, it means the end of the stream. */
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

/* ---- Failed checks ----------------------------------------------------------------------------------------------- */

/* Every access to memory is checked, in every build. A check can fail only through a bug in the library. The library
 * then calls the handler, on the thread that failed, with the source file and line of the check. If the handler
 * returns, the process stops: by abort(), or in the freestanding library by a trap instruction. Without a handler, the
 * hosted library first prints the place on standard error. A handler must not use the library. */
typedef void (*wavescan_check_handler)(const char* file, int line);

/* Sets the handler for the whole process. NULL removes it. */
void wavescan_set_check_handler(wavescan_check_handler handler);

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
  const char* wave_start_ext; /* How to read WAVE_START_EXT: "trailing" (the default) or "alloc". */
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

/* ---- Targets ----------------------------------------------------------------------------------------------------- */

typedef enum wavescan_generation {
  WAVESCAN_GFX9 = 1,
  WAVESCAN_GFX10 = 2,
  WAVESCAN_GFX11 = 3,
  WAVESCAN_GFX12 = 4,
  WAVESCAN_GFX1250 = 5
} wavescan_generation;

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

/* ---- Names ------------------------------------------------------------------------------------------------------- */

/* As the command prints them; "unknown" for a value that the enum lacks. */
const char* wavescan_generation_name(uint32_t generation);
const char* wavescan_family_name(uint32_t family);

#ifdef __cplusplus
}
#endif

#endif
