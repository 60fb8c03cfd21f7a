# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_health SOURCES skipped.c verdict.c monitor.c
  USES libhwcnt tool_common tool_config tool_reading
  LIBRARIES PkgConfig::JSON)
