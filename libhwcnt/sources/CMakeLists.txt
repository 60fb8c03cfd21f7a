# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(lib_sources
  SOURCES device.c directory.c ethtool.c hardware.c interfaces.c neighbours.c netdevs.c
    netlink.c nldev.c pci.c
    processes.c qps.c readings.c resources.c
    sample.c scan.c streams.c sysfs.c take.c
  USES hwcnt_contract libhwcnt lib_base lib_vocabulary lib_vendors lib_model lib_mad
  LIBRARIES PkgConfig::IBMAD PkgConfig::NETLINK m)
