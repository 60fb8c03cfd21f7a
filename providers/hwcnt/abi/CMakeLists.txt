# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Apart, so that "hwcnt doctor" can link it without libibverbs.
hwcnt_part(provider_layouts SOURCES layouts.c USES hwcnt_verbs_release LIBRARIES ${CMAKE_DL_LIBS})
target_include_directories(provider_layouts PRIVATE ${IBVERBS_INCLUDE_DIRS})

if(HWCNT_PROVIDER)
  hwcnt_part(provider_abi SOURCES binding.c USES hwcnt_verbs_release LIBRARIES PkgConfig::IBVERBS)
  # Apart, so that a preload library can link it without registering a provider.
  hwcnt_part(provider_table SOURCES table.c USES hwcnt_verbs_release LIBRARIES ${CMAKE_DL_LIBS})
  target_include_directories(provider_table PRIVATE ${IBVERBS_INCLUDE_DIRS})
endif()
