# Run with `cmake -P`. Puts the style sheets and scripts that the HTML file PAGE names into it, and writes the C++ source
# OUTPUT that holds the result. VERSION is the project's.

cmake_minimum_required(VERSION 3.25)
cmake_path(GET PAGE PARENT_PATH folder)
file(READ ${PAGE} page)
string(REPLACE "@VERSION@" ${VERSION} page "${page}")

function(inline reference element)
  while(page MATCHES "${reference}")
    file(READ ${folder}/${CMAKE_MATCH_1} text)
    string(REPLACE "${CMAKE_MATCH_0}" "<${element}>\n${text}</${element}>" page "${page}")
  endwhile()
  set(page "${page}" PARENT_SCOPE)
endfunction()
inline("<link rel=\"stylesheet\" href=\"([a-z_]+\\.css)\">" style)
inline("<script src=\"([a-z_]+\\.js)\"></script>" script)

file(WRITE ${OUTPUT} "#include \"host/export/html/encoding.hpp\"

std::string_view wavescan::host::html::page_template() { return R\"embedded(${page})embedded\"; }
")
