# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(lib_base SOURCES file.c priorities.c USES hwcnt_util)
# Its util.h includes those headers.
target_link_libraries(lib_base_headers INTERFACE hwcnt_util_headers)
