# How other projects find the installed library: a CMake package and a pkg-config file. Both can be moved with it.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/wavescan)
install(EXPORT wavescan NAMESPACE wavescan:: FILE library-targets.cmake DESTINATION ${package_folder} COMPONENT library)
write_basic_package_version_file(wavescan-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES package/wavescan-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/wavescan-config-version.cmake
        DESTINATION ${package_folder} COMPONENT library)

file(RELATIVE_PATH headers_from_pc_file ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(package/wavescan.pc.in wavescan.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/wavescan.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT library)
