# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_executable(hwcnt main.c preload.c run.c)
target_link_libraries(hwcnt PRIVATE hwcnt_capture)
add_dependencies(hwcnt hwcnt-embedded)

file(RELATIVE_PATH libdir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(hwcnt PRIVATE
  HWCNT_VERSION="${PROJECT_VERSION}" HWCNT_LIBDIR_FROM_BINDIR="${libdir}")
install(TARGETS hwcnt)
