# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_common SOURCES output.c text.c ticker.c worker.c
  LIBRARIES PkgConfig::JSON PkgConfig::SMARTCOLS m Threads::Threads)
