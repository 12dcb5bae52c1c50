/* The words that a profiler puts into a trace for the decoder to read. The names and layouts are AMD's. */
#pragma once

#include <stdint.h>

/* gfx9 hardware writes no header, so the profiler puts this in front of the trace. */
typedef union rocprof_trace_decoder_gfx9_header_t {
  __extension__ struct {
    uint64_t legacy_version : 13; /* 0x11 or 0. */
    uint64_t gfx9_version2 : 3;   /* 4 MI200, 5 MI300, 6 MI350. */
    uint64_t DSIMDM : 4;          /* The SIMDs that are traced in detail. */
    uint64_t DCU : 5;             /* Their CU. */
    uint64_t DSA : 1;
    uint64_t SEID : 6;
    uint64_t double_buffer : 1;
    uint64_t reserved2 : 31;
  };
  uint64_t raw;
} rocprof_trace_decoder_gfx9_header_t;

/* Nothing written to SQ_THREAD_TRACE_USERDATA_2 counts before the characters 0, 'R', 'O', 'C'. */
typedef union rocprof_trace_decoder_instrument_enable_t {
  __extension__ struct {
    uint32_t char1 : 8;
    uint32_t char2 : 8;
    uint32_t char3 : 8;
    uint32_t char4 : 8;
  };
  uint32_t u32All;
} rocprof_trace_decoder_instrument_enable_t;

/* Opens a packet. */
typedef union rocprof_trace_decoder_packet_header_t {
  __extension__ struct {
    uint32_t opcode : 8; /* packet_opcode_t */
    uint32_t type : 4;   /* codeobj_marker_type_t or agent_info_type_t */
    uint32_t data20 : 20;
  };
  uint32_t u32All;
} rocprof_trace_decoder_packet_header_t;

typedef enum rocprof_trace_decoder_packet_opcode_t {
  ROCPROF_TRACE_DECODER_PACKET_OPCODE_CODEOBJ = 4,      /* One word follows. */
  ROCPROF_TRACE_DECODER_PACKET_OPCODE_RT_TIMESTAMP = 5, /* gfx9, on USERDATA_3: three words follow. */
  ROCPROF_TRACE_DECODER_PACKET_OPCODE_AGENT_INFO = 6    /* The value is data20. */
} rocprof_trace_decoder_packet_opcode_t;

typedef enum rocprof_trace_decoder_agent_info_type_t {
  ROCPROF_TRACE_DECODER_AGENT_INFO_TYPE_RT_FREQUENCY_KHZ = 0,
  ROCPROF_TRACE_DECODER_AGENT_INFO_TYPE_COUNTER_INTERVAL = 1,
  ROCPROF_TRACE_DECODER_AGENT_INFO_TYPE_LAST = 2
} rocprof_trace_decoder_agent_info_type_t;

/* What the word after a CODEOBJ header holds. A TAIL loads or unloads what the others have described. */
typedef enum rocprof_trace_decoder_codeobj_marker_type_t {
  ROCPROF_TRACE_DECODER_CODEOBJ_MARKER_TYPE_TAIL = 0,
  ROCPROF_TRACE_DECODER_CODEOBJ_MARKER_TYPE_SIZE_LO = 1,
  ROCPROF_TRACE_DECODER_CODEOBJ_MARKER_TYPE_ADDR_LO = 2,
  ROCPROF_TRACE_DECODER_CODEOBJ_MARKER_TYPE_ADDR_HI = 3,
  ROCPROF_TRACE_DECODER_CODEOBJ_MARKER_TYPE_SIZE_HI = 4,
  ROCPROF_TRACE_DECODER_CODEOBJ_MARKER_TYPE_ID_LO = 5,
  ROCPROF_TRACE_DECODER_CODEOBJ_MARKER_TYPE_ID_HI = 6,
  ROCPROF_TRACE_DECODER_CODEOBJ_MARKER_TYPE_LAST = 7
} rocprof_trace_decoder_codeobj_marker_type_t;

/* The payload of a TAIL. */
typedef union rocprof_trace_decoder_codeobj_marker_tail_t {
  __extension__ struct {
    uint32_t isUnload : 1;
    uint32_t bFromStart : 1; /* It was loaded before the trace began. */
    uint32_t legacy_id : 30; /* 0 stands for ID_LO and ID_HI. */
  };
  uint32_t raw;
} rocprof_trace_decoder_codeobj_marker_tail_t;
