# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_check SOURCES answer.c check.c launch.c saved.c watch.c
  USES libhwcnt tool_common tool_health tool_launcher tool_reading tool_store
  LIBRARIES PkgConfig::JSON)
