wavescan_use_headers(Microsoft.GSL Microsoft.GSL::GSL)
wavescan_use_headers(hwy hwy::headers)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # GCC would make each constant vector anew from a general register inside the loops, in place of loading it.
  set_source_files_properties(wave/vector/routines.cpp profile/simd.cpp
                              PROPERTIES COMPILE_OPTIONS -mtune-ctrl=^inter_unit_moves_to_vec)
  # Its `rep stos` takes longer to start than memset takes for a few hundred bytes.
  add_compile_options(-mstringop-strategy=libcall)
endif()
add_library(wavescan_core STATIC ${sources})
target_include_directories(wavescan_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(wavescan_core PUBLIC Microsoft.GSL::GSL PRIVATE hwy::headers)
target_compile_options(wavescan_core PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include core/base/check.hpp>")
# With a section for each function and table, `--gc-sections` leaves out of a program what it does not use.
target_compile_options(wavescan_core PRIVATE -fno-exceptions -fno-rtti -Werror=unused-result
                       -ffunction-sections -fdata-sections -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=
                       $<$<CXX_COMPILER_ID:Clang>:-Werror=unsafe-buffer-usage>)
