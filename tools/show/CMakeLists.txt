# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_show SOURCES diff.c setup.c show.c stat.c stat_json.c stat_text.c summary.c watch.c
  USES instrument_collector instrument_findings
    instrument_records instrument_report instrument_statuses libhwcnt tool_common tool_health
    tool_launch tool_reading tool_store
  LIBRARIES PkgConfig::JSON)
