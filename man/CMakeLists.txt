# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
find_program(PANDOC pandoc)
if(NOT PANDOC)
  message(STATUS "No pandoc, and so no man pages")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
foreach(source ${sources})
  get_filename_component(page ${source} NAME_WLE)
  string(REGEX MATCH "[0-9]$" section ${page})
  add_custom_command(OUTPUT ${page} DEPENDS ${source}
    COMMAND ${PANDOC} --standalone --from markdown-smart --to man --output ${page} ${source})
  list(APPEND pages ${page})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})

  # Each other function that the page names is a link to it.
  file(READ ${source} text)
  string(REGEX MATCH "# NAME[^-]*" names "${text}")
  string(REGEX MATCHALL "hwcnt[a-z]*_[a-z_]+" names "${names}")
  list(POP_FRONT names)
  foreach(name ${names})
    file(CREATE_LINK ${page} ${CMAKE_CURRENT_BINARY_DIR}/${name}.3 SYMBOLIC)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.3 DESTINATION ${CMAKE_INSTALL_MANDIR}/man3)
  endforeach()
endforeach()
add_custom_target(man ALL DEPENDS ${pages})
