# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_executable(hwcnt main.c output.c preload.c run.c
  replay/local.c replay/progress.c replay/qps.c replay/replay.c replay/report.c)
target_include_directories(hwcnt PRIVATE .)
target_link_libraries(hwcnt PRIVATE hwcnt_capture PkgConfig::JSON PkgConfig::SMARTCOLS)
add_dependencies(hwcnt hwcnt-embedded)

file(RELATIVE_PATH libdir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(hwcnt PRIVATE
  HWCNT_VERSION="${PROJECT_VERSION}" HWCNT_LIBDIR_FROM_BINDIR="${libdir}")
install(TARGETS hwcnt)
