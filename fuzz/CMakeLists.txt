# With a fuzzing engine each target is a fuzzer. Without one it is a test that replays corpora/fuzz/<target>.
include(support/Targets.cmake)

wavescan_add_fuzzer(token/tokens.cpp EACH_GENERATION)
wavescan_add_fuzzer(state/writers.cpp)
wavescan_add_fuzzer(scan/backends.cpp EACH_GENERATION)
wavescan_add_fuzzer(scan/chunks.cpp TRACE)
wavescan_add_fuzzer(cut/cut.cpp TRACE)
wavescan_add_fuzzer(cut/cut_waves.cpp TRACE)

wavescan_add_fuzzer(code/listing.cpp)
wavescan_add_fuzzer(stitch/decode.cpp EACH_GENERATION)
wavescan_add_fuzzer(stitch/hostile_code.cpp TRACE)

if(WAVESCAN_BUILD_HOST)
  wavescan_add_fuzzer(rocprof/rocprof_calls.cpp TRACE LINK wavescan_rocprof_client rocprof-trace-decoder-static)
endif()

wavescan_add_fuzzer(code/elf.cpp)
wavescan_add_fuzzer(code/disassembly.cpp)
wavescan_add_fuzzer(profile/profile.cpp TRACE)
wavescan_add_fuzzer(base/allocations.cpp TRACE)
if(WAVESCAN_BUILD_HOST)
  wavescan_add_fuzzer(host/results_file.cpp LINK wavescan_parsers)
  wavescan_add_fuzzer(host/names.cpp LINK wavescan_parsers)
  wavescan_add_fuzzer(host/head_start.cpp TRACE LINK wavescan_head_start)
endif()

wavescan_add_fuzzer(packet/aql.cpp)
wavescan_add_fuzzer(packet/pm4.cpp)
wavescan_add_fuzzer(packet/command_buffer.cpp)
if(WAVESCAN_BUILD_HOST)
  wavescan_add_fuzzer(host/agent_files.cpp LINK wavescan_parsers)
endif()

wavescan_add_fuzzer(c_api/c_calls.cpp TRACE LINK wavescan::static)

wavescan_add_fuzzer(sample/sample_records.cpp)
wavescan_add_fuzzer(sample/trap_handler.cpp)
if(WAVESCAN_BUILD_HOST)
  wavescan_add_fuzzer(host/sample_csv.cpp LINK wavescan_parsers)
  wavescan_add_fuzzer(host/sample_json.cpp LINK wavescan_parsers)
endif()
