# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Apart from the command, so that tests can give it the results of a simulated fabric.
hwcnt_part(tool_probe_report SOURCES html.c matrix.c metrics.c report.c
  USES libhwcnt probe tool_common tool_health tool_page tool_reading
  LIBRARIES PkgConfig::JSON)
hwcnt_embed(tool_probe_report matrix.js html.js)
