# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(hwcnt_capture PUBLIC_HEADERS include
  SOURCES erf.c formats.c gzip.c interface.c libarchive.c link_types.c private_file.c
          read_ahead.c segments.c stream.c tap.c
  USES hwcnt_contract hwcnt_fw
  LIBRARIES PkgConfig::PCAP PkgConfig::ZLIB Threads::Threads ${CMAKE_DL_LIBS})
# libarchive is loaded when a file needs it.
target_include_directories(hwcnt_capture PRIVATE ${ARCHIVE_INCLUDE_DIRS})
target_compile_options(hwcnt_capture PRIVATE -fvisibility=hidden)

file(GLOB sources CONFIGURE_DEPENDS connections/*.c)
hwcnt_part(capture_connections FOLDER connections SOURCES ${sources}
  USES hwcnt_contract hwcnt_fw hwcnt_fw_user hwcnt_capture)

file(GLOB sources CONFIGURE_DEPENDS traffic/*.c)
hwcnt_part(capture_traffic FOLDER traffic SOURCES ${sources}
  USES hwcnt_contract hwcnt_fw hwcnt_fw_user hwcnt_capture)

file(GLOB sources CONFIGURE_DEPENDS clocks/*.c)
hwcnt_part(capture_clocks FOLDER clocks SOURCES ${sources}
  USES hwcnt_contract hwcnt_fw hwcnt_capture)

file(GLOB sources CONFIGURE_DEPENDS findings/*.c)
hwcnt_part(capture_findings FOLDER findings SOURCES ${sources}
  USES hwcnt_contract hwcnt_fw hwcnt_capture libhwcnt)
