/* The records of librocprof-trace-decoder, ABI 0.2.2, as wavescan provides it. The names and layouts are AMD's.
 * Times are shader clocks. A `size` field holds the size of its struct. Padding and reserved fields are zero. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The library is built with a fixed underlying type for the enums that callers fill, since any number may come. */
#ifndef WAVESCAN_ROCPROF_ENUM_BASE
#define WAVESCAN_ROCPROF_ENUM_BASE
#endif

/* From gfx10 on, a `cu` field holds a shader array and a WGP. */
#define ROCPROFILER_TRACE_DECODER_CU_SA_SHIFT 7
#define ROCPROFILER_TRACE_DECODER_CU_SA_MASK 0x80
#define ROCPROFILER_TRACE_DECODER_CU_WGP_SHIFT 0
#define ROCPROFILER_TRACE_DECODER_CU_WGP_MASK 0x7F

typedef enum rocprofiler_thread_trace_decoder_status_t WAVESCAN_ROCPROF_ENUM_BASE {
  ROCPROFILER_THREAD_TRACE_DECODER_STATUS_SUCCESS = 0,
  ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR = 1,
  ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_OUT_OF_RESOURCES = 2,
  ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_INVALID_ARGUMENT = 3,
  ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_INVALID_SHADER_DATA = 4,
  ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_NOT_IMPLEMENTED = 5,
  ROCPROFILER_THREAD_TRACE_DECODER_STATUS_LAST = 6
} rocprofiler_thread_trace_decoder_status_t;

/* What the trace callback's `records` points to. */
typedef enum rocprofiler_thread_trace_decoder_record_type_t WAVESCAN_ROCPROF_ENUM_BASE {
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_GFXIP = 0, /* The pointer itself is the number, 9 to 12. The count is 0. */
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_OCCUPANCY = 1,       /* occupancy_t */
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_PERFEVENT = 2,       /* perfevent_t */
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_WAVE = 3,            /* wave_t */
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_INFO = 4,            /* info_t */
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_EVENT = 5,           /* event_t */
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_SHADERDATA = 6,      /* shaderdata_t */
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_REALTIME = 7,        /* realtime_t */
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_RT_FREQUENCY = 8,    /* uint64_t, in Hz */
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_INST_OTHER_SIMD = 9, /* inst_other_simd_t */
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_DISPATCH = 10,       /* dispatch_t */
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_LAST = 11
} rocprofiler_thread_trace_decoder_record_type_t;

/* Warnings. None of them makes a call fail. */
typedef enum rocprofiler_thread_trace_decoder_info_t WAVESCAN_ROCPROF_ENUM_BASE {
  ROCPROFILER_THREAD_TRACE_DECODER_INFO_NONE = 0,
  ROCPROFILER_THREAD_TRACE_DECODER_INFO_DATA_LOST = 1,
  ROCPROFILER_THREAD_TRACE_DECODER_INFO_STITCH_INCOMPLETE = 2,
  ROCPROFILER_THREAD_TRACE_DECODER_INFO_WAVE_INCOMPLETE = 3,
  ROCPROFILER_THREAD_TRACE_DECODER_INFO_LAST = 4
} rocprofiler_thread_trace_decoder_info_t;

typedef enum rocprofiler_thread_trace_decoder_wstate_type_t {
  ROCPROFILER_THREAD_TRACE_DECODER_WSTATE_EMPTY = 0,
  ROCPROFILER_THREAD_TRACE_DECODER_WSTATE_IDLE = 1,
  ROCPROFILER_THREAD_TRACE_DECODER_WSTATE_EXEC = 2,
  ROCPROFILER_THREAD_TRACE_DECODER_WSTATE_WAIT = 3,
  ROCPROFILER_THREAD_TRACE_DECODER_WSTATE_STALL = 4,
  ROCPROFILER_THREAD_TRACE_DECODER_WSTATE_LAST = 5
} rocprofiler_thread_trace_decoder_wstate_type_t;

typedef enum rocprofiler_thread_trace_decoder_inst_category_t {
  ROCPROFILER_THREAD_TRACE_DECODER_INST_NONE = 0,
  ROCPROFILER_THREAD_TRACE_DECODER_INST_SMEM = 1,
  ROCPROFILER_THREAD_TRACE_DECODER_INST_SALU = 2,
  ROCPROFILER_THREAD_TRACE_DECODER_INST_VMEM = 3,
  ROCPROFILER_THREAD_TRACE_DECODER_INST_FLAT = 4,
  ROCPROFILER_THREAD_TRACE_DECODER_INST_LDS = 5,
  ROCPROFILER_THREAD_TRACE_DECODER_INST_VALU = 6,
  ROCPROFILER_THREAD_TRACE_DECODER_INST_JUMP = 7,     /* A branch that was taken. */
  ROCPROFILER_THREAD_TRACE_DECODER_INST_NEXT = 8,     /* A branch that was not. */
  ROCPROFILER_THREAD_TRACE_DECODER_INST_IMMED = 9,    /* It needs no execution unit. */
  ROCPROFILER_THREAD_TRACE_DECODER_INST_CONTEXT = 10, /* Time in a trap handler, or saved away. */
  ROCPROFILER_THREAD_TRACE_DECODER_INST_MESSAGE = 11,
  ROCPROFILER_THREAD_TRACE_DECODER_INST_BVH = 12,
  ROCPROFILER_THREAD_TRACE_DECODER_INST_LAST = 13
} rocprofiler_thread_trace_decoder_inst_category_t;

/* Bit numbers, not masks. */
typedef enum rocprofiler_thread_trace_decoder_shaderdata_flags_t {
  ROCPROFILER_THREAD_TRACE_DECODER_SHADERDATA_FLAGS_IMM = 0, /* From s_ttracedata_imm. */
  ROCPROFILER_THREAD_TRACE_DECODER_SHADERDATA_FLAGS_PRIV = 1 /* From the trap handler. */
} rocprofiler_thread_trace_decoder_shaderdata_flags_t;

typedef enum rocprofiler_thread_trace_decoder_event_type_t {
  ROCPROF_TRACE_DECODER_EVENT_NONE = 0,
  ROCPROF_TRACE_DECODER_EVENT_CS_PARTIAL_FLUSH = 1,
  ROCPROF_TRACE_DECODER_EVENT_BOTTOM_OF_PIPE_TS = 2,
  ROCPROF_TRACE_DECODER_EVENT_SAVE_CONTEXT = 3,
  ROCPROF_TRACE_DECODER_EVENT_DISPATCH_END = 4, /* Never sent. */
  ROCPROF_TRACE_DECODER_EVENT_CACHE_FLUSH = 5,
  ROCPROF_TRACE_DECODER_EVENT_PACKET_LOSS = 6,
  ROCPROF_TRACE_DECODER_EVENT_CODE_OBJECT_LOAD = 7,
  ROCPROF_TRACE_DECODER_EVENT_CODE_OBJECT_UNLOAD = 8,
  ROCPROF_TRACE_DECODER_EVENT_TT_STALL_BEGIN = 9,
  ROCPROF_TRACE_DECODER_EVENT_TT_STALL_END = 10,
  ROCPROF_TRACE_DECODER_EVENT_TT_FLUSH = 11,
  ROCPROF_TRACE_DECODER_EVENT_DIDT_STALL_BEGIN = 12,
  ROCPROF_TRACE_DECODER_EVENT_DIDT_STALL_END = 13,
  ROCPROF_TRACE_DECODER_EVENT_CLUSTER_BARRIER = 14, /* Never sent. */
  ROCPROF_TRACE_DECODER_EVENT_RESERVED = 15,
  ROCPROF_TRACE_DECODER_EVENT_GC_RINSE = 16,
  ROCPROF_TRACE_DECODER_EVENT_SPM_SAMPLE = 17,
  ROCPROF_TRACE_DECODER_EVENT_LAST = 18
} rocprofiler_thread_trace_decoder_event_type_t;

typedef enum rocprofiler_thread_trace_decoder_event_flags_t {
  ROCPROF_TRACE_DECODER_EVENT_FLAGS_NONE = 0,
  ROCPROF_TRACE_DECODER_EVENT_FLAGS_PER_PIPE = 0x1,
  ROCPROF_TRACE_DECODER_EVENT_FLAGS_BOP = 0x2, /* It came at the bottom of the pipe. */
  ROCPROF_TRACE_DECODER_EVENT_FLAGS_LAST = 0x2
} rocprofiler_thread_trace_decoder_event_flags_t;

typedef enum rocprofiler_thread_trace_decoder_dispatch_flags_t {
  ROCPROFILER_THREAD_TRACE_DECODER_DISPATCH_FLAGS_NONE = 0,
  ROCPROFILER_THREAD_TRACE_DECODER_DISPATCH_FLAGS_SCALAR_CACHE_INVALIDATE = 0x1,
  ROCPROFILER_THREAD_TRACE_DECODER_DISPATCH_FLAGS_VECTOR_CACHE_INVALIDATE = 0x2,
  ROCPROFILER_THREAD_TRACE_DECODER_DISPATCH_FLAGS_IS_CTX_RESTORE = 0x4,
  ROCPROFILER_THREAD_TRACE_DECODER_DISPATCH_FLAGS_SCRATCH_ENABLED = 0x8,
  ROCPROFILER_THREAD_TRACE_DECODER_DISPATCH_FLAGS_REALTIME_TS = 0x10, /* Never set. */
  ROCPROFILER_THREAD_TRACE_DECODER_DISPATCH_FLAGS_LAST = 0x10
} rocprofiler_thread_trace_decoder_dispatch_flags_t;

typedef enum rocprofiler_thread_trace_decoder_record_request_flags_t {
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_REQUEST_FLAGS_NONE = 0,
  ROCPROFILER_THREAD_TRACE_DECODER_RECORD_REQUEST_FLAGS_IMMEDIATE = 0x1
} rocprofiler_thread_trace_decoder_record_request_flags_t;

/* An ELF address in a code object or, with id 0, a GPU virtual address. All zero means unknown. */
typedef struct rocprofiler_thread_trace_decoder_pc_t {
  uint64_t address;
  uint64_t code_object_id;
} rocprofiler_thread_trace_decoder_pc_t;

/* A wave takes or leaves its slot, on any CU. */
typedef struct rocprofiler_thread_trace_decoder_occupancy_t {
  rocprofiler_thread_trace_decoder_pc_t pc; /* Where the wave began. */
  uint64_t time;
  uint8_t reserved;
  uint8_t cu;
  uint8_t simd;
  uint8_t wave_id;
  uint32_t start : 1;
  uint32_t me_id : 3;
  uint32_t pipe_id : 4;
  uint32_t is_ext : 1;
  uint32_t workgroup_id : 7; /* Only with is_ext. */
  uint32_t cluster_id : 5;   /* Only with start; 0 means none. */
  uint32_t _rsvd : 11;
} rocprofiler_thread_trace_decoder_occupancy_t;

/* gfx9: four performance counters of one CU. */
typedef struct rocprofiler_thread_trace_decoder_perfevent_t {
  int64_t time;
  uint16_t events0;
  uint16_t events1;
  uint16_t events2;
  uint16_t events3;
  uint8_t CU;
  uint8_t bank; /* 0 for counters 0 to 3, 1 for 4 to 7. */
} rocprofiler_thread_trace_decoder_perfevent_t;

/* These follow one another from the wave's begin_time on. */
typedef struct rocprofiler_thread_trace_decoder_wave_state_t {
  int32_t type; /* wstate_type_t */
  int32_t duration;
} rocprofiler_thread_trace_decoder_wave_state_t;

typedef struct rocprofiler_thread_trace_decoder_inst_t {
  uint32_t category : 8; /* inst_category_t */
  uint32_t stall : 24;
  int32_t duration; /* The stall is part of it. */
  int64_t time;     /* When the wave first tried to issue it. */
  rocprofiler_thread_trace_decoder_pc_t pc;
} rocprofiler_thread_trace_decoder_inst_t;

/* A wave of the CU that was traced in detail. */
typedef struct rocprofiler_thread_trace_decoder_wave_t {
  uint8_t cu;
  uint8_t simd;
  uint8_t wave_id;
  uint8_t contexts;   /* Context switches. */
  uint8_t dispatcher; /* The pipe in bits 3:0, the micro-engine in bits 6:4. */
  uint8_t workgroup_id;
  uint8_t cluster_id;
  uint8_t reserved;
  uint64_t size;
  int64_t begin_time;
  int64_t end_time;
  uint64_t timeline_size;
  uint64_t instructions_size;
  rocprofiler_thread_trace_decoder_wave_state_t* timeline_array;
  rocprofiler_thread_trace_decoder_inst_t* instructions_array;
} rocprofiler_thread_trace_decoder_wave_t;

/* One moment on both clocks. */
typedef struct rocprofiler_thread_trace_decoder_realtime_t {
  int64_t shader_clock;
  uint64_t realtime_clock;
  uint64_t reserved;
} rocprofiler_thread_trace_decoder_realtime_t;

/* A value that a wave wrote with s_ttracedata. */
typedef struct rocprofiler_thread_trace_decoder_shaderdata_t {
  int64_t time;
  uint64_t value;
  uint8_t cu;
  uint8_t simd;
  uint8_t wave_id;
  uint8_t flags; /* Bits numbered by shaderdata_flags_t. */
  uint32_t reserved;
} rocprofiler_thread_trace_decoder_shaderdata_t;

/* A memory instruction of the SIMD that shares the traced one's memory path. */
typedef struct rocprofiler_thread_trace_decoder_inst_other_simd_t {
  uint64_t size;
  int64_t time;
  uint16_t cycles;
  uint8_t wgp;
  uint8_t category; /* inst_category_t */
} rocprofiler_thread_trace_decoder_inst_other_simd_t;

typedef union rocprofiler_thread_trace_decoder_event_payload_t {
  uint64_t raw;
  uint64_t code_object_id; /* Of a load or an unload. */
  struct {
    int32_t cluster_id;
    int32_t barrier_id;
  } cluster_barrier;
} rocprofiler_thread_trace_decoder_event_payload_t;

typedef struct rocprofiler_thread_trace_decoder_event_t {
  uint64_t size;
  int64_t time; /* 0 in a scan. */
  rocprofiler_thread_trace_decoder_event_type_t type;
  uint8_t me_id;
  uint8_t pipe_id;
  uint16_t flags; /* event_flags_t */
  rocprofiler_thread_trace_decoder_event_payload_t payload;
  uint64_t byte_offset; /* In the chunk or buffer. */
} rocprofiler_thread_trace_decoder_event_t;

/* Registers and LDS are what the hardware sets aside: the kernel's counts, rounded up. */
typedef struct rocprofiler_thread_trace_decoder_dispatch_t {
  uint64_t size;
  int64_t time; /* 0 in a scan. */
  uint8_t me_id;
  uint8_t pipe_id;
  uint16_t user_sgprs;
  int flags; /* dispatch_flags_t */
  uint32_t vgprs;
  uint32_t sgprs;
  uint32_t lds_size; /* In bytes. */
  uint32_t thread_dim_x;
  uint32_t thread_dim_y;
  uint32_t thread_dim_z;
  uint64_t dispatch_pkt_addr;
  uint64_t byte_offset; /* In the chunk or buffer. */
  rocprofiler_thread_trace_decoder_pc_t entry_point;
} rocprofiler_thread_trace_decoder_dispatch_t;

typedef struct rocprofiler_thread_trace_decoder_record_request_t {
  uint64_t size; /* Also the distance to the next request. */
  rocprofiler_thread_trace_decoder_record_type_t type;
  uint32_t flags; /* record_request_flags_t */
} rocprofiler_thread_trace_decoder_record_request_t;

typedef struct rocprofiler_thread_trace_decoder_record_filter_t {
  uint64_t size;
  const rocprofiler_thread_trace_decoder_record_request_t* records;
  uint64_t record_count;
} rocprofiler_thread_trace_decoder_record_filter_t;
