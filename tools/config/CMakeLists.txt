# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_config SOURCES config.c
  USES hwcnt_contract libhwcnt tool_common tool_reading
  LIBRARIES PkgConfig::JSON PkgConfig::INI)
