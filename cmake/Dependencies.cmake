# Each library comes from the system if it is installed, and is fetched at a pinned tag otherwise.

include(FetchContent)

function(wavescan_declare package repository tag)
  FetchContent_Declare(${package} GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag} GIT_SHALLOW ON
                       SYSTEM ${ARGN} FIND_PACKAGE_ARGS GLOBAL)
endfunction()

wavescan_declare(Microsoft.GSL microsoft/GSL v4.0.0)
wavescan_declare(fmt fmtlib/fmt 9.1.0)
wavescan_declare(CLI11 CLIUtils/CLI11 v2.1.2)
wavescan_declare(simdjson simdjson/simdjson v3.0.1)
wavescan_declare(ZLIB madler/zlib v1.3.1)
wavescan_declare(zstd facebook/zstd v1.5.4 SOURCE_SUBDIR build/cmake)
wavescan_declare(doctest doctest/doctest v2.4.9)
wavescan_declare(benchmark google/benchmark v1.7.1)
# Only Highway's headers are used, so a fetched copy is not configured: SOURCE_SUBDIR names a folder without CMake files.
wavescan_declare(hwy google/highway 1.0.3 SOURCE_SUBDIR hwy)
# These are not configured either.
wavescan_declare(RapidJSON Tencent/rapidjson v1.1.0 SOURCE_SUBDIR include)
wavescan_declare(protozero mapbox/protozero v1.7.1 SOURCE_SUBDIR include)
wavescan_declare(utf8proc JuliaStrings/utf8proc v2.8.0 SOURCE_SUBDIR data)
# The Fast C++ CSV Parser has no tags. It is fetched into a folder of the name that Debian gives it.
FetchContent_Declare(fccp GIT_REPOSITORY https://github.com/ben-strasser/fast-cpp-csv-parser.git
                     GIT_TAG 574a9fe4d323ba63416877a4a5fe59088d37aa34 SOURCE_DIR ${FETCHCONTENT_BASE_DIR}/fccp/libfccp)
set(BENCHMARK_ENABLE_TESTING OFF)
set(BENCHMARK_ENABLE_INSTALL OFF)

# Makes `target` usable from headers alone. A cross build takes them from WAVESCAN_HEADER_DIR.
set(WAVESCAN_HEADER_DIR "" CACHE PATH "Folder with gsl/, hwy/ and doctest/, in place of find_package")
function(wavescan_use_headers package target)
  if(WAVESCAN_HEADER_DIR)
    add_library(${target} INTERFACE IMPORTED GLOBAL)
    target_compile_options(${target} INTERFACE -idirafter${WAVESCAN_HEADER_DIR})
    return()
  endif()
  FetchContent_MakeAvailable(${package})
  if(NOT TARGET ${target})
    FetchContent_GetProperties(${package} SOURCE_DIR fetched)
    add_library(${target} INTERFACE IMPORTED GLOBAL)
    if(fetched)
      target_include_directories(${target} INTERFACE ${fetched})
    else()
      target_include_directories(${target} INTERFACE $<TARGET_PROPERTY:${package}::${package},INTERFACE_INCLUDE_DIRECTORIES>)
    endif()
  endif()
endfunction()

# Makes `package`::`package` for headers that come with no CMake target. A fetched copy has them in `folder`.
function(wavescan_find_headers package header folder)
  find_path(WAVESCAN_${package}_INCLUDE ${header})
  set(include ${WAVESCAN_${package}_INCLUDE})
  if(NOT include)
    FetchContent_MakeAvailable(${package})
    FetchContent_GetProperties(${package} SOURCE_DIR fetched)
    set(include ${fetched}/${folder})
  endif()
  add_library(${package}::${package} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${package}::${package} INTERFACE ${include})
endfunction()

# Makes utf8proc::utf8proc a static library, so that the host library and the fuzzers carry it within them.
function(wavescan_use_utf8proc)
  find_library(WAVESCAN_utf8proc_ARCHIVE libutf8proc.a)
  find_path(WAVESCAN_utf8proc_INCLUDE utf8proc.h)
  if(WAVESCAN_utf8proc_ARCHIVE AND WAVESCAN_utf8proc_INCLUDE AND NOT FETCHCONTENT_SOURCE_DIR_UTF8PROC)
    add_library(utf8proc STATIC IMPORTED GLOBAL)
    set_target_properties(utf8proc PROPERTIES IMPORTED_LOCATION ${WAVESCAN_utf8proc_ARCHIVE})
    set(include ${WAVESCAN_utf8proc_INCLUDE})
  else()
    set(CMAKE_DISABLE_FIND_PACKAGE_utf8proc ON)
    FetchContent_MakeAvailable(utf8proc)
    FetchContent_GetProperties(utf8proc SOURCE_DIR include)
    add_library(utf8proc STATIC ${include}/utf8proc.c)
    target_compile_definitions(utf8proc PUBLIC UTF8PROC_STATIC)
    target_compile_options(utf8proc PRIVATE -w)
  endif()
  target_include_directories(utf8proc SYSTEM INTERFACE ${include})
  add_library(utf8proc::utf8proc ALIAS utf8proc)
endfunction()

# Makes simdjson::simdjson. Fuzzers must carry it within them, built with their own flags, so they name its source.
set(WAVESCAN_SIMDJSON_DIR "" CACHE PATH "Folder with the single-file simdjson.cpp and simdjson.h, in place of find_package")
function(wavescan_use_simdjson)
  if(NOT WAVESCAN_SIMDJSON_DIR)
    FetchContent_MakeAvailable(simdjson)
    return()
  endif()
  add_library(simdjson STATIC ${WAVESCAN_SIMDJSON_DIR}/simdjson.cpp)
  add_library(simdjson::simdjson ALIAS simdjson)
  target_include_directories(simdjson SYSTEM PUBLIC ${WAVESCAN_SIMDJSON_DIR})
  target_compile_options(simdjson PRIVATE -w)
  # Its portable kernel is enough, and saves compile time.
  target_compile_definitions(simdjson PUBLIC SIMDJSON_IMPLEMENTATION_ICELAKE=0 SIMDJSON_IMPLEMENTATION_HASWELL=0
                                             SIMDJSON_IMPLEMENTATION_WESTMERE=0)
endfunction()

# Makes wavescan::decompressors: zlib and Zstandard, either of which Clang compresses offload bundles with.
function(wavescan_use_decompressors)
  set(ZLIB_BUILD_EXAMPLES OFF)
  set(SKIP_INSTALL_ALL ON)
  FetchContent_MakeAvailable(ZLIB)
  # Not every system's Zstandard has CMake files.
  find_library(WAVESCAN_zstd_LIBRARY zstd)
  find_path(WAVESCAN_zstd_INCLUDE zstd.h)
  if(NOT WAVESCAN_zstd_LIBRARY OR NOT WAVESCAN_zstd_INCLUDE)
    set(ZSTD_BUILD_PROGRAMS OFF CACHE BOOL "")
    FetchContent_MakeAvailable(zstd)
    set(WAVESCAN_zstd_LIBRARY libzstd_static)
    set(WAVESCAN_zstd_INCLUDE ${zstd_SOURCE_DIR}/lib)
  endif()
  add_library(wavescan::decompressors INTERFACE IMPORTED GLOBAL)
  target_include_directories(wavescan::decompressors INTERFACE ${WAVESCAN_zstd_INCLUDE})
  target_link_libraries(wavescan::decompressors INTERFACE $<IF:$<TARGET_EXISTS:zlibstatic>,zlibstatic,ZLIB::ZLIB>
                                                          ${WAVESCAN_zstd_LIBRARY})
endfunction()
