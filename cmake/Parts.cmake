# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# hwcnt_part(NAME [FOLDER DIRECTORY | PUBLIC_HEADERS DIRECTORY] [SOURCES FILE...] [USES PART...]
#            [LIBRARIES TARGET...])
#
# Makes FOLDER, or the current directory, a part: an object library that sees its own headers, those
# of the parts that it USES, and no others. A part must be declared before its users, so parts cannot
# form a cycle. USES is not inherited.
#
# A user includes a part's header as "FOLDER/name.h". A part with PUBLIC_HEADERS shows its users only that
# directory, whose headers are included by their own names. Without SOURCES a part is only headers.
#
# Linking NAME gives its objects and its LIBRARIES. Linking NAME_headers gives its headers, which
# is how a test sees them.
function(hwcnt_part name)
  cmake_parse_arguments(part "" "PUBLIC_HEADERS;FOLDER" "SOURCES;USES;LIBRARIES" ${ARGN})

  add_library(${name}_headers INTERFACE)
  if(part_PUBLIC_HEADERS)
    get_filename_component(view ${part_PUBLIC_HEADERS} ABSOLUTE)
  else()
    set(view ${PROJECT_BINARY_DIR}/parts/${name})
    get_filename_component(path ${CMAKE_CURRENT_SOURCE_DIR}/${part_FOLDER} ABSOLUTE)
    get_filename_component(folder ${path} NAME)
    file(MAKE_DIRECTORY ${view})
    file(CREATE_LINK ${path} ${view}/${folder} SYMBOLIC)
  endif()
  target_include_directories(${name}_headers INTERFACE ${view})
  if(NOT part_SOURCES)
    return()
  endif()

  add_library(${name} OBJECT ${part_SOURCES})
  target_link_libraries(${name} PUBLIC ${part_LIBRARIES})
  if(part_PUBLIC_HEADERS)
    target_link_libraries(${name} PRIVATE ${name}_headers)
  endif()
  foreach(used ${part_USES})
    if(NOT TARGET ${used}_headers)
      message(FATAL_ERROR "${name} uses ${used}, which is not a part that is declared before it")
    endif()
    target_link_libraries(${name} PRIVATE ${used}_headers)
  endforeach()
  add_dependencies(${name} hwcnt_borders)
endfunction()

# A path that leaves its directory would reach any header, whatever the compiler is told.
file(GLOB_RECURSE bordered CONFIGURE_DEPENDS
  capture/*.[ch] firmware/*.[ch] include/*.h instrument/*.[ch] kernel/*.[ch] libhwcnt/*.[ch]
  probe/*.[ch] providers/*.[ch] tools/*.[ch])
add_custom_command(OUTPUT borders.checked DEPENDS ${bordered} VERBATIM
  COMMENT "Checking the paths of #include lines"
  COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_LIST_DIR}/CheckIncludes.cmake ${bordered}
  COMMAND ${CMAKE_COMMAND} -E touch borders.checked)
add_custom_target(hwcnt_borders DEPENDS borders.checked)
