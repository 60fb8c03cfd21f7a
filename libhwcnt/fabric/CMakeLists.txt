# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(lib_fabric
  SOURCES agent.c datagram.c discovery.c fabric.c name_map.c readings.c rounds.c topology.c umad.c
  USES libhwcnt lib_base lib_vocabulary lib_vendors lib_model
  LIBRARIES PkgConfig::IBMAD PkgConfig::IBNETDISC)
