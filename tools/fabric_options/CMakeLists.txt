# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_fabric_options SOURCES options.c report.c
  USES libhwcnt tool_common tool_health
  LIBRARIES PkgConfig::JSON)
