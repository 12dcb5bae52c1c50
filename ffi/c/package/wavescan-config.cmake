# wavescan::wavescan, wavescan::static and wavescan::freestanding; and wavescan::host, if that component is installed.
include(${CMAKE_CURRENT_LIST_DIR}/library-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/host-targets.cmake OPTIONAL)
