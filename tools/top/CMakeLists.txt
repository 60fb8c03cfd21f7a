# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_top SOURCES cables.c fabric.c ports.c screen.c terminal.c top.c
  USES libhwcnt tool_common tool_health tool_reading tool_fabric_options tool_store
  LIBRARIES PkgConfig::JSON PkgConfig::CURSES)
