# The Python package. The build leaves an importable copy in python/; the component `python` is what a wheel holds.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)

# The C libraries are linked in, so that the module depends on no file beside it.
set(libraries wavescan_host_c wavescan::static)
# Each comes after the headers that it includes.
set(headers common traces waves packets samples host)
list(TRANSFORM headers REPLACE ".+" "${PROJECT_SOURCE_DIR}/ffi/c/include/wavescan_\\0.h")

file(GLOB callbacks CONFIGURE_DEPENDS *.cdef)
add_custom_command(OUTPUT native.c DEPENDS generate_binding.py ${headers} ${callbacks} VERBATIM
                   COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_binding.py native.c ${headers} ${callbacks})

set(package ${PROJECT_BINARY_DIR}/python/wavescan)
add_library(wavescan_python MODULE native.c)
set_target_properties(wavescan_python PROPERTIES OUTPUT_NAME _native PREFIX "" SUFFIX .abi3.so
                                                 LIBRARY_OUTPUT_DIRECTORY ${package} LINKER_LANGUAGE CXX)
target_link_libraries(wavescan_python PRIVATE Python::Module ${libraries})
target_compile_definitions(wavescan_python PRIVATE Py_LIMITED_API=0x030A0000)
# cffi wrote this source, so its warnings are not ours.
target_compile_options(wavescan_python PRIVATE -w -O1)
target_link_options(wavescan_python PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/wavescan wavescan/*.py wavescan/*.pyi wavescan/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/wavescan/${source} ${package}/${source} SYMBOLIC)
  install(FILES wavescan/${source} DESTINATION wavescan COMPONENT python EXCLUDE_FROM_ALL)
endforeach()
install(TARGETS wavescan_python DESTINATION wavescan COMPONENT python EXCLUDE_FROM_ALL)
if(TARGET wavescan_command)
  install(TARGETS wavescan_command DESTINATION _wavescan_command COMPONENT python EXCLUDE_FROM_ALL)
  install(FILES _wavescan_command/__init__.py DESTINATION _wavescan_command COMPONENT python EXCLUDE_FROM_ALL)
  # The manual page and the completion scripts. pip puts what a wheel has in this folder under the environment's prefix.
  install(DIRECTORY ${PROJECT_BINARY_DIR}/share DESTINATION wavescan-${PROJECT_VERSION}.data/data OPTIONAL
          COMPONENT python EXCLUDE_FROM_ALL)
endif()
