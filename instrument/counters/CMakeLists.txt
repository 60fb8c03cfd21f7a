# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
file(GLOB sources CONFIGURE_DEPENDS *.c)
hwcnt_part(instrument_counters SOURCES ${sources}
  USES hwcnt_contract hwcnt_util hwcnt_verbs_release hwcntdv libhwcnt provider_loader provider_table
    provider_verbs instrument_calls instrument_records)
target_include_directories(instrument_counters PRIVATE ${IBVERBS_INCLUDE_DIRS})

# It is a part of libhwcntdv.
foreach(part instrument_counters instrument_calls instrument_records provider_loader provider_table)
  target_sources(hwcntdv_objects INTERFACE $<TARGET_OBJECTS:${part}>)
endforeach()

# Loaded at run time.
add_dependencies(hwcntdv libhwcnt)
