# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
file(GLOB sources CONFIGURE_DEPENDS *.c)
hwcnt_part(probe_prober SOURCES ${sources} USES hwcnt_util libhwcnt probe
  LIBRARIES PkgConfig::IBVERBS PkgConfig::NETLINK PkgConfig::NETTLE Threads::Threads)
