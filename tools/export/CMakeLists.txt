# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
hwcnt_part(tool_export SOURCES export.c USES tool_common tool_launch)
if(NOT HWCNT_EXPORTER)
  return()
endif()

hwcnt_part(tool_exporter
  SOURCES attribute_metrics.c clients.c expectations.c fabric_metrics.c listener.c main.c metrics.c
    node_exporter.c passwords.c server.c settings.c sweeper.c textfile.c tls.c workloads.c
  USES hwcnt_util libhwcnt tool_common tool_config tool_health tool_page tool_reading tool_fabric_options
    tool_store
  LIBRARIES PkgConfig::JSON PkgConfig::HTTP PkgConfig::TLS PkgConfig::CRYPT Threads::Threads)
add_executable(hwcnt-export)
target_link_libraries(hwcnt-export PRIVATE tool_exporter tool_common tool_config tool_fabric_options
  tool_health tool_page tool_reading tool_store libhwcnt)
set_target_properties(hwcnt-export PROPERTIES INSTALL_RPATH $ORIGIN/..
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/hwcnt)
install(TARGETS hwcnt-export DESTINATION ${CMAKE_INSTALL_LIBDIR}/hwcnt)
