# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_survey SOURCES options.c report.c
  USES libhwcnt tool_common tool_health
  LIBRARIES PkgConfig::JSON)
