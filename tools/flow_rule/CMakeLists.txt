# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
if(NOT HWCNT_PROVIDER)
  return()
endif()

hwcnt_part(tool_flow_rule SOURCES flow_attr.c flow_text.c roce_opcode.c
  USES hwcnt_contract hwcnt_fw hwcntdv tool_common
  LIBRARIES PkgConfig::IBVERBS $<LINK_ONLY:hwcnt_firmware>)

# The tests and benchmarks write their rules in the same text.
add_library(hwcnt_flow_text STATIC $<TARGET_OBJECTS:tool_flow_rule>)
target_include_directories(hwcnt_flow_text INTERFACE . ../common)
target_link_libraries(hwcnt_flow_text PUBLIC hwcntdv PkgConfig::IBVERBS PRIVATE hwcnt_firmware)
