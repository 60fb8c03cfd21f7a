# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

add_library(bench_timing STATIC ruleset.c timing.c workload.c)
target_link_libraries(bench_timing PUBLIC test_support)

foreach(name read insert mesh workloads)
  add_executable(bench_${name} ${name}.c)
  target_link_libraries(bench_${name} PRIVATE bench_timing test_support)
endforeach()

add_library(bench_table STATIC table.c)
target_link_libraries(bench_table PUBLIC bench_timing test_bare)

foreach(name frame slowest)
  add_executable(bench_${name} ${name}.c)
  target_link_libraries(bench_${name} PRIVATE bench_table m)
endforeach()

pkg_check_modules(DPDK QUIET libdpdk)
if(DPDK_FOUND)
  add_executable(bench_acl acl.c peer_acl.c)
  target_include_directories(bench_acl SYSTEM PRIVATE ${DPDK_INCLUDE_DIRS})
  target_compile_options(bench_acl PRIVATE -msse4.2)
  target_link_libraries(bench_acl PRIVATE bench_table rte_acl rte_eal m)
endif()

add_executable(bench_snapshot snapshot.c)
target_link_libraries(bench_snapshot PRIVATE bench_timing libhwcnt)

add_executable(bench_replay replay.c)
target_link_libraries(bench_replay PRIVATE bench_timing hwcnt_firmware PkgConfig::PCAP)

foreach(name firewall hooks receive)
  add_executable(bench_${name} ${name}.c contest.c flood.c)
  target_link_libraries(bench_${name} PRIVATE bench_timing PkgConfig::PCAP Threads::Threads)
endforeach()

add_executable(bench_sweep sweep.c)
target_link_libraries(bench_sweep PRIVATE libhwcnt)

add_executable(bench_verbs verbs.c)
target_link_libraries(bench_verbs PRIVATE bench_timing test_stub_provider Threads::Threads)

add_executable(bench_probe probe.c)
target_link_libraries(bench_probe PRIVATE bench_timing test_clos)
