# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_executable(test_sweep test_sweep.c mock.c)
target_include_directories(test_sweep PRIVATE ../faults)
target_link_libraries(test_sweep PRIVATE hwcnt_objects test_failing PkgConfig::CMOCKA
  lib_base_headers lib_vocabulary_headers lib_vendors_headers lib_model_headers lib_mad_headers
  lib_fabric_headers)
add_test(NAME fabric.sweep COMMAND test_sweep)

add_python_test(fabric.command test_command)
add_python_test(fabric.hosts test_hosts)
add_python_test(fabric.page test_page)
add_python_test(fabric.views test_views)
