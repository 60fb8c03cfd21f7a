# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(instrument_records SOURCES figures.c)
# Apart, since counters inside a program need no shared memory.
hwcnt_part(instrument_area SOURCES area.c)
foreach(part instrument_records instrument_area)
  target_compile_options(${part} PRIVATE -fvisibility=hidden)
endforeach()
