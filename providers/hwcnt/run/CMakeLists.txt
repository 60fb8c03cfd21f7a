# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
file(GLOB sources CONFIGURE_DEPENDS *.c)
hwcnt_part(provider_run PUBLIC_HEADERS include SOURCES ${sources} USES hwcnt_contract hwcnt_fw
  LIBRARIES Threads::Threads)
# For a preload library that has no device.
hwcnt_part(provider_run_file PUBLIC_HEADERS include SOURCES file.c variables.c)
foreach(part provider_run provider_run_file)
  target_compile_options(${part} PRIVATE -fvisibility=hidden)
endforeach()
