# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

add_library(bench_timing STATIC timing.c)

foreach(name read insert)
  add_executable(bench_${name} ${name}.c)
  target_link_libraries(bench_${name} PRIVATE bench_timing test_support)
endforeach()

add_executable(bench_frame frame.c)
target_link_libraries(bench_frame PRIVATE bench_timing test_bare)

add_executable(bench_snapshot snapshot.c)
target_link_libraries(bench_snapshot PRIVATE bench_timing libhwcnt)

add_executable(bench_receive receive.c flood.c)
target_link_libraries(bench_receive PRIVATE bench_timing test_support PkgConfig::PCAP Threads::Threads)
