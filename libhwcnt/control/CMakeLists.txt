# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(lib_control SOURCES cc.c cc_table.c link.c optional.c sets.c
  USES hwcnt_contract libhwcnt lib_base lib_vocabulary lib_vendors lib_model lib_sources
  LIBRARIES PkgConfig::NETLINK)
