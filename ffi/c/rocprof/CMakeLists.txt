# The drop-in for AMD's library. It takes AMD's file names, so it is installed only when asked for:
#   cmake --install build/release --component rocprof --prefix PREFIX
include(CMakePackageConfigHelpers)
find_package(Threads REQUIRED)

set(name rocprof-trace-decoder)
set(abi_version 0.2.2)
set(header_folder ${CMAKE_INSTALL_INCLUDEDIR}/${name})
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/${name})
set(opt_in COMPONENT rocprof EXCLUDE_FROM_ALL)

# For our own code that implements or tests the ABI.
add_library(wavescan_rocprof_abi INTERFACE)
target_include_directories(wavescan_rocprof_abi INTERFACE include)
target_compile_definitions(wavescan_rocprof_abi INTERFACE WAVESCAN_ROCPROF_ENUM_BASE=:uint32_t)

file(GLOB chunk_sources CONFIGURE_DEPENDS chunks/*.cpp)
add_library(wavescan_chunks STATIC ${chunk_sources})
target_link_libraries(wavescan_chunks PUBLIC wavescan_core Threads::Threads)
target_compile_options(wavescan_chunks PRIVATE $<$<CONFIG:Release>:-O2>)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(wavescan_rocprof OBJECT ${sources})
target_link_libraries(wavescan_rocprof PRIVATE wavescan_chunks wavescan_rocprof_abi)
target_compile_options(wavescan_rocprof PRIVATE $<$<CONFIG:Release>:-O2>)

add_library(${name} SHARED $<TARGET_OBJECTS:wavescan_rocprof>)
target_link_libraries(${name} PRIVATE wavescan_chunks)
# With nodelete, handles and calls in progress outlast a dlclose.
target_link_options(${name} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    LINKER:-z,nodelete LINKER:--gc-sections)
set_target_properties(${name} PROPERTIES VERSION ${abi_version} SOVERSION 0.2
                                         LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# The name that rocprofiler-sdk tries first.
set(major_link ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lib${name}.so.0)
add_custom_command(TARGET ${name} POST_BUILD BYPRODUCTS ${major_link}
                   COMMAND ${CMAKE_COMMAND} -E create_symlink lib${name}.so.0.2 ${major_link})

# One archive with all that it needs.
add_library(${name}-static STATIC $<TARGET_OBJECTS:wavescan_rocprof> $<TARGET_OBJECTS:wavescan_chunks>
                                  $<TARGET_OBJECTS:wavescan_core>)
target_link_libraries(${name}-static INTERFACE Threads::Threads)
set_target_properties(${name}-static PROPERTIES OUTPUT_NAME ${name})

foreach(target ${name} ${name}-static)
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  # Clients include the headers both with and without their folder's name.
  foreach(folder "" /rocprof_trace_decoder)
    target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include${folder}>
                                                   $<INSTALL_INTERFACE:${header_folder}${folder}>)
  endforeach()
  add_library(${name}::${target} ALIAS ${target})
  add_dependencies(products ${target})
endforeach()

write_basic_package_version_file(${name}-config-version.cmake VERSION ${abi_version} COMPATIBILITY SameMinorVersion)
install(TARGETS ${name} ${name}-static EXPORT ${name}-targets LIBRARY ${opt_in} ARCHIVE ${opt_in})
install(FILES ${major_link} TYPE LIB ${opt_in})
install(DIRECTORY include/ DESTINATION ${header_folder} ${opt_in})
install(EXPORT ${name}-targets NAMESPACE ${name}:: DESTINATION ${package_folder} ${opt_in})
install(FILES package-config.cmake RENAME ${name}-config.cmake DESTINATION ${package_folder} ${opt_in})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}-config-version.cmake DESTINATION ${package_folder} ${opt_in})
