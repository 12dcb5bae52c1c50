wavescan_use_headers(CLI11 CLI11::CLI11)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(wavescan_command ${sources})
set_target_properties(wavescan_command PROPERTIES OUTPUT_NAME wavescan)
target_link_libraries(wavescan_command PRIVATE wavescan_host CLI11::CLI11)
target_compile_options(wavescan_command PRIVATE $<$<CONFIG:Release>:-O2>)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS WAVESCAN_VERSION="${PROJECT_VERSION}"
                                                COMPILE_OPTIONS $<IF:$<CONFIG:Release>,-O1,-O0>)
install(TARGETS wavescan_command COMPONENT command)
add_dependencies(products wavescan_command)
