# libwavescan-freestanding.a: wavescan_common.h and wavescan_traces.h for programs without a C library or a heap.

set(core ${PROJECT_SOURCE_DIR}/core)
file(GLOB sources CONFIGURE_DEPENDS *.cpp ${core}/base/*.cpp ${core}/token/*.cpp ${core}/state/*.cpp ${core}/cut/*.cpp)
foreach(name backend finder plan scanner walk)
  list(APPEND sources ${core}/scan/${name}.cpp)
endforeach()
foreach(name arena check_handler cutter detect edge handle locator names scanner settings target)
  list(APPEND sources ${PROJECT_SOURCE_DIR}/ffi/c/lib/${name}.cpp)
endforeach()

add_library(wavescan_freestanding STATIC ${sources})
add_library(wavescan::freestanding ALIAS wavescan_freestanding)
add_dependencies(products wavescan_freestanding)
set_target_properties(wavescan_freestanding PROPERTIES OUTPUT_NAME wavescan-freestanding EXPORT_NAME freestanding)
target_include_directories(wavescan_freestanding PRIVATE ${PROJECT_SOURCE_DIR}
                           PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/ffi/c/include>
                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(wavescan_freestanding PRIVATE $<BUILD_INTERFACE:Microsoft.GSL::GSL>)
target_compile_definitions(wavescan_freestanding PRIVATE WAVESCAN_FREESTANDING WAVESCAN_VERSION="${PROJECT_VERSION}")
# The stack protector and the fortified functions need a C library. An interrupt would overwrite a red zone.
target_compile_options(wavescan_freestanding PRIVATE $<TARGET_PROPERTY:wavescan_core,COMPILE_OPTIONS> -O2
                       -fno-stack-protector -U_FORTIFY_SOURCE -Wp,-U_FORTIFY_SOURCE
                       -fno-asynchronous-unwind-tables
                       $<IF:$<CXX_COMPILER_ID:GNU>,-mgeneral-regs-only,-mno-implicit-float>)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_compile_options(wavescan_freestanding PRIVATE -mno-red-zone)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # scripts/stack_bound.py reads this call graph, and knows functions by their names, so equal ones must not be merged.
  target_compile_options(wavescan_freestanding PRIVATE -fcallgraph-info=su -fno-ipa-icf)
else()
  # Clang would call bcmp in place of memcmp.
  target_compile_options(wavescan_freestanding PRIVATE -fno-builtin-bcmp)
endif()

install(TARGETS wavescan_freestanding EXPORT wavescan COMPONENT library)
