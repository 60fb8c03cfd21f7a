# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_check SOURCES check.c saved.c
  USES libhwcnt tool_common tool_health tool_reading tool_store
  LIBRARIES PkgConfig::JSON)
