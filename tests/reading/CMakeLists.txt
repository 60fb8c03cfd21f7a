# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_executable(test_library test_library.c)
target_link_libraries(test_library PRIVATE hwcnt_objects test_tree PkgConfig::CMOCKA
  lib_base_headers lib_vocabulary_headers lib_vendors_headers lib_model_headers)
target_link_options(test_library PRIVATE LINKER:--wrap=ioctl)
add_test(NAME reading.library COMMAND test_library)

add_executable(test_interfaces test_interfaces.c)
target_link_libraries(test_interfaces PRIVATE hwcnt_objects test_tree PkgConfig::CMOCKA
  PkgConfig::NETLINK lib_base_headers lib_vocabulary_headers lib_vendors_headers lib_model_headers
  lib_sources_headers)
target_link_options(test_interfaces PRIVATE LINKER:--wrap=ioctl)
add_test(NAME reading.interfaces COMMAND test_interfaces)

add_executable(test_directory test_directory.c)
target_link_libraries(test_directory PRIVATE hwcnt_objects PkgConfig::CMOCKA Threads::Threads
  lib_base_headers lib_vocabulary_headers lib_vendors_headers lib_model_headers lib_sources_headers)
add_test(NAME reading.directory COMMAND test_directory)

add_python_test(reading.vendors test_vendors)
add_python_test(reading.public test_public test_export.PublicData)
add_python_test(reading.faults test_faults)
add_python_test(reading.freshness test_freshness)
add_python_test(reading.commands test_commands)
add_python_test(reading.explain test_explain)
add_python_test(reading.export test_export.Export)
add_python_test(reading.alerts test_alerts)
add_python_test(reading.clients test_clients)
add_python_test(reading.protection test_protection)
add_python_test(reading.node_exporter test_node_exporter)
add_python_test(reading.fleet test_fleet)
add_python_test(release.kubernetes test_kubernetes)
set_property(TEST release.kubernetes APPEND PROPERTY
  ENVIRONMENT KUBERNETES=${PROJECT_BINARY_DIR}/kubernetes/bin)
# The sanitizers would learn nothing from these that the others do not tell them.
set_tests_properties(reading.fleet release.kubernetes PROPERTIES LABELS release)
add_python_test(reading.check test_check)
add_python_test(reading.history test_history)
add_python_test(reading.top test_top)
add_python_test(reading.cc test_cc)
add_python_test(reading.guidance test_guidance)
add_python_test(reading.scrape_bench test_scrape_bench)
add_python_test(reading.setup test_setup)

add_library(newer_library MODULE newer_library.c)
target_link_libraries(newer_library PRIVATE libhwcnt_headers ${CMAKE_DL_LIBS})
add_python_test(reading.newer_library test_newer_library)
set_property(TEST reading.newer_library APPEND PROPERTY
  ENVIRONMENT NEWER_LIBRARY=$<TARGET_FILE:newer_library>)

add_executable(test_sample test_sample.c)
target_link_libraries(test_sample PRIVATE hwcnt_objects PkgConfig::CMOCKA libhwcnt_headers)
foreach(call open umad_get_port umad_release_port umad_open_port umad_close_port
    umad_register umad_unregister umad_send umad_recv poll umad_get_ca_device_list
    umad_free_ca_device_list umad_get_ca umad_release_ca)
  target_link_options(test_sample PRIVATE LINKER:--wrap=${call})
endforeach()
add_test(NAME reading.sample COMMAND test_sample)

add_executable(test_pauses test_pauses.c)
target_link_libraries(test_pauses PRIVATE libhwcnt PkgConfig::CMOCKA)
add_test(NAME reading.pauses COMMAND test_pauses)

add_executable(test_workloads test_workloads.c passes.c errors_column.c)
target_link_libraries(test_workloads PRIVATE
  tool_reading tool_reading_headers tool_common tool_common_headers)
add_executable(test_workload_streams test_workload_streams.c passes.c)
add_executable(test_cgroups test_cgroups.c)
foreach(name workloads workload_streams cgroups)
  target_link_libraries(test_${name} PRIVATE hwcnt_objects PkgConfig::CMOCKA PkgConfig::NETLINK
    lib_base_headers lib_vocabulary_headers lib_vendors_headers lib_model_headers
    lib_sources_headers lib_workloads_headers)
  add_test(NAME reading.${name} COMMAND test_${name})
endforeach()

add_executable(test_resources test_resources.c)
target_link_libraries(test_resources PRIVATE hwcnt_objects PkgConfig::CMOCKA PkgConfig::NETLINK
  lib_base_headers lib_vocabulary_headers lib_vendors_headers lib_model_headers
  lib_sources_headers)
target_link_options(test_resources PRIVATE LINKER:--wrap=netlink_open,--wrap=netlink_call)
add_test(NAME reading.resources COMMAND test_resources)

add_executable(test_findings test_findings.c)
target_link_libraries(test_findings PRIVATE libhwcnt PkgConfig::CMOCKA)
add_test(NAME reading.findings COMMAND test_findings)
