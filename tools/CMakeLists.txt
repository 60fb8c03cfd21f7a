# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# A folder for each subcommand or close family. They share only the plumbing, and not each other.
set(subcommands cc check explain export fabric flow optional probe replay run sample setup show top)
set(plumbing common page reading store config health fabric_options launch launcher flow_rule)

file(RELATIVE_PATH libdir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
list(TRANSFORM subcommands PREPEND tool_ OUTPUT_VARIABLE subcommand_parts)
foreach(folder ${plumbing} ${subcommands} main)
  add_subdirectory(${folder})
endforeach()

add_executable(hwcnt)
target_link_libraries(hwcnt PRIVATE tool_main ${subcommand_parts} tool_common tool_reading
  tool_config tool_store tool_health tool_fabric_options tool_launch tool_launcher tool_page hwcnt_capture capture_connections
  capture_clocks capture_findings capture_traffic hwcnt_firmware provider_layouts provider_run provider_sysfs
  instrument_area instrument_collector instrument_findings instrument_records instrument_report
  instrument_statuses tool_probe_names tool_probe_report probe_engine probe_messages probe_orders
  libhwcnt)
add_dependencies(hwcnt hwcnt-probe)
if(HWCNT_EXPORTER)
  add_dependencies(hwcnt hwcnt-export)
endif()
if(HWCNT_PROVIDER)
  add_dependencies(hwcnt hwcnt-embedded hwcnt-flow hwcnt-server hwcnt-verbs)
endif()
set_target_properties(hwcnt PROPERTIES INSTALL_RPATH $ORIGIN/${libdir})
install(TARGETS hwcnt)
install(FILES hwcnt.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
  RENAME hwcnt)
install(DIRECTORY ../monitoring/ DESTINATION ${CMAKE_INSTALL_DATADIR}/hwcnt USE_SOURCE_PERMISSIONS)
