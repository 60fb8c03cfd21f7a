# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_fabric_options SOURCES options.c report.c
  USES hwcnt_util libhwcnt tool_common tool_health
  LIBRARIES PkgConfig::JSON)
