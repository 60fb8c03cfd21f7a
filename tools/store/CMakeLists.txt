# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_store SOURCES expected.c keep.c modules.c past.c store.c times.c
  USES hwcnt_util libhwcnt tool_common tool_page tool_reading
  LIBRARIES PkgConfig::JSON PkgConfig::ZLIB)
