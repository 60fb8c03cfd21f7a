# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(instrument_findings
  SOURCES changes.c ends.c failures.c judge.c mismatches.c ports.c process.c queues.c stalls.c verdict.c
  USES hwcnt_util libhwcnt instrument_records instrument_report instrument_statuses)
target_include_directories(instrument_findings PRIVATE ${IBVERBS_INCLUDE_DIRS})
