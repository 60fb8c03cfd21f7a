# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(lib_health
  SOURCES absences.c cards.c check.c congestion.c counts.c findings.c kinds.c links.c policy.c
    sweep.c
  USES libhwcnt lib_base lib_vocabulary lib_vendors lib_model)
