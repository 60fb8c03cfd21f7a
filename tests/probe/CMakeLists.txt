# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_library(test_clos STATIC clos.c mesh.c)
target_include_directories(test_clos PUBLIC . ../support)
target_link_libraries(test_clos PUBLIC probe_headers libhwcnt m PRIVATE probe_engine)

foreach(test inference shapes)
  add_executable(test_${test} test_${test}.c)
  target_link_libraries(test_${test} PRIVATE test_clos PkgConfig::CMOCKA)
  add_test(NAME probe.${test} COMMAND test_${test})
endforeach()

add_executable(simulate_probe simulate_probe.c)
target_link_libraries(simulate_probe PRIVATE test_clos tool_probe_report tool_probe_report_headers
  tool_common tool_common_headers tool_config tool_health tool_page tool_reading)
add_python_test(probe.page test_page test_metrics)
set_property(TEST probe.page APPEND PROPERTY
  ENVIRONMENT SIMULATE_PROBE=$<TARGET_FILE:simulate_probe>)

add_library(test_exchange_sides STATIC fake_prober.c)
target_include_directories(test_exchange_sides PUBLIC .)
target_link_libraries(test_exchange_sides PUBLIC probe_headers libhwcnt
  PRIVATE probe_engine probe_messages probe_orders probe_serve)
add_executable(test_exchange test_exchange.c)
target_link_libraries(test_exchange PRIVATE test_exchange_sides PkgConfig::CMOCKA Threads::Threads)
add_test(NAME probe.exchange COMMAND test_exchange)

add_subdirectory(prober)

add_executable(print_names print_names.c)
target_link_libraries(print_names PRIVATE tool_probe_names tool_probe_names_headers tool_common)
add_python_test(probe.options test_options)
set_property(TEST probe.options APPEND PROPERTY ENVIRONMENT PRINT_NAMES=$<TARGET_FILE:print_names>)
