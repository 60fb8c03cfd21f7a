# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_explain SOURCES completions.c explain.c
  USES hwcnt_contract instrument_statuses libhwcnt tool_common tool_reading
  LIBRARIES PkgConfig::JSON)
