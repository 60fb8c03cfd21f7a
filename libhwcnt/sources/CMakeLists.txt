# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
file(GLOB sources CONFIGURE_DEPENDS *.c)
hwcnt_part(lib_sources SOURCES ${sources}
  USES hwcnt_contract libhwcnt lib_base lib_vocabulary lib_vendors lib_model lib_mad
  LIBRARIES PkgConfig::IBMAD PkgConfig::NETLINK m)
