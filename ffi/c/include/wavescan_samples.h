/* Decodes PC samples, and drains the buffers that a trap handler fills. The rules of wavescan_common.h hold. */
#ifndef WAVESCAN_SAMPLES_H
#define WAVESCAN_SAMPLES_H

#include "wavescan_common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- PC samples -------------------------------------------------------------------------------------------------- */

typedef enum wavescan_sampling_method {
  WAVESCAN_SAMPLING_DETECT = 0, /* Stochastic if any of the records has a snapshot. */
  WAVESCAN_SAMPLING_HOST_TRAP = 1,
  WAVESCAN_SAMPLING_STOCHASTIC = 2
} wavescan_sampling_method;

/* The values of these two are rocprofiler-sdk's. A value that this release does not know becomes NONE. */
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

/* A field that the input does not give is 0. */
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
  bool stochastic; /* The fields from here to `xnack_count` are set only if this is true. */
  bool issued;
  uint16_t pipes_issued; /* Both of wavescan_arbiter_pipe, and about all waves of the arbiter. */
  uint16_t pipes_stalled;
  uint8_t issued_type;  /* A wavescan_issued_type, which means something only if `issued`. */
  uint8_t stall_reason; /* A wavescan_stall_reason, which means something only if not `issued`. */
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
  uint64_t invalid;       /* The GPU marked their snapshots as invalid. */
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
  WAVESCAN_CONSUMER_IDLE = 1,     /* Wait until either signal is below 1, and step again. */
  WAVESCAN_CONSUMER_SETTLING = 2, /* Waves are finishing their records. Step again soon or, after too long, abandon. */
  WAVESCAN_CONSUMER_DRAINED = 3,  /* A buffer has been drained. Step again. */
  WAVESCAN_CONSUMER_FLUSHED = 4   /* The same, and no sample from before the last flush is left. */
} wavescan_consumer_state;

/* Every sample is counted in one of `delivered`, `lost` and `abandoned`. */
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
 * WAVESCAN_INVALID_INPUT, with its offset in the block. The consumer stays usable after any error. */
wavescan_status wavescan_consumer_step(wavescan_consumer* consumer, uint32_t* state, wavescan_error* error);
/* Makes the coming steps drain the active buffer, however little it holds. */
wavescan_status wavescan_consumer_flush(wavescan_consumer* consumer, wavescan_error* error);
/* Gives up the buffer that is settling. Its waves must be gone for good: a late one would spoil the next fill. */
wavescan_status wavescan_consumer_abandon(wavescan_consumer* consumer, wavescan_error* error);
wavescan_status wavescan_consumer_counts(const wavescan_consumer* consumer, wavescan_sample_counts* counts,
                                         wavescan_error* error);
wavescan_status wavescan_consumer_destroy(wavescan_consumer* consumer);

/* ---- Names ------------------------------------------------------------------------------------------------------- */

/* As the command prints them; "unknown" for a value that the enum lacks. */
const char* wavescan_issued_type_name(uint32_t type);
const char* wavescan_stall_reason_name(uint32_t reason);

#ifdef __cplusplus
}
#endif

#endif
