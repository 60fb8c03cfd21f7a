# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
file(GLOB sources CONFIGURE_DEPENDS *.c)
hwcnt_part(provider_verbs SOURCES ${sources}
  USES hwcnt_contract hwcnt_verbs_release hwcntdv provider_abi provider_match provider_transport
  LIBRARIES PkgConfig::IBVERBS)
