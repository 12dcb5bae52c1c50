/* wavescan-host: what needs the system. It opens a profiler's output folder, and says whether it is whole and where its
 * kernels stall, exports it and compares it with another; and it keeps a registry of GPUs. C99; link with
 * -lwavescan-host -lwavescan.
 *
 * The rules of wavescan_common.h hold, but for these:
 * - It reads files and environment variables, starts threads, and runs LLVM's tools as children.
 * - Memory comes from operator new: options with an allocator are refused. The budget holds for each trace.
 * - An error's message names the file and the offset itself, and lasts until the thread's next call to this library.
 * - Any number of threads may use a folder at once, and a callback may use the folder that is calling it.
 * - Strings in records end with a zero byte, and last as long as the record. NULL means unknown, as does WAVESCAN_NONE.
 *   Names come from the input and may hold any other byte; messages are printable UTF-8.
 */
#ifndef WAVESCAN_HOST_H
#define WAVESCAN_HOST_H

#include "wavescan.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Open -------------------------------------------------------------------------------------------------------- */

typedef struct wavescan_folder wavescan_folder;

/* A code object that the folder lacks, or has under a name that does not give its id. It never grows. */
typedef struct wavescan_code_file {
  uint64_t code_object_id; /* 0 if not known. Without an address too, it is used where it fits the waves. */
  uint64_t load_address;   /* Needed only where the trace has GPU addresses; else WAVESCAN_NONE. */
  const char* path;
} wavescan_code_file;

/* A NULL request gives the defaults. */
typedef struct wavescan_folder_request {
  size_t struct_size;
  const wavescan_code_file* code;
  size_t code_count;
  const char* listing; /* The path of a listing, which outranks the code objects. */
  const char* objdump; /* The llvm-objdump to run. */
  uint64_t threads;    /* Traces that one call works on at once. The default is one for each CPU. */
  /* A listing as a function, in place of `listing`. Unless `threads` is 1, other threads may call it, several at once.
   * What it finds is remembered. Its context must outlive the folder, and those that are opened from it. */
  wavescan_code_callback find_code;
  void* code_context;
} wavescan_folder_request;

/* `path` is a folder, which is searched to any depth, one trace file, an archive, an .rgp capture or rocprofv3's
 * database: see docs/inputs.md. Files are opened as they are needed. */
wavescan_status wavescan_folder_open(const char* path, const wavescan_options* options,
                                     const wavescan_folder_request* request, wavescan_folder** folder,
                                     wavescan_error* error);

/* Stores the next bytes of a stream, which need only last until the next call. A `size` of 0 ends the stream. */
typedef int (*wavescan_read_callback)(void* context, const void** data, size_t* size);

/* A trace that has no path. */
typedef struct wavescan_source {
  size_t struct_size;
  const char* name; /* What messages call it. */
  const void* data; /* It is not copied, and must stay as it is while the folder lives. */
  size_t size;
  wavescan_read_callback read; /* In place of `data`. The stream is copied to a temporary file at once. */
  void* context;
} wavescan_source;

wavescan_status wavescan_folder_open_source(const wavescan_source* source, const wavescan_options* options,
                                            const wavescan_folder_request* request, wavescan_folder** folder,
                                            wavescan_error* error);
/* Opens the trace at `file_index` on its own or, unless `cut` is NULL, that cut of the trace. `trace` shares the code,
 * the GPU and the messages of `folder`, and may outlive it. Its dispatches are numbered from 0. */
wavescan_status wavescan_folder_open_trace(wavescan_folder* folder, uint64_t file_index, const wavescan_source* cut,
                                           wavescan_folder** trace, wavescan_error* error);
/* Whether one trace was opened, and not a folder. The wavescan_trace_ functions need this to be true. */
bool wavescan_folder_is_trace(const wavescan_folder* folder);
/* Accepts NULL. No call on the folder may be in progress. */
wavescan_status wavescan_folder_destroy(wavescan_folder* folder);

/* ---- Records ----------------------------------------------------------------------------------------------------- */

/* Further values of wavescan_records.kind. They are not bit flags. A callback must skip kinds that it does not know. */
typedef enum wavescan_host_record_kind {
  WAVESCAN_MESSAGES = 0x40000000,           /* wavescan_message; every call with a callback may end with these */
  WAVESCAN_FOLDER_FILES = 0x40000001,       /* wavescan_folder_file */
  WAVESCAN_FOLDER_DISPATCHES = 0x40000002,  /* wavescan_folder_dispatch */
  WAVESCAN_FOLDER_CHECKS = 0x40000003,      /* wavescan_folder_check */
  WAVESCAN_FOLDER_HOTSPOTS = 0x40000004,    /* wavescan_folder_hotspot */
  WAVESCAN_FOLDER_CHANGES = 0x40000005,     /* wavescan_folder_change */
  WAVESCAN_SAMPLE_SITES = 0x40000006,       /* wavescan_sample_site */
  WAVESCAN_FOLDER_EXPLANATIONS = 0x40000007 /* wavescan_folder_explanation */
} wavescan_host_record_kind;

typedef enum wavescan_cell_type {
  WAVESCAN_CELL_NULL = 0,     /* Not known, or not in this row. */
  WAVESCAN_CELL_BOOL = 1,     /* In `integer`. */
  WAVESCAN_CELL_UNSIGNED = 2, /* In `integer`. Addresses are of this type. */
  WAVESCAN_CELL_REAL = 3,     /* In `real`. */
  WAVESCAN_CELL_TEXT = 4,     /* In `text`. */
  WAVESCAN_CELL_JSON = 5      /* A list or an object, in `text`. */
} wavescan_cell_type;

/* One key of the row that the command prints with --json. A record with `cells` has them all, so a later release's
 * keys are there before they have a field. It never grows. */
typedef struct wavescan_cell {
  const char* key;
  uint64_t type; /* A wavescan_cell_type. */
  uint64_t integer;
  double real;
  const char* text;
} wavescan_cell;

typedef struct wavescan_folder_file {
  const char* file;
  const char* process; /* Its folder and prefix. Code-object ids mean something only within one. */
  uint64_t capture;    /* From 0. The traces that one GPU's shader engines wrote at one time share it. */
  uint64_t agent;
  uint64_t dispatch_id; /* rocprofv3's number. */
  uint64_t shader_engine;
  uint64_t size_bytes;
  const char* target; /* The GPU that it is read as, for wavescan_options.target. */
} wavescan_folder_file;

/* One shader engine's view of a dispatch. */
typedef struct wavescan_folder_dispatch {
  uint64_t file_index; /* The position of its wavescan_folder_file. */
  const char* kernel;
  /* Its `index` counts through the folder, and a capture's engines share it. It is unknown if this engine
   * lost a dispatch, and nothing shows which. */
  const wavescan_dispatch* dispatch;
  uint64_t grid_x; /* These three are in threads, and known if rocprofv3's database lists the dispatch. */
  uint64_t grid_y;
  uint64_t grid_z;
  const char* pipeline; /* These two are known in an .rgp file: the bound pipeline's name or hash, */
  const char* labels;   /* and the application's open labels, joined by " / ". */
} wavescan_folder_dispatch;

typedef struct wavescan_folder_check {
  const char* file;
  /* "whole" or "empty"; or, for a loss, "not_checked", "wrong_code", "cut_short", "data_lost", "damaged" or "missing".
   */
  const char* verdict;
  uint64_t dispatches;
  uint64_t waves; /* These three count the whole shader engine. */
  uint64_t waves_without_start;
  uint64_t waves_without_end;
  uint64_t traced_waves;
  uint64_t incomplete_traced_waves;
  uint64_t instructions;
  uint64_t instructions_without_pc;
  uint64_t packet_losses;
  uint64_t unknown_tokens;
  uint64_t traced_cu;
  const uint32_t* busy_cus; /* Those that ran waves. */
  size_t busy_cu_count;
  uint64_t file_index;         /* The position of its wavescan_folder_file; unknown if it is missing. */
  uint64_t size_bytes;         /* As far as it could be read. */
  const char* const* findings; /* Its losses, in words. */
  size_t finding_count;
  const wavescan_cell* cells;
  size_t cell_count;
} wavescan_folder_check;

/* A field that does not apply to the row's grouping is unknown. */
typedef struct wavescan_folder_hotspot {
  const char* by; /* The grouping. It falls back to "category" if addresses or source lines are missing. */
  const char* process;
  uint64_t code_object_id;
  uint64_t address; /* Of the instruction, or the kernel's entry. */
  const char* instruction;
  const char* source; /* "file:line". */
  const char* kernel;
  const char* category;
  uint64_t hits;
  uint64_t latency; /* This and the next four are cycles, summed over waves. The stall is part of the latency. */
  uint64_t stall;
  uint64_t idle;
  uint64_t cycles;  /* Idle and latency, less what overlaps the wave's instructions before. */
  uint64_t exposed; /* Those of `cycles` in which no other wave of the SIMD was at work. */
  uint64_t waves;   /* From here on by kernel only. */
  uint64_t vgprs;
  uint64_t accumulator_vgprs;
  uint64_t sgprs;
  uint64_t lds_bytes;
  uint64_t scratch_bytes;
  const wavescan_cell* cells;
  size_t cell_count;
} wavescan_folder_hotspot;

/* One measure of one kernel in two runs. */
typedef struct wavescan_folder_change {
  const char* kernel; /* Its name after the change. This or the next is NULL if that run lacks the kernel. */
  const char* kernel_before;
  /* "duration", "period", "matrix_use", "cycles_by_kind" (its "kind" is among the cells), "wave_cycles", "occupancy",
   * "dispatches", "waves", "vgprs", "accumulator_vgprs", "sgprs", "lds_bytes", "scratch_bytes", "instructions",
   * "stall", "stall_by_category" or "stall_by_source". More may come. */
  const char* measure;
  const char* category;
  const char* source; /* "file:line". */
  double before;      /* NaN means unknown. */
  double after;
  const wavescan_cell* cells;
  size_t cell_count;
} wavescan_folder_change;

/* Why one kernel takes its time: a line of `wavescan explain --json`. */
typedef struct wavescan_folder_explanation {
  const char* kernel;
  const char* json; /* All of it, as one object. */
  const wavescan_cell* cells;
  size_t cell_count;
} wavescan_folder_explanation;

/* What the command would print on its standard error. A message about the folder comes again with every later call. */
typedef struct wavescan_message {
  const char* text;
  const char* code;     /* Such as "packets_lost". More may come. */
  const char* severity; /* "note", "guess" or "loss". `complete` is false if there is a loss. */
} wavescan_message;

/* ---- Ask ---------------------------------------------------------------------------------------------------------
 *
 * `on_records` runs on the calling thread. `complete` may be NULL; it is set to false where the command would end with
 * a finding: data was lost, a trace cannot be read, or there is nothing to show. The messages say which.
 */

/* Selects a part of a folder: a range, a kernel or the last dispatch. If none of them is set, or the pointer is NULL,
 * the whole folder is selected. */
typedef struct wavescan_choice {
  size_t struct_size;
  uint32_t unit; /* A wavescan_unit, or 0. Cycles and bytes are those of each trace. */
  bool has_nth;
  bool last_dispatch;
  uint8_t reserved[2];
  uint64_t begin;     /* This and `end` must be 0 if `unit` is. */
  uint64_t end;       /* Excluded; may be WAVESCAN_NONE. */
  const char* kernel; /* A shell-style pattern. */
  uint64_t nth;       /* If `has_nth`: only this one of the kernel's dispatches, from 0. */
} wavescan_choice;

wavescan_status wavescan_folder_files(wavescan_folder* folder, wavescan_records_callback on_records, void* context,
                                      wavescan_error* error);
wavescan_status wavescan_folder_dispatches(wavescan_folder* folder, wavescan_records_callback on_records, void* context,
                                           bool* complete, wavescan_error* error);
/* Decodes every trace. */
wavescan_status wavescan_folder_checks(wavescan_folder* folder, wavescan_records_callback on_records, void* context,
                                       bool* complete, wavescan_error* error);
/* `by` is "instruction", "source", "outer-source", "kernel", "category", "kind" or "marker", and `sort` "cycles",
 * "hits", "latency", "stall", "idle", "exposed" or "address". NULL stands for the first. Every row comes, the highest
 * first. A marker's name and spans are among the cells. */
wavescan_status wavescan_folder_hotspots(wavescan_folder* folder, const wavescan_choice* choice, const char* by,
                                         const char* sort, wavescan_records_callback on_records, void* context,
                                         bool* complete, wavescan_error* error);
/* The kernel with the most time comes first. Its lists of loops, waits, barriers and instructions have at most `limit`
 * rows, or all if that is 0. */
wavescan_status wavescan_folder_explain(wavescan_folder* folder, const wavescan_choice* choice, uint64_t limit,
                                        wavescan_records_callback on_records, void* context, bool* complete,
                                        wavescan_error* error);

/* The source files that were built in the folder `old_path` are now in `new_path`. */
typedef struct wavescan_path_mapping {
  const char* old_path;
  const char* new_path;
} wavescan_path_mapping;

/* A NULL request gives the defaults. */
typedef struct wavescan_output_request {
  size_t struct_size;
  bool force;   /* What is at `path` may be replaced. */
  bool sources; /* For "viewer" and "html": source files that the code names may be read, and copied. */
  bool cycles;  /* For "perfetto": a nanosecond stands for a cycle, even where the real time is known. */
  uint8_t reserved[5];
  const wavescan_path_mapping* source_map; /* With `sources`. */
  size_t source_map_count;
  uint64_t max_size; /* For "perfetto": a larger file is refused. 0 stands for the 1 GB that a browser can load. */
} wavescan_output_request;

/* Writes the folder `path`, whole or not at all: the selection from every shader engine, and the code that it runs.
 * A kernel without `has_nth` stands for its first dispatch. Only messages come, so `on_records` may be NULL. */
wavescan_status wavescan_folder_cut(wavescan_folder* folder, const wavescan_choice* choice, const char* path,
                                    const wavescan_output_request* request, wavescan_records_callback on_records,
                                    void* context, bool* complete, wavescan_error* error);
/* Writes `path`, whole or not at all. `format` is "perfetto", "viewer", "csv" or "html". Only messages come,
 * so `on_records` may be NULL. */
wavescan_status wavescan_folder_export(wavescan_folder* folder, const wavescan_choice* choice, const char* format,
                                       const char* path, const wavescan_output_request* request,
                                       wavescan_records_callback on_records, void* context, bool* complete,
                                       wavescan_error* error);
/* `choice` holds for both folders. The rows of a kernel come together, the kernel that changed most first. */
wavescan_status wavescan_folder_diff(wavescan_folder* before, wavescan_folder* after, const wavescan_choice* choice,
                                     wavescan_records_callback on_records, void* context, bool* complete,
                                     wavescan_error* error);
/* For the wavescan_code_callback of a decoder that reads the trace at `file_index`. The text lasts as long as the
 * folder. */
wavescan_status wavescan_folder_find_code(wavescan_folder* folder, uint64_t file_index, uint64_t code_object_id,
                                          uint64_t address, wavescan_instruction_text* found, wavescan_error* error);
/* Resolves an address from such a decoder as the folder's rows do. A GPU address, whose id is 0, becomes an ELF address
 * if the folder knows what was loaded there. Any other address stays as it is. */
wavescan_status wavescan_folder_place_address(wavescan_folder* folder, uint64_t file_index, uint64_t* code_object_id,
                                              uint64_t* address, wavescan_error* error);
/* Only the messages about the folder so far, such as why wavescan_folder_find_code found nothing. */
wavescan_status wavescan_folder_messages(wavescan_folder* folder, wavescan_records_callback on_records, void* context,
                                         wavescan_error* error);

/* ---- One trace ---------------------------------------------------------------------------------------------------
 *
 * Like the functions of wavescan.h, but with a folder's code and messages. Addresses are resolved as in its rows.
 */

wavescan_status wavescan_trace_header(wavescan_folder* trace, wavescan_header* header, wavescan_error* error);
/* In these two the request's `on_records` also gets the messages. `info` and `verdict` may be NULL. */
wavescan_status wavescan_trace_scan(wavescan_folder* trace, const wavescan_scan_request* request,
                                    wavescan_scan_info* info, bool* complete, wavescan_error* error);
/* The request must not name code. The verdict counts the whole trace, but `complete` is about the selection. */
wavescan_status wavescan_trace_decode(wavescan_folder* trace, const wavescan_choice* choice,
                                      const wavescan_decode_request* request, wavescan_verdict* verdict,
                                      wavescan_error* error);
/* `write` and `on_records` share the context. Only messages come, so `on_records` may be NULL. A kernel without
 * `has_nth` stands for its first dispatch. */
wavescan_status wavescan_trace_cut(wavescan_folder* trace, const wavescan_choice* choice, wavescan_write_callback write,
                                   wavescan_records_callback on_records, void* context, bool* complete,
                                   wavescan_error* error);
/* The same for any number of dispatches, in one pass. `bounds` has the `begin` and the `end` of `count` extents. */
wavescan_status wavescan_trace_cut_extents(wavescan_folder* trace, const uint64_t* bounds, size_t count,
                                           wavescan_write_callback write, wavescan_records_callback on_records,
                                           void* context, bool* complete, wavescan_error* error);
/* These two give the trace's own bytes. The file appears whole or not at all, and replaces one only with `force`. */
wavescan_status wavescan_trace_read(wavescan_folder* trace, wavescan_write_callback write, void* context,
                                    wavescan_error* error);
wavescan_status wavescan_trace_save(wavescan_folder* trace, const char* path, bool force, wavescan_error* error);

/* ---- Agents ------------------------------------------------------------------------------------------------------ */

/* A GPU, as a profiler needs to know it. wavescan_find_target gives the family and the generation of its name. */
typedef struct wavescan_agent {
  size_t struct_size;
  const char* name;         /* Its target: 1 to 63 printable ASCII characters. It need not be a known one. */
  const char* product_name; /* May be NULL. */
  uint64_t profiler_id;     /* If `has_profiler_id`: the `agent` in the names of one run's trace files. */
  uint64_t node_id;         /* If `has_node_id`. */
  uint32_t xccs;            /* These four are above 0, and the XCCs divide the engines evenly. */
  uint32_t shader_engines;  /* Of the whole device. */
  uint32_t compute_units;
  uint32_t arrays_per_engine;
  uint32_t pci_domain;
  uint32_t pci_location;    /* Bus [15:8], device [7:3], function [2:0]. */
  uint32_t workgroup_limit; /* The default is 1024. */
  bool has_profiler_id;
  bool has_node_id;
  uint8_t reserved[2];
} wavescan_agent;

/* Agents by index, from 0. They never change or go, and any number of threads may use a registry at once. */
typedef struct wavescan_agent_registry wavescan_agent_registry;

wavescan_status wavescan_agent_registry_create(wavescan_agent_registry** registry, wavescan_error* error);
/* Checks the agent and copies it, strings included. `index` may be NULL. */
wavescan_status wavescan_agent_registry_add(wavescan_agent_registry* registry, const wavescan_agent* agent,
                                            uint64_t* index, wavescan_error* error);
/* Adds the GPUs of rocprofv3's agent_info.csv or results.json, all or none, at consecutive indices. `first` and `count`
 * may be NULL. */
wavescan_status wavescan_agent_registry_load(wavescan_agent_registry* registry, const char* path, uint64_t* first,
                                             uint64_t* count, wavescan_error* error);
uint64_t wavescan_agent_registry_count(const wavescan_agent_registry* registry);
/* The agent's strings last as long as the registry. */
wavescan_status wavescan_agent_registry_get(const wavescan_agent_registry* registry, uint64_t index,
                                            wavescan_agent* agent, wavescan_error* error);
/* Accepts NULL. No call on the registry may be in progress. */
wavescan_status wavescan_agent_registry_destroy(wavescan_agent_registry* registry);

/* ---- PC samples -------------------------------------------------------------------------------------------------- */

/* An instruction, as far as the file tells one from another: a CSV has no addresses. */
typedef struct wavescan_sample_site {
  uint64_t process_index; /* Its position in a results file. */
  uint64_t code_object_id;
  uint64_t address;
  const char* instruction;
  const char* source; /* "file:line". */
  const char* kernel;
  uint64_t samples;
  uint64_t issued; /* Host-trap samples count as neither. */
  uint64_t stalled;
} wavescan_sample_site;

/* A NULL request gives the defaults. */
typedef struct wavescan_sample_file_request {
  size_t struct_size;
  const char* target;       /* The GPU, which raw records need. */
  uint64_t method;          /* A wavescan_sampling_method, for raw records. */
  const char* kernel_trace; /* The path of rocprofv3's kernel_trace.csv, if it is not beside the samples' CSV. */
  const wavescan_folder_request* code; /* For the instructions that the file does not name. May be NULL. */
} wavescan_sample_file_request;

/* Reads rocprofv3's folder, database, CSV or JSON, or raw records, any of them compressed.
 * WAVESCAN_PC_SAMPLES come in the order of the file, then
 * WAVESCAN_SAMPLE_SITES, then WAVESCAN_MESSAGES. After a fault in the file, what precedes it is still delivered.
 * `counts` may be NULL. */
wavescan_status wavescan_read_sample_file(const char* path, const wavescan_sample_file_request* request,
                                          wavescan_records_callback on_records, void* context,
                                          wavescan_pc_sample_counts* counts, wavescan_error* error);

#ifdef __cplusplus
}
#endif

#endif
