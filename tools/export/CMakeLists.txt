# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_export SOURCES export.c exposition.c metrics.c server.c
  USES libhwcnt tool_common tool_health tool_reading
  LIBRARIES PkgConfig::JSON PkgConfig::HTTP)
