# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_top SOURCES ports.c screen.c top.c
  USES libhwcnt tool_common tool_health tool_reading
  LIBRARIES PkgConfig::JSON PkgConfig::CURSES)
