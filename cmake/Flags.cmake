# Compiler and linker settings for the whole project. core/ adds stricter ones of its own.

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-Wall -Wextra -Wconversion -Wsign-conversion -Wshadow -Wno-missing-field-initializers)
if(WAVESCAN_WERROR)
  add_compile_options(-Werror)
endif()

# std::array, std::optional and std::expected check their preconditions in every build.
add_compile_definitions(_GLIBCXX_ASSERTIONS _LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_FAST)

if(WAVESCAN_FUZZ_ENGINE)
  add_compile_options(-fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/fuzz/unguided.txt
                      # These need RTTI, whoever asks for them.
                      -fno-sanitize=vptr,function -Wno-unused-command-line-argument)
endif()

if(WAVESCAN_SANITIZE STREQUAL "address")
  add_compile_options(-fsanitize=address,undefined,integer -fno-sanitize-recover=all -fno-omit-frame-pointer
                      -fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/cmake/sanitizer_ignorelist.txt
                      # These two need RTTI, which core/ is built without. CMake would drop an option spelt as above.
                      -fno-sanitize=function,vptr)
  add_link_options(-fsanitize=address,undefined,integer)
elseif(WAVESCAN_SANITIZE STREQUAL "thread")
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
elseif(WAVESCAN_SANITIZE)
  message(FATAL_ERROR "WAVESCAN_SANITIZE must be address or thread")
elseif(CMAKE_BUILD_TYPE STREQUAL "Release")
  add_compile_options(-fstack-protector-strong -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
  add_link_options(-Wl,-z,relro,-z,now,-z,noexecstack)
  include(CheckPIESupported)
  check_pie_supported()
endif()
