# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_subdirectory(records)
add_subdirectory(statuses)
add_subdirectory(report)
hwcnt_part(instrument_findings FOLDER findings SOURCES unjudged.c
  USES libhwcnt instrument_records instrument_report)
add_subdirectory(collector)
if(HWCNT_PROVIDER)
  add_subdirectory(calls)
  add_subdirectory(preload)
endif()
