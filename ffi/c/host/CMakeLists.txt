# libwavescan-host: include/wavescan_host.h over host/. It has its own copy of the core, which libwavescan hides.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(wavescan_host_c OBJECT ${sources})
target_link_libraries(wavescan_host_c PUBLIC wavescan_host wavescan_static)
target_compile_options(wavescan_host_c PRIVATE $<$<CONFIG:Release>:-O2> $<$<CONFIG:Checked>:-O0>)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/libwavescan-host.map)
add_library(wavescan_host_shared SHARED)
target_link_libraries(wavescan_host_shared PRIVATE wavescan_host_c INTERFACE wavescan_shared)
target_link_options(wavescan_host_shared PRIVATE LINKER:--version-script=${exports} LINKER:--gc-sections)
set_target_properties(wavescan_host_shared PROPERTIES OUTPUT_NAME wavescan-host EXPORT_NAME host
                      VERSION 1.${PROJECT_VERSION} SOVERSION 1 LINK_DEPENDS ${exports})
add_library(wavescan::host ALIAS wavescan_host_shared)
add_dependencies(products wavescan_host_shared)

# A component of its own, so that libwavescan can be installed without building this.
configure_file(wavescan-host.pc.in wavescan-host.pc @ONLY)
install(TARGETS wavescan_host_shared EXPORT wavescan-host COMPONENT host)
install(EXPORT wavescan-host NAMESPACE wavescan:: FILE host-targets.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/wavescan
        COMPONENT host)
install(FILES ../include/wavescan_host.h TYPE INCLUDE COMPONENT host)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/wavescan-host.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT host)
