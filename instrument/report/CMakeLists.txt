# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
file(GLOB sources CONFIGURE_DEPENDS *.c)
hwcnt_part(instrument_report SOURCES ${sources}
  USES hwcnt_util instrument_records instrument_statuses)
target_include_directories(instrument_report PRIVATE ${IBVERBS_INCLUDE_DIRS})
