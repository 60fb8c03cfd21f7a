# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
file(GLOB sources CONFIGURE_DEPENDS *.c)
hwcnt_part(probe_prober SOURCES ${sources} USES hwcnt_contract hwcnt_fw hwcnt_util libhwcnt probe
  LIBRARIES hwcnt_firmware PkgConfig::IBVERBS PkgConfig::NETLINK PkgConfig::NETTLE Threads::Threads)
