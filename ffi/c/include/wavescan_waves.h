/* Decodes a thread trace into waves and instructions. The rules of wavescan_common.h hold, and those that
 * wavescan_traces.h gives for streams. */
#ifndef WAVESCAN_WAVES_H
#define WAVESCAN_WAVES_H

#include "wavescan_traces.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Records ----------------------------------------------------------------------------------------------------- */

/* A wave of the CU (from gfx10 on, the SIMD) that was traced in detail. Waves come as they end. With
 * WAVESCAN_DECODE_PIECES a long wave has several of these records, one for each of its pieces. */
typedef struct wavescan_wave {
  uint64_t index;    /* From 0, in the order of delivery. All pieces of a wave have the same index. */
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
  uint64_t instructions_before; /* The instructions in the wave's earlier pieces; 0 in its first piece. */
  /* Another piece follows. Then `has_end` is false, `end_time` is where the next piece takes over, and `contexts` and
   * `lost_tokens` say what is known so far. `instructions` and `instructions_without_pc` always count this piece alone.
   */
  bool goes_on;
  /* The wave ran other code than was given, and has no addresses. Discard the addresses of its earlier pieces. */
  bool wrong_code;
  uint8_t reserved2[6];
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
  WAVESCAN_CATEGORY_CONTEXT = 10,  /* Not an instruction, but time in a trap handler or in a context save. */
  WAVESCAN_CATEGORY_MESSAGE = 11,
  WAVESCAN_CATEGORY_BVH = 12
} wavescan_category;

/* One execution of one instruction. Those of a wave, or of a piece, come together, in program order. */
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

/* The instruction at an address. This struct never grows. */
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

/* A decoder holds each wave until it ends, so its memory depends on the length of the running waves. To bound that, ask
 * for WAVESCAN_DECODE_PIECES. */
typedef struct wavescan_decoder wavescan_decoder;

typedef enum wavescan_decode_flag {
  /* Slower: counts instructions for the waves and the verdict. Asking for instructions or the timeline implies it. */
  WAVESCAN_DECODE_COUNT_INSTRUCTIONS = 0x1,
  /* A wave that lives through a whole MiB of the stream comes in pieces, in order, among those of other waves. Memory
   * then does not follow a wave's length. It changes nothing unless instructions are counted. */
  WAVESCAN_DECODE_PIECES = 0x2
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
  bool stitched;          /* Instructions were counted, and there was a `code` or a `find_code`. */
  uint8_t stitch_problem; /* The first wavescan_stitch_problem, but a mismatch outranks missing code. */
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
  uint64_t stitch_code_object_id; /* These three say where `stitch_problem` was met. */
  uint64_t stitch_address;
  uint64_t stitch_time;
  uint64_t unknown_clock_gaps;    /* gfx9: idle gaps of unknown length, after which times are off. */
  uint64_t bounds_reached;        /* Floods of tokens that no GPU writes, which left a record uncorrected. */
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

/* ---- Names ------------------------------------------------------------------------------------------------------- */

/* As the command prints them; "unknown" for a value that the enum lacks. */
const char* wavescan_category_name(uint32_t category);
const char* wavescan_wave_state_name(uint32_t state);
const char* wavescan_stitch_problem_name(uint32_t problem);

#ifdef __cplusplus
}
#endif

#endif
