# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_executable(test_verbs
  judge.c main.c queue_rig.c rig.c wire.c
  test_cached.c test_checksums.c test_counters.c test_domains.c test_errors.c test_hwcntdv.c
  test_limits.c test_objects.c test_port.c test_rate_limit.c test_receive.c test_rss.c
  test_send.c test_send_ex.c test_srq.c test_steering.c)
find_package(Threads REQUIRED)
target_link_libraries(test_verbs PRIVATE test_support PkgConfig::CMOCKA Threads::Threads)

set(embedded unshare -Urn ${CMAKE_CURRENT_SOURCE_DIR}/embedded.sh $<TARGET_FILE:hwcnt>)
add_test(NAME verbs.embedded COMMAND ${embedded} $<TARGET_FILE:test_verbs>)
set_tests_properties(verbs.embedded PROPERTIES TIMEOUT 300)
# Programs without a sanitizer cannot load a library that has one.
if(NOT HWCNT_SANITIZE)
  add_test(NAME verbs.devinfo COMMAND ${embedded} ${CMAKE_CURRENT_SOURCE_DIR}/devinfo.sh)
  set_tests_properties(verbs.devinfo PROPERTIES TIMEOUT 300)
endif()
