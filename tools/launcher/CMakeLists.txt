# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_launcher SOURCES agent.c frame.c launcher.c lines.c message.c process.c roster.c
  USES tool_common hwcnt_util
  LIBRARIES PkgConfig::JSON PkgConfig::ZLIB Threads::Threads)
target_compile_definitions(tool_launcher PRIVATE HWCNT_VERSION="${PROJECT_VERSION}")
