wavescan_use_headers(doctest doctest::doctest)

add_library(wavescan_test_main STATIC main.cpp)
target_link_libraries(wavescan_test_main PUBLIC doctest::doctest wavescan_support)
target_compile_definitions(wavescan_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# One program per folder, test_<folder>. Its cases on real traces form the suite "real", which ctest runs on its own so
# that it shows as skipped where there are none.
function(wavescan_add_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE wavescan_test_main ${ARGN})
  # The code under test is optimised; the tests themselves only need to compile quickly.
  target_compile_options(test_${folder} PRIVATE -O1)
  add_test(NAME ${folder} COMMAND test_${folder} --test-suite-exclude=real)
  if(sources MATCHES "/real_[a-z_]*\\.cpp")
    add_test(NAME ${folder}_real COMMAND test_${folder} --test-suite=real)
    set_tests_properties(${folder}_real PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: no real data")
  endif()
endfunction()

file(GLOB core_folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${PROJECT_SOURCE_DIR}/core ${PROJECT_SOURCE_DIR}/core/*)
foreach(folder IN LISTS core_folders)
  wavescan_add_tests(${folder})
endforeach()
if(WAVESCAN_BUILD_HOST)
  wavescan_add_tests(host wavescan_host)
  wavescan_add_tests(rocprof wavescan_rocprof_client rocprof-trace-decoder wavescan_chunks)
  wavescan_add_tests(rocprof_threads wavescan_rocprof_client rocprof-trace-decoder wavescan_chunks)
  wavescan_add_tests(rocprof_memory wavescan_rocprof_abi rocprof-trace-decoder)
endif()
