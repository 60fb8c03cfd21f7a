# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_reading SOURCES by.c cc_settings.c exposition.c listing.c netdevs.c reading.c
    saved.c scope.c workloads.c
  USES libhwcnt tool_common
  LIBRARIES PkgConfig::JSON ${UNISTRING})
