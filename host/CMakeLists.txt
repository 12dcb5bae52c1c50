wavescan_use_headers(fmt fmt::fmt-header-only)
wavescan_use_simdjson()
find_package(Threads REQUIRED)

# A library of its own, so that the drop-in links little of this folder.
file(GLOB chunk_sources CONFIGURE_DEPENDS chunks/*.cpp)
add_library(wavescan_chunks STATIC ${chunk_sources})
target_link_libraries(wavescan_chunks PUBLIC wavescan_core Threads::Threads)
target_compile_options(wavescan_chunks PRIVATE $<$<CONFIG:Release>:-O2>)

# And another, for its `codeobj_load`: disassembly by llvm-objdump.
file(GLOB code_sources CONFIGURE_DEPENDS code/*.cpp child.cpp descriptor.cpp failure.cpp text.cpp)
add_library(wavescan_code STATIC ${code_sources})
target_link_libraries(wavescan_code PUBLIC wavescan_core Threads::Threads)
target_compile_options(wavescan_code PRIVATE $<$<CONFIG:Release>:-O2>)

# And a third, so that the scan of a file can be tested under ThreadSanitizer without building the rest.
file(GLOB file_sources CONFIGURE_DEPENDS fault_log.cpp input.cpp parallel.cpp scan_file.cpp)
add_library(wavescan_files STATIC ${file_sources})
target_link_libraries(wavescan_files PUBLIC wavescan_chunks wavescan_code)
target_compile_options(wavescan_files PRIVATE $<$<CONFIG:Release>:-O2>)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${chunk_sources} ${code_sources} ${file_sources})
add_library(wavescan_host STATIC ${sources})
target_link_libraries(wavescan_host PUBLIC wavescan_files fmt::fmt-header-only Threads::Threads PRIVATE simdjson::simdjson)
target_compile_options(wavescan_host PRIVATE $<$<CONFIG:Release>:-O2>)

# The report's markup, style and scripts.
file(GLOB page_files CONFIGURE_DEPENDS export/html/page/*)
set(embed_page ${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake)
set(page_source ${CMAKE_CURRENT_BINARY_DIR}/embedded/page.cpp)
add_custom_command(
  OUTPUT ${page_source}
  COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/export/html/page/page.html -DOUTPUT=${page_source}
          -DVERSION=${PROJECT_VERSION} -P ${embed_page}
  DEPENDS ${page_files} ${embed_page}
  VERBATIM)
target_sources(wavescan_host PRIVATE ${page_source})
set_source_files_properties(${page_source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
