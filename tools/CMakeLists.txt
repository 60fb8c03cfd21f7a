# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_executable(hwcnt main.c)
target_compile_definitions(hwcnt PRIVATE HWCNT_VERSION="${PROJECT_VERSION}")
install(TARGETS hwcnt)
