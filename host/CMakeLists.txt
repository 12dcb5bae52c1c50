wavescan_use_headers(fmt fmt::fmt-header-only)
FetchContent_MakeAvailable(simdjson)
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(wavescan_host STATIC ${sources})
target_link_libraries(wavescan_host PUBLIC wavescan_core fmt::fmt-header-only Threads::Threads PRIVATE simdjson::simdjson)
target_compile_options(wavescan_host PRIVATE $<$<CONFIG:Release>:-O2>)
