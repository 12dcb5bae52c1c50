# Only for the linter: scripts/prove.py compiles the proofs itself.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_library(proof_${name} OBJECT ${source})
  target_link_libraries(proof_${name} PRIVATE wavescan_core)
  target_compile_options(proof_${name} PRIVATE -fno-access-control)
endforeach()
