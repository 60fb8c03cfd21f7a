# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
if(NOT HWCNT_EXPORTER)
  hwcnt_part(tool_export SOURCES left_out.c)
  return()
endif()

hwcnt_part(tool_export
  SOURCES attribute_metrics.c expectations.c
    clients.c export.c fabric_metrics.c listener.c metrics.c node_exporter.c
    passwords.c server.c settings.c sweeper.c textfile.c tls.c workloads.c
  USES hwcnt_util libhwcnt tool_common tool_config tool_health tool_page tool_reading tool_fabric_options
    tool_store
  LIBRARIES PkgConfig::JSON PkgConfig::HTTP PkgConfig::TLS PkgConfig::CRYPT Threads::Threads)
