# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(lib_workloads
  SOURCES accounts.c attribution.c cgroup.c ledger.c owners.c psns.c sets.c wire.c
  USES libhwcnt lib_base lib_vocabulary lib_vendors lib_model lib_sources
  LIBRARIES PkgConfig::NETLINK)
