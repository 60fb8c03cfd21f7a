# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
file(GLOB sources CONFIGURE_DEPENDS *.c)
hwcnt_part(instrument_statuses SOURCES ${sources} USES hwcnt_util)
target_include_directories(instrument_statuses PRIVATE ${IBVERBS_INCLUDE_DIRS})
