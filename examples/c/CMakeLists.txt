# A project of its own, which uses an installed wavescan: cmake -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.16)
project(cut_dispatch LANGUAGES C)

find_package(wavescan 0.2 REQUIRED)

add_executable(cut_dispatch cut_dispatch.c)
target_link_libraries(cut_dispatch PRIVATE wavescan::wavescan)

add_executable(cut_dispatch_static cut_dispatch.c)
target_link_libraries(cut_dispatch_static PRIVATE wavescan::static)

if(TARGET wavescan::host)
  add_executable(hotspots hotspots.c)
  target_link_libraries(hotspots PRIVATE wavescan::host)
endif()
