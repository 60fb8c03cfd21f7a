# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
foreach(test packets tracer prober)
  add_executable(test_probe_${test} test_${test}.c)
  target_include_directories(test_probe_${test} PRIVATE ../../support)
  target_link_libraries(test_probe_${test} PRIVATE probe_prober probe_prober_headers probe_headers
    hwcnt_util_headers libhwcnt PkgConfig::CMOCKA)
endforeach()

add_test(NAME prober.packets COMMAND test_probe_packets)
add_test(NAME prober.tracer COMMAND unshare -Urnm ${CMAKE_CURRENT_SOURCE_DIR}/routers.sh
  $<TARGET_FILE:test_probe_tracer>)
if(HWCNT_PROVIDER)
  add_test(NAME prober.embedded COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/embedded.sh $<TARGET_FILE:hwcnt>
    $<TARGET_FILE:test_probe_prober>)
endif()
