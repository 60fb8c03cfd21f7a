# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(libhwcnt PUBLIC_HEADERS include)

# The tests link the objects, so that they can stand in for the calls that the library makes.
add_library(hwcnt_objects INTERFACE)
target_link_libraries(hwcnt_objects INTERFACE libhwcnt_headers)

add_compile_options(-fno-semantic-interposition)
# From the bottom up: a folder may use only those before it.
foreach(folder base findings vocabulary vendors model mad sources json control health cluster setup workloads fabric)
  add_subdirectory(${folder})
  target_sources(hwcnt_objects INTERFACE $<TARGET_OBJECTS:lib_${folder}>)
  target_link_libraries(hwcnt_objects INTERFACE lib_${folder})
endforeach()

add_library(libhwcnt SHARED)
target_link_libraries(libhwcnt INTERFACE libhwcnt_headers PRIVATE hwcnt_objects)

set(map ${CMAKE_CURRENT_SOURCE_DIR}/libhwcnt.map)
target_link_options(libhwcnt PRIVATE LINKER:--version-script=${map} LINKER:--no-undefined)
set_target_properties(libhwcnt PROPERTIES OUTPUT_NAME hwcnt SOVERSION 1
  VERSION 1.${PROJECT_VERSION} LINK_DEPENDS ${map})

install(TARGETS libhwcnt)
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install_configured(libhwcnt.pc.in ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
