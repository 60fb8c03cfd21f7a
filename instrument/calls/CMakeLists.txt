# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
file(GLOB sources CONFIGURE_DEPENDS *.c)
hwcnt_part(instrument_calls SOURCES ${sources} USES hwcnt_contract hwcnt_util hwcnt_verbs_release provider_table
  instrument_records LIBRARIES Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(instrument_calls PRIVATE ${IBVERBS_INCLUDE_DIRS})
# Packing a few members into a vector takes longer than storing them.
target_compile_options(instrument_calls PRIVATE -fvisibility=hidden -fno-tree-slp-vectorize)
