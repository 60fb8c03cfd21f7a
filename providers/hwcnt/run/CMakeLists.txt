# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
file(GLOB sources CONFIGURE_DEPENDS *.c)
hwcnt_part(provider_run PUBLIC_HEADERS include SOURCES ${sources} USES hwcnt_contract hwcnt_fw
  LIBRARIES Threads::Threads)
target_compile_options(provider_run PRIVATE -fvisibility=hidden)
