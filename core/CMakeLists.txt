wavescan_use_headers(Microsoft.GSL Microsoft.GSL::GSL)
wavescan_use_headers(hwy hwy::headers)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(wavescan_core STATIC ${sources})
target_include_directories(wavescan_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(wavescan_core PUBLIC Microsoft.GSL::GSL PRIVATE hwy::headers)
target_compile_options(wavescan_core PRIVATE -fno-exceptions -fno-rtti -Werror=unused-result
                       $<$<CXX_COMPILER_ID:Clang>:-Werror=unsafe-buffer-usage>)
