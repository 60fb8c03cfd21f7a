# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_library(test_support STATIC endpoint.c frame.c verbs_util.c)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC hwcnt_flow_text)

add_executable(flowcount flowcount.c)
target_link_libraries(flowcount PRIVATE test_support)

add_executable(rawqp rawqp.c)
target_link_libraries(rawqp PRIVATE test_support PkgConfig::PCAP)
