# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
file(GLOB sources CONFIGURE_DEPENDS *.c)
hwcnt_part(lib_model SOURCES ${sources}
  USES libhwcnt lib_base lib_vocabulary lib_vendors
  LIBRARIES Threads::Threads ${UNISTRING} m)
