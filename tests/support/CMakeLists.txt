# What tests, fuzzers and benchmarks share. None of it needs a test framework.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(wavescan_support STATIC ${sources})
target_link_libraries(wavescan_support PUBLIC wavescan_core)

if(WAVESCAN_BUILD_HOST)
  add_library(wavescan_rocprof_client STATIC rocprof/client.cpp)
  target_link_libraries(wavescan_rocprof_client PUBLIC wavescan_support wavescan_rocprof_abi)
  target_compile_options(wavescan_rocprof_client PRIVATE -O1)
endif()
