# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(lib_mad SOURCES datagram.c port_info.c umad.c
  USES libhwcnt lib_base lib_vocabulary lib_vendors lib_model
  LIBRARIES PkgConfig::IBMAD)
