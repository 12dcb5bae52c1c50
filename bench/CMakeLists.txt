FetchContent_MakeAvailable(benchmark)

# One program per name, bench_<name>, from the files that start with it.
function(wavescan_add_benchmark name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}*.cpp)
  add_executable(bench_${name} ${sources})
  target_link_libraries(bench_${name} PRIVATE wavescan_support ${ARGN})
endfunction()

wavescan_add_benchmark(scan benchmark::benchmark ${CMAKE_DL_LIBS})
wavescan_add_benchmark(decode ${CMAKE_DL_LIBS})
# The drop-in is loaded as a peer is.
foreach(program bench_scan bench_decode)
  add_dependencies(${program} rocprof-trace-decoder)
  target_include_directories(${program} PRIVATE ../ffi/c/rocprof/include)
  target_compile_definitions(${program} PRIVATE WAVESCAN_DROP_IN="$<TARGET_FILE:rocprof-trace-decoder>")
endforeach()

if(WAVESCAN_BUILD_HOST)
  wavescan_add_benchmark(bindings wavescan::wavescan wavescan_host)
  target_sources(bench_bindings PRIVATE scan_inputs.cpp)
  set_target_properties(bench_bindings PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

wavescan_add_benchmark(ls)
target_sources(bench_ls PRIVATE decode_inputs.cpp)

wavescan_add_benchmark(worst)
target_sources(bench_worst PRIVATE ../tests/safety/worst_inputs.cpp)

if(WAVESCAN_BUILD_HOST)
  wavescan_add_benchmark(samples wavescan_parsers benchmark::benchmark)
endif()
