# How other projects find the installed library: a CMake package and a pkg-config file. Both can be moved with it.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/wavescan)
install(EXPORT wavescan NAMESPACE wavescan:: FILE library-targets.cmake DESTINATION ${package_folder} COMPONENT library)
write_basic_package_version_file(wavescan-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES package/wavescan-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/wavescan-config-version.cmake
        DESTINATION ${package_folder} COMPONENT library)

file(RELATIVE_PATH headers_from_pc_file ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(name wavescan wavescan-link)
  configure_file(package/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT library)
endforeach()
# For `pkg-config --static`: see wavescan.pc.in.
set(link ${CMAKE_CURRENT_BINARY_DIR}/libwavescan.a)
file(CREATE_LINK ../libwavescan.a ${link} SYMBOLIC)
install(FILES ${link} DESTINATION ${CMAKE_INSTALL_LIBDIR}/wavescan-static COMPONENT library)
