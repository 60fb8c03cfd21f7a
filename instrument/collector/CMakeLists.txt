# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
file(GLOB sources CONFIGURE_DEPENDS *.c)
hwcnt_part(instrument_collector SOURCES ${sources}
  USES hwcnt_util libhwcnt instrument_findings instrument_records instrument_report
    provider_run_file)
