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
wavescan_declare(doctest doctest/doctest v2.4.9)
wavescan_declare(benchmark google/benchmark v1.7.1)
# Only Highway's headers are used, so a fetched copy is not configured: SOURCE_SUBDIR names a folder without CMake files.
wavescan_declare(hwy google/highway 1.0.3 SOURCE_SUBDIR hwy)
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
