# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_subdirectory(records)
add_subdirectory(statuses)
add_subdirectory(report)
if(HWCNT_PROVIDER)
  add_subdirectory(calls)
  add_subdirectory(preload)
endif()
