# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_replay SOURCES connections.c findings.c local.c progress.c replay.c report.c result.c
  USES hwcnt_contract hwcnt_fw hwcnt_fw_user hwcnt_capture libhwcnt tool_common tool_health
  LIBRARIES PkgConfig::JSON PkgConfig::PCAP)
