# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(lib_findings SOURCES finding.c findings.c folding.c host_list.c json.c kinds.c policy.c text.c
  USES libhwcnt lib_base
  LIBRARIES PkgConfig::JSON)
