# How a source file becomes fuzz targets. Their names end up in targets.txt, where the scripts find them.

set(generations gfx9 gfx10 gfx11 gfx12 gfx1250)
add_custom_target(fuzzers)
file(GENERATE OUTPUT targets.txt CONTENT "$<JOIN:$<TARGET_PROPERTY:fuzzers,NAMES>,\n>\n")

foreach(generation IN LISTS generations)
  add_library(fuzzed_${generation} OBJECT support/generation.cpp)
  target_link_libraries(fuzzed_${generation} PRIVATE wavescan_core)
  target_compile_definitions(fuzzed_${generation} PRIVATE WAVESCAN_FUZZED_GENERATION=${generation})
endforeach()

# Each of these is built only if a target needs it.
add_library(fuzz_replay OBJECT EXCLUDE_FROM_ALL support/replay.cpp)
add_library(fuzz_mutator OBJECT EXCLUDE_FROM_ALL support/mutator.cpp)
add_executable(token_dictionaries EXCLUDE_FROM_ALL support/dictionary.cpp)
foreach(target fuzz_replay fuzz_mutator token_dictionaries)
  target_link_libraries(${target} PRIVATE wavescan_support)
endforeach()
if(WAVESCAN_FUZZ_ENGINE)
  # Its speed counts for every input, and its mistakes for none.
  target_compile_options(fuzz_mutator PRIVATE -fno-sanitize=fuzzer-no-link,undefined,integer)
  # The backends compare positions, never input, so tracing their comparisons would only slow them.
  set_source_files_properties(${PROJECT_SOURCE_DIR}/core/scan/simd.cpp ${PROJECT_SOURCE_DIR}/core/wave/vector/routines.cpp
                              TARGET_DIRECTORY wavescan_core
                              PROPERTIES COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp)
endif()

set(dictionaries ${CMAKE_CURRENT_BINARY_DIR}/dictionaries)
file(MAKE_DIRECTORY ${dictionaries})
list(TRANSFORM generations REPLACE ".+" "${dictionaries}/\\0.dict" OUTPUT_VARIABLE token_words)
add_custom_command(OUTPUT ${token_words} COMMAND token_dictionaries ${dictionaries} DEPENDS token_dictionaries)
add_custom_target(token_words DEPENDS ${token_words})

function(wavescan_link_fuzzer name words)
  add_executable(fuzz_${name})
  add_dependencies(fuzzers fuzz_${name})
  set_property(TARGET fuzzers APPEND PROPERTY NAMES ${name})
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
  if(NOT WAVESCAN_FUZZ_ENGINE)
    target_link_libraries(fuzz_${name} PRIVATE fuzz_replay)
    add_test(NAME corpus_${name} COMMAND fuzz_${name} ${PROJECT_SOURCE_DIR}/corpora/fuzz/${name})
    return()
  endif()
  separate_arguments(engine UNIX_COMMAND "${WAVESCAN_FUZZ_ENGINE}")
  target_link_libraries(fuzz_${name} PRIVATE ${engine})
  set(dictionary ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fuzz_${name}.dict)
  add_custom_command(OUTPUT ${dictionary} COMMAND ${CMAKE_COMMAND} -E cat ${words} > ${dictionary} DEPENDS ${words} token_words)
  add_custom_target(dictionary_${name} DEPENDS ${dictionary})
  add_dependencies(fuzzers dictionary_${name})
endfunction()

# Makes fuzz_<file name> or, with EACH_GENERATION, five programs fuzz_<file name>_<generation>.
# Those, and one marked TRACE, get the token mutator. A target's dictionary is made of support/numbers.dict, every .dict
# of its folder and, for traces, the tokens of its generations.
function(wavescan_add_fuzzer source)
  cmake_parse_arguments(PARSE_ARGV 1 "" "EACH_GENERATION;TRACE" "" LINK)
  cmake_path(GET source STEM name)
  cmake_path(GET source PARENT_PATH folder)
  add_library(fuzz_${name}_code OBJECT ${source})
  target_link_libraries(fuzz_${name}_code PUBLIC wavescan_support ${_LINK})
  target_compile_options(fuzz_${name}_code PRIVATE $<$<CONFIG:Release>:-O1>)

  set(parts fuzz_${name}_code)
  if(WAVESCAN_FUZZ_ENGINE AND (_EACH_GENERATION OR _TRACE))
    list(APPEND parts fuzz_mutator)
  endif()
  file(GLOB words CONFIGURE_DEPENDS support/numbers.dict ${folder}/*.dict)
  if(_EACH_GENERATION)
    foreach(generation IN LISTS generations)
      wavescan_link_fuzzer(${name}_${generation} "${words};${dictionaries}/${generation}.dict" ${parts} fuzzed_${generation})
    endforeach()
    return()
  endif()
  if(_TRACE)
    list(APPEND words ${token_words})
  endif()
  wavescan_link_fuzzer(${name} "${words}" ${parts})
endfunction()
