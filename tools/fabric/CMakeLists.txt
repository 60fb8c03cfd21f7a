# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_fabric SOURCES fabric.c html.c table.c
  USES libhwcnt tool_common tool_health tool_page tool_reading tool_fabric_options
  LIBRARIES PkgConfig::JSON)
hwcnt_embed(tool_fabric html.js)
