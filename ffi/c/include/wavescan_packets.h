/* Explains AQL and PM4 packets, and lays out command buffers. The rules of wavescan_common.h hold. */
#ifndef WAVESCAN_PACKETS_H
#define WAVESCAN_PACKETS_H

#include "wavescan_common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Packets ----------------------------------------------------------------------------------------------------- */

/* Where a name is a key of `wavescan packets --json`, it means the same. A `source` says where an offset lies: 0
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
  uint64_t packet;      /* The `index` of the packet just delivered, if it is about that; else WAVESCAN_NONE. */
  uint64_t byte_offset; /* Of the field at fault, or else of its packet. */
  const char* problem;  /* A name that later releases keep, such as "truncated_packet". */
  const char* message;  /* Its wording may change. */
  uint32_t source;
  uint8_t severity; /* A wavescan_severity. */
  uint8_t reserved[3];
} wavescan_finding;

/* One shader engine's trace, from the packet that turns it on to the one that turns it off. An offset or an `_address`
 * that the dump does not tell is WAVESCAN_NONE. Without a start, `base` to `compute_waves` are all 0. */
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

/* The format of a dump and its totals, whichever records were asked for. */
typedef struct wavescan_dump_info {
  size_t struct_size;
  uint32_t format;
  /* The wavescan_generation of the option `target`, or else the only one that has the dump's trace registers. If it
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
 * Damage gives a finding, and the packets around it are still read. The call fails only on an unknown format, an
 * impossible info block, or a limit. `info` may be NULL; after a failure it counts what came before. */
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
 * A builder serves one thread at a time; `create` and `destroy` are as in wavescan_traces.h. */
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

/* ---- Names ------------------------------------------------------------------------------------------------------- */

/* As the command prints them; "unknown" for a value that the enum lacks. */
const char* wavescan_dump_format_name(uint32_t format);
const char* wavescan_severity_name(uint32_t severity);

#ifdef __cplusplus
}
#endif

#endif
