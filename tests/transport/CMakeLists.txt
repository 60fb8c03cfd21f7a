# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# A guest runs the same program on Soft-RoCE.
add_executable(test_transport main.c pair.c work.c
  test_data.c test_datagrams.c test_errors.c test_events.c test_extended.c test_queues.c
  test_states.c)
target_link_libraries(test_transport PRIVATE PkgConfig::IBVERBS PkgConfig::CMOCKA Threads::Threads)

add_test(NAME transport.embedded COMMAND hwcnt run -- $<TARGET_FILE:test_transport> hwcnt0)
set_tests_properties(transport.embedded PROPERTIES TIMEOUT 300)
