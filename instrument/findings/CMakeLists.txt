# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
file(GLOB sources CONFIGURE_DEPENDS *.c)
hwcnt_part(instrument_findings SOURCES ${sources}
  USES hwcnt_util libhwcnt instrument_records instrument_report instrument_statuses)
target_include_directories(instrument_findings PRIVATE ${IBVERBS_INCLUDE_DIRS})
