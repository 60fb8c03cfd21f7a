# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_library(hwcnt_capture STATIC capture.c tap.c)
target_compile_options(hwcnt_capture PRIVATE -fvisibility=hidden)
target_include_directories(hwcnt_capture PUBLIC .)
target_link_libraries(hwcnt_capture PUBLIC hwcnt_fw_user PkgConfig::PCAP)

add_library(hwcnt_embedded_objects OBJECT
  device.c events.c interpose.c live.c objects.c playback.c send.c)
target_compile_options(hwcnt_embedded_objects PRIVATE -fvisibility=hidden)
target_include_directories(hwcnt_embedded_objects PRIVATE .. ${PROJECT_SOURCE_DIR}/kernel)
target_link_libraries(hwcnt_embedded_objects PRIVATE hwcnt_capture PkgConfig::IBVERBS)

add_library(hwcnt-embedded MODULE $<TARGET_OBJECTS:hwcnt_embedded_objects>)
target_link_libraries(hwcnt-embedded PRIVATE hwcnt_capture hwcntdv ${CMAKE_DL_LIBS})
set_target_properties(hwcnt-embedded PROPERTIES INSTALL_RPATH $ORIGIN/..
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/hwcnt)
install(TARGETS hwcnt-embedded DESTINATION ${CMAKE_INSTALL_LIBDIR}/hwcnt)
