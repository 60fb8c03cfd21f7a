# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(lib_fabric
  SOURCES agent.c discovery.c fabric.c name_map.c readings.c rounds.c topology.c trunks.c
  USES libhwcnt lib_base lib_vocabulary lib_vendors lib_model lib_mad
  LIBRARIES PkgConfig::IBMAD)
