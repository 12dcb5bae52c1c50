# libwavescan, shared and static: include/wavescan.h over the core alone.

file(GLOB sources CONFIGURE_DEPENDS lib/*.cpp)
add_library(wavescan_c OBJECT ${sources})
target_include_directories(wavescan_c PUBLIC include)
target_link_libraries(wavescan_c PUBLIC wavescan_core)
target_compile_options(wavescan_c PRIVATE $<TARGET_PROPERTY:wavescan_core,COMPILE_OPTIONS> $<$<CONFIG:Release>:-O2>)
set_source_files_properties(lib/names.cpp PROPERTIES COMPILE_DEFINITIONS WAVESCAN_VERSION="${PROJECT_VERSION}")

add_library(wavescan_shared SHARED $<TARGET_OBJECTS:wavescan_c>)
target_link_libraries(wavescan_shared PRIVATE wavescan_core)
target_link_options(wavescan_shared PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/libwavescan.map)
# The soname rises only when the ABI breaks. It leads the file's name too, so that installing a new ABI never replaces
# the file that an old soname links to.
set_target_properties(wavescan_shared PROPERTIES OUTPUT_NAME wavescan EXPORT_NAME wavescan VERSION 1.${PROJECT_VERSION}
                      SOVERSION 1 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/libwavescan.map)
if(NOT WAVESCAN_SANITIZE AND NOT WAVESCAN_FUZZ_ENGINE)
  target_link_options(wavescan_shared PRIVATE -static-libgcc LINKER:--as-needed LINKER:--no-undefined)
endif()

add_library(wavescan_static STATIC $<TARGET_OBJECTS:wavescan_c> $<TARGET_OBJECTS:wavescan_core>)
set_target_properties(wavescan_static PROPERTIES OUTPUT_NAME wavescan EXPORT_NAME static)

foreach(library wavescan_shared wavescan_static)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
add_library(wavescan::wavescan ALIAS wavescan_shared)
add_library(wavescan::static ALIAS wavescan_static)
add_dependencies(products wavescan_shared wavescan_static)

install(TARGETS wavescan_shared wavescan_static EXPORT wavescan COMPONENT library)
install(DIRECTORY include/ TYPE INCLUDE COMPONENT library PATTERN wavescan_host.h EXCLUDE)
if(NOT WAVESCAN_SANITIZE AND NOT WAVESCAN_FUZZ_ENGINE)
  add_subdirectory(freestanding)
endif()
include(package/Package.cmake)
