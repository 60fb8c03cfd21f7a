# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Apart from the command, so that tests can give it the results of a simulated fabric.
hwcnt_part(tool_probe_report SOURCES report.c
  USES libhwcnt probe tool_common tool_health tool_page
  LIBRARIES PkgConfig::JSON)
