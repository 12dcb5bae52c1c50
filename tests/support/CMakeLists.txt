# What tests, fuzzers and benchmarks share. None of it needs a test framework.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(wavescan_support STATIC ${sources})
target_link_libraries(wavescan_support PUBLIC wavescan_core)
