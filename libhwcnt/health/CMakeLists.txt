# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(lib_health
  SOURCES absences.c cable_counts.c cable_rates.c tiers.c uplinks.c
    cards.c check.c congestion.c counts.c links.c subject.c sweep.c
  USES libhwcnt lib_base lib_findings lib_vocabulary lib_vendors lib_model)
