# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(hwcnt_capture FACE include SOURCES capture.c interface.c mirror.c segments.c tap.c
  USES hwcnt_contract hwcnt_fw
  LIBRARIES PkgConfig::PCAP)
target_compile_options(hwcnt_capture PRIVATE -fvisibility=hidden)

file(GLOB sources CONFIGURE_DEPENDS connections/*.c)
hwcnt_part(capture_connections FOLDER connections SOURCES ${sources}
  USES hwcnt_contract hwcnt_fw hwcnt_capture)
