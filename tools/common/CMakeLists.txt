# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_common SOURCES output.c text.c ticker.c worker.c
  LIBRARIES PkgConfig::JSON PkgConfig::SMARTCOLS m Threads::Threads)
# text.h includes one of these.
target_link_libraries(tool_common_headers INTERFACE hwcnt_util_headers)
target_link_libraries(tool_common PRIVATE hwcnt_util_headers)
