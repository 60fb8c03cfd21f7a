# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_library(test_support STATIC flow_attr.c flow_text.c frame.c verbs_util.c)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC hwcntdv PkgConfig::IBVERBS)

add_executable(flowcount flowcount.c)
target_link_libraries(flowcount PRIVATE test_support)
