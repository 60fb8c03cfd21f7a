# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Apart from the command, so that tests can give it the results of a simulated fabric.
hwcnt_part(tool_probe_report SOURCES html.c matrix.c metrics.c report.c
  USES libhwcnt probe tool_common tool_health tool_page tool_reading
  LIBRARIES PkgConfig::JSON)
hwcnt_embed(tool_probe_report matrix.js html.js)

hwcnt_part(tool_probe_names SOURCES names.c USES hwcnt_util tool_common
  LIBRARIES PkgConfig::JSON)

hwcnt_part(tool_probe SOURCES launch.c options.c probe.c
  USES hwcnt_util libhwcnt probe tool_common tool_health tool_launch tool_launcher tool_reading
  LIBRARIES PkgConfig::JSON)

# A program of its own, so that the command does not need libibverbs.
hwcnt_part(tool_probe_agent SOURCES agent.c options.c
  USES hwcnt_util libhwcnt probe tool_common tool_health tool_launcher tool_reading
  LIBRARIES PkgConfig::JSON)
add_executable(hwcnt-probe)
target_link_libraries(hwcnt-probe PRIVATE tool_probe_agent tool_common tool_config tool_health
  tool_launcher tool_reading probe_messages probe_prober probe_serve libhwcnt)
set_target_properties(hwcnt-probe PROPERTIES INSTALL_RPATH $ORIGIN/..
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/hwcnt)
install(TARGETS hwcnt-probe DESTINATION ${CMAKE_INSTALL_LIBDIR}/hwcnt)
