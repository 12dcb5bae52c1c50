FetchContent_MakeAvailable(fmt)
# As headers {fmt} is compiled anew in every file, which is slow. But the fuzzers must carry it within them.
set(fmt $<IF:$<BOOL:${WAVESCAN_FUZZ_ENGINE}>,fmt::fmt-header-only,fmt::fmt>)
wavescan_find_headers(RapidJSON rapidjson/writer.h include)
wavescan_find_headers(protozero protozero/pbf_writer.hpp include)
wavescan_find_headers(fccp libfccp/csv.h ..)
wavescan_use_utf8proc()
wavescan_use_simdjson()
wavescan_use_decompressors()
wavescan_use_containers()
find_package(Threads REQUIRED)

# Optimising it under the sanitizers takes longer than it saves, except in a fuzzing campaign.
option(WAVESCAN_UNOPTIMISED_HOST "Compile host/ without optimisation, for fuzzers that run only briefly" OFF)
set(host_checked_level $<IF:$<BOOL:${WAVESCAN_FUZZ_ENGINE}>,-O1,-O0>)

# Several libraries, so that the fuzzers and the tests under ThreadSanitizer build little of this folder. The last has
# all that the others leave.
file(GLOB_RECURSE rest CONFIGURE_DEPENDS *.cpp)
function(wavescan_add_host_library name)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "" "SOURCES;LINK")
  file(GLOB sources ${_SOURCES})
  list(REMOVE_ITEM rest ${sources})
  set(rest ${rest} PARENT_SCOPE)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${_LINK})
  target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O2> $<$<CONFIG:Checked>:${host_checked_level}>
                         $<$<BOOL:${WAVESCAN_UNOPTIMISED_HOST}>:-O0>)
endfunction()

wavescan_add_host_library(wavescan_files SOURCES sys/*.cpp text/text.cpp capture/scan_file.cpp
                          LINK wavescan_core Threads::Threads ${fmt} utf8proc::utf8proc)
wavescan_add_host_library(wavescan_parsers
                          SOURCES import/*.cpp import/*/*.cpp text/csv_reader.cpp text/json_writer.cpp
                                  code/kernel.cpp code/symbolizer_output.cpp
                          LINK wavescan_files RapidJSON::RapidJSON fccp::fccp)
target_link_libraries(wavescan_parsers PRIVATE simdjson::simdjson wavescan_containers)
wavescan_add_host_library(wavescan_host SOURCES ${rest} LINK wavescan_parsers protozero::protozero)
target_link_libraries(wavescan_host PRIVATE wavescan::decompressors)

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
