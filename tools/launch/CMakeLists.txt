# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_launch SOURCES preload.c provider_file.c server.c
  USES hwcnt_contract hwcnt_fw hwcnt_capture provider_embedded provider_run provider_sysfs
    tool_common
  LIBRARIES PkgConfig::PCAP)
target_compile_definitions(tool_launch PRIVATE HWCNT_LIBDIR_FROM_BINDIR="${libdir}")
