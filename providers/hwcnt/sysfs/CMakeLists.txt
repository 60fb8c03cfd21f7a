# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
set(uses hwcnt_contract hwcnt_fw provider_run)
hwcnt_part(provider_sysfs PUBLIC_HEADERS include SOURCES attributes.c host.c tree.c USES ${uses})
target_compile_options(provider_sysfs PRIVATE -fvisibility=hidden)
if(NOT HWCNT_PROVIDER)
  return()
endif()

# Only the preload library has these.
hwcnt_part(provider_libc PUBLIC_HEADERS include
  SOURCES directories.c next.c open.c paths.c status.c values.c USES ${uses}
  LIBRARIES ${CMAKE_DL_LIBS})
target_compile_options(provider_libc PRIVATE -fvisibility=hidden)
