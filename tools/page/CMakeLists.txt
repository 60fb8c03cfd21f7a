# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB

# hwcnt_embed(PART FILE...)
#
# Gives PART the header "embedded_files.h", in which the text of a.js is the string EMBEDDED_A_JS.
# It is made while configuring, since the linters read it without a build.
function(hwcnt_embed part)
  set(macros "")
  foreach(file ${ARGN})
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(MAKE_C_IDENTIFIER ${file} name)
    string(TOUPPER ${name} name)
    string(APPEND macros "#define EMBEDDED_${name} \"${bytes}\"\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  file(GENERATE OUTPUT embedded/embedded_files.h CONTENT "${macros}")
  target_include_directories(${part} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()

hwcnt_part(tool_page SOURCES page.c whole_file.c USES tool_common LIBRARIES PkgConfig::JSON)
hwcnt_embed(tool_page style.css elements.js figures.js findings.js table.js chart.js
  tiers.js drawing.js fabric.js)
