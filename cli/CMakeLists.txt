wavescan_use_headers(CLI11 CLI11::CLI11)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(wavescan_command ${sources})
set_target_properties(wavescan_command PROPERTIES OUTPUT_NAME wavescan)
target_link_libraries(wavescan_command PRIVATE wavescan_host CLI11::CLI11)
target_compile_options(wavescan_command PRIVATE $<$<CONFIG:Release>:-O2> $<$<CONFIG:Checked>:-O0>)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS WAVESCAN_VERSION="${PROJECT_VERSION}"
                                                COMPILE_OPTIONS $<IF:$<CONFIG:Release>,-O1,-O0>)
install(TARGETS wavescan_command COMPONENT command)
add_dependencies(products wavescan_command)

# The command writes its own manual page and completion scripts, into share/ of the build folder.
function(wavescan_generate what file)
  set(file ${PROJECT_BINARY_DIR}/share/${file})
  cmake_path(GET file PARENT_PATH folder)
  add_custom_command(TARGET wavescan_command POST_BUILD BYPRODUCTS ${file} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
                     COMMAND wavescan_command --generate ${what} > ${file})
endfunction()
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  wavescan_generate(man man/man1/wavescan.1)
  wavescan_generate(bash bash-completion/completions/wavescan)
  wavescan_generate(zsh zsh/site-functions/_wavescan)
  wavescan_generate(fish fish/vendor_completions.d/wavescan.fish)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/share/man/ TYPE MAN COMPONENT command)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ TYPE DATA COMPONENT command PATTERN man EXCLUDE)
endif()
