# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_library(test_bare STATIC bare.c)
target_include_directories(test_bare PUBLIC .)
target_link_libraries(test_bare PUBLIC hwcnt_firmware hwcnt_firmware_internals test_support
  PkgConfig::CMOCKA)

foreach(name classifier trees commands headers platform pma port field_rule streams together)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE test_bare)
  add_test(NAME firmware.${name} COMMAND test_${name})
endforeach()
set_tests_properties(firmware.platform PROPERTIES TIMEOUT 60)
target_link_options(test_together PRIVATE LINKER:--wrap=fw_run_between_frames)
target_link_libraries(test_headers PRIVATE PkgConfig::PCAP)
target_link_libraries(test_pma PRIVATE PkgConfig::IBMAD)

add_library(test_paced OBJECT paced.c virtual_time.c)
target_link_libraries(test_paced PUBLIC test_bare)
foreach(call clock_ns timer_create timer_start timer_destroy)
  target_link_options(test_paced INTERFACE LINKER:--wrap=fw_${call})
endforeach()
foreach(name congestion parameters refresh)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE test_paced)
  add_test(NAME firmware.${name} COMMAND test_${name})
endforeach()
target_sources(test_refresh PRIVATE virtual_work.c)
target_link_options(test_refresh PRIVATE LINKER:--wrap=fw_mutex_share)
foreach(call create schedule destroy)
  target_link_options(test_refresh PRIVATE LINKER:--wrap=fw_work_${call})
endforeach()
add_executable(write_cnps write_cnps.c)
target_link_libraries(write_cnps PRIVATE test_paced PkgConfig::PCAP)

get_property(objects GLOBAL PROPERTY FIRMWARE_OBJECTS)
add_test(NAME firmware.imports
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/imports.sh ${objects} COMMAND_EXPAND_LISTS)

add_executable(counter_table counter_table.c)
target_link_libraries(counter_table PRIVATE hwcnt_contract_headers)
add_test(NAME docs.counters
  COMMAND ${PROJECT_SOURCE_DIR}/tests/same_table.sh ${PROJECT_SOURCE_DIR}/docs/counters.md
          $<TARGET_FILE:counter_table>)
